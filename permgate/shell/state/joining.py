"""Bring ways together, so that their number stays small and loops come to an end.

Every function here may lose precision, and none may lose a possibility: its result covers each input.

- `distinct` merges worlds that are alike. Past a few worlds in one directory, it joins them into one whose
  variables hold several values.
- `widen` makes unknown what a loop keeps changing.
- `with_fewer_directories` blurs directories, when a run of `cd`s that may fail has doubled them.
"""

from collections.abc import Mapping, Sequence
from functools import reduce

from permgate.limits import POSSIBLE_DIRECTORIES, LimitReached
from permgate.paths import Resolver, within
from permgate.shell.state.changes import UNKNOWN_CONTENT, Changes
from permgate.shell.state.world import (
    UNKNOWN_ARRAY,
    Array,
    Attribute,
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
_EXACT_ROUNDS = 3
"""The rounds for which a loop may find new values and directories before they become unknown."""
MANY_DIRECTORIES = 24


def either(flow: Flow) -> list[World]:
    """Give the worlds after a statement, whether it succeeded or not."""
    succeeded, failed = flow
    if succeeded is failed or not failed:
        return succeeded
    return distinct(succeeded + failed) if succeeded else failed


def union(some: list[World], others: list[World]) -> list[World]:
    return some if some == others or not others else distinct(some + others) if some else others


def gathered(flows: list[Flow]) -> Flow:
    if len(flows) == 1:
        return flows[0]
    return Flow(
        distinct([world for flow in flows for world in flow.succeeded]),
        distinct([world for flow in flows for world in flow.failed]),
    )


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
                kept[index] = kept[index].merged(world)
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
        world.attributes_without_exports(),
        tuple(world.traps.items()),
        tuple(map(frozenset, world.shadowed)),
    )


def _join(worlds: list[World]) -> World:
    """Give one world that covers `worlds`, which have the same shape."""
    first = worlds[0]
    shared = frozenset.intersection(*(world.attributes for world in worlds))
    # Only exports can differ, since the other attributes are part of the shape.
    doubtful = {name for world in worlds for name, _ in world.attributes - shared}
    joined = first.but(
        variables=_join_variables([world.variables for world in worlds]),
        attributes=shared.union((name, Attribute.MAYBE_EXPORTED) for name in doubtful),
        shadowed=tuple(map(_join_variables, zip(*(world.shadowed for world in worlds), strict=True))),
        functions=_join_functions(worlds),
        changes=reduce(Changes.joined, [world.changes for world in worlds]),
    )
    return reduce(World.merged, worlds, joined.with_output(first.output and output_of(worlds)))


def _join_variables(mappings: Sequence[Mapping[str, Value]]) -> Mapping[str, Value]:
    joined = dict(mappings[0])
    differing = {name for mapping in mappings[1:] for name, _ in joined.items() ^ mapping.items()}
    for name in sorted(differing):
        value = one_of([mapping.get(name, ANY) for mapping in mappings])
        # If each of many branches may append to a text, its possible values double with each branch.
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

    A world with no output left a redirected construct early, so what it wrote isn't known.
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
    """Carry what a subshell did to the file system, and nothing else, out to `world`, where it began."""
    first = inner[0] if inner else world
    changes, side_effects = first.changes, first.side_effects
    for other in inner[1:]:
        changes, side_effects = changes.joined(other.changes), side_effects.joined(other.side_effects)
    world = world.with_side_effects(side_effects)
    return world if changes is world.changes else world.but(changes=changes)


def widen(world: World, seen: list[World], rounds: int) -> World:
    """Make unknown whatever still changes after `rounds` rounds of a loop. `seen` began earlier rounds."""
    if world.output is not None and world.output.text:
        ends_line = world.output.text.endswith(("\n", "\0"))
        lines = unique(world.output.lines()) if ends_line else (ANY,)
        world = world.with_output(Stream(records=lines, is_filled=True))
    if rounds < 2:
        return world
    is_early = rounds <= _EXACT_ROUNDS
    if not is_early and all(world.logical_cwd != other.logical_cwd for other in seen):
        world = _only_deeper(world, seen) or world.with_unknown_cwd()
    if not is_early and all(world.stack != other.stack for other in seen):
        world = world.with_stack(None)
    return world.but(
        variables=_widened_variables(world, seen, is_early), changes=_widened_changes(world, seen, is_early)
    )


