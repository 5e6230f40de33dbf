"""Defining and calling functions."""

from permgate.shell.state.frames import RunningFunction
from permgate.shell.state.joining import distinct, either, gathered
from permgate.shell.state.world import Array, Flow, Value, World, may_fail, restore
from permgate.shell.statements.execution import Execution
from permgate.shell.walk import Walk
from permgate.syntax import nodes

_DEEPEST_RECURSION = 8
_RUN_BY_THE_SHELL = frozenset({"command_not_found_handle", "command_not_found_handler", "chpwd", "zshexit"})


def run_definition(walk: Walk, node: nodes.Function, worlds: list[World]) -> Flow:
    if node.name in _RUN_BY_THE_SHELL or (worlds[0].is_zsh and node.name.startswith("TRAP")):
        walk.doubt(walk.span, f"the shell runs `{node.name}` by itself, which is not followed")
    return Flow([world.but(functions={**world.functions, node.name: (node.body,)}) for world in worlds], [])


def call_function(execution: Execution, body: nodes.Node) -> Flow:
    walk, world = execution.walk, execution.exporting_prefix()
    name, *arguments = [arg.value for arg in execution.argv]
    own: dict[str, Value] = {"@": Array(tuple(arguments), execution.has_exact_arguments)}
    if world.is_zsh:
        own |= {"0": name, "OPTIND": "1"}
    entry = restore(world, own)
    running = [other for other in walk.frame.functions if other.body is body]
    for other in running:
        if _alike(other.entry, entry):
            # Assume that this recursion changes nothing. The outer run checks that against its own result.
            other.recursions.append(entry)
            return Flow([execution.world], [execution.world])
    if len(running) >= _DEEPEST_RECURSION:
        return _too_deep(execution)

    returns = Flow([], [])
    this = RunningFunction(body, entry, [])
    walk.steps.spend(15)
    with walk.in_function(this, returns):
        flow = walk.run(
            body, [entry.but(shadowed=(*world.shadowed, {name: world.value(name) for name in own}))]
        )
    flow = Flow(
        _after_function(execution, flow.succeeded + returns.succeeded),
        _after_function(execution, flow.failed + returns.failed),
    )
    if this.recursions and not all(_alike(execution.world, after) for after in either(flow)):
        return gathered([flow, _too_deep(execution)])
    return flow


def _after_function(execution: Execution, worlds: list[World]) -> list[World]:
    return distinct(
        [_without_locals(execution, after) for world in worlds for after in _trapped(execution, world)]
    )


def _alike(one: World, other: World) -> bool:
    return one.but(shadowed=()).with_output(None).is_like(other.but(shadowed=()).with_output(None))


def _too_deep(execution: Execution) -> Flow:
    name = execution.argv[0]
    execution.doubt(name, f"`{name.value}` calls itself to a depth that is known only at run time")
    return may_fail(execution.world.with_unknown_cwd())


def _trapped(execution: Execution, world: World) -> list[World]:
    """In zsh, a trap for the end that a function sets runs when the function ends."""
    outer = execution.world.traps.get("EXIT")
    if not world.is_zsh or world.traps.get("EXIT") == outer:
        return [world]
    traps = {signal: code for signal, code in world.traps.items() if signal != "EXIT"}
    return [
        after.but(traps=traps | ({"EXIT": outer} if outer else {}))
        for after in execution.walk.trap("EXIT", world)
    ]


def _without_locals(execution: Execution, world: World) -> World:
    *outer, hidden = world.shadowed
    temporary = {*hidden, *(binding.name for binding in execution.prefix)}
    attributes = {(name, each) for name, each in world.attributes if name not in temporary}
    attributes.update((name, each) for name, each in execution.world.attributes if name in temporary)
    return restore(world, hidden).but(shadowed=tuple(outer), attributes=frozenset(attributes))
