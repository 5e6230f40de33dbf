"""Filters: what becomes of standard input on its way through."""

import re
from collections.abc import Callable

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.streams import (
    STANDARD_INPUT,
    STATE_AND_NAME,
    any_of,
    field_of,
    line_for_line,
    lines_of,
)
from permgate.programs.tool import Tool
from permgate.values import (
    ANY,
    BELOW,
    NAME,
    TOKEN,
    Stream,
)

_SEPARATORS = frozenset({"\\n", "\\0", "\\000", "\n", " "})
_CASE_CHANGES: dict[tuple[str, ...], Callable[[str], str]] = {
    ("A-Z", "a-z"): str.lower,
    ("[:upper:]", "[:lower:]"): str.lower,
    ("a-z", "A-Z"): str.upper,
    ("[:lower:]", "[:upper:]"): str.upper,
}


def reads_stdin(invocation: Invocation) -> bool:
    return all(arg.value in STANDARD_INPUT for arg in invocation.paths())


def _only_tokens(stream: Stream) -> bool:
    return all(TOKEN in line and not line.strip(TOKEN + " -") for line in stream.lines())


def tee(invocation: Invocation, host: Host) -> Stream:
    for file in invocation.operands:
        if file.value != "-":
            host.write(file, host.stdin, append=invocation.has("-a", "--append"))
    return host.stdin


def cat(invocation: Invocation, host: Host) -> Stream | None:
    if not invocation.names <= {"operands", "-u"}:
        return None
    if reads_stdin(invocation):
        return host.stdin
    file, *others = invocation.operands
    return None if others else Stream(records=(ANY,), file=host.resolve(file.value))


def some_lines(invocation: Invocation, host: Host) -> Stream | None:
    if not reads_stdin(invocation) or (
        invocation.entry.name == "tac" and invocation.has("-s", "--separator")
    ):
        return None
    if invocation.has("-c", "--bytes", "-b", "--files0-from"):
        return line_for_line(host.stdin, any_of([TOKEN])) if _only_tokens(host.stdin) else None
    counts = [arg.value for arg in invocation.all("-n", "--lines", "--head-count")]
    may_drop_all = invocation.has("-0") or not all(count.isdigit() and count.strip("0") for count in counts)
    return lines_of(host.stdin) if may_drop_all else line_for_line(host.stdin, lines_of(host.stdin))


def unique_lines(invocation: Invocation, host: Host) -> Stream | None:
    output = None if invocation.has("-c", "--count") else some_lines(invocation, host)
    return (
        lines_of(output) if output and invocation.has("-d", "-D", "-u", "--repeated", "--unique") else output
    )


def common_lines(invocation: Invocation, host: Host) -> Stream | None:
    """With `-12` every line is in both inputs, so one that is known bounds the output."""
    both = (
        invocation.has("-1") and invocation.has("-2") and any(arg.value == "-" for arg in invocation.operands)
    )
    return lines_of(host.stdin) if both else None


def shuffled(invocation: Invocation, host: Host) -> Stream | None:
    if invocation.has("-i", "--input-range"):
        return any_of([TOKEN], is_filled=True)
    if invocation.has("-e", "--echo"):
        return any_of((arg.value for arg in invocation.operands), is_filled=bool(invocation.operands))
    return some_lines(invocation, host)


def cut(invocation: Invocation, host: Host) -> Stream | None:
    if not reads_stdin(invocation) or invocation.has("--complement", "--output-delimiter"):
        return None
    if _only_tokens(host.stdin):
        return any_of([TOKEN])
    columns = invocation.last("-c", "-b")
    is_digest = all(line.startswith(f"{TOKEN}  ") for line in host.stdin.lines())
    if columns and is_digest and re.fullmatch(r"1?-([1-9]|[12][0-9]|3[0-2])", columns.value):
        return any_of([TOKEN])
    if columns and columns.value == "4-" and host.stdin.lines() == (STATE_AND_NAME,):
        return any_of([BELOW])
    separator, fields = invocation.last("-d", "--delimiter"), invocation.last("-f", "--fields")
    if separator is None or fields is None or len(separator.value) != 1:
        return None
    if separator.value == "/" and all(map(_stays_below, host.stdin.lines())):
        return any_of([NAME if fields.value.isdigit() else BELOW])
    if separator.value != "/" and fields.value.removesuffix("-") in ("1", "2", "3"):
        return field_of(host.stdin, separator.value, int(fields.value[0]), onwards=fields.value[-1] == "-")
    return None


def _stays_below(path: str) -> bool:
    return ANY not in path and not path.startswith("/") and ".." not in path.split("/")


def translate(invocation: Invocation, host: Host) -> Stream | None:
    sets = [arg.value for arg in invocation.operands]
    deletes = invocation.has("-d", "--delete")
    if not sets:
        return None
    if invocation.has("-c", "-C", "--complement"):
        kept = sets[0].replace("[:alnum:]", "").replace("-", "").replace("_", "")
        return any_of([TOKEN]) if deletes and (not kept or kept.isalnum()) else None
    if deletes:
        if _only_tokens(host.stdin):
            return any_of([TOKEN])
        return any_of(line.replace("\r", "") for line in host.stdin.lines()) if sets[0] == "\\r" else None
    if len(sets) == 2 and sets[0] != " " and _SEPARATORS.issuperset(sets):
        return lines_of(host.stdin)
    text = host.stdin.text
    if text is not None and text.isascii():
        if tuple(sets) in _CASE_CHANGES:
            return Stream(_CASE_CHANGES[sets[0], sets[1]](text))
        if invocation.names == {"operands"} and list(map(len, sets)) == [1, 1]:
            return Stream(text.replace(sets[0], sets[1]))
    target = sets[-1]
    harmless = target in ("-", "_", "a-z", "A-Z", "[:lower:]", "[:upper:]")
    if harmless and sets[0] == "/":
        return any_of([NAME]) if all(map(_stays_below, host.stdin.lines())) else None
    if harmless and all(line in (NAME, BELOW, TOKEN) for line in host.stdin.lines()):
        return lines_of(host.stdin)
    return None


TOOLS = dict.fromkeys(("head", "tail", "sort", "tac", "less"), Tool(prints=some_lines)) | {
    "cat": Tool(prints=cat),
    "uniq": Tool(prints=unique_lines),
    "shuf": Tool(prints=shuffled),
    "comm": Tool(prints=common_lines),
    "cut": Tool(prints=lambda invocation, host: line_for_line(host.stdin, cut(invocation, host))),
    "tr": Tool(prints=lambda invocation, host: line_for_line(host.stdin, translate(invocation, host))),
    "tee": Tool(tee),
}
