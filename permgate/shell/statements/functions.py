"""Defining and calling functions."""

from permgate.shell.state.frames import RunningFunction
from permgate.shell.state.joining import distinct, either, gathered
from permgate.shell.state.variables import restore
from permgate.shell.state.world import Array, Flow, Value, World
from permgate.shell.statements.execution import Execution
from permgate.shell.walk import Walk
from permgate.syntax import nodes

_DEEPEST_RECURSION = 8
_RUN_BY_THE_SHELL = frozenset({"command_not_found_handle", "command_not_found_handler", "chpwd", "zshexit"})


def run_definition(walk: Walk, node: nodes.Function, worlds: list[World]) -> Flow:
    if node.name in _RUN_BY_THE_SHELL or (worlds[0].is_zsh and node.name.startswith("TRAP")):
        walk.doubt(walk.span, f"the shell runs `{node.name}` by itself, which is not followed")
    return [world.but(functions={**world.functions, node.name: (node.body,)}) for world in worlds], []


def call_function(execution: Execution, body: nodes.Node) -> Flow:
    walk, world = execution.walk, execution.exporting_prefix()
    arguments = Array(tuple(arg.value for arg in execution.argv[1:]), execution.has_exact_arguments)
    own: dict[str, Value] = (
        {"@": arguments, "0": execution.argv[0].value, "OPTIND": "1"} if world.is_zsh else {"@": arguments}
    )
    entry = restore(world, own)
    active = [other for other in walk.frame.functions if other.body is body]
    for other in active:
        if _alike(other.entry, entry):
            # Take it to change nothing. The outer call checks that, once it knows its own results.
            other.recursions.append(entry)
            return [execution.world], [execution.world]
    if len(active) >= _DEEPEST_RECURSION:
        return _too_deep(execution)

    returns: Flow = [], []
    this = RunningFunction(body, entry, [])
    walk.steps.spend(15)
    with walk.in_function(this, returns):
        flow = walk.run(
            body, [entry.but(shadowed=(*world.shadowed, {name: world.value(name) for name in own}))]
        )
    succeeded, failed = (
        distinct(
            [
                _leave_function(execution, left)
                for after in flow[ending] + returns[ending]
                for left in _trapped(execution, after)
            ]
        )
        for ending in (0, 1)
    )
    if this.recursions and not all(_alike(execution.world, after) for after in either((succeeded, failed))):
        return gathered([(succeeded, failed), _too_deep(execution)])
    return succeeded, failed


def _alike(one: World, other: World) -> bool:
    return one.but(shadowed=()).with_output(None).is_like(other.but(shadowed=()).with_output(None))


def _too_deep(execution: Execution) -> Flow:
    execution.doubt(
        execution.argv[0],
        f"`{execution.argv[0].value}` calls itself to a depth that is known only at run time",
    )
    lost = [execution.world.with_unknown_cwd()]
    return lost, lost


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


def _leave_function(execution: Execution, world: World) -> World:
    *outer, hidden = world.shadowed
    temporary = {*hidden, *(binding.name for binding in execution.prefix)}
    attributes = {pair for pair in world.attributes if pair[0] not in temporary}
    attributes.update(pair for pair in execution.world.attributes if pair[0] in temporary)
    return restore(world, hidden).but(shadowed=tuple(outer), attributes=frozenset(attributes))
