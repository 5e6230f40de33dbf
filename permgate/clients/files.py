"""Where an agent client keeps its files."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

_XDG = {"~/.config/": "XDG_CONFIG_HOME", "~/.local/share/": "XDG_DATA_HOME", "~/.cache/": "XDG_CACHE_HOME"}


class Project(NamedTuple):
    root: str
    main: str
    """The main checkout if the root is a linked work tree, else the root."""
    client_folder: str | None
    """The client's user folder, if it is on this disk."""


def dashed(path: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", path)


class ClientFiles(NamedTuple):
    """The lists hold entries for `locate`, in which `*` stands for any one name."""

    folder: str
    """The user's folder, relative to the home directory."""
    variable: str
    """The environment variable that moves that folder."""
    project_folder: str
    hook_file: str
    """Where the hook is registered, in either folder."""
    switches: tuple[str, ...] = ()
    """Other files, in either folder, that can turn a hook off."""
    readable: tuple[str, ...] = ()
    """Instructions, and what else the client tells the agent to read."""
    runnable: tuple[str, ...] = ()
    """Skills, plugins and bundled runtimes, which may be read and run."""
    writable: tuple[str, ...] = ()
    """Where the client has the agent keep its plans."""
    credentials: tuple[str, ...] = ()
    kept_for: Callable[[Project], dict[str, bool]] = lambda project: {}
    """What it keeps for one project, and whether the agent may write there."""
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
