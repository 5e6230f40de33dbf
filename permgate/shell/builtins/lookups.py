"""Builtins that say what a name would run."""

from permgate.shell.state.world import Flow, may_fail
from permgate.shell.statements.execution import Execution
from permgate.values import INSTALLED, UNKNOWN_STREAM, Arg, Stream, is_known


def locate(execution: Execution, names: list[Arg]) -> Flow:
    """Print the path of each program."""
    paths = [name.value if "/" in name.value else f"{INSTALLED}/bin/{name.value}" for name in names]
    is_plain = all(is_known(name.value) and name.value not in execution.world.functions for name in names)
    return may_fail(
        execution.world.writing(Stream("".join(f"{p}\n" for p in paths)) if is_plain else UNKNOWN_STREAM)
    )


def _type(execution: Execution) -> Flow:
    options, names = execution.options()
    if options.keys() & {"p", "P"} and not execution.world.is_zsh:
        return locate(execution, names)
    return execution.with_unknown_output()


BUILTINS = {"type": _type}
