"""Reads the arguments of `find`: its starting points, and what its expression says of the names found."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from permgate.values import Arg

RUN = ("-exec", "-ok", "-execdir", "-okdir")
ACTIONS = (*RUN, "-print", "-fprint", "-ls", "-fls", "-delete")
"""How the name of each action starts."""
TAKE_A_FILE = ("-newer", "-anewer", "-cnewer", "-mnewer", "-Bnewer", "-samefile", "-files0-from")
WRITE_A_FILE = ("-fprint", "-fprint0", "-fls", "-fprintf")
_TAKE_TEXT = frozenset(
    """-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -type -xtype -size -perm
    -user -group -uid -gid -links -inum -maxdepth -mindepth -amin -atime -cmin -ctime -mmin -mtime -used -Bmin
    -Btime -flags -fstype -context -regextype -printf -xattrname -D""".split()  # noqa: SIM905
)
_TEST_THE_PATH = ("-path", "-ipath", "-wholename", "-iwholename")
_BEFORE_THE_PATHS = "-[HLPEXdsxf]+|--"
_MOST_GROUPS = 32
_MOST_NAMES = 8


class Primary(NamedTuple):
    """One option, test, action or operator, with its arguments."""

    name: str
    args: list[Arg]

    def text(self) -> str:
        return self.args[0].value if self.args else ""


class Expression:
    """The arguments of `find`, and the tests that every name has passed by the time an action gets it."""

    def __init__(self, args: list[Arg]) -> None:
        self.starts, self.primaries = _split(args)
        self.present = {primary.name: primary.text() for primary in self.primaries}
        """The name of each primary, with its first argument if it has one."""
        alternatives = _alternatives(iter(self.primaries), 0)
        # Without an action, each name that passes is printed.
        acting = [each for each in alternatives if each.acts] or alternatives
        self.patterns = _patterns_of(acting)
        """The last name of each path matches one of these, if there are any."""
        self.passed = acting[0].tests if len(acting) == 1 else {}
        """The tests that are sure to hold, each with its argument."""
        self.type = self.passed.get("-type", "")
        self.min_depth = self.present.get("-mindepth", "")
        self.max_depth = self.present.get("-maxdepth", "")


def _split(args: list[Arg]) -> tuple[list[Arg], list[Primary]]:
    starts: list[Arg] = []
    primaries: list[Primary] = []
    index, in_expression = 0, False
    while index < len(args):
        word = args[index].value
        index += 1
        if word[:1] != "-" and word not in ("(", ")", "!", ","):
            if not in_expression:
                starts.append(args[index - 1])
        elif not in_expression and re.fullmatch(_BEFORE_THE_PATHS, word):
            primaries += [Primary(f"-{letter}", []) for letter in word[1:]]
        else:
            in_expression |= not word.startswith(("-O", "-D"))
            end = _end_of_arguments(word, args, index)
            primaries.append(Primary(word, args[index:end]))
            index = end + (word in RUN)  # past the `;` or `+`
    return starts, primaries


def _end_of_arguments(name: str, args: list[Arg], start: int) -> int:
    if name not in RUN:
        takes_one = name in _TAKE_TEXT or name in WRITE_A_FILE or name.startswith(TAKE_A_FILE)
        return start + (2 if name == "-fprintf" else takes_one)
    for index in range(start, len(args)):
        if args[index].value == ";" or (args[index].value == "+" and args[index - 1].value == "{}"):
            return index
    return len(args)


class _Alternative:
    """One side of an `-o`: the tests that must all hold, up to its first action."""

    def __init__(self) -> None:
        self.patterns: list[str] = []
        self.tests: dict[str, str] = {}
        self.acts = False


def _alternatives(primaries: Iterator[Primary], depth: int) -> list[_Alternative]:
    """Read up to the end of a group in parentheses."""
    alternatives, is_negated = [_Alternative()], False
    for primary in primaries:
        name, current, patterns = primary.name, alternatives[-1], _patterns_tested(primary)
        if name == ")":
            break
        if name == "(" and depth == _MOST_GROUPS:
            current.acts = True
        elif name == "(":
            group = _alternatives(primaries, depth + 1)
            patterns = _patterns_of(group)
            current.acts |= any(inner.acts for inner in group)
        elif name in ("-o", "-or", ","):
            alternatives.append(_Alternative())
        current.acts |= name.startswith(ACTIONS)
        if not (is_negated or current.acts):
            current.patterns = current.patterns or patterns
            current.tests[name] = primary.text()
        is_negated = name in ("!", "-not")
    return alternatives


def _patterns_tested(test: Primary) -> list[str]:
    """Give the pattern that the last name of a path must match to pass `test`, if there is one."""
    if test.name in ("-name", "-iname"):
        return [test.text()]
    # In a whole path a wildcard may be a slash, so only the plain text at the end is sure.
    ending = re.search(r"[/*][\w.-]{1,255}\Z", test.text()) if test.name in _TEST_THE_PATH else None
    return [ending[0].removeprefix("/")] if ending else []


def _patterns_of(alternatives: list[_Alternative]) -> list[str]:
    """Give the patterns of all, or none if one of them lets any name through."""
    patterns = [pattern for each in alternatives for pattern in each.patterns]
    return patterns if all(each.patterns for each in alternatives) and len(patterns) <= _MOST_NAMES else []
