"""The one option parser: clusters, attached values, `--option=value`, `--` and subcommands."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from permgate.programs.catalog.entry import Entry
from permgate.programs.catalog.notation import SECOND, OperandRoles, Option, Role, RoleAction, with_reach
from permgate.results import ITSELF, Kind, Reach
from permgate.values import TOKEN, Arg

_STARTS_A_NUMBER = frozenset("0123456789" + TOKEN)
_LOOK_AHEAD = 16
"""How many words are searched for a subcommand after an unlisted option."""
_HOLDS_PARTS = "[,:@=]"
# Options that take no value, or at least no path to write, in nearly every program that has them.
_USUALLY_A_FLAG = (
    r"-[cgnqvx]|-W.*|--?(no|skip|show|allow|disable|enable|ignore|warn)[-A-Z].*"
    r"|--?(quiet|silent|verbose|strict|check|diff|all|force|pretty)"
)
# Even a built-in entry that lists all outputs may lack one that a newer release of its program has.
_USUALLY_AN_OUTPUT = r"--(\w+-)*(out|output|outfile|report|log|logfile|dest|save|export|dump)(-\w+)*"


class OptionValue(NamedTuple):
    option: str
    role: Role
    arg: Arg
    position: int
    """How many operands stand before it."""


class Invocation:
    """One run of a program, with its arguments sorted into options and operands."""

    def __init__(self, entry: Entry, argv: Sequence[Arg]) -> None:
        self.entry = entry
        """The entry of the innermost subcommand, or else of the program."""
        self.argv = argv
        self.program = argv[0]
        self.names: set[str] = set()
        """The name of each option that is present, whether or not the entry lists it."""
        self.values: list[OptionValue] = []
        self.operands: list[Arg] = []
        self.dashes: int | None = None
        """How many operands stand before `--`, if that is present."""
        self.unlisted: list[Arg] = []
        """The values of unlisted options, and the operands of an unlisted subcommand. Any may be a path."""
        self.possible_outputs: set[int] = set()
        """The positions of the operands that may instead be what an unlisted option writes."""
        self.facts: set[str] = set()
        """All that makes a term of a `Condition` true, spelled as the term is."""

    def add(self, option: str, role: Role, arg: Arg) -> None:
        self.values.append(OptionValue(option, role, arg, len(self.operands)))
        self.facts.add(f"{option}={arg.value}")

    def has(self, *options: str) -> bool:
        return not self.names.isdisjoint(options)

    def has_only(self, *options: str) -> bool:
        """Say whether no option is present but these."""
        return self.names.issubset(options)

    def all(self, *options: str) -> list[Arg]:
        """Give every value of these options, in order."""
        return [value.arg for value in self.values if value.option in options]

    def last(self, *options: str) -> Arg | None:
        return next(reversed(self.all(*options)), None)

    def texts(self, *options: str) -> list[str]:
        """Like `all`, for values that are only text."""
        return [arg.value for arg in self.all(*options)]

    def text(self, *options: str) -> str | None:
        """Like `last`, for a value that is only text."""
        arg = self.last(*options)
        return arg.value if arg else None

    def number(self, *options: str) -> int | None:
        """Like `last`, for a value that is a plain count."""
        text = self.text(*options) or ""
        return int(text) if text.isascii() and text.isdigit() and len(text) <= 6 else None

    def words(self) -> list[str]:
        """Give the text of each operand."""
        return [arg.value for arg in self.operands]

    def operand_roles(self) -> OperandRoles:
        for condition, roles in self.entry.alternatives:
            if condition.holds(self.facts):
                return roles
        return self.entry.operand_roles

    def roles(self) -> list[Role]:
        """Give the role of each operand."""
        roles, count = self.operand_roles(), len(self.operands)
        if roles.after_dashes is None or self.dashes is None:
            return roles.roles(count)
        return roles.roles(self.dashes) + roles.after_dashes.roles(count - self.dashes)

    def paths(self) -> list[Arg]:
        """Give the operands that aren't mere text."""
        return [arg for role, arg in zip(self.roles(), self.operands, strict=True) if not role.is_text]

    def kind_here(self) -> Kind | None:
        """Say how the program uses its directory without naming it, if it does."""
        for use in self.entry.directory_uses:
            if use.condition.holds(self.facts) and not (use.only_without_paths and self.paths()):
                return use.kind
        return None

    def reach(self) -> Reach:
        """Say how much of each operand the program takes in."""
        reach = ITSELF
        for condition, words in self.entry.reaches:
            if condition.holds(self.facts):
                reach = with_reach(reach, words)
        return reach


