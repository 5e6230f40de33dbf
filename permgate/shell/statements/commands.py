"""Run a simple command whose words are expanded: a function, a builtin or a program."""

from collections.abc import Callable
from functools import partial

from permgate.shell.builtins import builtin_named
from permgate.shell.program_host import run_program
from permgate.shell.state.joining import gathered
from permgate.shell.state.world import Flow, restore
from permgate.shell.statements.execution import Execution
from permgate.syntax import nodes

_DECLARING = frozenset({"export", "readonly", "declare", "typeset"})


def run_command(node: nodes.Simple, execution: Execution, run: Callable[[Execution], Flow]) -> Flow:
    """Record the command, and have `run` carry it out."""
    walk, world, words, name = execution.walk, execution.world, execution.argv, execution.argv[0].value
    walk.steps.spend(10 + len(words) // 4 + len(world.variables) // 64)
    if execution.declared:
        words = sorted([*words, *(each.as_arg() for each in execution.declared)], key=lambda arg: arg.span)
    walk.ledger.ran(execution.exporting_prefix(), words, node.span)
    if name in world.side_effects.aliases:
        execution.doubt(execution.argv[0], f"`{name}` may be an alias that the command defined")

    flow = run(execution)

    # The assignments before a command end with it, unless it declares those very names.
    hidden = execution.hidden
    if hidden and name in _DECLARING:
        named = {binding.name for binding in execution.declared} | {arg.value for arg in execution.argv}
        hidden = {name: value for name, value in hidden.items() if name not in named}
    if "_" in walk.parameters:
        hidden = {**hidden, "_": words[-1].value}
    return flow.mapped(partial(restore, values=hidden)) if hidden else flow


def run_by_name(execution: Execution) -> Flow:
    name = execution.argv[0].value
    run = builtin_named(execution.world, name) or run_program
    if bodies := execution.world.functions.get(name):
        from permgate.shell.statements.functions import call_function

        return gathered(
            [run(execution) if body is None else call_function(execution, body) for body in bodies]
        )
    return run(execution)
