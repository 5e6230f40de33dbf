"""Which of the variables that a command gives to a program may name a path that it uses."""

from permgate.paths.known import TOOLCHAIN_VARIABLES
from permgate.programs.catalog.forms import is_installed_program, paths_in_url
from permgate.programs.host import Host
from permgate.results import Kind
from permgate.values import ANY, INSTALLED

_SEARCH_LISTS = frozenset(
    """PATH CDPATH MANPATH INFOPATH FPATH CPATH CLASSPATH PYTHONPATH MYPYPATH NODE_PATH GEM_PATH RUBYLIB
    PERL5LIB LUA_PATH LUA_CPATH NIX_PATH ACLOCAL_PATH LIBRARY_PATH XDG_DATA_DIRS XDG_CONFIG_DIRS""".split()  # noqa: SIM905
)
_SEARCH_LIST_ENDINGS = (
    "_LIBRARY_PATH",
    "_INCLUDE_PATH",
    "_FRAMEWORK_PATH",
    "_PREFIX_PATH",
    "PKG_CONFIG_PATH",
)
HOLD_OPTIONS = ("_OPTS", "_OPTIONS", "_ADDOPTS", "GOFLAGS")
"""How the names end of variables whose words are added to a program's arguments."""
_THE_SHELLS_OWN = ("PWD", "OLDPWD", "_")
_USUAL_PATHS = """
    GOPATH=~/go GOMODCACHE=~/go/pkg/mod GOBIN=~/go/bin GOCACHE=~/.cache/go-build
    GOLANGCI_LINT_CACHE=~/.cache/golangci-lint CARGO_HOME=~/.cargo RUSTUP_HOME=~/.rustup
    npm_config_cache=~/.npm NPM_CONFIG_CACHE=~/.npm YARN_CACHE_FOLDER=~/.cache/yarn
    YARN_CACHE_FOLDER=~/Library/Caches/Yarn DENO_DIR=~/.cache/deno
    PLAYWRIGHT_BROWSERS_PATH=~/.cache/ms-playwright PIP_CACHE_DIR=~/.cache/pip PIPX_HOME=~/.local/pipx
    PIPX_HOME=~/.local/share/pipx UV_CACHE_DIR=~/.cache/uv UV_TOOL_DIR=~/.local/share/uv/tools
    UV_PYTHON_INSTALL_DIR=~/.local/share/uv/python GEM_HOME=~/.gem POETRY_CACHE_DIR=~/.cache/pypoetry
    PRE_COMMIT_HOME=~/.cache/pre-commit MAMBA_ROOT_PREFIX=~/micromamba GRADLE_USER_HOME=~/.gradle
    NUGET_PACKAGES=~/.nuget/packages PUB_CACHE=~/.pub-cache MIX_HOME=~/.mix ASDF_DATA_DIR=~/.asdf
    MISE_DATA_DIR=~/.local/share/mise XDG_CACHE_HOME=~/.cache XDG_CONFIG_HOME=~/.config
    XDG_DATA_HOME=~/.local/share
"""
"""What a tool uses when the variable isn't set. macOS has `~/Library/Caches` for `~/.cache`.

A variable that is only read needs no entry, since the policy lets installed tools be read.
"""


def meaningful_names(host: Host) -> list[str]:
    """Give the variables that the command sets for the program, but for those set to their usual paths."""
    return [
        name
        for name in host.assigned_names()
        if f" {name}=" not in _USUAL_PATHS
        or not all(_is_usual(name, arg.value, host.variable("HOME") or ANY) for arg in host.assigned(name))
    ]


def _is_usual(name: str, value: str, home: str) -> bool:
    if value.startswith(INSTALLED):  # the tool's own answer, as from `go env GOCACHE`
        return ".." not in value and ANY not in value
    setting = f"{name}=~{value.removeprefix(home).rstrip('/')}"
    spellings = (setting, setting.replace("~/Library/Caches/", "~/.cache/"))
    return value.startswith(home) and not set(_USUAL_PATHS.split()).isdisjoint(spellings)


def path_in_variable(name: str, value: str) -> Kind | None:
    """Say how a program may use the path in a variable, if `value` can be one."""
    has_several = ":" in value and not paths_in_url(value)
    is_search_list = name in _SEARCH_LISTS or name.endswith(_SEARCH_LIST_ENDINGS) or has_several
    # `CFLAGS=-I/usr/include` holds options, and `CC=/usr/bin/gcc` only picks a program.
    if is_search_list or name in _THE_SHELLS_OWN or value.startswith("-") or is_installed_program(value):
        return None
    return Kind.READ if name in TOOLCHAIN_VARIABLES and TOOLCHAIN_VARIABLES[name].is_only_read else Kind.USE
