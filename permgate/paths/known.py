"""What is known of paths by their names: temp folders, installed tools, secrets and catch-alls.

The hook imports this on every call, so the tables are plain text and no expression is compiled here.
What is particular to one client is in that client's folder.
"""

# ruff: noqa: SIM905

import re
from functools import lru_cache
from typing import NamedTuple

from permgate.paths.resolver import Resolver, within
from permgate.values import INSTALLED, TOKEN


def _with_macos_twins(names: list[str]) -> list[str]:
    """Add where macOS keeps what Linux has in `~/.cache`, `~/.config` and `~/.local/share`."""
    support = "Library/Application Support/"
    twins = {".cache/": "Library/Caches/", ".config/": support, ".local/share/": support}
    return names + [
        twin + name.removeprefix(usual)
        for usual, twin in twins.items()
        for name in names
        if name.startswith(usual)
    ]


def home_as_tilde(path: str) -> str:
    """Spell a leading `$HOME` as `~`."""
    return re.sub(r"^\$(?:HOME|\{HOME\})(?=/|$)", "~", path)


# Devices and temp folders

STDIN_PATHS = ("/dev/stdin", "/dev/fd/0")
_DEVICES = frozenset(
    "/dev/null /dev/stdin /dev/stdout /dev/stderr /dev/tty /dev/zero /dev/random /dev/urandom".split()
)
SHARED_TEMP_FOLDERS = "/tmp /var/tmp /dev/shm /private/tmp /private/var/tmp".split()
"""Those of Linux and macOS, both as they are typed and as macOS resolves them. `$TMPDIR` may name another."""
TEMP_FOLDERS = [*SHARED_TEMP_FOLDERS, "/var/folders", "/private/var/folders"]
"""Where temporary files may lie. The last two also hold lasting caches: see `macos_temp_folder`."""


def macos_temp_folder(path: str) -> str | None:
    """Give the temp folder of a macOS user that `path` is in."""
    found = re.match(r"(?:/private)?/var/folders/[\w+-]+/[\w+-]+/T(?=/|$)", path)
    return found[0] if found else None


def is_harmless_device(path: str) -> bool:
    return path in _DEVICES or (path.startswith("/dev/fd/") and path[8:].replace(TOKEN, "0").isdigit())


def is_temporary(path: str, temp_directory: str) -> bool:
    return within(temp_directory, path) or any(path.startswith(f"{each}/") for each in TEMP_FOLDERS)


# The system

SYSTEM_FOLDERS = """
    /usr /opt /bin /sbin /lib /lib32 /lib64 /nix/store /snap /home/linuxbrew
    /Applications /System/Library /System/Applications /run/current-system/sw
    /Library/Developer /Library/Frameworks /Library/Java /Library/TeX
""".split()
_PACKAGE_PREFIX = rf"(?:/opt/homebrew|/opt/local|/usr/local|/home/linuxbrew/\.linuxbrew|{INSTALLED})"
SERVICE_DATA = (
    rf"{_PACKAGE_PREFIX}/(?:etc|var)"
    r"(?:$|/(?!homebrew\b|ca-certificates\b|openssl[^/]*/cert|fonts\b|profile\.d\b|bash_completion))"
)
"""Where Homebrew and its like keep the settings and databases of services, within the system's folders."""
MACOS_DATA_VOLUME = "/System/Volumes/Data"
MACHINE_FACTS = """
    /etc/os-release /etc/lsb-release /etc/debian_version /etc/redhat-release /etc/alpine-release /etc/issue
    /etc/hostname /etc/timezone /etc/localtime /etc/hosts /etc/resolv.conf /etc/nsswitch.conf /etc/services
    /etc/protocols /etc/shells /etc/paths /etc/paths.d /etc/mime.types /etc/ssl/certs /etc/ssl/cert.pem
    /etc/pki/tls/certs /etc/ld.so.conf /etc/ld.so.conf.d /etc/alternatives /etc/fonts
    /proc/cpuinfo /proc/meminfo /proc/loadavg /proc/uptime /proc/version /proc/stat /proc/vmstat /proc/swaps
    /proc/diskstats /proc/partitions /proc/filesystems /proc/cgroups /proc/pressure /proc/interrupts
    /proc/modules /proc/mounts /proc/net /proc/sys/kernel /proc/sys/fs /proc/sys/vm /proc/sys/net
    /proc/sys/user /proc/driver/nvidia
    /sys/fs/cgroup /sys/devices /sys/class /sys/block /sys/bus /sys/kernel/mm /.dockerenv
""".split()
"""Files that describe the machine, and say nothing of its users."""
PROCESS_FACTS = (
    r"/proc(?:/[^/.]+(?:/task/[^/.]+)?)?/(?:status|statm?|limits|cgroup|cpuset|comm|cmdline|io|wchan|sched"
    r"|children|s?maps|smaps_rollup|mounts|mountinfo|oom_\w+|net(?:/\w+)?)"
)
"""What `ps` shows: not `environ`, `mem` or the links. The process's number is empty if `pgrep` found none."""
PROCESS_LISTINGS = r"/proc(?:/[^/.]+(?:/task|/fd|/cwd|/exe)?)?"
"""What may be listed, but not opened."""
_SYSTEM_PROGRAM = (
    r"(?:/usr(?:/.+)?|/opt/(?:homebrew|local)(?:/.+)?|/home/linuxbrew/\.linuxbrew(?:/.+)?|/nix/store/[^/]+"
    r"|/run/current-system/sw|/snap|/Library/Developer/.+|)/s?bin/[^/]+|/usr/libexec/[^/]+"
)


