"""From a finished walk to its `Evidence`. Code from the disk counts only for the commands that it runs."""

from collections.abc import Iterator

from permgate.results import Analysis, Evidence, Run
from permgate.shell.record.ledger import Ledger
from permgate.shell.record.summary import summarise
from permgate.shell.state.world import Array, World, possibilities
from permgate.shell.walk import Walk
from permgate.values import ANY

_KEPT_BY_THE_SHELL = frozenset({"PWD", "OLDPWD", "_", "@", "0", "BASH_REMATCH", "MATCH"})


def evidence_of(walk: Walk, final: list[World]) -> Evidence:
    ledger, sources, start = walk.ledger, walk.ledger.sources, walk.start
    runs: dict[Run, None] = {}
    # In a shell that lasts, what a command leaves behind acts on later ones.
    worlds = dict.fromkeys(final)
    for world, argv, span in ledger.executions:
        words, spans = zip(*((arg.value, sources.in_command(arg.span)) for arg in argv), strict=True)
        is_from_disk = sources.is_from_disk(span) or argv in ledger.shebang_commands
        run = Run(words, spans, world.cwd, sources.via(span), is_from_disk)
        runs[run] = None
        if not run.is_from_disk:
            worlds[world] = None
    changes = {change for world in worlds for change in _changed_variables(world, start)}
    # A world may not show it by now, yet to set `OPTIND` and its like for a moment can run code.
    names_set = ledger.variables_set - {name for name, _, _ in changes}
    if any(world.functions or world.traps for world in worlds):
        ledger.unproven.append("the shell has a function or a trap, which could stand in for a program")
    return Evidence(
        tuple(runs),
        next(iter(ledger.unproven), ""),
        frozenset(name for name, _, is_exported in changes if not is_exported) | names_set,
        frozenset(f"{name}={value}" for name, value, is_exported in changes if is_exported),
        start.text("PATH") if "PATH" in start.variables else None,
        _unreached(walk, final),
    )


def _changed_variables(world: World, start: World) -> Iterator[tuple[str, str, bool]]:
    """Give each name with a value that it may have, and whether it is exported."""
    exported, at_first = world.exported_names(), start.exported_names()
    changed = {name for name, _ in world.variables.items() - start.variables.items()} | (exported - at_first)
    for name in changed - _KEPT_BY_THE_SHELL:
        for value in possibilities(world.value(name)):
            yield name, ANY if value is None or isinstance(value, Array) else value, name in exported


def _unreached(walk: Walk, final: list[World]) -> Analysis | None:
    """They are given the shell's last state, since that has the variables which the call sets."""
    ledger = walk.ledger
    commands = [
        command
        for script in walk.scripts.values()
        for command in ledger.unreached(script.commands)
        if (command.literals or command.words) and not ledger.sources.is_from_disk(command.span)
    ]
    if not commands:
        return None
    other = Walk(
        walk.handler_for,
        walk.catalog,
        Ledger(ledger.sources, ledger.root, walk.overlay.filesystem),
        walk.start,
    )
    other.run_each(commands, final[:1] or [walk.start])
    analysis = summarise(other.ledger, walk.start, [])
    analysis.evidence = evidence_of(other, [])
    return analysis
