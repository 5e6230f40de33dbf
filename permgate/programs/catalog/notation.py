"""The parts of a catalog entry's lines, compiled. docs/programs.md is their reference.

A mistake raises `ValueError`, to which the entry adds its line.
"""

from collections.abc import Collection, Set
from functools import cache

from permgate.programs.catalog.forms import FORMS
from permgate.results import Reach
from permgate.values import BELOW, INSTALLED, NAME, TOKEN

_NO_PATH = frozenset({"text", "number", "last", "remote"})
_NESTED = frozenset({"command", "package", "shell", "args"})
_PATH = frozenset(
    {"read", "inspect", "write", "replace", "remove", "mkdir", "use", "exec", "dir", "here", "names"}
)
_TAKE_THE_REST = frozenset({"command", "package", "remote", "args"})
_ACTIONS = _PATH | _NO_PATH | _NESTED


def one_of(word: str, choices: Collection[str], noun: str) -> str:
    if word not in choices:
        raise ValueError(f"no such {noun}: '{word}' (there are {', '.join(sorted(choices))})")
    return word


class Role:
    """What a program does with one argument: `action[?][:form][...]`, or several joined by `+`."""

    __slots__ = ("action", "also", "form", "only_if_path", "repeats")

    def __init__(self, spelling: str) -> None:
        spelling, _, also = spelling.partition("+")
        self.also = Role(also) if also else None
        action, _, form = spelling.removesuffix("...").partition(":")
        self.action = one_of(action.removesuffix("?"), _ACTIONS, "role")
        self.only_if_path = action.endswith("?")
        self.form = FORMS[one_of(form, FORMS, "form")] if form else None
        self.repeats = spelling.endswith("...") or self.action in _TAKE_THE_REST

    def ignores(self, value: str) -> bool:
        """Say whether `value` is taken for no path at all."""
        return self.action in _NO_PATH or (self.form is not None and not self.form(value))


class Option:
    """The roles of an option's values. A flag has none."""

    __slots__ = ("attached_only", "roles")

    def __init__(self, roles: tuple[Role, ...] = (), *, attached_only: bool = False) -> None:
        self.roles = roles
        self.attached_only = attached_only


class Pattern:
    """The roles of the operands: some fixed ones, one that repeats, and more fixed ones."""

    __slots__ = ("after_dashes", "first", "last", "middle")

    def __init__(self, spelling: str) -> None:
        spelling, dashes, rest = spelling.partition(" -- ")
        self.after_dashes = Pattern(rest) if dashes else None
        roles = [Role(word) for word in spelling.split()]
        if sum(role.repeats for role in roles) > 1:
            raise ValueError("only one role may repeat")
        repeating = next((index for index, role in enumerate(roles) if role.repeats), len(roles))
        self.first = roles[:repeating]
        # An operand that the entry doesn't expect is treated as an unfamiliar program's would be.
        self.middle = roles[repeating] if repeating < len(roles) else Role("use?")
        self.last = roles[repeating + 1 :]

    def roles(self, count: int) -> list[Role]:
        if not (self.first or self.last):
            return [self.middle] * count
        spare = count - len(self.first)
        if spare <= 0:
            return self.first[:count]
        last = self.last if spare > len(self.last) else []
        return self.first + [self.middle] * (spare - len(last)) + last

    def operands_before_options_end(self) -> int:
        if self.middle.action == "args":
            return max(len(self.first), 1)
        return len(self.first) + 1 if self.middle.action in _TAKE_THE_REST | {"shell"} else -1


SECOND = "2nd "
"""Marks the second operand among the facts, so that `npm run login` isn't taken for `npm login`."""


def _facts(names: list[str]) -> list[str]:
    """Of two words in a term, one is the first operand, or any if it is `*`, and one the second."""
    words = [name for name in names if name[:1] not in ("-", "$")]
    return [SECOND + name if name in words[1:] else name for name in names if name != "*"]


class _Terms:
    __slots__ = ("joint", "single")

    def __init__(self, terms: list[str]) -> None:
        self.single = frozenset(term for term in terms if "+" not in term)
        self.joint = [frozenset(_facts(term.split("+"))) for term in terms if "+" in term]

    def hold(self, facts: Set[str]) -> bool:
        return not self.single.isdisjoint(facts) or any(map(facts.__ge__, self.joint))


class Condition:
    """`if A B+C unless D`: A, or both B and C, and not D. Each is an option, an operand or a variable."""

    __slots__ = ("barring", "options", "wanted")

    def __init__(self, spelling: str) -> None:
        wanted, _, barring = f" {spelling}".partition(" unless ")
        self.wanted = _Terms(wanted.split()) if wanted.strip() else None
        self.barring = _Terms(barring.split()) if barring else None
        self.options = [
            name for name in spelling.replace("+", " ").split() if name[0] == "-" and "=" not in name
        ]

    def holds(self, facts: Set[str]) -> bool:
        return (self.wanted is None or self.wanted.hold(facts)) and not (
            self.barring and self.barring.hold(facts)
        )


def conditional(spelling: str) -> tuple[str, Condition]:
    """Split `WHAT [if ...] [unless ...]`."""
    what, found, condition = spelling.partition(" if ")
    if not found:
        what = spelling.partition(" unless ")[0]
        condition = spelling[len(what) :]
    return what, Condition(condition)


_REACHES = {
    "tree": {"descends": True},
    "itself": {"descends": False},
    "names": {"opens": False},
    "attributes": {"opens": False, "lists": False},
    "links": {"follows_links": True},
    "visible": {"skips_hidden": True},
    "unignored": {"skips_ignored": True},
}


@cache
def with_reach(reach: Reach, words: str) -> Reach:
    """Apply the words of a `reach` line."""
    for word in words.split():
        reach = reach._replace(**_REACHES[one_of(word, _REACHES, "reach")])  # type: ignore[arg-type]
    return reach


# Code that sets a shell up for a tool changes nothing that is modelled, so it is as good as `:`.
_FIELDS = {"installed": INSTALLED, "name": NAME, "below": BELOW, "token": TOKEN, "setup": ":"}
TOP = "{top}"


def template(spelling: str) -> str:
    """Put holes in the place of `{installed}` and its like. `TOP` and a leading `~` stay, for each run."""
    start, *fields = spelling.split("{")
    for field in fields:
        name, _, rest = field.partition("}")
        start += _FIELDS.get(one_of(name, [*_FIELDS, "top"], "field"), TOP) + rest
    return start
