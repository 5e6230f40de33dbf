"""Ways in which a path is embedded in an argument. Each form gives the paths that a value holds."""

import re
from collections.abc import Callable, Sequence

from permgate.paths.known import is_system_program
from permgate.values import ANY

_GIT_PATH_SETTINGS = frozenset(
    {"core.worktree", "core.hookspath", "core.excludesfile", "core.attributesfile", "include.path"}
    | {"commit.template", "init.templatedir"}
)
_GIT_COMMAND_SETTINGS = frozenset(
    {"core.pager", "core.editor", "core.sshcommand", "core.fsmonitor", "sequence.editor", "diff.external"}
)
_SSH_PATH_SETTINGS = frozenset(
    {"identityfile", "certificatefile", "userknownhostsfile", "globalknownhostsfile", "controlpath"}
    | {"identityagent"}
)
_TOOL_SETTINGS = ("CC", "CXX", "LD", "AR", "SHELL", "PYTHON", "GO", "NODE")
_MOUNT_KEYS = ("source", "src", "dest", "device", "filename")
_CARGO_OUTPUTS = ("build.target-dir", "build.build-dir", "build.artifact-dir", "install.root")
_CARGO_PROGRAMS = ("linker", "runner", "wrapper", "rustc", "rustdoc")
# As in `jdbc:sqlite:a.db`, `sqlite+aiosqlite:///a.db`, `git+file:///a` and `dir:a`.
_LOCAL_URL = (
    r"(?i)(?:\w+[+:])*?(?:(sqlite3?|duckdb)(?:\+\w+)?|fileb?|h2(?!:file)|dir|unix|\w+-archive):([^?]*)"
)


def file_url(value: str) -> Sequence[str]:
    if value[:5].lower() != "file:":
        return ()
    path = value[5:]
    if path.startswith("//"):
        path = path[2:].removeprefix("localhost")
    if "%" in path:
        from urllib.parse import unquote

        path = unquote(path)
    return (path,)


def paths_in_url(value: str) -> Sequence[str]:
    """Give the paths that a URL of a local file or database may stand for."""
    found = re.match(_LOCAL_URL, value)
    if found is None:
        return ()
    is_database, rest = found.groups()
    (path,) = file_url("file:" + rest)
    if not (is_database and rest.startswith("///")):
        return (path,)
    # To SQLAlchemy, `sqlite:///a` is relative and `sqlite:////a` is absolute. To others, both are absolute.
    return (path[1:],) if path.startswith(("//", "/.", "/~")) else (path[1:], path)


def _is_remote(value: str) -> bool:
    """Say whether `value` is a URL or `host:path`."""
    return ":" in value.partition("/")[0]


def local_paths(value: str) -> Sequence[str]:
    """Give a plain path, or that of a `file:` URL. Give nothing for one on another machine."""
    return file_url(value.removeprefix("git+")) if _is_remote(value) else (value,)


def _package(value: str) -> Sequence[str]:
    """`../lib`, `file:../lib`, `name@link:../lib` and `name @ file:///lib`, but no registry name."""
    for scheme in ("file:", "link:", "portal:"):
        if scheme in value:
            return file_url("file:" + value.partition(scheme)[2])
    return () if _is_remote(value) else (value.partition("[")[0],)


def _field(marks: tuple[str, ...]) -> Callable[[str], Sequence[str]]:
    """`name=@file;type=x`, where the mark says that the content comes from a file."""

    def form(value: str) -> Sequence[str]:
        content = value.partition("=")[2]
        return (content[1:].partition(";")[0],) if content.startswith(marks) else ()

    return form


def _named_file(value: str) -> Sequence[str]:
    """`name@file`, as opposed to `name=text`."""
    name, at, path = value.partition("@")
    return (path.partition(";")[0],) if at and "=" not in name and "://" not in name else ()


def is_installed_program(value: str) -> bool:
    """Say whether `value` is sure to be one of the system's programs."""
    return ".." not in value and ANY not in value and is_system_program(value)


def _value(value: str) -> Sequence[str]:
    """`NAME=path` or a bare path. `CC=/usr/bin/gcc` only picks a program to run."""
    name, equals, content = value.partition("=")
    if not equals:
        return (value,)
    is_tool = name in _TOOL_SETTINGS or name.endswith(("_COMPILER", "_EXECUTABLE", "_PROGRAM"))
    return () if is_tool and is_installed_program(content) else (content,)


def _volume(value: str) -> Sequence[str]:
    """The host's side of `HOST:CONTAINER`. A bare name there is a volume that the engine manages."""
    source, colon, _ = value.partition(":")
    if not colon:
        return (value,) if value == ANY else ()
    return (source,) if source.startswith((".", "/")) or "/" in source or ANY in source else ()


