"""Programs that print one value: a date, a count, a digest, a name."""

import re

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.streams import ONE_TOKEN, any_of, one_line
from permgate.programs.tool import Tool
from permgate.values import ANY, BELOW, TOKEN, Stream, is_known

_DATE_FIELD = r"%[-_0^#:]{0,3}\d{0,3}[EO]?(.)"
_DATE_LAYOUTS = {"%": "%", "n": "\n", "t": "\t", "D": f"{TOKEN}/{TOKEN}/{TOKEN}", "x": BELOW, "c": BELOW}
_MOST_NUMBERS_SPELLED = 16


def calculation(invocation: Invocation, host: Host) -> Stream | None:
    symbols = set(invocation.words()[1::2])
    return ONE_TOKEN if symbols and symbols <= set("+-*/%") else None


def user_name(invocation: Invocation, host: Host) -> Stream | None:
    user = host.variable("USER")
    return one_line(user) if invocation.entry.name == "whoami" and user and is_known(user) else None


def system_name(invocation: Invocation, host: Host) -> Stream | None:
    name = host.system_name()
    return one_line(name) if name and invocation.has_only("-s", "--kernel-name") else None


def variable(invocation: Invocation, host: Host) -> Stream | None:
    return (
        one_line(host.variable(invocation.operands[0].value) or "") if len(invocation.operands) == 1 else None
    )


def counts(invocation: Invocation, host: Host) -> Stream | None:
    names = invocation.words() + ["total"] * (len(invocation.operands) > 1)
    return any_of((f"{TOKEN} {name}" for name in names), is_filled=True) if names else ONE_TOKEN


def digest(invocation: Invocation, host: Host) -> Stream | None:
    if invocation.has("-c", "--check", "--tag"):
        return None
    if invocation.has("-q") or (
        invocation.entry.name in ("md5", "sha1", "sha256") and not invocation.operands
    ):
        return ONE_TOKEN
    return any_of([f"{TOKEN}  {name}" for name in invocation.words() or ["-"]], is_filled=True)


def date(invocation: Invocation, host: Host) -> Stream | None:
    layout = next((word for word in invocation.words() if word.startswith(("+", ANY))), None)
    if layout is None:
        return ONE_TOKEN
    return one_line(re.sub(_DATE_FIELD, lambda field: _DATE_LAYOUTS.get(field[1], TOKEN), layout.lstrip("+")))


def sequence(invocation: Invocation, host: Host) -> Stream | None:
    if invocation.has("-f", "--format", "-s", "--separator"):
        return None
    bounds = invocation.words()
    if not invocation.names and len(bounds) in (1, 2) and all(re.fullmatch("[0-9]{1,9}", n) for n in bounds):
        # Spelled out, a short sequence lets the walk count the turns of a loop.
        numbers = range(int(bounds[0]) if len(bounds) == 2 else 1, int(bounds[-1]) + 1)
        if 0 < len(numbers) <= _MOST_NUMBERS_SPELLED:
            return Stream("".join(f"{number}\n" for number in numbers))
    return any_of([TOKEN], is_filled=True)


TOOLS = {
    "expr": Tool(prints=calculation),
    "whoami": Tool(prints=user_name),
    "uname": Tool(prints=system_name),
    "printenv": Tool(prints=variable),
    "wc": Tool(prints=counts),
    "md5sum": Tool(prints=digest),
    "md5": Tool(prints=digest),
    "date": Tool(prints=date),
    "seq": Tool(prints=sequence),
}
