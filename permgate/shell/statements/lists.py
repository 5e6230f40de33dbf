"""Statements that only join others: sequences, `&&` and `||`, pipelines, subshells and the background."""

from collections.abc import Callable

from permgate.shell.state.frames import Input
from permgate.shell.state.joining import (
    after_subshell,
    distinct,
    either,
    gathered,
    output_of,
    union,
    with_changes,
)
from permgate.shell.state.world import Flow, World
from permgate.shell.walk import Walk
from permgate.syntax import nodes
from permgate.values import INSTALLED, UNKNOWN_STREAM


def run_block(walk: Walk, node: nodes.Block, worlds: list[World]) -> Flow:
    flow = Flow(worlds, [])
    for statement in node.statements:
        flow = walk.run(statement, either(flow))
    return flow


def run_and_or(walk: Walk, node: nodes.AndOr, worlds: list[World]) -> Flow:
    succeeded, failed = walk.test(node.first, worlds)
    last = node.rest[-1][1]
    for operator, statement in node.rest:
        run = walk.run if statement is last else walk.test
        if operator == "&&":
            succeeded, also = run(statement, succeeded)
            if failed and succeeded and isinstance(statement, nodes.Simple) and statement.assignments:
                failed = [_with_look_ups(world, succeeded[0]) for world in failed]
            failed = union(failed, also)
        else:
            also, failed = run(statement, failed)
            succeeded = union(succeeded, also)
    return Flow(succeeded, failed)


def _with_look_ups(world: World, succeeded: World) -> World:
    """In `M=$(go env GOPATH) && D=$M/x && ls $D || ls $D/..`, take `D` to be set on the right side too.

    The look-up fails only if the tool is missing. A variable that had a value before keeps it.
    """
    found = {name: value for name, value in succeeded.variables.items() if str(value).startswith(INSTALLED)}
    return world.but(variables={**found, **world.variables}) if found else world


def run_negation(walk: Walk, node: nodes.Negation, worlds: list[World]) -> Flow:
    return walk.test(node.body, worlds).negated()


def run_subshell(walk: Walk, node: nodes.Subshell, worlds: list[World]) -> Flow:
    return walk.checked(
        gathered([after_subshell(world, walk.subshell(node.body, world)) for world in worlds])
    )


def run_background(walk: Walk, node: nodes.Background, worlds: list[World]) -> Flow:
    after: list[World] = []
    if worlds[0].is_zsh and isinstance(node.body, nodes.AndOr):
        # Zsh puts only the last pipeline of a list in the background.
        *rest, (operator, last) = node.body.rest
        return walk.run(nodes.AndOr(node.body.first, [*rest, (operator, nodes.Background(last))]), worlds)
    for world in worlds:
        inner = either(walk.subshell(node.body, world))
        # It may not have made anything yet, but it may already have removed it.
        changed = with_changes(world, [world, *inner])
        after.append(changed.with_output(world.output and output_of([world, *inner])))
    return Flow(distinct(after), [])


def run_pipeline(walk: Walk, node: nodes.Pipeline, worlds: list[World]) -> Flow:
    flows = []
    for world in worlds:
        if world.is_zsh and any(_redirects(stage, "<", "0") for stage in node.stages[1:]):
            walk.doubt(walk.span, "zsh joins a pipe's input to a redirect's, which is not followed")
        succeeded, failed = _through(walk, node.stages, world, either)
        if "pipefail" in world.options:
            # Any stage may fail, even just because its pipe is closed. If the pipeline succeeds, every stage
            # did, so a second pass over only the successes gives a more exact output.
            failed = union(failed, succeeded)
            succeeded = (
                _through(walk, node.stages, world, _successes).succeeded if world.output else succeeded
            )
        flows.append(Flow(succeeded, failed))
    return walk.checked(gathered(flows))


def _successes(flow: Flow) -> list[World]:
    return flow.succeeded or flow.failed


def _through(walk: Walk, stages: list[nodes.Node], world: World, ways: Callable[[Flow], list[World]]) -> Flow:
    """Run the stages, each with what the one before wrote on its `ways`."""
    stdin = walk.frame.inputs["0"]
    for stage in stages[:-1]:
        inner = ways(walk.subshell(stage, world, stdin, captures=True))
        # In zsh, output that is redirected goes down the pipe as well.
        output = UNKNOWN_STREAM if world.is_zsh and _redirects(stage, ">", "1") else output_of(inner)
        stdin, world = Input(output), with_changes(world, [world, *inner])
        stdin.open_loops = walk.frame.open_loops
    if "lastpipe" in world.options:
        with walk.reading({**walk.frame.inputs, "0": stdin}):
            return walk.run(stages[-1], [world])
    return after_subshell(world, walk.subshell(stages[-1], world, stdin))


def _redirects(stage: nodes.Node, direction: str, descriptor: str) -> bool:
    redirects = stage.redirects if isinstance(stage, nodes.Simple | nodes.Redirected) else []
    return any(
        redirect.descriptor in ("", descriptor) and direction in redirect.operator for redirect in redirects
    )
