"""The steps by which a client turns the path that a model wrote into the one that it opens."""

import os
from collections.abc import Callable

Spelling = Callable[[str, str, str], list[str]]
"""From a path, the current directory and the home directory, to each literal path that it may mean."""


def with_home(path: str, home: str) -> str:
    return home + path[1:] if path == "~" or path.startswith("~/") else path


def both_readings(path: str) -> list[str]:
    """After a symlink, `..` leads to one path if it is collapsed as text, and to another if it isn't."""
    collapsed = os.path.normpath(path)
    return (
        [collapsed] if collapsed.split("/").count("..") == path.split("/").count("..") else [path, collapsed]
    )


def percent_decoded(path: str) -> str:
    if "%" not in path:
        return path
    from urllib.parse import unquote

    return unquote(path)
