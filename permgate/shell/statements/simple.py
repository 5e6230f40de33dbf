"""A simple command: expand it if need be, and run it."""

from permgate.shell.state.joining import gathered
from permgate.shell.state.world import Flow, World
from permgate.shell.statements.commands import run_by_name, run_command
from permgate.shell.statements.execution import Execution
from permgate.shell.walk import Walk
from permgate.syntax import nodes


def run_simple(walk: Walk, node: nodes.Simple, worlds: list[World]) -> Flow:
    walk.span = node.span
    flows = []
    for world in worlds:
        if node.words or node.assignments or node.redirects or node.declared or not node.literals:
            from permgate.shell.statements.with_expansion import run_expanded

            flows += run_expanded(walk, node, world)
        else:
            flows.append(run_command(node, Execution(walk, world, node.literals), run_by_name))
    return walk.checked(gathered(flows))
