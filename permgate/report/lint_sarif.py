"""The result of `permgate lint` as SARIF 2.1.0."""

import json
import os
import re
from collections import Counter
from hashlib import sha256
from importlib.resources import files
from urllib.parse import quote

from permgate import __version__
from permgate.linting.lint_report import LintedCall, Report
from permgate.policy.decision import needs_write
from permgate.printable import printable
from permgate.report.finding import via_note
from permgate.report.lint_calls import shown_call, tool_note
from permgate.report.wording import OUTCOMES, clipped, counted, skip_message
from permgate.results import Verdict

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LONGEST_COMMAND = 400
_MOST_RESULTS = 25_000
"""GitHub rejects a run with more."""
_RULES = json.loads((files("permgate.report") / "assets/sarif_rules.json").read_bytes())
_RULE_IDS = [rule["id"] for rule in _RULES]


def lint_sarif(report: Report) -> str:
    notifications = [
        {"level": "warning", "message": _message(skip_message(skip)), "locations": [_location(skip.file)]}
        for skip in report.skipped
    ]
    notifications += [{"level": "warning", "message": _message(note)} for note in left_out(report)]
    notifications += [{"level": "error", "message": _message(report.error)}] if report.error else []
    properties: dict[str, object] = {"summary": report.summary._asdict()}
    if report.suggestions is not None:
        commands = [allowance.command for allowance in report.suggestions.allowances]
        properties["suggestions"] = {**report.suggestions._asdict(), "allowances": commands}
    kept = sorted(_worst_first(report)[:_MOST_RESULTS], key=lambda linted: linted.number)
    seen: Counter[str] = Counter()
    run = {
        "tool": {"driver": {"name": "permgate", "version": __version__, "rules": _RULES}},
        "invocations": [
            {"executionSuccessful": not report.error, "toolExecutionNotifications": notifications}
        ],
        "results": [_result(linted, seen) for linted in kept],
        "properties": properties,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _worst_first(report: Report) -> list[LintedCall]:
    return sorted(report.listed, key=lambda linted: (not linted.is_error, not linted.flagged, linted.repeat))


def left_out(report: Report) -> list[str]:
    """Give a warning if there are more results than fit."""
    rest = _worst_first(report)[_MOST_RESULTS:]
    levels = ", ".join(f"{count:,} of level {level}" for level, count in Counter(map(_level, rest)).items())
    advice = "--format json lists them all"
    warning = f"left out {counted(len(rest), 'result')} ({levels}): GitHub takes {_MOST_RESULTS:,}; {advice}"
    return [warning] if rest else []


def _level(linted: LintedCall) -> str:
    return "error" if linted.is_error else "warning" if linted.flagged else "none"


def _rule(linted: LintedCall) -> str:
    if not linted.flagged:
        return "passed"
    worst = linted.flagged[0]
    if worst.verdict is Verdict.ESCAPE:
        return "outside-write" if needs_write(worst) else "outside-read"
    return "unknown" if worst.verdict is Verdict.UNKNOWN else "guarded-path"


def _result(linted: LintedCall, seen: Counter[str]) -> dict[str, object]:
    """`seen` counts the fingerprints so far, to tell apart calls that have the same id and text."""
    rule = _rule(linted)
    text, accesses, problem = shown_call(linted)
    command = clipped(text, _LONGEST_COMMAND)
    problem += via_note(accesses[0]) if accesses else ""
    notes = (
        tool_note(linted)
        + OUTCOMES[linted.outcome]
        + (", covered by an earlier approval" if linted.repeat else "")
    )
    facts = ("id", "client", "session", "root", "cwd", "outcome", "verdict", "places", "severity", "repeat")
    identity = json.dumps([linted.client, linted.session, linted.id, linted.command])
    digest = sha256(identity.encode()).hexdigest()
    seen[digest] += 1
    return {
        "ruleId": rule,
        "ruleIndex": _RULE_IDS.index(rule),
        "kind": "fail" if linted.flagged else "pass",
        "level": _level(linted),
        "message": _message(f"{problem} ({notes}): {command}"),
        "locations": [_location(linted.file, linted.line)],
        # GitHub reads only `primaryLocationLineHash`. Without one it hashes the line, which calls may share.
        "partialFingerprints": {
            "call/v1": digest,
            "primaryLocationLineHash": f"{digest[:16]}:{seen[digest]}",
        },
        "properties": {
            name: getattr(linted, name) for name in (*facts, "tool" if linted.tool else "command")
        },
    }


def _message(text: str) -> dict[str, str]:
    # In a SARIF message, brackets make a link and braces a placeholder.
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}


def _location(file: str, line: int | None = None) -> dict[str, object]:
    uri = ("file://" if file.startswith("/") else "") + quote(os.fsencode(os.path.normpath(file)))
    region = {} if line is None else {"region": {"startLine": line}}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}
