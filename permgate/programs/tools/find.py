"""`find`: where it searches, what it does there, and the names that it prints."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice
from typing import NamedTuple

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.pathnames import final_name_of, last_name, parents_of, under
from permgate.programs.roles import listed_names
from permgate.programs.selection import narrowed
from permgate.programs.streams import any_of, any_output
from permgate.programs.tool import Tool
from permgate.programs.tools.copying import is_link
from permgate.programs.tools.xargs import replaced
from permgate.results import ITSELF, Kind, Reach
from permgate.values import (
    ANY,
    BELOW,
    NAME,
    TOKEN,
    UNKNOWN_STREAM,
    Arg,
    Stream,
    is_known,
)

_TAKE_TEXT = frozenset(
    """-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -type -xtype -size -perm
    -user -group -uid -gid -links -inum -maxdepth -mindepth -amin -atime -cmin -ctime -mmin -mtime -used -Bmin
    -Btime -flags -fstype -context -regextype -printf -xattrname -D""".split()  # noqa: SIM905
)
_TEST_THE_PATH = ("-path", "-ipath", "-wholename", "-iwholename")
_TAKE_A_FILE = ("-newer", "-anewer", "-cnewer", "-mnewer", "-Bnewer", "-samefile", "-files0-from")
_WRITE_A_FILE = ("-fprint", "-fprint0", "-fls", "-fprintf")
_RUN = ("-exec", "-ok", "-execdir", "-okdir")
_BEFORE_THE_PATHS = "-[HLPEXdsxf]+|--"
_ACTIONS = (*_RUN, "-print", "-fprint", "-ls", "-fls", "-delete")
_ALTERNATIVES = ("-o", "-or", ",")
_NEGATIONS = ("!", "-not")
_MOST_GROUPS = 32
_MOST_NAMES = 8
_MOST_LOOKS = 100
_PLAIN = frozenset({"-name", "-iname", "-type", "-maxdepth", "-mindepth", "-print", "-print0", "-quit"})

_Primary = tuple[str, list[Arg]]


class _Tests(NamedTuple):
    """What is sure of each name that something is done with."""

    names: list[str]
    """It matches one of these, if there are any."""
    certain: dict[str, str]
    types: str
    shallowest: str
    deepest: str


def find(invocation: Invocation, host: Host) -> Stream | None:
    starts, primaries = _split(invocation.operands)
    given = dict(primaries)
    if "--version" in given or "--help" in given:
        return None
    tests = _tests(primaries)
    # `-delete` takes a directory only if it is empty, and with an empty one nothing is lost.
    deletes = "-delete" in given and not (tests.types == "d" or "-empty" in tests.certain)
    kind = Kind.WRITE if "-delete" in given else Kind.READ
    follows = "-L" in given or "-follow" in given
    descends = tests.deepest not in ("0", "1") and (deletes or kind is Kind.READ)
    reach = narrowed(Reach(opens=deletes, descends=descends, follows_links=follows and descends), tests.names)
    for listing in given.get("-files0-from", ()):
        starts += listed_names(listing, host)
    starts = starts or [invocation.program.having(ANY if "-files0-from" in given else ".")]
    host.spend(len(starts) * (len(primaries) + len(tests.names)))
    for start in starts:
        host.touch(start, kind, follow=follows or "-H" in given or start.value.endswith("/"), reach=reach)
    names = [start.having(name) for start in starts for name in _found(start.value, tests, host)]

    is_filled = host.captured and any(
        _has_a_match(start.value, primaries, tests, host) for start in starts[:4]
    )

    outputs = []
    for name, values in primaries:
        host.spend(len(names) if name.startswith(_ACTIONS) else 0)
        if name in _RUN:
            outputs += _run(values, names, host, in_directory=name.endswith("dir"))
        elif name in ("-print", "-print0"):
            outputs.append(any_of(each.value for each in names))
        elif name in ("-printf", "-ls"):
            outputs.append(_formatted(values[0].value, names) if values else UNKNOWN_STREAM)
        elif name in _WRITE_A_FILE and values:
            host.touch(values[0], Kind.WRITE)
        elif name.startswith(_TAKE_A_FILE) and not name.endswith("t") and values:
            host.touch(values[0], Kind.READ)
    for found in names if "-delete" in given else ():
        if deletes:
            host.remove(found, directories=tests.types != "f", reach=ITSELF)
        else:
            host.bar(found, directories=True)
    output = any_output(outputs) if outputs else any_of(each.value for each in names)
    return output._replace(is_filled=is_filled)


def _split(args: Sequence[Arg]) -> tuple[list[Arg], list[_Primary]]:
    starts: list[Arg] = []
    primaries: list[_Primary] = []
    index, in_expression = 0, False
    while index < len(args):
        word = args[index].value
        index += 1
        if word[:1] != "-" and word not in ("(", ")", "!", ","):
            if not in_expression:
                starts.append(args[index - 1])
            continue
        if not in_expression and re.fullmatch(_BEFORE_THE_PATHS, word):
            primaries += [(f"-{letter}", []) for letter in word[1:]]
            continue
        in_expression |= not word.startswith(("-O", "-D"))
        if word in _RUN:
            end = _end_of_command(args, index)
            primaries.append((word, list(args[index:end])))
            index = end + 1
            continue
        takes_one = word in _TAKE_TEXT or word in _WRITE_A_FILE or word.startswith(_TAKE_A_FILE)
        count = 2 if word == "-fprintf" else int(takes_one)
        primaries.append((word, list(args[index : index + count])))
        index += count
    return starts, primaries


def _end_of_command(args: Sequence[Arg], start: int) -> int:
    for index in range(start, len(args)):
        if args[index].value == ";" or (args[index].value == "+" and args[index - 1].value == "{}"):
            return index
    return len(args)


def _tests(primaries: list[_Primary]) -> _Tests:
    branches = _branches(iter(primaries), 0)
    # Without an action, each name that passes is printed.
    acting = [branch for branch in branches if branch.acts] or branches
    certain = acting[0].certain if len(acting) == 1 else {}
    depths = {name: values[0].value for name, values in primaries if name.endswith("depth") and values}
    names = _names_in(acting)
    return _Tests(
        names, certain, certain.get("-type", ""), depths.get("-mindepth", ""), depths.get("-maxdepth", "")
    )


class _Branch:
    """Tests that must all hold, up to the first action."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.certain: dict[str, str] = {}
        self.acts = False