def parse(entry: Entry, argv: Sequence[Arg], *, even_if_raw: bool = False) -> Invocation:
    """Sort out `argv`, unless the entry's style leaves that to its tool."""
    invocation = Invocation(entry, argv)
    operands, is_raw = invocation.operands, entry.style.raw and not even_if_raw
    # An operand right after an unlisted option may be its value. This maps its position to that option.
    possible_values: dict[int, str] = {}
    index, may_be_value = 1, False
    while index < len(argv) and not is_raw:
        arg = argv[index]
        word = arg.value
        index += 1
        follows_unlisted, may_be_value = may_be_value, False
        if word == "--":
            invocation.dashes = len(operands)
            break
        if word[:1] == "-" and word != "-":
            end = _read_option(invocation, index)
            index, may_be_value = end or index, end is None
            if invocation.values and invocation.values[-1].role.ends_options:
                break
        elif not operands and word in entry.subcommands:
            if entry.style.separate:
                invocation.names.clear()  # the `-C` of `git -C dir branch` is not that of `branch`
            invocation.entry = entry = entry.subcommand(word)
            is_raw = entry.style.raw
        elif follows_unlisted and _must_be_a_value(invocation, index):
            invocation.unlisted.append(arg)
        elif not word.startswith(entry.flag_marks):
            if follows_unlisted:
                possible_values[len(operands)] = argv[index - 2].value
            operands.append(arg)
            if len(operands) == entry.options_end:
                break
    operands += argv[index:]
    _note_facts(invocation)
    if possible_values or entry.subcommands:
        _note_unlisted(invocation, possible_values)
    return invocation


def parse_again(raw: Invocation, args: Sequence[Arg]) -> Invocation:
    """Sort out the arguments of a `raw` entry, once its tool has put them in the usual form."""
    return parse(raw.entry, [raw.program, *args], even_if_raw=True)


def _note_facts(invocation: Invocation) -> None:
    facts, operands = invocation.facts, invocation.operands
    facts |= invocation.names
    if operands:
        facts.add("operands")
        if (verb := operands[0].value)[:1] != "-":
            facts.add(verb)
        if "/" in verb:
            facts.add("path-operand")
    if len(operands) > 1:
        facts.update(("several-operands", SECOND + operands[1].value))


def _note_unlisted(invocation: Invocation, possible_values: dict[int, str]) -> None:
    """Keep the possible values of unlisted options as paths, where their roles would pass over them."""
    entry, operands, roles = invocation.entry, invocation.operands, invocation.roles()
    positions = list(possible_values)
    if entry.subcommands and not invocation.operand_roles().first:
        # The first operand is a subcommand that has no entry, so no operand's role is known.
        positions = list(range(len(operands[: invocation.dashes])))
    invocation.unlisted += [operands[at] for at in positions if roles[at].ignores(operands[at].value)]
    for at, option in possible_values.items():
        if entry.lists_all_outputs() and not (entry.table and re.fullmatch(_USUALLY_AN_OUTPUT, option)):
            continue
        if not roles[at].only_if_path and re.search(_HOLDS_PARTS, operands[at].value):
            invocation.unlisted.append(operands[at])
        if not re.fullmatch(_USUALLY_A_FLAG, option):
            invocation.possible_outputs.add(at)