def is_system_program(path: str) -> bool:
    return re.fullmatch(_SYSTEM_PROGRAM, path) is not None


# Toolchains. These folders are under the home directory.

_LIBRARIES = """
    .cargo/registry .cargo/git .rustup/toolchains go/pkg/mod
    .m2/repository .gradle/caches .ivy2/cache .sdkman/candidates .nuget/packages
    .nvm/versions .local/share/fnm .volta/tools .npm/_npx .bun/install .cache/deno
    .local/share/pnpm/store Library/pnpm/store .yarn/berry/cache .cache/node-gyp
    .pyenv/versions .local/lib .virtualenvs .local/share/virtualenvs .local/pipx/venvs
    .local/share/uv/python .local/share/uv/tools .cache/uv .cache/pypoetry/virtualenvs
    .conda/envs miniconda3 miniforge3 anaconda3
    .gem/ruby .rbenv/versions .rvm/gems .pub-cache/hosted .hex/packages .cabal/packages
    .asdf/installs .local/share/mise/installs .cache/codex-runtimes
""".split()
_PLUGINS = """
    .local/share/nvim/lazy .local/share/nvim/site .local/share/nvim/plugged .local/share/nvim/mason
    .config/nvim/pack .config/nvim/plugged .vim/pack .vim/plugged .vim/bundle
    .emacs.d/elpa .emacs.d/straight .config/emacs/elpa .local/share/zed/extensions
    .vscode/extensions .vscode-insiders/extensions .vscode-server/extensions .vscode-oss/extensions
    .cursor-server/extensions .windsurf/extensions
    .tmux/plugins .config/tmux/plugins .local/share/tmux/plugins .oh-my-zsh/plugins
""".split()
DEPENDENCY_FOLDERS = _with_macos_twins(_LIBRARIES + _PLUGINS)
"""Where the sources of installed libraries and plugins are."""
_TOOLS = """
    .local/bin bin Applications .linuxbrew .nix-profile .cache/pre-commit
    .asdf .local/share/mise .proto .pkgx .local/share/aquaproj-aqua .tfenv .krew
    .cargo/bin .cargo/env .rustup .foundry/bin .elan .zvm emsdk
    go/bin go/pkg/sumdb go/pkg/tool sdk .goenv .gvm .local/go
    .cache/go-build .cache/pip
    .nvm .config/nvm .fnm .local/share/fnm .volta .nodenv .bun .deno n/bin n/lib
    .npm/_logs .npm-global .npm-packages .local/share/pnpm Library/pnpm .pnpm-store
    .yarn/bin .config/yarn/global .cache/yarn .cache/node .local/state/fnm_multishells
    .cache/ms-playwright .cache/puppeteer .cache/Cypress Library/Caches/Yarn
    .pyenv .local/share/uv .local/pipx .local/share/pipx .rye .pixi .poetry/bin
    .local/share/pypoetry .local/share/hatch .local/share/pdm Library/Python .venv .venvs
    miniconda mambaforge micromamba .local/share/mamba opt/anaconda3 opt/miniconda3
    .conda/pkgs .conda/environments.txt
    .rbenv .rvm .rubies .local/share/gem .composer/vendor .config/composer/vendor
    .sdkman .jenv .jdks .gradle/wrapper .gradle/jdks .gradle/daemon .m2/wrapper
    .cache/coursier .local/share/coursier .konan Library/Java Library/Caches/Coursier
    Android/Sdk Library/Android/sdk .swiftly Library/Developer/Toolchains
    Library/Developer/Xcode/DerivedData
    .dotnet/tools .dotnet/sdk .dotnet/shared .dotnet/dotnet .pub-cache/bin flutter fvm
    .ghcup .cabal/bin .stack/programs .opam .juliaup .julia/packages .mix/escripts
    google-cloud-sdk .pulumi/bin .fly/bin .platformio
    Library/Logs/Homebrew .cache/Homebrew/Logs
""".split()
TOOL_FOLDERS = [*_with_macos_twins(_TOOLS), "Library/Application Support/Coursier"]
"""Where tools are installed, with their caches and logs."""
CACHES = {
    "npm": ".npm/_cacache .npm/_logs .cache/node-gyp Library/Caches/node-gyp",
    "pnpm": ".local/share/pnpm/store .cache/pnpm Library/pnpm/store Library/Caches/pnpm",
    "yarn": ".cache/yarn .yarn/berry/cache .yarn/berry/metadata .yarn/berry/index Library/Caches/Yarn",
    "bun": ".bun/install/cache",
    "deno": ".cache/deno Library/Caches/deno",
    "pip": ".cache/pip Library/Caches/pip",
    "uv": ".cache/uv",
    "poetry": ".cache/pypoetry/cache .cache/pypoetry/artifacts "
    "Library/Caches/pypoetry/cache Library/Caches/pypoetry/artifacts",
    "cargo": ".cargo/registry .cargo/git",
    "go": "go/pkg/mod go/pkg/sumdb .cache/go-build Library/Caches/go-build",
    "mvn": ".m2/repository",
    "gradle": ".gradle/caches",
    "dotnet": ".nuget/packages",
    "composer": ".cache/composer Library/Caches/composer",
    "ccache": ".cache/ccache Library/Caches/ccache",
}
"""Each program's download and build caches, which a sandbox opens. No folder of installed programs is one."""
TOOL_PARENTS = ".cargo go .npm .yarn .conda .m2 .gradle .gem .dotnet .cabal".split()
"""These hold settings or the user's own work beside the tools, so they may only be listed."""
_INSTALLED_IN = frozenset("node_modules site-packages dist-packages .venv .yarn .tox".split())


