"""Turn the entries of the settings' lists into paths and patterns."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from permgate.paths import within
from permgate.paths.known import home_as_tilde
from permgate.paths.patterns import expand_braces, path_matcher
from permgate.policy.context import Context
from permgate.policy.names import folded

if TYPE_CHECKING:
    from wcmatch.glob import WcMatcher

GUARDS = ("ask", "deny", "ask_write", "deny_write")
"""The lists whose entries restrict, and which may have exceptions."""
WILDCARD = r"[*?[]"
_USER_VARIABLE = r"\$(?:USER\b|\{USER\})"


class PathEntry(NamedTuple):
    """One entry of a list such as `deny`, as it is written."""

    text: str
    source: str
    base: str | None = None
    """Where a relative entry is taken from, if not from the root."""
    is_exception: bool = False
    """Whether its `!` takes paths out of the earlier entries of its list and source."""

    @property
    def path(self) -> str:
        """The text, without an exception's `!`."""
        return self.text.lstrip()[1:] if self.is_exception else self.text


class PathPattern:
    """The paths under `base` that match `tail`, each with all that it holds. A guard ignores letter case."""

    def __init__(self, base: str, tail: str, *, is_guard: bool, is_folder: bool = False) -> None:
        self.is_folder = is_folder
        """Whether its entry ends in a slash."""
        self.base, self.tail, self._is_guard = base, tail, is_guard
        self._start = (folded(base) if is_guard else base).rstrip("/") + "/"

    def __str__(self) -> str:
        return os.path.join(self.base, self.tail)

    @cached_property
    def _matcher(self) -> "WcMatcher[str]":
        tail = folded(self.tail) if self._is_guard else self.tail
        return path_matcher([tail, f"{tail}/**"])

    def holds(self, path: str) -> bool:
        path = folded(path) if self._is_guard else path
        return path.startswith(self._start) and self._matcher.match(path[len(self._start) :])


def alternatives(text: str) -> list[str]:
    """Give each way to read an entry's braces, without the blanks at its ends."""
    if "{" not in text:
        return [text.strip()]
    # The blank in `{a, b}` is part of no name.
    tight = re.sub(r"\{.*\}", lambda braces: re.sub(r"(?<=[{,]) +| (?=[,}])", "", braces[0]), text.strip())
    if (readings := expand_braces(tight)) is None:
        raise ValueError(f"{text!r} has too many alternatives; use * instead")
    return readings


def with_variables(text: str, user: str) -> str:
    """Fill in `$USER`, and spell `$HOME` as `~`."""
    if "$" not in text:
        return text
    return re.sub(_USER_VARIABLE, lambda _: user, home_as_tilde(text))


def is_exception(text: str, others: Iterable[str]) -> bool:
    """Say whether `text` starts with `!` and could take something out of `others`. If not, it is a name."""
    if not text.lstrip().startswith("!"):
        return False
    rest = os.path.normpath(with_variables(text.lstrip()[1:].strip(), "user"))
    readings = [with_variables(each, "user") for other in others for each in alternatives(other)]
    return "*" in rest or any(
        re.search(r"[*?]", each) or rest.startswith(f"{os.path.normpath(each)}/") for each in readings
    )


def located(
    entries: Iterable[PathEntry], context: Context, *, is_guard: bool, exceptions: bool = False
) -> Iterator[str | PathPattern]:
    """Give the resolved paths and patterns that each entry stands for, its literal spelling first.

    Exceptions are left out. With `exceptions`, the other entries are left out instead.
    """
    for entry in (each for each in entries if each.is_exception == exceptions):
        for home in context.homes if is_guard else (context.home,):
            user = context.user if home == context.home else os.path.basename(home)
            for text in dict.fromkeys((entry.path, *alternatives(entry.path))):
                yield from _located(with_variables(text, user), entry, home, context, is_guard)


def in_other_work_trees(entry: PathEntry, context: Context) -> list[PathEntry]:
    """Give a relative entry once for each other work tree of the repository."""
    path, base = with_variables(entry.path.strip(), context.user), entry.base or context.root
    own = context.work_tree_of(base)
    if own is None or path.startswith(("/", "~")) or not within(own, os.path.normpath(f"{base}/{path}")):
        return []
    return [entry._replace(base=top + base.removeprefix(own)) for top in context.work_trees if top != own]


def _located(
    text: str, entry: PathEntry, home: str, context: Context, is_guard: bool
) -> Iterator[str | PathPattern]:
    base = entry.base
    text = re.sub(r"(/\*\*)+/*$", "/", text) if "**" in text else text
    spellings = context.locate(text, base, home)
    # An exception for a symlink must not open what the link points to.
    yield from spellings[-1:] if entry.is_exception else spellings
    if wildcard := re.search(WILDCARD, text):
        start = text.rfind("/", 0, wildcard.start()) + 1
        top = context.locate(text[:start], base, home)[0]
        yield PathPattern(
            top, os.path.normpath(text[start:]), is_guard=is_guard, is_folder=text.endswith("/")
        )
