"""Check the arguments that the public functions are given. A wrong one raises TypeError or ValueError."""

import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from permgate.errors import PermgateError
from permgate.paths import Disk, FileSystem, Mounted, Resolver
from permgate.paths.known import INHERITED
from permgate.programs import Catalog, builtin_catalog
from permgate.syntax import KEYWORDS, Dialect

PathLike: TypeAlias = str | os.PathLike[str]

NAMES_ALONE = Resolver()
_DIALECTS = {str(dialect): dialect for dialect in Dialect}


def inherited_variables() -> dict[str, str]:
    """Give the variables of this process that the command's shell is taken to share."""
    return {name: os.environ[name] for name in os.environ if name in INHERITED}


def command_text(command: str | Sequence[str]) -> str:
    if isinstance(command, str):
        return command
    import shlex

    if not (isinstance(command, list | tuple) and all(isinstance(word, str) for word in command)):
        raise TypeError(f"command must be a str or a list of them, not {type(command).__name__}")
    # `shlex` doesn't quote a first word that the shell would read as a keyword or an assignment.
    # Nor does it quote `=name`, which zsh expands to a program's path.
    return " ".join(
        f"'{word}'"
        if quoted == word and (word[0] == "=" or (index == 0 and ("=" in word or word in KEYWORDS)))
        else quoted
        for index, (word, quoted) in enumerate(zip(command, map(shlex.quote, command), strict=True))
    )


def variables(env: Mapping[str, str] | None) -> tuple[tuple[str, str], ...]:
    if env is None:
        return tuple(inherited_variables().items())
    for name, value in env.items() if hasattr(env, "items") else [(None, None)]:
        if not (isinstance(name, str) and isinstance(value, str)):
            raise TypeError("env must map names to strings")
    return tuple(env.items())


def path_text(name: str, value: PathLike) -> str:
    path = os.fspath(value) if isinstance(value, (str, os.PathLike)) else None
    if not isinstance(path, str):
        raise TypeError(f"{name} must be a path, not {type(value).__name__}")
    if not path or "\0" in path:
        raise PermgateError(f"{name} must be a path, not {path!r}")
    return path


def root_and_cwd(root: PathLike, cwd: PathLike | None) -> tuple[str, str]:
    top = path_text("root", root)
    if top[0] != "/":
        top = os.path.join(os.getcwd(), top)
    start = top if cwd is None else path_text("cwd", cwd)
    return top, start if start[0] == "/" else os.path.join(top, start)


def resolver_for(filesystem: bool | FileSystem, root: str) -> Resolver:
    if isinstance(filesystem, int) or filesystem is None:
        return _disk_with(root) if filesystem else NAMES_ALONE
    for method in ("kind", "read_link", "entries", "read_file"):
        if not hasattr(filesystem, method):
            raise TypeError(f"filesystem must be a bool or a permgate.FileSystem, but it has no `{method}`")
    return Mounted(filesystem)


def _disk_with(root: str) -> Disk:
    """Check that the root is a directory, and give a disk that needn't resolve it again."""
    disk = Disk()
    resolved = disk.resolve(root)
    if not disk.is_directory(resolved):
        raise PermgateError(
            f"the root {root} {'is not a directory' if disk.exists(resolved) else 'does not exist'}"
        )
    disk.root = resolved.rstrip("/")
    return disk


def dialect_named(shell: str) -> Dialect:
    if shell not in _DIALECTS:
        raise PermgateError(f"shell must be 'bash' or 'zsh', not {shell!r}")
    return _DIALECTS[shell]


def catalog_with(programs: str | None) -> Catalog | None:
    if programs is not None and not isinstance(programs, str):
        raise TypeError(f"programs must be the text of a catalog, not {type(programs).__name__}")
    return _extended(programs) if programs else None


@lru_cache(maxsize=8)
def _extended(programs: str) -> Catalog:
    return builtin_catalog().extended(programs, "programs")
