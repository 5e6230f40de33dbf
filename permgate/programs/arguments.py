"""The one option parser: clusters, glued values, `--option=value`, `--` and subcommands."""

from collections.abc import Sequence

from permgate.programs.catalog.entry import Entry
from permgate.programs.catalog.notation import SECOND, Option, Pattern, Role, with_reach
from permgate.results import ITSELF, Kind, Reach
from permgate.values import TOKEN, Arg

_STARTS_A_NUMBER = frozenset("0123456789" + TOKEN)
_LOOK_AHEAD = 16


class Invocation:
    """A program's arguments, sorted out."""

    def __init__(self, entry: Entry, argv: Sequence[Arg]) -> None:
        self.entry = entry
        """That of the innermost subcommand."""
        self.argv = argv
        self.program = argv[0]
        self.names: set[str] = set()
        """Every option given, and `operands` if there are any."""
        self.facts: set[str] = set()
        """What an entry's conditions ask about: `names`, `--option=value`, and the first two operands."""
        self.values: list[tuple[str, Role, Arg]] = []
        self.positions: list[int] = []
        """For each of `values`, how many operands stand before it."""
        self.operands: list[Arg] = []
        self.dashes: int | None = None
        """How many operands stand before `--`."""
        self.strays: list[Arg] = []
        """What may be a path although the entry doesn't say so, since it goes with something unlisted."""

    def add(self, name: str, role: Role, value: Arg) -> None:
        self.values.append((name, role, value))
        self.positions.append(len(self.operands))
        self.facts.add(f"{name}={value.value}")

    def has(self, *names: str) -> bool:
        return not self.names.isdisjoint(names)

    def all(self, *names: str) -> list[Arg]:
        return [value for name, _, value in self.values if name in names]

    def last(self, *names: str) -> Arg | None:
        return next((value for name, _, value in reversed(self.values) if name in names), None)

    def pattern(self) -> Pattern:
        for condition, pattern in self.entry.alternatives:
            if condition.holds(self.facts):
                return pattern
        return self.entry.pattern

    def roles(self) -> list[Role]:
        """Give the role of each operand."""
        pattern, count = self.pattern(), len(self.operands)
        if pattern.after_dashes is None or self.dashes is None:
            return pattern.roles(count)
        return pattern.roles(self.dashes) + pattern.after_dashes.roles(count - self.dashes)

    def paths(self) -> list[Arg]:
        """Give the operands that aren't mere text."""
        return [arg for role, arg in zip(self.roles(), self.operands, strict=True) if role.action != "text"]

    def kind_here(self) -> Kind | None:
        """Say how the program uses its directory without naming it, if it does."""
        for condition, kind, only_by_default in self.entry.here:
            if condition.holds(self.facts) and not (only_by_default and self.paths()):
                return kind
        return None

    def reach(self) -> Reach:
        """Say how much of each operand the program takes in."""
        reach = ITSELF
        for condition, words in self.entry.reaches:
            if condition.holds(self.facts):
                reach = with_reach(reach, words)
        return reach


def parse(entry: Entry, argv: Sequence[Arg]) -> Invocation:
    """Sort out `argv`, unless the entry's style leaves that to its tool."""
    return read_arguments(entry, argv, is_raw="raw" in entry.style)


def read_arguments(entry: Entry, argv: Sequence[Arg], *, is_raw: bool = False) -> Invocation:
    invocation = Invocation(entry, argv)
    operands = invocation.operands
    # The operands that come right after an unlisted option, and so may be its value.
    suspects: list[int] = []
    index, after_unlisted = 1, -1
    while index < len(argv) and not is_raw:
        arg = argv[index]
        word = arg.value
        index += 1
        if word == "--":
            invocation.dashes = len(operands)
            break
        if word[:1] == "-" and word != "-":
            is_whole = word[1] == "-" or word in entry.options or "words" in entry.style
            read = _read_long if is_whole else _read_cluster
            if (end := read(invocation, argv, index)) is None:
                after_unlisted = index + 1
            index = end or index
            if invocation.values and invocation.values[-1][1].action == "last":
                break
        elif not operands and word in entry.subcommands:
            if "closed" in entry.style:
                invocation.names.clear()  # the `-C` of `git -C dir branch` is not that of `branch`
            invocation.entry = entry = entry.subcommand(word)
            is_raw = "raw" in entry.style
        elif index == after_unlisted and not operands and _would_hide_the_rest(entry, argv, index):
            invocation.strays.append(arg)
        else:
            if index == after_unlisted:
                suspects.append(len(operands))
            operands.append(arg)
            if len(operands) == entry.options_end:
                break
    operands += argv[index:]
    _note_operands(invocation, suspects)
    return invocation


