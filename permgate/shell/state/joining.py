"""Bring ways together, so that their number stays small and loops come to an end."""

from collections.abc import Mapping, Sequence
from functools import reduce

from permgate.limits import POSSIBLE_DIRECTORIES, LimitReached
from permgate.shell.state.world import (
    UNKNOWN_ARRAY,
    UNKNOWN_CONTENT,
    Array,
    Changes,
    Flow,
    Value,
    World,
    one_of,
    possibilities,
    unique,
)
from permgate.syntax.nodes import Node
from permgate.values import ANY, BELOW, NONZERO, TOKEN, UNKNOWN_STREAM, Stream

_MOST_ALIKE = 4
"""Worlds in one directory are kept apart up to this many, and then joined into one."""
_MOST_JOINED = 128
"""The values that one variable may gather from branches."""
_PATIENCE = 3
"""The rounds for which a loop may find new values and directories before they become unknown."""


def either(flow: Flow) -> list[World]:
    succeeded, failed = flow
    if succeeded is failed or not failed:
        return succeeded
    return distinct(succeeded + failed) if succeeded else failed


def gathered(flows: list[Flow]) -> Flow:
    if len(flows) == 1:
        return flows[0]
    return distinct([w for flow in flows for w in flow[0]]), distinct([w for flow in flows for w in flow[1]])


def distinct(worlds: list[World]) -> list[World]:
    if len(worlds) < 2:
        return worlds
    if len(worlds) <= _MOST_ALIKE:
        return _without_repeats(worlds)
    groups: dict[object, list[World]] = {}
    for world in worlds:
        groups.setdefault(_shape(world), []).append(world)
    if len(groups) > POSSIBLE_DIRECTORIES.most:
        raise LimitReached(POSSIBLE_DIRECTORIES)
    kept = map(_without_repeats, groups.values())
    return [world for group in kept for world in (group if len(group) <= _MOST_ALIKE else [_join(group)])]


def _without_repeats(worlds: list[World]) -> list[World]:
    kept: list[World] = []
    for world in worlds:
        for index in range(max(0, len(kept) - _MOST_ALIKE), len(kept)):
            if world.is_like(kept[index]):
                if world.status != kept[index].status:
                    kept[index] = kept[index].with_status(TOKEN)
                break
        else:
            kept.append(world)
    return kept


def _shape(world: World) -> object:
    """Give what worlds must share to be joined."""
    return (
        world.cwd,
        world.logical_cwd,
        world.options,
        world.stack,
        frozenset(pair for pair in world.attributes if pair[1] != "x"),
        tuple(world.traps.items()),
        tuple(map(frozenset, world.shadowed)),
    )


def _join(worlds: list[World]) -> World:
    first = worlds[0]
    joined = first.but(
        variables=_join_variables([world.variables for world in worlds]),
        attributes=frozenset.intersection(*(world.attributes for world in worlds)),
        shadowed=tuple(map(_join_variables, zip(*(world.shadowed for world in worlds), strict=True))),
        functions=_join_functions(worlds),
        changes=reduce(Changes.joined, [world.changes for world in worlds]),
    )
    status = first.status if all(world.status == first.status for world in worlds) else TOKEN
    return joined.with_output(first.output and output_of(worlds)).with_status(status)


def _join_variables(mappings: Sequence[Mapping[str, Value]]) -> Mapping[str, Value]:
    joined = dict(mappings[0])
    differing = {name for mapping in mappings[1:] for name, _ in joined.items() ^ mapping.items()}
    for name in sorted(differing):
        value = one_of([mapping.get(name, ANY) for mapping in mappings])
        # Text that is built up over many branches doubles at each.
        is_doubling = len(options := possibilities(value)) > _MOST_JOINED and all(
            len(options) > len(possibilities(mapping.get(name))) + _MOST_ALIKE for mapping in mappings
        )
        joined[name] = ANY if is_doubling else value
    return joined


def _join_functions(worlds: list[World]) -> Mapping[str, tuple[Node | None, ...]]:
    if all(world.functions is worlds[0].functions for world in worlds):
        return worlds[0].functions
    return {
        name: tuple({id(body): body for w in worlds for body in w.functions.get(name, (None,))}.values())
        for name in {name: None for world in worlds for name in world.functions}
    }