def _branches(primaries: Iterator[_Primary], depth: int) -> list[_Branch]:
    """Read the alternatives up to the end of a group."""
    branches, negated = [_Branch()], False
    for name, values in primaries:
        branch, value = branches[-1], values[0].value if values else ""
        names = _names_tested(name, value)
        if name == ")":
            break
        if name == "(" and depth == _MOST_GROUPS:
            branch.acts = True
        elif name == "(":
            group = _branches(primaries, depth + 1)
            names = _names_in(group)
            branch.acts |= any(inner.acts for inner in group)
        elif name in _ALTERNATIVES:
            branches.append(_Branch())
        branch.acts |= name.startswith(_ACTIONS)
        if not (negated or branch.acts):
            branch.names = branch.names or names
            branch.certain[name] = value
        negated = name in _NEGATIONS
    return branches


def _names_tested(test: str, pattern: str) -> list[str]:
    """Give the pattern that a test holds the last name to, if any."""
    if test in ("-name", "-iname"):
        return [pattern]
    # In a whole path a wildcard may be a slash, so only the plain text at the end is sure.
    ending = re.search(r"[/*][\w.-]{1,255}\Z", pattern) if test in _TEST_THE_PATH else None
    return [ending[0].removeprefix("/")] if ending else []


def _names_in(branches: list[_Branch]) -> list[str]:
    names = [name for branch in branches for name in branch.names]
    return names if all(branch.names for branch in branches) and len(names) <= _MOST_NAMES else []