class ToolchainVariable(NamedTuple):
    """What is known of an environment variable that names a path."""

    holds_tools: bool = True
    """Whether it names a folder of tools. If so, its value is taken from the hook's own environment."""
    is_only_read: bool = False
    """Whether a program that is given the variable only reads that path."""
    libraries: tuple[str, ...] = ()
    """The folders under the path that hold the sources of installed libraries."""


_VARIABLES_BY_FACTS = {
    "GOPATH": ToolchainVariable(libraries=("pkg/mod",)),
    "GOMODCACHE": ToolchainVariable(libraries=("",)),
    "GOROOT": ToolchainVariable(is_only_read=True, libraries=("src",)),
    "CARGO_HOME": ToolchainVariable(libraries=("registry", "git")),
    "RUSTUP_HOME": ToolchainVariable(is_only_read=True, libraries=("toolchains",)),
    "VIRTUAL_ENV": ToolchainVariable(libraries=("lib",)),
    "CONDA_PREFIX": ToolchainVariable(is_only_read=True, libraries=("lib",)),
    """
    GOBIN GOCACHE MAMBA_ROOT_PREFIX PIPX_HOME UV_TOOL_DIR UV_PYTHON_INSTALL_DIR UV_CACHE_DIR NVM_BIN DENO_DIR
    M2_HOME MAVEN_HOME GRADLE_HOME GEM_HOME ASDF_DATA_DIR MISE_DATA_DIR HOMEBREW_CELLAR
    """: ToolchainVariable(),
    """
    PYENV_ROOT NVM_DIR FNM_DIR VOLTA_HOME PNPM_HOME BUN_INSTALL DENO_INSTALL JAVA_HOME SDKMAN_DIR ANDROID_HOME
    ANDROID_SDK_ROOT ANDROID_NDK_HOME FLUTTER_ROOT DOTNET_ROOT RBENV_ROOT ASDF_DIR HOMEBREW_PREFIX CUDA_HOME
    """: ToolchainVariable(is_only_read=True),
    """
    JDK_HOME SDKROOT DEVELOPER_DIR PYTHONHOME OPENSSL_DIR LIBCLANG_PATH LD_PRELOAD SSL_CERT_FILE SSL_CERT_DIR
    REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS GOOGLE_APPLICATION_CREDENTIALS
    """: ToolchainVariable(holds_tools=False, is_only_read=True),
}
TOOLCHAIN_VARIABLES = {name: facts for names, facts in _VARIABLES_BY_FACTS.items() for name in names.split()}
TOOL_FOLDER_VARIABLES = [name for name, facts in TOOLCHAIN_VARIABLES.items() if facts.holds_tools]
JOB_VARIABLE = "CLAUDE_JOB_DIR"
"""It names a background job's own folder."""
INHERITED = frozenset([*TOOL_FOLDER_VARIABLES, JOB_VARIABLE]).union(
    """HOME USER TMPDIR CDPATH GRADLE_USER_HOME CARGO_TARGET_DIR CARGO_BUILD_TARGET_DIR
    XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME""".split()
)


