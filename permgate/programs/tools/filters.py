"""Filters: what becomes of standard input on its way through."""

import re
from collections.abc import Callable

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.streams import (
    STANDARD_INPUT,
    STATE_AND_NAME,
    TOKENS,
    any_of,
    field_of,
    line_for_line,
    lines_of,
)
from permgate.programs.tool import Tool
from permgate.values import ANY, BELOW, NAME, TOKEN, Stream

_SEPARATORS = frozenset({"\\n", "\\0", "\\000", "\n", " "})
_CASE_CHANGES: dict[tuple[str, ...], Callable[[str], str]] = {
    ("A-Z", "a-z"): str.lower,
    ("[:upper:]", "[:lower:]"): str.lower,
    ("a-z", "A-Z"): str.upper,
    ("[:lower:]", "[:upper:]"): str.upper,
}


def _reads_stdin(invocation: Invocation) -> bool:
    return all(arg.value in STANDARD_INPUT for arg in invocation.paths())


def _only_tokens(stream: Stream) -> bool:
    """Say whether each line is a number, a date or a hash, so that any part of it is harmless too."""
    return all(TOKEN in line and not line.strip(TOKEN + " -") for line in stream.lines())


def tee(invocation: Invocation, host: Host) -> Stream:
    for file in invocation.operands:
        if file.value != "-":
            host.write(file, host.stdin, append=invocation.has("-a", "--append"))
    return host.stdin


def cat(invocation: Invocation, host: Host) -> Stream | None:
    if not invocation.has_only("-u"):
        return None
    if _reads_stdin(invocation):
        return host.stdin
    file, *others = invocation.operands
    return None if others else Stream(records=(ANY,), file=host.resolve(file.value))


def some_lines(invocation: Invocation, host: Host) -> Stream | None:
    # With these options, what `tac` and `shuf` print isn't the lines of their input.
    other = {"tac": ("-s", "--separator"), "shuf": ("-i", "--input-range", "-e", "--echo")}
    if not _reads_stdin(invocation) or invocation.has(*other.get(invocation.entry.name, ())):
        return None
    if invocation.has("-c", "--bytes", "-b", "--files0-from"):
        return line_for_line(host.stdin, TOKENS) if _only_tokens(host.stdin) else None
    counts = invocation.texts("-n", "--lines", "--head-count")
    may_drop_all = invocation.has("-0") or not all(count.isdigit() and count.strip("0") for count in counts)
    return lines_of(host.stdin) if may_drop_all else line_for_line(host.stdin, lines_of(host.stdin))


def unique_lines(invocation: Invocation, host: Host) -> Stream | None:
    output = None if invocation.has("-c", "--count") else some_lines(invocation, host)
    return (
        lines_of(output) if output and invocation.has("-d", "-D", "-u", "--repeated", "--unique") else output
    )


def cut(invocation: Invocation, host: Host) -> Stream | None:
    if not _reads_stdin(invocation) or invocation.has("--complement", "--output-delimiter"):
        return None
    if _only_tokens(host.stdin):
        return TOKENS
    columns = invocation.text("-c", "-b") or ""
    is_digest = all(line.startswith(f"{TOKEN}  ") for line in host.stdin.lines())
    if is_digest and re.fullmatch(r"1?-([1-9]|[12][0-9]|3[0-2])", columns):  # no digest is shorter than 32
        return TOKENS
    if columns == "4-" and host.stdin.lines() == (STATE_AND_NAME,):
        return any_of([BELOW])
    separator, fields = invocation.text("-d", "--delimiter"), invocation.text("-f", "--fields")
    if separator is None or fields is None or len(separator) != 1:
        return None
    if separator == "/":
        return any_of([NAME if fields.isdigit() else BELOW]) if _stays_below(host.stdin) else None
    if fields.removesuffix("-") in ("1", "2", "3"):
        return field_of(host.stdin, separator, int(fields[0]), onwards=fields[-1] == "-")
    return None


def _stays_below(stream: Stream) -> bool:
    """Say whether each line is a relative path with no `..`."""
    return not any(ANY in line or line.startswith("/") or ".." in line.split("/") for line in stream.lines())


def translate(invocation: Invocation, host: Host) -> Stream | None:
    sets, source = invocation.words(), host.stdin
    deletes = invocation.has("-d", "--delete")
    if not sets:
        return None
    if invocation.has("-c", "-C", "--complement"):
        kept = sets[0].replace("[:alnum:]", "").replace("-", "").replace("_", "")
        return TOKENS if deletes and (not kept or kept.isalnum()) else None
    if not deletes:
        return _replaced(sets, source, is_plain=not invocation.names)
    if _only_tokens(source):
        return TOKENS
    return any_of(line.replace("\r", "") for line in source.lines()) if sets[0] == "\\r" else None


def _replaced(sets: list[str], source: Stream, *, is_plain: bool) -> Stream | None:
    """Give what `tr` makes of `source` when it replaces characters."""
    if len(sets) == 2 and sets[0] != " " and _SEPARATORS.issuperset(sets):
        return lines_of(source)
    if source.text is not None and source.text.isascii():
        if change := _CASE_CHANGES.get(tuple(sets)):
            return Stream(change(source.text))
        if is_plain and list(map(len, sets)) == [1, 1]:
            return Stream(source.text.replace(sets[0], sets[1]))
    # In text that isn't known, the new characters must not be able to make a `..` or a `/`.
    if sets[-1] not in ("-", "_", "a-z", "A-Z", "[:lower:]", "[:upper:]"):
        return None
    if sets[0] == "/":
        return any_of([NAME]) if _stays_below(source) else None
    return lines_of(source) if {NAME, BELOW, TOKEN}.issuperset(source.lines()) else None


TOOLS = dict.fromkeys(("head", "tail", "sort", "tac", "less", "shuf"), Tool(prints=some_lines)) | {
    "cat": Tool(prints=cat),
    "uniq": Tool(prints=unique_lines),
    "cut": Tool(prints=lambda invocation, host: line_for_line(host.stdin, cut(invocation, host))),
    "tr": Tool(prints=lambda invocation, host: line_for_line(host.stdin, translate(invocation, host))),
    "tee": Tool(tee),
}