def _found(start: str, tests: _Tests, host: Host) -> list[str]:
    """Give what the names found under `start` may be. The start itself is one, unless a test rules it out."""
    if tests.deepest == "0":
        return [start]
    patterns = [
        name if is_known(name) and 0 < len(name) < 256 and not re.search(r"[\\/]|\[:", name) else "*"
        for name in tests.names or ["*"]
    ]
    found = []
    for name in dict.fromkeys(re.sub(r"(?:[*?]|\[[!^]?\]?[^\]]*\])+", NAME, pattern) for pattern in patterns):
        near = [] if tests.shallowest in ("2", "3", "4") else [under(start, name)]
        if tests.deepest == "1":
            found += near
        else:
            found += [under(start)] if near and name == NAME else [*near, under(under(start), name)]
    is_directory = last_name(start) in ("", ".", "..") or host.is_directory(start)
    if tests.shallowest in ("1", "2", "3", "4") or (is_directory and tests.types == "f"):
        return found
    name = last_name(start).lower() or "/"
    matches = any("[^" in pattern or fnmatchcase(name, pattern.lower()) for pattern in patterns)
    return [start, *found] if matches or not is_known(start) else found


def _has_a_match(start: str, primaries: list[_Primary], tests: _Tests, host: Host) -> bool:
    """Look at the top of the tree for a name that is sure to be printed."""
    names = [name for name, _ in primaries]
    if not _PLAIN.issuperset(names) or len(set(names)) < len(names) or not host.exists(start):
        return False
    limits = (tests.shallowest or "0", tests.deepest or "9")
    if not all(re.fullmatch("[0-9]", limit) for limit in limits) or tests.types not in ("", "d", "f"):
        return False
    queue = [(start, 0)]
    for path, depth in islice(queue, _MOST_LOOKS):
        is_directory = host.is_directory(path)
        is_named = all(fnmatchcase(last_name(path), pattern) for pattern in tests.names)
        is_typed = not tests.types or is_directory is (tests.types == "d")
        if is_link(path, host):
            continue
        if is_named and is_typed and depth >= int(limits[0]):
            return True
        if is_directory and depth < int(limits[1]):
            queue += [(under(path, name), depth + 1) for name in host.names_in(path)]
    return False


def _run(command: list[Arg], names: list[Arg], host: Host, *, in_directory: bool) -> list[Stream]:
    if not in_directory:
        names = names if any("{}" in word.value for word in command) else names[:1]
        return [host.maybe_run(replaced(command, "{}", name.value, host)) for name in names]
    outputs = []
    for name in names:
        here = name.having("./" + final_name_of(name.value))
        for directory in parents_of(name.value):
            outputs += _run(command, [here], host.at(name.having(directory), None), in_directory=False)
    return outputs


def _formatted(layout: str, names: list[Arg]) -> Stream:
    if not layout.endswith(("\\n", "\\0")) or "\\" in layout[:-2].replace("\\t", ""):
        return UNKNOWN_STREAM
    parts = re.split(r"%[-#0 +]{0,3}\d{0,4}([ABCT].|.)", layout[:-2].replace("\\t", "\t"))
    records = []
    for name in names if len(names) * len(parts) < 10_000 else [names[0].having(ANY)]:
        for parent in parents_of(name.value):
            fields = {"p": name.value, "f": final_name_of(name.value), "P": BELOW, "h": parent, "%": "%"}
            fields |= dict.fromkeys([*"bdikmnsyY", "A@", "C@", "T@", "T+"], TOKEN)
            records.append(
                "".join(fields.get(part, ANY) if odd % 2 else part for odd, part in enumerate(parts))
            )
    return any_of(records)


TOOLS = {"find": Tool(find)}
