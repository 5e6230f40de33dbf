"""A simple command that has words to expand, redirects or assignments."""

from functools import partial

from permgate.shell.expand import WordExpansion, expand_assignment, outcomes
from permgate.shell.state.frames import NOTHING_OPENED
from permgate.shell.state.joining import distinct
from permgate.shell.state.world import Attribute, Flow, World, fails
from permgate.shell.statements.commands import run_by_name, run_command
from permgate.shell.statements.execution import Execution
from permgate.shell.statements.redirects import can_fail, diverted, open_redirects, undiverted
from permgate.shell.walk import Walk
from permgate.syntax import nodes
from permgate.values import UNKNOWN_STREAM

_TESTS = frozenset({"[", "test", ":"})
"""After one of these, a variable keeps only the value that was tested, so that a guard holds afterwards."""


def run_expanded(walk: Walk, node: nodes.Simple, world: World) -> list[Flow]:
    """Give a flow for each combination of the values that its words may have."""
    flows = []
    run = _run_surrounded if node.redirects or node.assignments else run_by_name
    for expansion, execution in outcomes(walk, world, partial(_expand, walk, node)):
        is_test = execution.argv and execution.argv[0].value in _TESTS
        execution.world = expansion.narrowed() if is_test else expansion.world
        flows.append(
            run_command(node, execution, run) if execution.argv else _run_assignments(expansion, execution)
        )
    return flows


def _expand(walk: Walk, node: nodes.Simple, expansion: WordExpansion) -> Execution:
    """Expand in bash's order: the arguments, the redirects, and then the assignments before the command."""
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
        walk.note_set(node.span, binding.name)
        expansion.bind(binding)
    if node.redirects and not argv:
        execution.opened = open_redirects(walk, expansion, node.redirects)
    execution.processes = expansion.processes
    execution.has_exact_arguments = not expansion.inexact
    return execution


def _run_assignments(expansion: WordExpansion, execution: Execution) -> Flow:
    """With no command, the assignments last, and the status is that of the last substitution."""
    walk, world, opened = execution.walk, execution.world, execution.opened
    walk.steps.spend(10 + len(world.variables) // 64)
    if world.is_zsh and (opened.files or opened.inputs):
        walk.note_unproven(walk.span, "for a redirect with no command, zsh runs a program of its choice")
    if stdin := opened.inputs.get("0"):
        world = world.writing(stdin.stream)  # as in `$(< file)`
    if "_" in walk.parameters:
        world = world.setting("_", "")
    may_fail = expansion.can_fail or can_fail(walk, world, opened)
    if opened.files:
        world = diverted(walk, world, opened).with_output(world.output)
    if any(world.has(binding.name, Attribute.READONLY) for binding in execution.prefix):
        return fails(world)
    return Flow([world] if expansion.can_succeed else [], [world] if may_fail else [])


def _run_surrounded(execution: Execution) -> Flow:
    """Run the command within its redirects and the assignments before it."""
    walk, world, opened, name = execution.walk, execution.world, execution.opened, execution.argv[0].value
    if opened.leaks and (name in world.functions or name in ("eval", "exec")):
        world = world.writing(UNKNOWN_STREAM)
    if name == "exec" and len(execution.argv) == 1:
        for descriptor in opened.inputs.keys() & walk.frame.inputs.keys():
            walk.inputs_forgotten += walk.frame.inputs[descriptor].forget()
    execution.world = diverted(walk, world, opened)
    if opened.inputs or execution.hidden:
        with walk.reading(walk.frame.inputs | opened.inputs) as frame:
            frame.assigned += tuple(execution.hidden)
            flow = run_by_name(execution)
    else:
        flow = run_by_name(execution)
    if opened.diverts:
        flow = undiverted(walk, flow, world, opened if name != "exec" else NOTHING_OPENED)
    if opened.files and flow.succeeded is not flow.failed and can_fail(walk, world, opened):
        return Flow(flow.succeeded, distinct([*flow.failed, world]))
    return flow
