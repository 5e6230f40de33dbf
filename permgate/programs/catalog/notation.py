"""The parts of a catalog entry's lines, compiled. docs/programs.md is their reference.

A mistake raises `ValueError`, to which the catalog adds the line's number.
"""

from collections.abc import Collection
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from permgate.programs.catalog.forms import FORMS
from permgate.results import Reach
from permgate.values import BELOW, INSTALLED, NAME, TOKEN


class RoleAction(StrEnum):
    """What a program does with an argument."""

    # It is no path.
    TEXT = "text"
    NUMBER = "number"
    LAST = "last"
    REMOTE = "remote"
    # It is a path.
    READ = "read"
    INSPECT = "inspect"
    NAMES = "names"
    WRITE = "write"
    REPLACE = "replace"
    REMOVE = "remove"
    MKDIR = "mkdir"
    USE = "use"
    EXEC = "exec"
    DIR = "dir"
    HERE = "here"
    # It is for another program to run.
    COMMAND = "command"
    PACKAGE = "package"
    SHELL = "shell"
    ARGS = "args"


_NO_PATH = frozenset({RoleAction.TEXT, RoleAction.NUMBER, RoleAction.LAST, RoleAction.REMOTE})
_TAKE_THE_REST = frozenset({RoleAction.COMMAND, RoleAction.PACKAGE, RoleAction.REMOTE, RoleAction.ARGS})
_ACTIONS = frozenset(RoleAction)


def one_of(word: str, choices: Collection[str], noun: str) -> str:
    if word not in choices:
        raise ValueError(f"no such {noun}: '{word}' (there are {', '.join(sorted(choices))})")
    return word


class Role:
    """What a program does with one argument: `action[?][:form][...]`, or several joined by `+`."""

    def __init__(self, spelling: str) -> None:
        self._spelling = spelling
        spelling, _, also = spelling.partition("+")
        self.also = Role(also) if also else None
        action, _, form = spelling.removesuffix("...").partition(":")
        self.action = RoleAction(one_of(action.removesuffix("?"), _ACTIONS, "role"))
        self.only_if_path = action.endswith("?")
        self.form = FORMS[one_of(form, FORMS, "form")] if form else None
        self.repeats = spelling.endswith("...") or self.action in _TAKE_THE_REST
        # These are asked of most arguments, and looking up an enum's member is slow.
        self.is_text = self.action is RoleAction.TEXT
        self.ends_options = self.action is RoleAction.LAST
        self.starts_command = self.action in _TAKE_THE_REST or (
            self.repeats and self.action is RoleAction.SHELL
        )
        """Whether this operand and all after it make up a command of their own."""

    def as_use(self) -> "Role":
        """Give the same role, for a path that may be written and not just read."""
        return Role(self._spelling.replace("read", "use", 1))

    def ignores(self, value: str) -> bool:
        """Say whether `value` is taken for no path at all."""
        return self.action in _NO_PATH or (self.form is not None and not self.form(value))


class Option(NamedTuple):
    roles: tuple[Role, ...] = ()
    """One for each of its values. A flag has none."""
    attached_only: bool = False
    """Whether its value must be in the same word, as in `--color=auto`."""


# An operand that the entry doesn't expect is treated as an unfamiliar program's would be.
_UNEXPECTED = Role("use?")


class OperandRoles:
    """The roles of the operands: some fixed ones, one that repeats, and more fixed ones."""

    def __init__(self, spelling: str) -> None:
        spelling, dashes, rest = spelling.partition(" -- ")
        self.after_dashes = OperandRoles(rest) if dashes else None
        roles = [Role(word) for word in spelling.split()]
        repeating, *others = [index for index, role in enumerate(roles) if role.repeats] or [len(roles)]
        if others:
            raise ValueError("only one role may repeat")
        self.first = roles[:repeating]
        self.middle, *self.last = roles[repeating:] or [_UNEXPECTED]

    def roles(self, count: int) -> list[Role]:
        """Give the role of each of `count` operands."""
        spare = count - len(self.first)
        if spare <= 0:
            return self.first[:count]
        last = self.last if spare > len(self.last) else []
        return self.first + [self.middle] * (spare - len(last)) + last

    def options_end(self) -> int | None:
        """Give the number of operands after which options belong to a nested command, if there is one."""
        if self.middle.action is RoleAction.ARGS:
            return max(len(self.first), 1)
        return len(self.first) + 1 if self.middle.starts_command else None


SECOND = "2nd "
"""Marks the second operand among the facts, so that `npm run login` isn't taken for `npm login`."""


def _needed_facts(term: str) -> frozenset[str]:
    """Give the facts in a term such as `config+set+-g`, whose plain words are the first two operands."""
    names = term.split("+")
    operands = [name for name in names if not name.startswith(("-", "$"))]
    return frozenset(SECOND + name if name in operands[1:] else name for name in names if name != "*")


class Condition:
    """`A B+C unless D`: A, or both B and C, and not D. Each is one of an invocation's facts."""

    def __init__(self, spelling: str) -> None:
        wanted, _, unwanted = f" {spelling}".partition(" unless ")
        self.wanted = list(map(_needed_facts, wanted.split()))
        self.unwanted = list(map(_needed_facts, unwanted.split()))
        self.options = [
            name for name in spelling.replace("+", " ").split() if name[0] == "-" and "=" not in name
        ]

    def holds(self, facts: set[str]) -> bool:
        if self.wanted and not any(map(facts.issuperset, self.wanted)):
            return False
        return not (self.unwanted and any(map(facts.issuperset, self.unwanted)))


def conditional(spelling: str) -> tuple[str, Condition]:
    """Split `WHAT [if ...] [unless ...]`."""
    what = spelling.partition(" if ")[0].partition(" unless ")[0]
    return what, Condition(spelling[len(what) :].removeprefix(" if "))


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


TOP, TEMP = "{top}", "{temp}"
# Code that sets a shell up for a tool changes nothing that is modelled, so the no-op `:` stands for it.
_FIELDS = {
    "installed": INSTALLED,
    "name": NAME,
    "below": BELOW,
    "token": TOKEN,
    "setup": ":",
    "top": TOP,
    "temp": TEMP,
}


def template(spelling: str) -> str:
    """Replace fields such as `{installed}` with holes. `TOP`, `TEMP` and `~` are filled in for each run."""
    text, *fields = spelling.split("{")
    for field in fields:
        name, _, rest = field.partition("}")
        text += _FIELDS[one_of(name, _FIELDS, "field")] + rest
    return text