def _is_read_only(value: str) -> bool:
    """Both `a:b:ro,z` and `src=a,dst=b,readonly` say so."""
    settings = value.rpartition(":")[2].split(",")
    return not {"ro", "readonly", "ro=true", "readonly=true"}.isdisjoint(settings)


def _mount(value: str) -> Sequence[str]:
    """The paths in `type=bind,src=a,dst=b`."""
    if "=" not in value:
        return (value,)
    fields = dict(field.partition("=")[::2] for field in value.split(","))
    if fields.get("type") in ("volume", "tmpfs", "registry", "gha"):
        return ()
    return [fields[key] for key in _MOUNT_KEYS if key in fields]


def _setting(keys: frozenset[str]) -> Callable[[str], Sequence[str]]:
    """`key=value` or `key value`, for one of `keys`."""

    def form(value: str) -> Sequence[str]:
        key, _, content = value.replace("=", " ", 1).partition(" ")
        return (content.strip(),) if key.lower() in keys else ()

    return form


def _git_command(value: str) -> Sequence[str]:
    """The shell code in one of git's settings, such as `core.pager=less`."""
    key, _, content = value.partition("=")
    if key.startswith("alias."):
        return (f"git {content}".removeprefix("git !"),)
    return (content,) if key.lower() in _GIT_COMMAND_SETTINGS else ()


def _toml_setting(is_wanted: Callable[[str], bool]) -> Callable[[str], Sequence[str]]:
    """`build.target-dir = "path"`."""

    def form(value: str) -> Sequence[str]:
        key, equals, content = value.partition("=")
        return (content.strip(" \"'[]"),) if equals and is_wanted(key.strip()) else ()

    return form


FORMS: dict[str, Callable[[str], Sequence[str]]] = {
    "at": lambda value: (value[1:],) if value.startswith("@") else (),
    "field": _field(("@",)),
    "form-field": _field(("@", "<")),
    "named-file": _named_file,
    "url": file_url,
    "local": local_paths,
    "package": _package,
    "mount": _mount,
    "mount-ro": lambda value: _mount(value) if _is_read_only(value) else (),
    "mount-rw": lambda value: () if _is_read_only(value) else _mount(value),
    "volume-ro": lambda value: _volume(value) if _is_read_only(value) else (),
    "volume-rw": lambda value: () if _is_read_only(value) else _volume(value),
    "value": _value,
    # `name=path,path`, or `kind=path,kind=path`.
    "keyed": lambda value: [part.rpartition("=")[2] for part in value.split(",")],
    "cargo-output": _toml_setting(lambda key: key in _CARGO_OUTPUTS),
    "cargo-path": _toml_setting(lambda key: key not in _CARGO_OUTPUTS and not key.endswith(_CARGO_PROGRAMS)),
    "cargo-program": _toml_setting(lambda key: key.endswith(_CARGO_PROGRAMS)),
    "before-colon": lambda value: value.split(":")[:-1][:1],
    "seccomp": _setting(frozenset({"seccomp"})),
    "template-file": _setting(frozenset({"go-template-file", "jsonpath-file", "custom-columns-file"})),
    # Code in a language that permgate doesn't read: each word or string that starts like an outside path.
    "code": lambda value: re.findall(r"""(?<![^\s"'])(?:~/|\.\./|/\w)[^\s"'`;|)]*""", value),
    "first-word": lambda value: value.split()[:1],
    "unlabelled": lambda value: (value.partition("#")[0],),
    "unless-setting": lambda value: () if "=" in value else (value,),
    "keychain": lambda value: () if "/" in value else (f"~/Library/Keychains/{value}",),
    "parent": lambda value: (f"{value}/..",),
    # The start of the names that `split` makes up.
    "with-slash": lambda value: (value,) if "/" in value else (),
    "list": lambda value: value.split(":"),
    "commas": lambda value: value.split(","),
    "tree": lambda value: (value.removesuffix("/..."),),
    "test": lambda value: (value.partition("::")[0],),
    "report": lambda value: value.split(":", 1)[1:],
    "revision": lambda value: () if ":" in value else (value,),
    "pathspec": lambda value: () if value.startswith(":") else (value,),
    # `realpath ..` is worked out from the directory's name alone, as `dirname "$PWD"` is.
    "unless-dots": lambda value: () if set(value.split("/")) <= {".", ".."} else (value,),
    # BSD's `stat -f %z` takes a format where GNU's takes a path.
    "unless-format": lambda value: () if "%" in value and ".." not in value and value[0] != "/" else (value,),
    "git-path": _setting(_GIT_PATH_SETTINGS),
    "git-command": _git_command,
    "ssh-path": _setting(_SSH_PATH_SETTINGS),
    "ssh-command": _setting(frozenset({"proxycommand", "localcommand"})),
}
