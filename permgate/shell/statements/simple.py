"""A simple command: expand it, then run a function, a builtin or a program."""

from permgate.shell.expand import WordExpansion, expand_assignment, outcomes
from permgate.shell.program_host import run_program
from permgate.shell.state.frames import NOTHING_OPENED
from permgate.shell.state.joining import distinct, gathered
from permgate.shell.state.variables import restore
from permgate.shell.state.world import Flow, World
from permgate.shell.statements.execution import Execution
from permgate.shell.statements.functions import call_function
from permgate.shell.statements.redirects import can_fail, diverted, open_redirects, undiverted
from permgate.shell.walk import Walk
from permgate.syntax import nodes
from permgate.values import UNKNOWN_STREAM

_TESTS = frozenset({"[", "test", ":"})
"""A guard holds for the values that passed it, so these keep a variable's values apart."""


def run_simple(walk: Walk, node: nodes.Simple, worlds: list[World]) -> Flow:
    walk.span = node.span
    flows = []
    for world in worlds:
        for expansion, execution in outcomes(walk, world, lambda expansion: _expand(walk, node, expansion)):
            walk.steps.spend(10 + len(execution.argv) // 4 + len(world.variables) // 64)
            flows.append(
                _run_command(node, expansion, execution)
                if execution.argv
                else _run_assignments(expansion, execution)
            )
    return walk.checked(gathered(flows))


def _expand(walk: Walk, node: nodes.Simple, expansion: WordExpansion) -> Execution:
    argv = node.literals + expansion.args(node.words, globs=node.globs) if node.words else node.literals
    execution = Execution(walk, expansion.world, argv)
    for assignment in node.declared:
        execution.declared += (expand_assignment(expansion, assignment),)
    if node.redirects and argv:
        execution.opened = open_redirects(walk, expansion, node.redirects)
    for assignment in node.assignments:
        binding = expand_assignment(expansion, assignment)
        walk.steps.spend(len(execution.prefix) // 32)
        execution.prefix += (binding,)
        execution.hidden = {binding.name: expansion.world.value(binding.name), **execution.hidden}
        expansion.bind(binding)
    if node.redirects and not argv:
        execution.opened = open_redirects(walk, expansion, node.redirects)
    execution.world, execution.processes, execution.has_exact_arguments = (
        expansion.world,
        expansion.processes,
        not expansion.inexact,
    )
    return execution


def _run_assignments(expansion: WordExpansion, execution: Execution) -> Flow:
    walk, world, opened = execution.walk, execution.world, execution.opened
    if stdin := opened.inputs.get("0"):
        world = world.writing(stdin.stream)  # as in `$(< file)`
    if "_" in walk.parameters:
        world = world.setting("_", "")
    fails = expansion.can_fail or can_fail(walk, world, opened)
    if opened.files:
        world = diverted(walk, world, opened).with_output(world.output)
    if any((binding.name, "r") in world.attributes for binding in execution.prefix):
        return [], [world]
    return [world] if expansion.can_succeed else [], [world] if fails else []


def _run_command(node: nodes.Simple, expansion: WordExpansion, execution: Execution) -> Flow:
    walk, shown, name = execution.walk, execution.argv, execution.argv[0].value
    if name in _TESTS:
        execution.world = expansion.narrowed()
    if execution.declared:
        shown = sorted(
            [*shown, *(binding.as_arg() for binding in execution.declared)], key=lambda arg: arg.span
        )
    walk.ledger.ran(execution.world, shown, node.span)
    if name in walk.aliases:
        walk.doubt(execution.argv[0].span, f"`{name}` may be an alias that the command defined")

    flow = _run_surrounded(execution) if node.redirects or node.assignments else _run(execution)

    hidden = execution.hidden
    if hidden and name in ("export", "readonly", "declare", "typeset"):
        named = {binding.name for binding in execution.declared} | {arg.value for arg in execution.argv}
        hidden = {name: value for name, value in hidden.items() if name not in named}
    if "_" in walk.parameters:
        hidden = {**hidden, "_": shown[-1].value}
    if not hidden:
        return flow
    succeeded = [restore(after, hidden) for after in flow[0]]
    return succeeded, succeeded if flow[0] is flow[1] else [restore(after, hidden) for after in flow[1]]


def _run_surrounded(execution: Execution) -> Flow:
    """Run the command within its redirects and the assignments before it."""
    walk, world, opened, name = execution.walk, execution.world, execution.opened, execution.argv[0].value
    if opened.leaks and (name in world.functions or name in ("eval", "exec")):
        world = world.writing(UNKNOWN_STREAM)
    if name == "exec" and len(execution.argv) == 1:
        for descriptor in opened.inputs.keys() & walk.frame.inputs.keys():
            walk.revision += walk.frame.inputs[descriptor].forget()
    execution.world = diverted(walk, world, opened)
    with walk.reading(walk.frame.inputs | opened.inputs) as frame:
        frame.assigned += tuple(execution.hidden)
        flow = _run(execution)
    if opened.diverts:
        flow = undiverted(walk, flow, world, opened if name != "exec" else NOTHING_OPENED)
    if opened.files and flow[0] is not flow[1] and can_fail(walk, world, opened):
        return flow[0], distinct([*flow[1], world])
    return flow


def _run(execution: Execution) -> Flow:
    name = execution.argv[0].value
    run = execution.walk.builtin(execution.world, name) or run_program
    if bodies := execution.world.functions.get(name):
        return gathered(
            [run(execution) if body is None else call_function(execution, body) for body in bodies]
        )
    return run(execution)
