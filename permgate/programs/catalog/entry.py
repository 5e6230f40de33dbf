"""One program or subcommand, compiled from its lines in a table."""

from collections.abc import Callable
from typing import NamedTuple

from permgate.programs.catalog.notation import (
    Condition,
    OperandRoles,
    Option,
    Role,
    conditional,
    one_of,
    template,
    with_reach,
)
from permgate.results import ITSELF, Kind


class Style(NamedTuple):
    """Which words an entry's `style` lines have."""

    gnu: bool = False  # long options may be abbreviated
    words: bool = False  # `-name` is one option
    letters: bool = False  # an unlisted `-x` is a flag
    ordered: bool = False  # options end at the first operand
    separate: bool = False  # subcommands inherit no options
    raw: bool = False  # every argument is an operand, for the entry's tool to parse
    tidies: bool = False  # a file that it rewrites still does what it did
    plus: bool = False  # `+nightly` is a flag
    complete: bool = False  # every option that names a path to write is listed


# Users' files may have these spellings of release 0.2.
_FORMER_STYLES = {"closed": "separate"}
# Every entry in these tables is `complete`.
_COMPLETE_TABLES = frozenset({"text", "files", "git", "interpreters", "wrappers"})


class DirectoryUse(NamedTuple):
    """A `works` or `defaults` line: how a program uses its directory without naming it."""

    condition: Condition
    kind: Kind
    only_without_paths: bool


class UnnamedPath(NamedTuple):
    """A `reads` or `changes` line: a path that a program uses though no argument names it."""

    condition: Condition
    path: str
    kind: Kind


class Output(NamedTuple):
    """A `prints` or `lists` line."""

    condition: Condition
    line: str
    repeats: bool


class Entry:
    def __init__(self, name: str, parent: "Entry | None", find: Callable[[str], "Entry | None"]) -> None:
        self.name = name
        self.title = ""
        """For a built-in entry, the first name in its header, by which its tool is found."""
        self.table = ""
        """For a built-in entry, the name of its table."""
        self.is_shared = False
        """Whether it is a built-in entry whose header names several programs."""
        self.subcommands: frozenset[str] = frozenset()
        self.style = Style()
        self.options: dict[str, Option] = {}
        self.options_end: int | None = None
        """The number of operands after which nothing is an option any more."""
        self.flag_marks: tuple[str, ...] = ()
        """What a flag may start with, other than a dash."""
        self.operand_roles = OperandRoles("")
        self.alternatives: list[tuple[Condition, OperandRoles]] = []
        """The `with` lines, which give the operands other roles."""
        self.variables: dict[str, Role] = dict(parent.variables) if parent else {}
        self.variable_prefixes: tuple[str, ...] = parent.variable_prefixes if parent else ()
        """From `hears` lines. A variable whose name starts with one counts if it looks like a path."""
        self.directory_uses: list[DirectoryUse] = []
        self.reaches: list[tuple[Condition, str]] = []
        self.unnamed_paths: list[UnnamedPath] = []
        self.outputs: list[Output] = []
        self._parent = parent
        self._find = find
        if parent and parent.style.separate:
            self._copy_syntax(parent.style)
        elif parent:
            self.copy_options(parent)

    def subcommand(self, word: str) -> "Entry":
        return self._find(f"{self.name} {word}") or self

    def takes_value(self, option: str) -> bool:
        return option in self.options and bool(self.options[option].roles)

    def lists_all_outputs(self) -> bool:
        return self.style.complete or self.table in _COMPLETE_TABLES

    def finish(self) -> None:
        """Work out what depends on all of its lines."""
        if self._parent and not self.directory_uses:
            self.directory_uses = self._parent.directory_uses
        self.flag_marks = ("+",) if self.style.plus else ()
        self.options_end = 1 if self.style.ordered else self.operand_roles.options_end()

    def read_line(self, keyword: str, rest: str) -> None:
        words = rest.split()
        if not words:
            raise ValueError(f"'{keyword}' needs something after it")
        match keyword:
            case "example" | "live":
                pass
            case "style":
                for word in words:
                    name = one_of(_FORMER_STYLES.get(word, word), Style._fields, "style")
                    self.style = self.style._replace(**{name: True})
            case "hears":
                self.variable_prefixes += tuple(word.removeprefix("$").removesuffix("*") for word in words)
            case "flag":
                self._read_options((), words)
            case "with":
                condition, colon, roles = rest.partition(": ")
                if not colon:
                    raise ValueError("'with' needs options, a colon and roles, as in 'with -i: write...'")
                self.alternatives.append((self._add_flags_of(Condition(condition)), OperandRoles(roles)))
            case "works" | "defaults" | "reach" | "reads" | "changes" | "prints" | "lists":
                what, when = conditional(rest)
                self._read_conditional(keyword, what, self._add_flags_of(when))
            case _:
                self._read_options(tuple(map(Role, keyword.split(","))), words)

    def _read_conditional(self, keyword: str, what: str, condition: Condition) -> None:
        if keyword in ("works", "defaults"):
            kind = Kind(one_of(what, ("read", "write", "use"), "kind"))
            self.directory_uses.append(DirectoryUse(condition, kind, keyword == "defaults"))
        elif keyword == "reach":
            with_reach(ITSELF, what)  # raises now if a word is wrong
            self.reaches.append((condition, what))
        elif keyword in ("reads", "changes"):
            kind = Kind.READ if keyword == "reads" else Kind.WRITE
            self.unnamed_paths.append(UnnamedPath(condition, template(what), kind))
        else:
            self.outputs.append(Output(condition, template(what), keyword == "lists"))

    def copy_options(self, other: "Entry") -> None:
        self.options.update(other.options)
        self.variables.update(other.variables)
        self._copy_syntax(other.style)

    def _copy_syntax(self, style: Style) -> None:
        """Take over the styles that say how options are spelled."""
        self.style = self.style._replace(
            **{name: True for name in ("gnu", "words", "letters") if getattr(style, name)}
        )

    def _read_options(self, roles: tuple[Role, ...], names: list[str]) -> None:
        option = Option(roles)
        for name in names:
            if name[0] == "$" and roles:
                self.variables[name[1:]] = roles[0]
            elif name[0] != "-" or "," in name:
                raise ValueError(f"'{name}' is neither an option nor a $VARIABLE")
            elif name[-1] == "=":
                self.options[name[:-1]] = Option(roles, attached_only=True)
            else:
                self.options[name] = option

    def _add_flags_of(self, condition: Condition) -> Condition:
        """An option that a condition names is a flag, unless a line gives it a role."""
        for name in condition.options:
            self.options.setdefault(name, Option())
        return condition