def _widened_variables(world: World, seen: list[World], is_early: bool) -> dict[str, Value]:
    variables = dict(world.variables)
    for name, value in world.variables.items():
        if all(value != other.value(name) for other in reversed(seen)):
            earlier = possibilities(one_of([other.value(name) for other in seen]))
            variables[name] = one_of([_widened(new, earlier, is_early) for new in possibilities(value)])
    return variables


def _widened_changes(world: World, seen: list[World], is_early: bool) -> Changes:
    files = {
        path: contents if any(contents == other.changes.contents(path) for other in seen) else UNKNOWN_CONTENT
        for path, contents in world.changes.files.items()
    }
    if not is_early and files.keys() - {path for other in seen for path in other.changes.files}:
        files = {ANY: UNKNOWN_CONTENT}
    return world.changes._replace(files=files)


def _only_deeper(world: World, seen: list[World]) -> World | None:
    """A loop that keeps going down from a directory that the disk lacks meets no symlink there."""
    cwd = world.cwd
    above = [other.cwd for other in seen if cwd.startswith(f"{other.cwd}/")]
    if not above or cwd != world.logical_cwd or not (cwd in world.changes.made or f"/{BELOW}" in cwd):
        return None
    return world.below(min(above, key=len).partition(f"/{BELOW}")[0])


def _widened(value: str | Array | None, earlier: tuple[str | Array | None, ...], is_early: bool) -> Value:
    """Give a value that covers `value`, and that later rounds are likely to give again."""
    if value is None or value in earlier:
        return value
    if isinstance(value, Array):
        return _widened_array(value, [other for other in earlier if isinstance(other, Array)], is_early)
    if value.replace(TOKEN, "0").replace(NONZERO, "1").removeprefix("-").isdigit():
        return TOKEN
    # A list that only gathers more of the same words, as `all="$all $f"` does, has nothing new.
    words = set(value.split())
    for other in earlier[-_MOST_JOINED // 4 :]:
        if isinstance(other, str) and " " in other and ".." not in value and set(other.split()) == words:
            return other
    return value if is_early else ANY


def _widened_array(array: Array, earlier: list[Array], is_early: bool) -> Array:
    for other in earlier:
        has_the_keys = ANY in other.keys or {*other.keys} >= {*array.keys}
        if not other.exact and has_the_keys and {*other.items} >= {*array.items}:
            return other
    if is_early or {item for other in earlier for item in other.items}.issuperset(array.items):
        keys = (ANY,) if array.keys and not is_early else array.keys
        return array._replace(items=unique(array.items), exact=False, keys=keys)
    return UNKNOWN_ARRAY._replace(is_associative=array.is_associative)


def after_subshell(world: World, inner: Flow) -> Flow:
    """Give `world` as it is after a subshell that ended in `inner`: only output and the disk last."""
    succeeded = _after_subshell(world, inner.succeeded)
    is_same = inner.succeeded is inner.failed
    return Flow(succeeded, succeeded if is_same else _after_subshell(world, inner.failed))


def _after_subshell(world: World, inner: list[World]) -> list[World]:
    if not inner:
        return []
    world = with_changes(world, inner)
    if world.output is None:
        return [world]
    return distinct([world.with_output(other.output) for other in inner])


def with_fewer_directories(worlds: list[World], filesystem: Resolver, root: str) -> list[World]:
    """Keep the shallowest directories. A deeper one that the disk lacks becomes "somewhere below".

    That loses no escape: such a directory holds no symlink, and `..` is taken to climb out of it at once.
    """
    directories = sorted({world.cwd for world in worlds}, key=lambda path: (path.count("/"), path))
    if len(directories) <= MANY_DIRECTORIES or any(world.side_effects.may_add_links() for world in worlds):
        return worlds
    existing_above = {}
    for directory in directories[MANY_DIRECTORIES // 2 :]:
        above = directory
        while within(root, above) and above != root and not filesystem.exists(above):
            above = above.rpartition("/")[0] or "/"
        if above != directory:
            existing_above[directory] = above
    return distinct([
        world.below(existing_above[world.cwd])
        if world.cwd in existing_above and world.cwd == world.logical_cwd
        else world
        for world in worlds
    ])  # fmt: skip
