"""`find`: where it searches, what it does there, and the names that it prints."""

import re
from itertools import islice

from permgate.paths.patterns import is_exact, matches
from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.pathnames import final_name_of, last_name, parents_of, under
from permgate.programs.roles import listed_names
from permgate.programs.selection import from_the_top, narrowed
from permgate.programs.streams import any_of, any_output
from permgate.programs.tool import Tool
from permgate.programs.tools.copying import is_link
from permgate.programs.tools.find_expression import (
    ACTIONS,
    RUN,
    TAKE_A_FILE,
    WRITE_A_FILE,
    Expression,
    Primary,
)
from permgate.programs.tools.xargs import replaced
from permgate.results import ITSELF, Kind, Reach
from permgate.values import ANY, BELOW, NAME, TOKEN, UNKNOWN_STREAM, Arg, Stream, is_known

_MOST_LOOKS = 100
# What an expression may hold for a match to be looked for on the disk.
_PLAIN = frozenset({"-name", "-iname", "-type", "-maxdepth", "-mindepth", "-print", "-print0", "-quit"})


def find(invocation: Invocation, host: Host) -> Stream | None:
    expression = Expression(invocation.operands)
    if "--version" in expression.present or "--help" in expression.present:
        return None
    starts = expression.starts
    listings = [file for name, args in expression.primaries if name == "-files0-from" for file in args]
    for listing in listings:
        starts += listed_names(listing, host)
    starts = starts or [invocation.program.having(ANY if "-files0-from" in expression.present else ".")]
    _search(starts, expression, host)
    found = [start.having(path) for start in starts for path in _found(start.value, expression, host)]
    is_filled = host.captured and any(_has_a_match(start.value, expression, host) for start in starts[:4])
    outputs = [output for primary in expression.primaries for output in _perform(primary, found, host)]
    if "-delete" in expression.present:
        _delete(found, expression, host)
    output = any_output(outputs) if outputs else any_of(path.value for path in found)
    return output._replace(is_filled=is_filled)


def _deletes_files(expression: Expression) -> bool:
    """`-delete` removes a directory only if it is empty, and nothing is lost with what is empty."""
    return "-delete" in expression.present and expression.type != "d" and "-empty" not in expression.passed


def _search(starts: list[Arg], expression: Expression, host: Host) -> None:
    """Record the use of each starting point."""
    present, deletes = expression.present, _deletes_files(expression)
    kind = Kind.WRITE if "-delete" in present else Kind.READ
    follows = "-L" in present or "-follow" in present
    descends = expression.max_depth not in ("0", "1") and (deletes or kind is Kind.READ)
    reach = Reach(opens=deletes, descends=descends, follows_links=follows and descends)
    left_out = expression.left_out()
    host.spend(len(starts) * (len(expression.primaries) + len(expression.patterns)))
    for start in starts:
        skips = [path for path in left_out if path.startswith("*")] + from_the_top(left_out, start.value)
        follow = follows or "-H" in present or start.value.endswith("/")
        host.touch(start, kind, follow=follow, reach=narrowed(reach, expression.patterns, skips))


def _perform(primary: Primary, found: list[Arg], host: Host) -> list[Stream]:
    """Record what one primary does, and give what it prints."""
    name, args = primary
    if name.startswith(ACTIONS):
        host.spend(len(found))
    if name in RUN:
        return _run(args, found, host, in_directory=name.endswith("dir"))
    if name in ("-print", "-print0"):
        return [any_of(path.value for path in found)]
    if name in ("-printf", "-ls"):
        return [_formatted(primary.text(), found)]
    if name in WRITE_A_FILE and args:
        host.touch(args[0], Kind.WRITE)
    elif name.startswith(TAKE_A_FILE) and not name.endswith("t") and args:  # `-newermt` takes a time
        host.touch(args[0], Kind.READ)
    return []


def _delete(found: list[Arg], expression: Expression, host: Host) -> None:
    for path in found:
        if _deletes_files(expression):
            host.remove(path, directories=expression.type != "f", reach=ITSELF)
        else:
            host.bar(path, directories=True)


def _found(start: str, expression: Expression, host: Host) -> list[str]:
    """Give what the paths found under `start` may be. The start itself is one, unless a test rules it out."""
    if expression.max_depth == "0":
        return [start]
    patterns = list(map(_simplified, expression.patterns)) or ["*"]
    names = dict.fromkeys(re.sub(r"(?:[*?]|\[[!^]?\]?[^\]]*\])+", NAME, pattern) for pattern in patterns)
    found = [path for name in names for path in _paths_named(name, start, expression)]
    is_directory = last_name(start) in ("", ".", "..") or host.is_directory(start)
    if expression.min_depth in ("1", "2", "3", "4") or (is_directory and expression.type == "f"):
        return found
    # The pattern may be that of `-name` or of `-iname`.
    may_match = any(
        matches(pattern, last_name(start) or "/", ignore_case=ignores)
        for pattern in patterns
        for ignores in (False, True)
    )
    return [start, *found] if may_match or not is_known(start) else found


def _simplified(pattern: str) -> str:
    """Give `*` in place of a pattern that is too odd to be made into a name with holes."""
    is_usual = is_known(pattern) and 0 < len(pattern) < 256 and not re.search(r"[\\/]|\[:", pattern)
    return pattern if is_usual else "*"


def _paths_named(name: str, start: str, expression: Expression) -> list[str]:
    """Give the paths below `start` that end in `name`, at the depths that are searched."""
    direct = [] if expression.min_depth in ("2", "3", "4") else [under(start, name)]
    if expression.max_depth == "1":
        return direct
    return [under(start)] if direct and name == NAME else [*direct, under(under(start), name)]


def _has_a_match(start: str, expression: Expression, host: Host) -> bool:
    """Look near the top of the tree for a name that is sure to be printed."""
    min_depth, max_depth = expression.min_depth or "0", expression.max_depth or "9"
    if not (_is_plain(expression) and re.fullmatch("[0-9]{2}", min_depth + max_depth) and host.exists(start)):
        return False
    queue = [(start, 0)]
    for path, depth in islice(queue, _MOST_LOOKS):
        is_directory = host.is_directory(path)
        is_named = all(matches(pattern, last_name(path)) for pattern in expression.patterns)
        is_typed = not expression.type or is_directory is (expression.type == "d")
        if is_link(path, host):
            continue
        if is_named and is_typed and depth >= int(min_depth):
            return True
        if is_directory and depth < int(max_depth) and len(queue) < _MOST_LOOKS:
            queue += [(under(path, name), depth + 1) for name in host.names_in(path)]
    return False


def _is_plain(expression: Expression) -> bool:
    """Say whether `_has_a_match` can apply every test exactly."""
    return (
        _PLAIN.issuperset(expression.present)
        and len(expression.present) == len(expression.primaries)
        and expression.type in ("", "d", "f")
        and all(map(is_exact, expression.patterns))
    )


def _run(command: list[Arg], names: list[Arg], host: Host, *, in_directory: bool) -> list[Stream]:
    """Follow the command of an `-exec` for each name found, or of an `-execdir` in its directory."""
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
    """Give what `-printf` prints."""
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
