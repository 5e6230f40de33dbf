"""Programs that print one value: a date, a count, a digest, a name."""

import re

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.streams import any_of, one_line
from permgate.programs.tool import Tool
from permgate.values import (
    ANY,
    BELOW,
    TOKEN,
    Stream,
    is_known,
)

_DATE_FIELD = r"%[-_0^#:]{0,3}\d{0,3}[EO]?(.)"
_DATE_LAYOUTS = {"%": "%", "n": "\n", "t": "\t", "D": f"{TOKEN}/{TOKEN}/{TOKEN}", "x": BELOW, "c": BELOW}
_MOST_NUMBERS_SPELLED = 16


def calculation(invocation: Invocation, host: Host) -> Stream | None:
    symbols = {arg.value for arg in invocation.operands[1::2]}
    return one_line(TOKEN) if symbols and symbols <= set("+-*/%") else None


def identifier(invocation: Invocation, host: Host) -> Stream | None:
    # `getconf` prints directories too.
    return (
        None
        if invocation.operands and not invocation.operands[0].value.endswith("_ONLN")
        else one_line(TOKEN)
    )


def name(invocation: Invocation, host: Host) -> Stream | None:
    if invocation.entry.name == "whoami":
        user = host.variable("USER")
        if user and is_known(user):
            return one_line(user)
    return None if invocation.entry.name == "uname" and invocation.has("-a", "-o", "-v") else one_line(TOKEN)


def variable(invocation: Invocation, host: Host) -> Stream | None:
    return (
        one_line(host.variable(invocation.operands[0].value) or "") if len(invocation.operands) == 1 else None
    )


def counts(invocation: Invocation, host: Host) -> Stream | None:
    names = [arg.value for arg in invocation.operands] + ["total"] * (len(invocation.operands) > 1)
    return any_of((f"{TOKEN} {name}" for name in names), is_filled=True) if names else one_line(TOKEN)


def digest(invocation: Invocation, host: Host) -> Stream | None:
    if invocation.has("-c", "--check", "--tag"):
        return None
    if invocation.has("-q") or (
        invocation.entry.name in ("md5", "sha1", "sha256") and not invocation.operands
    ):
        return one_line(TOKEN)
    return any_of([f"{TOKEN}  {arg.value}" for arg in invocation.operands] or [f"{TOKEN}  -"], is_filled=True)


def file_status(invocation: Invocation, host: Host) -> Stream | None:
    layout = invocation.last("-c", "--format") or (
        invocation.operands[0] if invocation.has("-f") and invocation.operands else None
    )
    return one_line(TOKEN) if layout and layout.value in ("%s", "%z", "%Y", "%a", "%i") else None


def date(invocation: Invocation, host: Host) -> Stream | None:
    layout = next((arg.value for arg in invocation.operands if arg.value.startswith(("+", ANY))), None)
    if layout is None:
        return one_line(TOKEN)
    return one_line(re.sub(_DATE_FIELD, lambda field: _DATE_LAYOUTS.get(field[1], TOKEN), layout.lstrip("+")))


def sequence(invocation: Invocation, host: Host) -> Stream | None:
    if invocation.has("-f", "--format", "-s", "--separator"):
        return None
    bounds = [arg.value for arg in invocation.operands]
    if (
        invocation.names == {"operands"}
        and len(bounds) <= 2
        and all(re.fullmatch("[0-9]{1,9}", n) for n in bounds)
    ):
        # Spelled out, a short sequence lets the walk count the turns of a loop.
        numbers = range(int(bounds[0]) if len(bounds) == 2 else 1, int(bounds[-1]) + 1)
        if 0 < len(numbers) <= _MOST_NUMBERS_SPELLED:
            return Stream("".join(f"{number}\n" for number in numbers))
    return any_of([TOKEN], is_filled=True)


TOOLS = {
    "expr": Tool(prints=calculation),
    "uuidgen": Tool(prints=identifier),
    "whoami": Tool(prints=name),
    "printenv": Tool(prints=variable),
    "wc": Tool(prints=counts),
    "md5sum": Tool(prints=digest),
    "md5": Tool(prints=digest),
    "stat": Tool(prints=file_status),
    "date": Tool(prints=date),
    "seq": Tool(prints=sequence),
}
