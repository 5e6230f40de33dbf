"""The result of `permgate lint` as JSON."""

import json
from collections.abc import Iterable, Iterator

from permgate.linting.lint_report import LintedCall, Report
from permgate.report.finding import access_json


def lint_json(report: Report, *, totals_only: bool = False) -> Iterator[str]:
    """Give the lines of one document. Each call takes one line, so that many needn't be held at once."""
    skipped = [skip._asdict() for skip in report.skipped]
    approval = report.auto_approval
    head: dict[str, object] = {
        "version": 1,
        "summary": {**report.summary._asdict(), "skipped": skipped},
        "auto_approval": {**approval._asdict(), "rules": [rule._asdict() for rule in approval.rules]},
        "error": report.error,
        "warnings": report.warnings,
    }
    if report.suggestions is not None:
        allowances = [allowance._asdict() for allowance in report.suggestions.allowances]
        head["suggestions"] = {**report.suggestions._asdict(), "allowances": allowances}
    if totals_only:
        yield json.dumps(head, indent=2)
        return
    yield json.dumps(head, indent=2).removesuffix("\n}") + ","
    yield from _array("places", [destination._asdict() for destination in report.places], ",")
    yield from _array("sessions", (session._asdict() for session in report.sessions), ",")
    yield from _array("calls", map(_call_json, report.calls), ",")
    yield from _array("file_calls", map(_call_json, report.file_calls), "\n}")


def _array(key: str, items: Iterable[dict[str, object]], ending: str) -> Iterator[str]:
    line, comma = f'  "{key}": [', ""
    for item in items:
        yield line + comma
        line, comma = f"    {json.dumps(item)}", ","
    yield f"{line}\n  ]{ending}"


def _call_json(linted: LintedCall) -> dict[str, object]:
    fields = linted._asdict()
    for name in ("flagged", *(("command", "shell") if linted.tool else ("tool",))):
        del fields[name]
    flagged = set(linted.flagged)
    return fields | {
        "time": linted.time and linted.time.isoformat(),
        "accesses": [{**access_json(access), "flagged": access in flagged} for access in linted.accesses],
        "repeat": linted.repeat,
    }
