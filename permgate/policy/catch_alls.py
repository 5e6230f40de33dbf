"""Directories that hold many unrelated things, so that leave for one thing must not spread to them."""

import re

from permgate.clients.table import CLIENT_FILES
from permgate.paths import within

HOME = re.compile(r"(?:/Users/(?!Shared\b)|/home/|/var/home/|/usr/home/)[^/\s]+|/(?:var/)?root(?=/|$)")
"""Matches the start of a path in anyone's home directory."""

_CLIENT_FOLDERS = "|".join(re.escape(client.folder) for client in CLIENT_FILES.values())
_IN_HOME = (
    r"\.(?:config|cache|local(?:/share|/state|/bin)?|agents|pi)|Library(?:/[^/]+)?|go|go/src(?:/[^/]+){0,2}"
    rf"|(?:{_CLIENT_FOLDERS})(?:/projects|/worktrees|/sessions)?"
    r"|(?i:Documents|Desktop|Downloads|bin|code|dev|git|github|projects|repos|src|work|workspaces?)"
)
_ELSEWHERE = (
    r"/[^/]*|/private/[^/]+|(?:/private)?/var/(?:lib|log|tmp|run|cache)|/usr/(?:local|lib|share)(?:/s?bin)?"
    r"|/usr/s?bin|/(?:mnt|media|Volumes|Library|proc)/[^/]+|/mnt/./Users(?:/[^/]+)?"
)


def is_catch_all(path: str, root: str, home: str) -> bool:
    """Say whether a directory holds the root, a home directory or many unrelated things."""
    if within(path, root) or within(path, home) or re.fullmatch(_ELSEWHERE, path) or HOME.fullmatch(path):
        return True
    owner = home if within(home, path) else other[0] if (other := HOME.match(path)) else None
    return owner is not None and re.fullmatch(_IN_HOME, path[len(owner) + 1 :]) is not None
