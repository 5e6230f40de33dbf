"""Compare names and paths that may have holes."""

from permgate.clients.table import CLIENT_FILES
from permgate.paths import known, patterns
from permgate.values import ANY, BELOW, HOLE, INSTALLED, NAME, TOKEN, is_known

FRESH_TEMP_NAME = f"tmp.{TOKEN}"
"""What plain `mktemp` makes up, which is none of the names that are there already."""

_KEY_FILES = known.KEY_FILES + [name for client in CLIENT_FILES.values() for name in client.key_files]
_KEY_ENDINGS = tuple(f"/{name}" for name in _KEY_FILES)


def is_key_file(path: str) -> bool:
    return path.endswith(_KEY_ENDINGS)


def folded(path: str) -> str:
    """Drop letter case and Unicode form, which many disks ignore. On others, it guards a bit too much."""
    if not path.isascii():
        from unicodedata import normalize

        path = normalize("NFD", path)
    return path.casefold()


def known_directory(pattern: str) -> str:
    """Give the path up to the first name that has a hole."""
    return pattern if is_known(pattern) else HOLE.split(pattern)[0].rpartition("/")[0] or "/"


def is_deep(name: str) -> bool:
    """Say whether `name` may stand for several levels."""
    return BELOW in name or ANY in name or INSTALLED[1] in name


def is_any_name(name: str) -> bool:
    """Say whether `name` has holes and nothing that narrows them down."""
    return not is_known(name) and not HOLE.sub("", name).strip(".")


def may_be_equal(first: str, second: str) -> bool:
    """Say whether the holes in two names can be filled so that they are the same."""
    if is_known(first):
        first, second = second, first
    if is_known(second):
        return first != FRESH_TEMP_NAME and patterns.matches(patterns.escape(first), second)
    # Both have holes, so only the text before the first and after the last must agree.
    parts, others = HOLE.split(first), HOLE.split(second)
    starts, ends = sorted((parts[0], others[0]), key=len), sorted((parts[-1], others[-1]), key=len)
    return starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])


def may_be_named(pattern: str, name: str, hidden_too: bool) -> bool:
    """Like `may_be_equal`. But as in a glob, a leading hole matches a leading dot only if `hidden_too`."""
    may_start_so = not name.startswith(".") or pattern[0] == "." or (hidden_too and pattern[0] == NAME)
    return may_start_so and may_be_equal(pattern, name)
