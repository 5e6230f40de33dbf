"""Builtins that change how the shell behaves."""

from permgate.shell.state.changes import SideEffects
from permgate.shell.state.world import Array, Flow, may_fail, succeeds
from permgate.shell.statements.execution import Execution
from permgate.shell.statements.options import is_option, switch
from permgate.values import UNKNOWN_STREAM


def _set(execution: Execution) -> Flow:
    world = execution.world
    values = [arg.value for arg in execution.argv[1:]]
    if not values:
        return succeeds(world.writing(UNKNOWN_STREAM))
    index, is_valid = 0, True
    while index < len(values) and values[index][:1] in ("-", "+") and values[index] not in ("-", "--"):
        cluster = values[index]
        index += 1
        for name in cluster[1:]:
            if name == "o" and index < len(values):
                name = values[index]
                index += 1
            world = switch(execution, world, name, cluster[0] == "-")
            is_valid &= is_option(name, of_shopt=False)
    rest = values[index:]
    if rest and rest != ["-"]:
        items = tuple(rest[1:] if rest[0] in ("-", "--") else rest)
        world = world.setting("@", Array(items, execution.has_exact_arguments))
    return Flow([world], [] if is_valid else [execution.world])


def _shopt(execution: Execution) -> Flow:
    options, names = execution.options()
    world = execution.world
    if not (names and options.keys() & {"s", "u"}):
        return may_fail(world.writing(UNKNOWN_STREAM))
    for name in names:
        world = switch(execution, world, name.value, "s" in options)
    is_valid = all(is_option(name.value, of_shopt="o" not in options) for name in names)
    return Flow([world], [] if is_valid else [execution.world])


def _alias(execution: Execution) -> Flow:
    if execution.world.is_zsh and execution.options()[0].keys() & {"g", "s"}:
        execution.doubt(execution.argv[0], "this kind of alias is not followed")
    names = frozenset(arg.value.partition("=")[0] for arg in execution.argv[1:] if "=" in arg.value)
    return may_fail(execution.world.adding(SideEffects(aliases=names)).writing(UNKNOWN_STREAM))


def _enable(execution: Execution) -> Flow:
    if execution.options()[1]:
        execution.doubt_all("`enable` changes what later commands mean")
    return execution.with_unknown_output()


BUILTINS = {"alias": _alias, "enable": _enable, "set": _set, "shopt": _shopt}
