"""Turn the options with which a search or a copy picks files into the patterns of a `Reach`.

Such a pattern matches one name or, if it starts with `/`, a path below the operand. When a program's own
pattern can't be put that way, the reach takes in too many files rather than too few.
"""

import re
from collections.abc import Iterable

from permgate.paths.patterns import expand_braces
from permgate.results import Reach
from permgate.values import is_known

_MOST_PATTERNS = 64
# ripgrep's names for a type of file, and the extensions that it stands for.
_FILE_TYPES = """
    c: c h H cats
    cpp: C H cc hh cpp hpp cxx hxx inl h
    css: css scss
    go: go
    html: htm html ejs
    java: java jsp jspx properties
    js: js jsx cjs mjs vue
    json: json sarif lock
    kotlin: kt kts
    markdown md: md markdown mdown mdwn mdx mkd mkdn
    py python: py pyi
    rust: rs
    sql: sql psql
    swift: swift
    toml: toml lock
    ts typescript: ts tsx cts mts
    yaml: yaml yml
"""


def patterns_of_type(name: str) -> list[str]:
    """Give what one of ripgrep's file types takes in."""
    for row in _FILE_TYPES.splitlines():
        names, _, extensions = row.partition(":")
        if name in names.split():
            return [f"*.{extension}" for extension in extensions.split()]
    return ["*"]


def without_braces(glob: str) -> list[str]:
    """Spell out the braces of one of ripgrep's globs. If that can't be done, it stands for any name."""
    # Unlike a shell, ripgrep has no ranges such as `{1..3}`, and takes `{a}` for `a`.
    choices = None if ".." in glob.partition("{")[2] else expand_braces(glob)
    return [re.sub("[{}]", "", choice) for choice in choices or ["*"]]


def narrowed(reach: Reach, only: Iterable[str] = (), skips: Iterable[str] = ()) -> Reach:
    """Limit `reach` to the files that match one of `only`, if there are any, and none of `skips`."""
    # ripgrep reads a glob as a line of `.gitignore`, where `#` starts a comment.
    names = tuple("*" if pattern[:1] == "#" else pattern.rpartition("/")[2] for pattern in only)
    if len(names) > _MOST_PATTERNS or not all(name.strip("*") and _is_plain(name) for name in names):
        names = ()
    left_out = [re.sub(r"^\*\*?/|(?<=/)\*\*?$", "", pattern) for pattern in skips][:_MOST_PATTERNS]
    usable = [name for name in left_out if _is_plain(name) and (name[:1] == "/" or "/" not in name[:-1])]
    return reach._replace(only=names, skips=tuple(usable))


def from_the_top(patterns: Iterable[str], path: str) -> list[str]:
    """Respell the patterns that start with `path`, a directory being read, as anchored there."""
    start = path.rstrip("/") + "/"
    return [pattern[len(start) - 1 :] for pattern in patterns if pattern.startswith(start)]


def _is_plain(pattern: str) -> bool:
    """Programs differ on escapes, on classes and on a blank at the end."""
    return is_known(pattern) and not re.search(r"\\|\[[:^]|\s\Z", pattern)
