"""From what the ledger gathered to the result."""

from collections.abc import Sequence
from operator import attrgetter

from permgate.results import Access, Analysis, Command, Doubt, Kind, Verdict
from permgate.shell.record.ledger import Ledger, Record
from permgate.shell.state.world import World
from permgate.syntax import nodes
from permgate.values import ANY, shown

_SPAN = attrgetter("span")
_START = attrgetter("span.start")


def summarise(ledger: Ledger, start: World, final: list[World]) -> Analysis:
    sources = ledger.sources
    if ledger.listings:
        ledger.add_listings()
    if failure := ledger.overlay.filesystem.failure:
        reason = f"not analysed in full: the file system failed ({type(failure).__name__}: {failure})"
        ledger.doubt(sources.command.as_code().span, reason, Doubt.FAULT)
    accesses = [
        _access(ledger, span, kind, record)
        for (span, kind), record in sorted(ledger.records.items())
        if record.paths or record.doubt
    ]
    commands = [
        Command(argv, sources.in_command(span), _known(cwds), ANY in cwds)
        for (span, argv), cwds in ledger.commands.items()
    ]
    accesses.sort(key=_SPAN)
    commands.sort(key=_START)
    verdict, external = judged(accesses)
    cwds = {world.cwd: None for world in final}
    home = start.text("HOME")
    return Analysis(
        sources.command.text,
        ledger.root,
        shown(start.cwd),
        verdict,
        tuple(accesses),
        external,
        tuple(commands),
        _known(cwds),
        ANY in cwds,
        None if home == ANY else home,
        sources.files(),
    )


def judged(accesses: Sequence[Access]) -> tuple[Verdict, tuple[str, ...]]:
    """Give the verdict on all of `accesses`, and their distinct outside paths."""
    external: dict[str, None] = {}
    is_open = False
    for access in accesses:
        is_open |= access.open_ended
        for path in access.outside_paths:
            external[path] = None
    return Verdict.ESCAPE if external else Verdict.UNKNOWN if is_open else Verdict.INSIDE, tuple(external)


def _access(ledger: Ledger, span: nodes.Span, kind: Kind, record: Record) -> Access:
    outside = _known(record.outside) if record.outside else ()
    if outside:
        more = f" or {len(outside) - 3} more" if len(outside) > 3 else ""
        verdict, reason = (
            Verdict.ESCAPE,
            f"{record.verb} {' or '.join(outside[:3])}{more}, outside {ledger.root}",
        )
    elif record.doubt:
        verdict, reason = Verdict.UNKNOWN, record.why
    elif record.leaves_root:
        verdict, reason = Verdict.INSIDE, "a standard device or an installed program"
    else:
        verdict, reason = Verdict.INSIDE, f"stays inside {ledger.root}"
    sources = ledger.sources
    word, via = sources.in_command(span), sources.via(span)
    cd_spans = tuple(sorted(set(map(sources.in_command, record.cd_spans)))) if record.cd_spans else ()
    return Access(
        sources.command.text[word.start : word.end], word, kind, _known(record.bases), _known(record.paths),
        verdict, reason, cd_spans, outside, record.doubt is not None, record.removes, via,
        record.doubt, record.reach, tuple(record.partial_places), tuple(record.links), tuple(record.globs),
    )  # fmt: skip


def _known(resolved_paths: dict[str, None]) -> tuple[str, ...]:
    if "".join(resolved_paths).isascii():
        return tuple(resolved_paths)
    return tuple(dict.fromkeys(shown(resolved) for resolved in resolved_paths if resolved != ANY))
