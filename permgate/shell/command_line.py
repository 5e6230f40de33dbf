"""Follow one whole command from the states that its shell may be in."""

from functools import partial
from typing import NamedTuple

from permgate.limits import SIZE
from permgate.programs import Catalog
from permgate.results import Analysis, Evidence, Kind
from permgate.shell.record.ledger import Ledger
from permgate.shell.record.summary import summarise
from permgate.shell.semantics import handler_for
from permgate.shell.state.joining import either
from permgate.shell.state.world import Flow, World
from permgate.shell.walk import Walk
from permgate.syntax.nodes import Block, Script, Simple
from permgate.values import ANY, HOLE, Arg, is_known


class Ending(NamedTuple):
    lasting: Flow
    """The ways that reach the end of the command."""
    exited: Flow
    """Those that leave it early, with the walk's `aborted` ones among them."""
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
        exited = Flow(exits.succeeded[:], exits.failed[:])
        ending = Ending(flow, exited, either(walk.end(flow)))
    except Exception as error:
        walk.ledger.stopped_by(walk.span, error)
        anywhere = [worlds[0].with_unknown_cwd().having_written()]
        # From an unknown directory, only absolute paths can still show an escape.
        walk.run_each(sorted(walk.ledger.unreached(commands), key=_names_no_absolute_path), anywhere)
        walk.aborted.clear()  # `anywhere` stands for them too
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


def _names_no_absolute_path(command: Simple) -> bool:
    return not (command.words or command.redirects or any(arg.value[:1] == "/" for arg in command.literals))


def analyze_command(
    ledger: Ledger, catalog: Catalog, worlds: list[World], *, errexit_applies: bool
) -> Analysis:
    walk = Walk(handler_for, catalog, ledger, worlds[0])
    walk.frame.tested = not errexit_applies
    return analysis_of(walk, worlds[0], follow_command(walk, worlds).final)


def analysis_of(walk: Walk, start: World, final: list[World]) -> Analysis:
    """Give the result of a walk from `start` that ended in `final`."""
    analysis = summarise(walk.ledger, start, final)
    analysis.gather_evidence = partial(_evidence, walk, final)
    return analysis


def _evidence(walk: Walk, final: list[World]) -> Evidence:
    from permgate.shell.record.evidence import evidence_of

    return evidence_of(walk, final)
