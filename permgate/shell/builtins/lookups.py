"""Builtins that say what a name would run."""

from permgate.shell.state.world import Flow
from permgate.shell.statements.execution import Execution, may_fail
from permgate.values import INSTALLED, UNKNOWN_STREAM, Arg, Stream, is_known


def locate(call: Execution, names: list[Arg]) -> Flow:
    """Print the path of each program."""
    paths = [name.value if "/" in name.value else f"{INSTALLED}/bin/{name.value}" for name in names]
    is_plain = all(is_known(name.value) and name.value not in call.world.functions for name in names)
    return may_fail(
        call.world.writing(Stream("".join(f"{p}\n" for p in paths)) if is_plain else UNKNOWN_STREAM)
    )


def _type(call: Execution) -> Flow:
    options, names = call.options()
    if options.keys() & {"p", "P"} and not call.world.is_zsh:
        return locate(call, names)
    return may_fail(call.world.writing(UNKNOWN_STREAM))


BUILTINS = {"type": _type}