def is_installed_file(path: str, filesystem: Resolver) -> bool:
    """Say whether the resolved `path` belongs to a tool or a dependency, wherever the root is."""
    names = path.split("/")
    if not _INSTALLED_IN.isdisjoint(names) or "/vendor/bin/" in path:
        return True
    environment = "/".join(names[:-2])
    return names[-2] == "bin" and any(
        filesystem.exists(f"{environment}/{mark}") for mark in ("pyvenv.cfg", "conda-meta")
    )


# Secrets. A `*` stands for any one name.

_KEY_NAMES = ".vault-token .netrc .git-credentials .pypirc .pgpass id_rsa id_dsa id_ecdsa id_ed25519".split()
KEY_FILES = [*_KEY_NAMES, ".aws/credentials", ".kube/config"]
"""Files that are nothing but a key or a token, even inside a project."""
CREDENTIALS_ANYWHERE = [
    *".ssh .gnupg .password-store .aws .azure .config/gcloud .kube".split(),
    *_KEY_NAMES,
    *".config/git/credentials .config/gh .docker/config.json".split(),
    *".gem/credentials .cargo/credentials .cargo/credentials.toml".split(),
]
"""These names mean credentials wherever they lie outside the project, as in a backup or on a mounted disk."""
_IN_HOME = """
    .docker .terraform.d .terraformrc .npmrc .yarnrc.yml .bunfig.toml .env
    .m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties .nuget/NuGet
    .my.cnf .mylogin.cnf .s3cfg .boto .oci .databrickscfg .kaggle .authinfo
    .pulumi/credentials.json .fly/config.yml .composer/auth.json .config/composer/auth.json
    .cache/huggingface/token .cache/huggingface/stored_tokens .huggingface/token
    .config/github-copilot .config/hub .config/glab-cli .config/doctl .config/op
    .config/rclone .config/sops/age .config/containers/auth.json .config/pypoetry/auth.toml
    .local/share/keyrings .local/share/uv/credentials Library/Keychains
""".split()
CREDENTIALS_IN_HOME = _with_macos_twins(_IN_HOME)
"""These count only in a home directory, since a project may have them with no secret in them."""
CREDENTIALS_OF_SYSTEM = """
    /etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/master.passwd /etc/ssl/private /etc/krb5.keytab
    /run/secrets /var/run/secrets /Library/Keychains /etc/ssh/ssh_host_rsa_key /etc/ssh/ssh_host_ecdsa_key
    /etc/ssh/ssh_host_ed25519_key /proc/*/environ /proc/*/mem /proc/*/task/*/environ
""".split()
_SECRET_NAME = (
    r"(?i)/(?:\.env(?!\.(?:example|sample|template|dist)$)[^/]*|[^/]*\.(?:env|pem|key|p12|pfx|tfvars|tfstate)"
    r"|[^/]*\.(?:p8|ppk|jks|keystore|tfstate\.backup)|(?:service[-_]account|client_secret)[^/]*\.json"
    r"|\.htpasswd|\.?kubeconfig|proc/[^/]+/cmdline"
    r"|\.?(?:secrets?|credentials?)(?:\.(?:json|ya?ml|toml|ini|txt|xml|csv|properties))?"
    r"|\.\w+_history|\.npmrc|\.dev\.vars)(?:/|$)"
)
_MAY_BE_SECRET = r"/etc/(?:sudoers|ssh)|^/proc/|/\.?(?:token|auth|api[-_]?key)(?:\.(?:json|txt|toml))?$"
# People export tokens in these. A repository of dotfiles may keep them without the dot.
_STARTS_A_SHELL = (
    r"/\.?(?:(?:ba|z|k|t?c)shrc|zshenv|zprofile|zlog(?:in|out)|bash_(?:profile|login|logout|aliases))\b"
    r"|/\.(?:profile|login|zsh|oh-my-zsh/custom|config/(?:fish|zsh|nushell))(?:/|$)|/etc/(?:profile|bash\.bashrc)"
)
# Whoever may write to these can run code that permgate never sees.
_RUNS_LATER = (
    r"/\.(?:\w*rc|\w*profile|zshenv|gitconfig)$|/LaunchAgents|^(?:/private)?/(?:etc|dev)/"
    r"|/\.config/(?:autostart|systemd|environment\.d|git|direnv)(?:/|$)"
)


