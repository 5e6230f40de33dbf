"""Loops. Short known lists are unrolled; the rest run until they find nothing new."""

import re
from collections.abc import Callable

from permgate.shell.expand import WordExpansion, outcomes
from permgate.shell.state.frames import Loop
from permgate.shell.state.joining import distinct, either, gathered, widen
from permgate.shell.state.variables import assign
from permgate.shell.state.world import OPTIONS_LEFT, Attribute, Flow, World, fails, one_of
from permgate.shell.walk import Walk
from permgate.syntax import nodes
from permgate.values import ANY, TOKEN, Stream, is_known

_MOST_UNROLLED = 128
"""Rounds of one loop times those of the unrolled loops around it."""
_MOST_COUNTED = 16
_ARGUMENTS = nodes.Word((0, 0), None, (nodes.Parameter("@", quoted=True),))


def _round(walk: Walk, body: nodes.Node, worlds: list[World], broken: list[World]) -> Flow:
    """Run the body once. The ways that `break` go to `broken`."""
    loop = Loop(broken, [])
    with walk.in_round(loop):
        flow = walk.run(body, worlds)
    return Flow(distinct(flow.succeeded + loop.continued), flow.failed) if loop.continued else flow


def _until_stable(
    walk: Walk,
    worlds: list[World],
    one_round: Callable[[list[World]], list[World]],
    is_counting: Callable[[], bool] = bool,
) -> None:
    """Go round until nothing is new. While the loop `is_counting`, its values stay exact."""
    seen: list[World] = []
    rounds = 0
    while worlds:
        seen += worlds
        inputs_forgotten = walk.inputs_forgotten
        with walk.looping(None):
            after = one_round(worlds)
        rounds = 1 if is_counting() else rounds + 1
        walk.steps.spend(len(after) * (1 + len(seen) // 4))
        worlds = distinct([widen(world, seen, rounds) for world in after])
        if walk.inputs_forgotten == inputs_forgotten:
            worlds = [world for world in worlds if not any(_covers(other, world) for other in seen)]


def _covers(earlier: World, world: World) -> bool:
    """Say whether a round from `world` can do nothing that the one from `earlier` couldn't."""
    return (
        earlier.is_like(world)
        and earlier.status in (world.status, TOKEN)
        and earlier.side_effects.joined(world.side_effects) == earlier.side_effects
    )


def run_while(walk: Walk, node: nodes.While, worlds: list[World], advance: nodes.Node | None = None) -> Flow:
    ended: list[World] = []
    body_can_fail = is_open = has_moved = False
    rounds = 0
    stdin = walk.frame.inputs["0"]
    is_unread = stdin.is_unread and stdin.open_loops == walk.frame.open_loops
    begins_with_a_line = _reads_lines(node) and is_unread and re.match(r"[^\\\n]*\n", stdin.stream.text or "")
    start = set(map(_position, worlds))

    def one_round(worlds: list[World]) -> list[World]:
        nonlocal body_can_fail, is_open, has_moved, rounds
        skipped = Loop(ended, [])
        with walk.in_round(skipped):
            flow = walk.test(node.condition, worlds)
        flow = flow.negated() if node.until else flow
        if rounds or not begins_with_a_line:
            ended.extend(flow.failed)
        rounds += 1
        is_open |= bool(flow.succeeded and flow.failed)
        has_moved |= any(_position(world) not in start for world in worlds)
        if has_moved and _reads_lines(node) and _has_read_all(walk, worlds, rounds):
            return []
        after = _round(walk, node.body, flow.succeeded, ended)
        body_can_fail |= bool(after.failed)
        return either(walk.test(advance, either(after)) if advance else after) + skipped.continued

    def is_counting() -> bool:
        return has_moved and not is_open and rounds < _MOST_COUNTED and not walk.frame.open_loops

    if begins_with_a_line:
        # This round can't end the loop, so it stands for no later one.
        with walk.looping(None):
            worlds = distinct(one_round(worlds))
    _until_stable(walk, worlds, one_round, is_counting)
    ended = distinct(ended)
    return Flow(ended, ended if body_can_fail else [])


def _position(world: World) -> object:
    """Give what makes the number of a loop's rounds matter: its directory, and its place in the arguments."""
    return world.logical_cwd, world.value("@"), world.value("OPTIND"), world.value(OPTIONS_LEFT)


def _reads_lines(node: nodes.While) -> bool:
    """Say whether this is a plain `while read`."""
    condition = node.condition
    if node.until or not isinstance(condition, nodes.Simple) or condition.redirects or condition.words:
        return False
    name, *operands = [arg.value for arg in condition.literals] or [""]
    return name == "read" and all(word == "-r" or word.isidentifier() for word in operands)


def _has_read_all(walk: Walk, worlds: list[World], rounds: int) -> bool:
    """Say whether standard input has fewer lines than `rounds`."""
    stream = walk.frame.inputs["0"].stream
    lines = None
    if stream.text and is_known(stream.text):
        lines = len(stream.lines())
    elif (
        stream.file
        and not any(world.side_effects.may_have_written for world in worlds)
        and walk.frame.open_loops == 1
        and walk.ledger.is_inside(stream.file)
    ):
        text = walk.overlay.filesystem.text(stream.file, 65_536)
        lines = None if text is None else len(Stream(text).lines())
    return lines is not None and lines < rounds


def run_arithmetic_for(walk: Walk, node: nodes.ArithmeticFor, worlds: list[World]) -> Flow:
    clauses: list[list[nodes.Part]] = [[]]
    for part in node.header.parts:
        first, *others = part.text.split(";") if isinstance(part, nodes.Text) else [None]
        clauses[-1].append(part if first is None else nodes.Text(first, True))
        clauses += [[nodes.Text(text or "", True)] for text in others]
    if len(clauses) != 3:
        clauses = [list(node.header.parts)] * 3
    if all(isinstance(part, nodes.Text) and not part.text.strip() for part in clauses[1]):
        clauses[1] = [nodes.Text("1", True)]
    begin, condition, advance = (
        nodes.ArithmeticCommand(nodes.Word(node.header.span, None, tuple(parts))) for parts in clauses
    )
    loop = nodes.While(condition, node.body, until=False)
    return run_while(walk, loop, either(walk.test(begin, worlds)), advance)


def run_for(walk: Walk, node: nodes.For, worlds: list[World]) -> Flow:
    def expand(expansion: WordExpansion) -> list[str]:
        return [arg.value for arg in expansion.args([_ARGUMENTS] if node.words is None else node.words)]

    # Worlds that loop over the same list go round together.
    starts: dict[tuple[str, ...], list[World]] = {}
    flows: list[Flow] = []
    for world in worlds:
        if world.has(node.name, Attribute.READONLY):
            flows.append(fails(world))
        expanded = outcomes(walk, world, expand)
        if node.selects or any(expansion.inexact for expansion, _ in expanded):
            items = [item for _, items in expanded for item in items]
            entered = distinct([expansion.world for expansion, _ in expanded])
            flows += [Flow(entered, []), _any_order(walk, node, items + [""] * node.selects, entered)]
        else:
            for expansion, items in expanded:
                starts.setdefault(tuple(items), []).append(expansion.world)
    walk.note_set(walk.span, node.name)
    for listed, entered in starts.items():
        is_short = len(listed) * walk.frame.unrolled <= _MOST_UNROLLED and all(map(is_known, listed))
        flows.append((_in_order if is_short else _any_order)(walk, node, list(listed), entered))
    return gathered(flows)


def _in_order(walk: Walk, node: nodes.For, items: list[str], worlds: list[World]) -> Flow:
    broken: list[World] = []
    flow = Flow(worlds, [])
    with walk.looping(len(items)):
        for item in items:
            entered = distinct([assign(world, node.name, item) for world in either(flow)])
            flow = _round(walk, node.body, entered, broken)
    return Flow(distinct(flow.succeeded + broken), flow.failed) if broken else flow


def _any_order(walk: Walk, node: nodes.For, items: list[str], worlds: list[World]) -> Flow:
    """Run the body once or more, with any of `items` each time."""
    if not items:
        return Flow(worlds, [])
    value = one_of(tuple(items))
    broken: list[World] = []
    flows = [Flow(broken, [])]

    def enter(world: World) -> World:
        return assign(world.setting("REPLY", ANY) if node.selects else world, node.name, value)

    def one_round(worlds: list[World]) -> list[World]:
        flows.append(_round(walk, node.body, worlds, broken))
        return [enter(world) for world in either(flows[-1])]

    _until_stable(walk, [enter(world) for world in worlds], one_round)
    return gathered(flows)
