"""Follow one whole command from the states that its shell may be in."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from permgate.limits import AFTER_STEPS, NESTING, SIZE, Budget, LimitReached
from permgate.results import Doubt, Kind
from permgate.shell.state.joining import either
from permgate.shell.state.world import Flow, World
from permgate.shell.walk import Walk
from permgate.syntax.nodes import Block, Script, Simple
from permgate.values import ANY, HOLE, Arg, is_known


class Ending(NamedTuple):
    lasting: Flow
    """The ways on which the shell is left waiting for its next command."""
    exited: Flow
    final: list[World]
    """All ways, once the shell has ended and run its traps."""


def follow_command(walk: Walk, worlds: list[World]) -> Ending:
    """Walk the ledger's command. Whatever goes wrong, the ledger says so and nothing is raised."""
    commands: list[Simple] = []
    try:
        script = _read(walk, worlds)
        commands = script.commands
        flow = walk.script(script.body, worlds)
        exits = walk.frame.exits
        exited = Flow(exits.succeeded[:], [world for world in exits.failed if world not in walk.aborted])
        final = either(walk.end(flow))
        ending = Ending(Flow(flow.succeeded, flow.failed + walk.aborted), exited, final)
    except Exception as error:
        walk.ledger.doubt_always(walk.span, *why_stopped(error))
        anywhere = [worlds[0].with_unknown_cwd().having_written()]
        _walk_unreached(walk, walk.ledger.unreached(commands), anywhere)
        ending = Ending(Flow(anywhere, anywhere), Flow([], []), anywhere)
    walk.ledger.never_ran(commands)
    return ending


def _read(walk: Walk, worlds: list[World]) -> Script:
    ledger = walk.ledger
    code = ledger.sources.command.as_code()
    text, span = code
    if "\0" in text or not is_known(text):
        # Clients differ in what they do with a NUL, and a noncharacter would pass for a hole.
        text = HOLE.sub(ANY, text[: SIZE.most + 1]).replace("\0", ANY)
        position = span[0] + max(0, text.find(ANY))
        ledger.doubt((position, position + 1), "holds a NUL or a Unicode noncharacter")
        code = Arg(text, span)
    walk.span = (span[0], span[0] + 1)
    script = walk.parse(code, worlds[0].dialect)
    for world in worlds:
        if ANY not in world.cwd and not ledger.is_inside(world.cwd) and script.body != Block([]):
            ledger.record(world, Arg(world.cwd, (span[0], span[0])), Kind.CHDIR, [world.cwd], "starts in")
    return script


def _walk_unreached(walk: Walk, commands: Sequence[Simple], anywhere: list[World]) -> None:
    """Follow each command by itself, from an unknown directory, for the absolute paths that it names."""
    reserve = Budget(AFTER_STEPS)
    for command in sorted(commands, key=_names_no_absolute_path):
        if reserve.left < 100:
            return
        # The result is `unknown` already, and says why.
        with walk.steps.borrowing(reserve), suppress(Exception):
            walk.run(command, anywhere)


def _names_no_absolute_path(command: Simple) -> bool:
    """Such a command can show no escape from an unknown directory, so it gets what steps are left."""
    return not (command.words or command.redirects or any(arg.value[:1] == "/" for arg in command.literals))


def why_stopped(error: Exception) -> tuple[str, Doubt]:
    if isinstance(error, LimitReached | RecursionError):
        return (error.limit if isinstance(error, LimitReached) else NESTING).reason(), Doubt.LIMIT
    return f"not analysed in full: internal error ({type(error).__name__}: {error})", Doubt.FAULT