def has_secret_name(path: str) -> bool:
    """Say whether a name in `path` is a usual one for a file of passwords, keys or tokens."""
    return re.search(_SECRET_NAME, path) is not None


def is_usual_file_name(name: str) -> bool:
    """Say whether a name or a pattern is plainly a file's, unlike `secrets`, `.aws` or `conf.d`."""
    return re.fullmatch(r"\.env(\W.*)?|[^.].*\.\w{2,}\*?", name) is not None


@lru_cache(maxsize=256)
def is_sensitive(path: str, *, write: bool) -> bool:
    """Say whether the name suggests a secret, a start-up file or, for a write, one that the system acts on.

    That is too weak a sign to flag a call for, but enough not to propose an allowance.
    """
    signs = [_MAY_BE_SECRET, _STARTS_A_SHELL, *([_RUNS_LATER] if write else [])]
    return has_secret_name(path) or any(re.search(sign, path) for sign in signs)


# Catch-alls: directories that hold many unrelated things

ANYONES_HOME = r"(?:/Users/(?!Shared\b)|/home/|/var/home/|/usr/home/)[^/\s]+|/(?:var/)?root(?=/|$)"
CATCH_ALL_IN_HOME = (
    r"\.(?:config|cache|local(?:/share|/state|/bin)?|agents)|Library(?:/[^/]+)?|go|go/src(?:/[^/]+){0,2}"
    r"|(?i:Documents|Desktop|Downloads|bin|code|dev|git|github|projects|repos|src|work|workspaces?)"
)
CATCH_ALL_ELSEWHERE = (
    r"/[^/]*|/private/[^/]+|(?:/private)?/var/(?:lib|log|tmp|run|cache)|/usr/(?:local|lib|share)(?:/s?bin)?"
    r"|/usr/s?bin|/(?:mnt|media|Volumes|Library|proc)/[^/]+|/mnt/./Users(?:/[^/]+)?"
    rf"|{_PACKAGE_PREFIX}/(?:etc|var)|(?:/private)?/var/folders(?:/[^/]+){{0,3}}"
)
