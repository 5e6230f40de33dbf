"""One program or subcommand, compiled from its lines in a table."""

from collections.abc import Callable

from permgate.programs.catalog.notation import (
    Condition,
    Option,
    Pattern,
    Role,
    conditional,
    one_of,
    template,
    with_reach,
)
from permgate.results import ITSELF, Kind

_INHERITED_STYLES = frozenset({"gnu", "words", "letters"})
_STYLES = _INHERITED_STYLES | {"ordered", "raw", "tidies", "closed"}
_FLAG = Option()


class Entry:
    def __init__(self, name: str, parent: "Entry | None", find: Callable[[str], "Entry | None"]) -> None:
        self.name = name
        self.title = ""
        """For a built-in entry, the first name in its header, which its tool goes by."""
        self.table = ""
        self.subcommands: frozenset[str] = frozenset()
        self.pattern = Pattern("")
        self.alternatives: list[tuple[Condition, Pattern]] = []
        self.options: dict[str, Option] = {}
        self.variables: dict[str, Role] = dict(parent.variables) if parent else {}
        self.heard: tuple[str, ...] = parent.heard if parent else ()
        """How the names of its other variables start, which count if they look like paths."""
        self.style: frozenset[str] = parent.style & _INHERITED_STYLES if parent else frozenset()
        self.here: list[tuple[Condition, Kind, bool]] = []
        """How it uses its directory, and whether that holds only with no path operand."""
        self.reaches: list[tuple[Condition, str]] = []
        self.changes: list[tuple[Condition, str]] = []
        self.prints: list[tuple[Condition, str, bool]] = []
        """What a line of its output is, and whether there may be any number of them."""
        self._find = find
        self._inherited_here = parent.here if parent else []
        self.options_end = -1
        """The number of operands after which nothing is an option any more, or -1."""
        if parent is not None and "closed" not in parent.style:
            self.copy_options(parent)

    def subcommand(self, word: str) -> "Entry":
        return self._find(f"{self.name} {word}") or self

    def finish(self) -> None:
        """Work out what depends on all of its lines."""
        self.here = self.here or self._inherited_here
        self.options_end = 1 if "ordered" in self.style else self.pattern.operands_before_options_end()

    def start_stanza(self, roles: str) -> None:
        """Take the roles in a header. One that adds to another entry may leave them out."""
        if roles:
            self.pattern = Pattern(roles)

    def read_line(self, keyword: str, rest: str) -> None:
        if not rest:
            raise ValueError(f"'{keyword}' needs something after it")
        match keyword:
            case "example" | "live":
                pass
            case "style":
                self.style |= {one_of(word, _STYLES, "style") for word in rest.split()}
            case "hears":
                self.heard += tuple(word.removeprefix("$").removesuffix("*") for word in rest.split())
            case "flag":
                self._read_options((), rest.split())
            case "with":
                condition, colon, pattern = rest.partition(": ")
                if not colon:
                    raise ValueError("'with' needs options, a colon and roles, as in 'with -i: write...'")
                self.alternatives.append((self._noted(Condition(condition)), Pattern(pattern)))
            case "works" | "defaults" | "reach" | "changes" | "prints" | "lists":
                what, when = conditional(rest)
                self._read_conditional(keyword, what, self._noted(when))
            case _:
                self._read_options(tuple(map(Role, keyword.split(","))), rest.split())

    def _read_conditional(self, keyword: str, what: str, condition: Condition) -> None:
        if keyword in ("works", "defaults"):
            kind = Kind(one_of(what, ("read", "write", "use"), "kind"))
            self.here.append((condition, kind, keyword == "defaults"))
        elif keyword == "reach":
            with_reach(ITSELF, what)  # to find a mistake now
            self.reaches.append((condition, what))
        elif keyword == "changes":
            self.changes.append((condition, template(what)))
        else:
            self.prints.append((condition, template(what), keyword == "lists"))

    def copy_options(self, other: "Entry") -> None:
        self.options.update(other.options)
        self.variables.update(other.variables)
        self.style |= other.style & _INHERITED_STYLES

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

    def _noted(self, condition: Condition) -> Condition:
        """An option that a condition names is a flag, unless a line gives it a role."""
        for name in condition.options:
            self.options.setdefault(name, _FLAG)
        return condition