def output_of(worlds: list[World]) -> Stream:
    """Give one stream that covers what each of `worlds` wrote.

    A world that left a redirected construct early has lost track of its output.
    """
    streams: list[Stream] = []
    for world in worlds:
        if (stream := world.output or UNKNOWN_STREAM) not in streams:
            streams.append(stream)
    if len(streams) == 1:
        return streams[0]
    records = unique(tuple(line for stream in streams for line in stream.lines()))
    return Stream(records=records, is_filled=all(map(Stream.has_lines, streams)))


def with_changes(world: World, inner: list[World]) -> World:
    """Carry what a subshell did to the file system, and nothing else, out to `world`."""
    changes = inner[0].changes if inner else world.changes
    for other in inner:
        changes = changes.joined(other.changes)
    return world if changes is world.changes else world.but(changes=changes)


def widen(world: World, seen: list[World], rounds: int) -> World:
    """Make unknown whatever still changes after `rounds` rounds of a loop."""
    if world.output is not None and world.output.text:
        ends_line = world.output.text.endswith(("\n", "\0"))
        world = world.with_output(
            Stream(records=unique(world.output.lines()) if ends_line else (ANY,), is_filled=True)
        )
    if rounds < 2:
        return world
    patient = rounds <= _PATIENCE
    if not patient and all(world.logical_cwd != other.logical_cwd for other in seen):
        world = _only_deeper(world, seen) or world.with_unknown_cwd()
    if not patient and all(world.stack != other.stack for other in seen):
        world = world.with_stack(None)
    files = {
        resolved: contents
        if any(contents == other.changes.contents(resolved) for other in seen)
        else UNKNOWN_CONTENT
        for resolved, contents in world.changes.files.items()
    }
    if not patient and files.keys() - {resolved for other in seen for resolved in other.changes.files}:
        files = {ANY: UNKNOWN_CONTENT}
    variables = dict(world.variables)
    for name, value in world.variables.items():
        if all(value != other.variables.get(name, ANY) for other in reversed(seen)):
            earlier = one_of([other.value(name) for other in seen])
            variables[name] = one_of([_general(new, earlier, patient) for new in possibilities(value)])
    return world.but(variables=variables, changes=world.changes._replace(files=files))


def _only_deeper(world: World, seen: list[World]) -> World | None:
    """A loop that keeps going down from a directory that the disk lacks meets no symlink there."""
    cwd = world.cwd
    above = [other.cwd for other in seen if cwd.startswith(f"{other.cwd}/")]
    if not above or cwd != world.logical_cwd or not (cwd in world.changes.made or f"/{BELOW}" in cwd):
        return None
    return world.below(min(above, key=len).partition(f"/{BELOW}")[0] + f"/{BELOW}")


def _general(value: str | Array | None, earlier: Value, patient: bool) -> Value:
    known = possibilities(earlier)
    if value is None or value in known:
        return value
    if isinstance(value, Array):
        arrays = [other for other in known if isinstance(other, Array)]
        for array in arrays:
            if (
                not array.exact
                and {*array.items} >= {*value.items}
                and (ANY in array.keys or {*array.keys} >= {*value.keys})
            ):
                return array
        if patient or {item for other in arrays for item in other.items}.issuperset(value.items):
            return value._replace(
                items=unique(value.items),
                exact=False,
                keys=(ANY,) if value.keys and not patient else value.keys,
            )
        return UNKNOWN_ARRAY._replace(is_associative=value.is_associative)
    if value.replace(TOKEN, "0").replace(NONZERO, "1").removeprefix("-").isdigit():
        return TOKEN
    # A list that only gathers more of the same words, as `all="$all $f"` does, has nothing new.
    words = set(value.split())
    for other in known[-_MOST_JOINED // 4 :]:
        if isinstance(other, str) and " " in other and ".." not in value and set(other.split()) == words:
            return other
    return value if patient else ANY


def returned(world: World, inner: Flow) -> Flow:
    """Give `world` as it is after a subshell that ended in `inner`: only output and the disk last."""
    succeeded = _returned(world, inner[0])
    return succeeded, succeeded if inner[0] is inner[1] else _returned(world, inner[1])


def _returned(world: World, inner: list[World]) -> list[World]:
    if not inner:
        return []
    world = with_changes(world, inner)
    if world.output is None:
        return [world]
    return distinct([world.with_output(other.output) for other in inner])


def union(some: list[World], others: list[World]) -> list[World]:
    return some if some == others or not others else distinct(some + others) if some else others
