"""Reads the arguments of `find`: its starting points, and what its expression says of the names found."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from permgate.paths.known import is_usual_file_name
from permgate.paths.patterns import matches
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
_ALWAYS_TRUE = frozenset("-a -and -prune -maxdepth -mindepth -xdev -mount -H -L -P -E -x".split())  # noqa: SIM905
_NEGATIONS = ("!", "-not")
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
        self._alternatives = alternatives

    def left_out(self) -> list[str]:
        """Give patterns for the paths that no action gets, nor anything under them.

        They are spelled as for `-path`. One that ends in a slash is for directories only.
        """
        acting = [each for each in self._alternatives if each.acts]
        # Without an action, what is pruned is printed.
        earlier = self._alternatives[: self._alternatives.index(acting[0])] if acting else []
        pruned = [path for each in earlier for path in each.pruned()]
        excluded = []
        if len(only := acting or self._alternatives) == 1:
            pruned, excluded = pruned + only[0].pruned_in_negations, only[0].excluded
        # `-delete` and `-depth` turn pruning off, and no test is made above `-mindepth`.
        if self.present.keys() & {"-delete", "-depth", "-d", ","} or self.min_depth not in ("", "0", "1"):
            pruned = []
        return [path for path in excluded + pruned if not (path.endswith("/*") and self._may_find(path[:-2]))]

    def _may_find(self, directory: str) -> bool:
        """Say whether an action may get `directory` itself, and so take all that it holds.

        Leaving out `a/*` doesn't prevent that, since the pattern doesn't match `a`.
        """
        name = directory.rpartition("/")[2]
        is_named = any(matches(pattern, name, ignore_case=True) for pattern in self.patterns)
        takes_trees = self.type != "f" and self.present.keys() & {*RUN, "-delete"} != {"-delete"}
        return takes_trees and (is_named or not self.patterns or not re.fullmatch(r"[\w.-]+", name))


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
        self.prunes = False
        self.terms: list[list[str]] = []
        """For each of its tests or groups, the paths that surely pass it, as patterns for `-path`."""
        self.for_directories = False
        """Whether it also tests `-type d`, which isn't among the terms."""
        self.excluded: list[str] = []
        """The paths that surely fail it, as does all that is under them."""
        self.pruned_in_negations: list[str] = []
        """The paths that a group such as `-not ( -path ./a -prune )` keeps the search out of."""

    def sufficient(self) -> list[str]:
        """Give the paths that surely pass all its tests."""
        paths = self.terms[0] if len(self.terms) == 1 and not self.acts else []
        return [f"{path}/" for path in paths] if self.for_directories else paths

    def pruned(self) -> list[str]:
        return self.sufficient() if self.prunes else []

    def add_term(self, primary: Primary, group: list["_Alternative"], is_negated: bool) -> None:
        """Note what a test, or the `group` that it opens, says of the paths that are left out."""
        paths = [path for inner in group for path in inner.sufficient()]
        if primary.name in _TEST_THE_PATH:
            paths = [] if primary.text().endswith("/") else [re.sub(r"\*+", "*", primary.text())]
        elif primary.name in ("-name", "-iname") and "/" not in primary.text():
            # Two stars mark a test of the last name, which says nothing of what is under a match.
            paths = [f"**/{primary.text()}"]
        if is_negated:
            self.excluded += filter(_covers_all_under, paths)
            self.pruned_in_negations += group[0].pruned() if group else []
            self.terms.append([])
        elif (primary.name, primary.text()) == ("-type", "d"):
            self.for_directories = True
        elif primary.name not in _ALWAYS_TRUE:
            self.terms.append(paths)
        self.prunes |= primary.name == "-prune" or (bool(group) and all(inner.prunes for inner in group))


def _covers_all_under(path: str) -> bool:
    """Say whether nothing under a match fails to match: the pattern ends in `*`, or names a plain file."""
    return is_usual_file_name(path[3:]) if path.startswith("**/") else path.endswith("*")


def _alternatives(primaries: Iterator[Primary], depth: int) -> list[_Alternative]:
    """Read up to the end of a group in parentheses."""
    alternatives, is_negated = [_Alternative()], False
    for primary in primaries:
        name, current, patterns = primary.name, alternatives[-1], _patterns_tested(primary)
        if name == ")":
            break
        if name in _NEGATIONS:
            is_negated = not is_negated
            continue
        if name in ("-o", "-or", ","):
            alternatives.append(_Alternative())
            continue
        group = _alternatives(primaries, depth + 1) if name == "(" and depth < _MOST_GROUPS else []
        if name == "(":
            patterns = _patterns_of(group)
            current.acts |= not group or any(inner.acts for inner in group)
        current.acts |= name.startswith(ACTIONS)
        if not current.acts:
            current.add_term(primary, group, is_negated)
        if not (is_negated or current.acts):
            current.patterns = current.patterns or patterns
            current.tests[name] = primary.text()
        is_negated = False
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
