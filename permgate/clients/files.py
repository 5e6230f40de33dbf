"""Where a client keeps its files."""

import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

_XDG = {"~/.config/": "XDG_CONFIG_HOME", "~/.local/share/": "XDG_DATA_HOME", "~/.cache/": "XDG_CACHE_HOME"}


class Project(NamedTuple):
    root: str
    main: str
    """The main checkout if the root is a linked work tree, else the root."""
    client_folder: str | None
    """The client's user folder, if it is on this disk."""


class ProjectFiles(NamedTuple):
    """What a client keeps for one project in its user folder."""

    readable: Sequence[str] = ()
    writable: Sequence[str] = ()


def dashed(path: str) -> str:
    """Spell a path as one name, as several clients do for a project's folder."""
    return re.sub("[^A-Za-z0-9]", "-", path)


def system_folder(on_linux: str, on_macos: str) -> str:
    """Give where an administrator keeps a client's settings."""
    return f"/Library/Application Support/{on_macos}" if sys.platform == "darwin" else f"/etc/{on_linux}"


class ClientFiles(NamedTuple):
    """The lists hold entries for `locate`, in which `*` stands for any one name."""

    folder: str
    """The user's folder, relative to the home directory."""
    variable: str
    """The environment variable that moves that folder."""
    project_folder: str
    hook_file: str
    """Where the hook is registered, in either folder."""
    managed_file: str = ""
    """The whole path of the file in which an administrator registers the hook for all users, if any."""
    switches: tuple[str, ...] = ()
    """Other files, in either folder, that can turn a hook off."""
    project_servers: tuple[str, ...] = ()
    """The other files that list MCP servers for it to start, relative to the project."""
    user_servers: tuple[str, ...] = ()
    """The same among the user's files."""
    readable: tuple[str, ...] = ()
    """Instructions, and what else the client tells the agent to read."""
    runnable: tuple[str, ...] = ()
    """Skills and bundled runtimes, which may be read and run."""
    plugins: tuple[str, ...] = ()
    """Like `runnable`, and another client's agent may read them too."""
    writable: tuple[str, ...] = ()
    """Where the client has the agent keep its plans."""
    credentials: tuple[str, ...] = ()
    key_files: tuple[str, ...] = ()
    """The ends of paths that are nothing but its token, even inside a project."""
    catch_alls: tuple[str, ...] = ("projects", "worktrees", "sessions")
    """The folders in the user's folder that hold things of many projects."""
    disabling_commands: tuple[str, ...] = ()
    """The first words of each command that turns its hooks off."""
    kept_for: Callable[[Project], ProjectFiles] = lambda project: ProjectFiles()
    job_variable: str = ""
    """The environment variable that names a background job's folder, whose `tmp` is the agent's."""
    job_folders: tuple[str, ...] = ()
    """Where such folders are, for lint, which doesn't know the variable's value."""
    below_variable: str = ""
    """Where the folder lies in the directory that the variable names, if it isn't that directory."""

    def user_folder(self, home: str, environment: Mapping[str, str]) -> str:
        moved = environment.get(self.variable, "")
        if not moved.startswith("/"):
            return f"{home}/{self.folder}"
        return f"{moved.rstrip('/')}/{self.below_variable}".rstrip("/")

    def locate(self, entries: Iterable[str], home: str, environment: Mapping[str, str]) -> list[str]:
        """Give absolute paths. An entry is in the user's folder, unless it starts with `~/`."""
        paths = []
        for entry in entries:
            if not entry.startswith("~/"):
                paths.append(f"{self.user_folder(home, environment)}/{entry}")
                continue
            paths.append(home + entry[1:])
            for usual, variable in _XDG.items():
                if entry.startswith(usual) and environment.get(variable, "").startswith("/"):
                    paths.append(f"{environment[variable].rstrip('/')}/{entry.removeprefix(usual)}")
        return paths
