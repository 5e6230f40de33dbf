"""Catch-alls are directories that hold many unrelated things. Allowing one thing must not open them all."""

import re
from functools import lru_cache

from permgate.clients.table import CLIENT_FILES
from permgate.paths import known, within

HOME = re.compile(known.ANYONES_HOME)
"""Matches the start of a path in anyone's home directory."""

_OF_CLIENTS = {
    folder
    for client in CLIENT_FILES.values()
    for name in client.catch_alls
    for folder in (client.folder.partition("/")[0], client.folder, f"{client.folder}/{name}")
}


@lru_cache(maxsize=256)
def is_catch_all(path: str, root: str, home: str) -> bool:
    """Say whether a directory holds the root, a home directory or many unrelated things."""
    if within(path, root) or within(path, home):
        return True
    if re.fullmatch(known.CATCH_ALL_ELSEWHERE, path) or HOME.fullmatch(path):
        return True
    owner = home if within(home, path) else other[0] if (other := HOME.match(path)) else None
    in_home = path[len(owner) + 1 :] if owner else ""
    return in_home in _OF_CLIENTS or re.fullmatch(known.CATCH_ALL_IN_HOME, in_home) is not None