def _note_operands(invocation: Invocation, suspects: Sequence[int]) -> None:
    operands = invocation.operands
    if operands:
        invocation.names.add("operands")
        if (verb := operands[0].value)[:1] != "-":
            invocation.facts.add(verb)
        if len(operands) > 1:
            invocation.facts.update(("several-operands", SECOND + operands[1].value))
    invocation.facts |= invocation.names
    if (
        invocation.entry.subcommands and not invocation.pattern().first
    ):  # they belong to an unlisted subcommand
        suspects = range(len(operands) if invocation.dashes is None else invocation.dashes)
    if suspects:
        roles = invocation.roles()
        invocation.strays += [operands[at] for at in suspects if roles[at].ignores(operands[at].value)]


def _would_hide_the_rest(entry: Entry, argv: Sequence[Arg], index: int) -> bool:
    """Say whether the word before `index` must be an option's value, for what follows it to be understood."""
    if entry.pattern.middle.action == "remote" and entry.options_end == 1:
        return index < len(argv) and argv[index].value.startswith("-") and argv[index].value != "--"
    for at in range(index, min(len(argv), index + _LOOK_AHEAD) if entry.subcommands else index):
        word, is_after_option = argv[at].value, argv[at - 1].value.startswith("-")
        if word in entry.subcommands:
            option = entry.options.get(argv[at - 1].value)
            return option is None or not option.roles
        if word == "--" or not (word.startswith("-") or is_after_option):
            break
    return False


def _read_long(invocation: Invocation, argv: Sequence[Arg], index: int) -> int | None:
    """Read the option before `index`. Give the index after its values, or None if that can't be told."""
    arg, entry = argv[index - 1], invocation.entry
    name, equals, attached = arg.value.partition("=")
    if name not in entry.options:
        if "words" in entry.style:
            if name.startswith("--"):
                name = name[1:]
            elif name[:2] in entry.options and entry.options[name[:2]].roles and _is_glued(arg.value):
                return _read_cluster(invocation, argv, index)
        elif "gnu" in entry.style and len(name) > 2:
            name = next((full for full in entry.options if full.startswith(name)), name)
    invocation.names.add(name)
    option = entry.options.get(name)
    if option is not None and option.roles:
        return _read_values(invocation, name, option, arg.having(attached) if equals else None, argv, index)
    if equals and option is None:
        invocation.strays.append(arg.having(attached))
    return index if equals or option is not None else None


def _is_glued(word: str) -> bool:
    """Tell `-Idir/x` from `-Indent`, for programs whose long options have a single dash."""
    return "/" in word.partition("=")[0] or word[2:] == ".." or word[1] == "D"


def _read_cluster(invocation: Invocation, argv: Sequence[Arg], index: int) -> int | None:
    arg, options = argv[index - 1], invocation.entry.options
    word = arg.value
    for position, letter in enumerate(word[1:], 1):
        name = "-" + letter
        option = options.get(name)
        if option is None and letter in "./~=":
            invocation.strays.append(arg.having(word[position:].removeprefix("=")))
            return index
        invocation.names.add(name)
        if option is not None and option.roles:
            rest = word[position + 1 :]
            if len(rest) > 1 and "gnu" not in invocation.entry.style:
                rest = rest.removeprefix("=")  # most parsers but getopt take `-o=file`
            return _read_values(invocation, name, option, arg.having(rest) if rest else None, argv, index)
    is_flag = "-" + word[-1] in options or "letters" in invocation.entry.style or not word[-1].isalpha()
    return index if is_flag else None


def _read_values(
    invocation: Invocation, name: str, option: Option, attached: Arg | None, argv: Sequence[Arg], index: int
) -> int:
    for role in option.roles:
        if attached is not None:
            invocation.add(name, role, attached)
            attached = None
        elif option.attached_only or index == len(argv):
            break
        elif not role.repeats and (role.action != "number" or argv[index].value[:1] in _STARTS_A_NUMBER):
            invocation.add(name, role, argv[index])
            index += 1
        while role.repeats and index < len(argv) and not argv[index].value.startswith("-"):
            invocation.add(name, role, argv[index])
            index += 1
    return index
