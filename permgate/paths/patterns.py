"""Glob patterns, for one name or for a path, and their braces.

A pattern for a name is spelled as in the shell, so a backslash makes the next character literal.
"""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from permgate.values import is_known

if TYPE_CHECKING:
    from wcmatch.glob import WcMatcher

MOST_ALTERNATIVES = 1_000
LONGEST_WITH_BRACES = 4_096

_ELEMENT = r"\\.|\*+|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^\]]){0,255}+\]|."
_CLASSES = {
    "alnum": r"a-zA-Z0-9\x80-\U0010ffff",
    "alpha": r"a-zA-Z\x80-\U0010ffff",
    "blank": r" \t",
    "digit": "0-9",
    "lower": r"a-z\xdf-\U0010ffff",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\s",
    "upper": r"A-Z\xc0-\U0010ffff",
    "xdigit": "0-9a-fA-F",
}
_INEXACT = rf"[?*+@!]\(|\[[=.]|\[:(?!(?:{'|'.join(_CLASSES)}):\])"
_LONGEST = 1_000


def escape(text: str) -> str:
    return re.sub(r"[\\*?\[\]()!^-]", r"\\\g<0>", text)


def unescape(pattern: str) -> str:
    return re.sub(r"(?s)\\(.)", r"\1", pattern) if "\\" in pattern else pattern


def with_bash_groups(pattern: str) -> str:
    """Spell zsh's `(a|b)` as `@(a|b)`, and its range of numbers `<1-9>` as a group too."""
    pattern = re.sub(r"<[0-9]*-[0-9]*>", "(0)", pattern)
    return re.sub(r"(?s)\\.|\[[^\]]*\]|\(", lambda found: "@(" if found[0] == "(" else found[0], pattern)


def elements(pattern: str) -> list[str]:
    """Split into single characters and wildcards. An extended group, as `@(a|b)`, widens to `*`."""
    found: list[str] = []
    depth = 0
    for element in re.findall(_ELEMENT, pattern, re.DOTALL):
        if depth:
            depth += (element == "(") - (element == ")")
        elif element == "(" and found and found[-1] in ("?", "*", "+", "@", "!"):
            found[-1], depth = "*", 1
        else:
            found.append("*" if element[0] == "*" else element)
    return found


def is_wildcard(element: str) -> bool:
    return element in ("*", "?") or (element[0] == "[" and len(element) > 2)


def has_wildcard(pattern: str) -> bool:
    if is_plain(pattern):
        return "*" in pattern or "?" in pattern
    return any(map(is_wildcard, elements(pattern)))


def is_plain(pattern: str) -> bool:
    """Say whether `*` and `?` are the only special characters that it may hold."""
    return "[" not in pattern and "(" not in pattern and "\\" not in pattern


def is_exact(pattern: str) -> bool:
    """Say whether `matcher` matches just what bash would, and no more."""
    return len(pattern) <= _LONGEST and is_known(pattern) and not re.search(_INEXACT, pattern)


@lru_cache(maxsize=256)
def matcher(pattern: str, *, ignore_case: bool = False) -> re.Pattern[str]:
    """Give a regular expression for `fullmatch`."""
    stretches = [""]
    for element in elements(pattern) if len(pattern) <= _LONGEST else "*":
        if element == "*" or not is_known(element):
            stretches.append("")
        else:
            stretches[-1] += (
                "." if element == "?" else _set(element) if is_wildcard(element) else re.escape(element[-1])
            )
    # Each stretch between two stars takes its first match and keeps it, so matching never backtracks.
    middle = "".join(f"(?>.*?{stretch})" for stretch in stretches[1:-1])
    source = stretches[0] + middle + (f".*{stretches[-1]}" if len(stretches) > 1 else "")
    return re.compile(source, re.DOTALL | (re.IGNORECASE if ignore_case else 0))


def matches(pattern: str, name: str, *, ignore_case: bool = False) -> bool:
    """Say whether all of `name` matches. A `*` also matches slashes and a leading dot.

    What `is_exact` rejects, such as a hole or `@(a|b)`, is read as `*`, so it matches too much.
    """
    return matcher(pattern, ignore_case=ignore_case).fullmatch(name) is not None


def path_matcher(patterns: list[str]) -> "WcMatcher[str]":
    """Compile patterns for paths, in which `*` stays within one name and `**` spans any number."""
    from wcmatch import glob

    # Brackets may be a class, as in `*.[ch]`, or a name, as in `app/[id]/*.tsx`.
    forms = set(patterns) | {pattern.replace("[", "[[]") for pattern in patterns}
    return glob.compile(list(forms), flags=glob.GLOBSTAR | glob.DOTGLOB, limit=0)


def expand_braces(pattern: str) -> list[str] | None:
    """Spell out each `{a,b}`. Give None if the pattern is too long, or has too many alternatives."""
    if "{" not in pattern:
        return [pattern]
    if len(pattern) > LONGEST_WITH_BRACES:
        return None
    import bracex

    try:
        return bracex.expand(pattern, keep_escapes=True, limit=MOST_ALTERNATIVES)
    except (bracex.ExpansionLimitException, RecursionError):
        return None


def _set(element: str) -> str:
    negated = element[1] in "!^" and len(element) > 3
    members = ""
    for name, first, last in re.findall(r"(?s)\[:(\w+):\]|\\?(.)(?:-\\?(.))?", element[1 + negated : -1]):
        if name and name not in _CLASSES:
            return "."
        if name:
            members += _CLASSES[name]
        elif first <= (last or first):
            members += f"\\U{ord(first):08x}-\\U{ord(last or first):08x}"
    if not members:
        return "." if negated else "(?!)"
    return f"[{'^' * negated}{members}]"