def _must_be_a_value(invocation: Invocation, index: int) -> bool:
    """Say whether the word before `index` is the value of the unlisted option that it follows.

    It is if, as an operand, it would hide a later subcommand or option: `docker --frob 2 run`.
    """
    entry, argv = invocation.entry, invocation.argv
    if invocation.operands:
        return False
    if entry.operand_roles.middle.action is RoleAction.REMOTE and entry.options_end == 1:
        return index < len(argv) and argv[index].value.startswith("-") and argv[index].value != "--"
    for at in range(index, min(len(argv), index + _LOOK_AHEAD)):
        word, previous = argv[at].value, argv[at - 1].value
        if word in entry.subcommands:
            return not entry.takes_value(previous)
        if word == "--" or not (word.startswith("-") or previous.startswith("-")):
            break
    return False


def _read_option(invocation: Invocation, index: int) -> int | None:
    """Read the option before `index`, and give the index after its values.

    Give None for an unlisted option, which may or may not take the next word.
    """
    arg, entry = invocation.argv[index - 1], invocation.entry
    if arg.value[1] != "-" and _is_cluster(arg.value, entry):
        return _read_cluster(invocation, arg, index)
    name, equals, attached = arg.value.partition("=")
    if name not in entry.options:
        name = _listed_spelling(name, entry)
    invocation.names.add(name)
    if option := entry.options.get(name):
        return _read_values(invocation, name, option, arg.having(attached) if equals else None, index)
    if (":" in name and "/" in name) or ",../" in name:  # `-javaagent:../a.jar` and `-Wl,-Map,../a.map`
        invocation.unlisted.append(arg)
        return index
    if not equals:
        return None
    invocation.unlisted.append(arg.having(attached))
    return index


def _is_cluster(word: str, entry: Entry) -> bool:
    """Say whether each letter of `word` is an option of its own, up to one that takes a value."""
    if word in entry.options:
        return False
    if not entry.style.words:
        return True
    # Where long options have a single dash, `-Idir/x` must be told from `-Indent`.
    name = word.partition("=")[0]
    has_value = "/" in name or word[2:] == ".." or word[1] == "D"
    return has_value and name not in entry.options and entry.takes_value(name[:2])


def _listed_spelling(name: str, entry: Entry) -> str:
    """Respell a long option that has a spare dash, or is abbreviated."""
    if entry.style.words:
        return name[1:] if name.startswith("--") else name
    if entry.style.gnu and len(name) > 2:
        return next((full for full in entry.options if full.startswith(name)), name)
    return name


def _read_cluster(invocation: Invocation, arg: Arg, index: int) -> int | None:
    word, entry = arg.value, invocation.entry
    for position, letter in enumerate(word[1:], 1):
        name = "-" + letter
        option = entry.options.get(name)
        if option is None and letter in "./~=:":  # a path is attached to an unlisted letter
            invocation.unlisted.append(arg.having(word[position:].lstrip("=:")))
            return index
        invocation.names.add(name)
        if option and option.roles:
            rest = word[position + 1 :]
            if len(rest) > 1 and not entry.style.gnu:
                rest = rest.removeprefix("=")  # most parsers but getopt take `-o=file`
            return _read_values(invocation, name, option, arg.having(rest) if rest else None, index)
    is_flag = "-" + word[-1] in entry.options or entry.style.letters or not word[-1].isalpha()
    return index if is_flag else None


def _read_values(invocation: Invocation, name: str, option: Option, attached: Arg | None, index: int) -> int:
    argv = invocation.argv
    for role in option.roles:
        if attached:
            invocation.add(name, role, attached)
            attached = None
        elif option.attached_only or index == len(argv):
            break
        elif not role.repeats and (
            argv[index].value[:1] in _STARTS_A_NUMBER or role.action is not RoleAction.NUMBER
        ):
            invocation.add(name, role, argv[index])
            index += 1
        while role.repeats and index < len(argv) and not argv[index].value.startswith("-"):
            invocation.add(name, role, argv[index])
            index += 1
    return index
