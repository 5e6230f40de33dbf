"""The result of `permgate lint` as SARIF 2.1.0."""

import json
import os
import re
from hashlib import sha256
from urllib.parse import quote

from permgate import __version__
from permgate.linting.lint_report import LintedCall, Report
from permgate.policy.decision import needs_write
from permgate.printable import printable
from permgate.report.finding import via_note
from permgate.report.lint_calls import shown_call
from permgate.report.wording import OUTCOMES, clipped, skip_message
from permgate.results import Verdict

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_RULES = {
    "outside-write": "A call may write or run something outside the project root.",
    "outside-read": "A call reads or enters a path outside the project root.",
    "unknown": "A call has a path or code that is known only at run time.",
    "guarded-path": "A call touches a denied path, or a file that controls permgate.",
    "passed": "The policy lets the call through.",
}
_LONGEST_COMMAND = 400


def lint_sarif(report: Report) -> str:
    notifications = [
        {"level": "warning", "message": _message(skip_message(skip)), "locations": [_location(skip.file)]}
        for skip in report.skipped
    ]
    notifications += [{"level": "error", "message": _message(report.error)}] if report.error else []
    rules = [{"id": rule, "shortDescription": {"text": text}} for rule, text in _RULES.items()]
    properties: dict[str, object] = {"summary": report.summary._asdict()}
    if report.suggestions is not None:
        commands = [allowance.command for allowance in report.suggestions.allowances]
        properties["suggestions"] = {**report.suggestions._asdict(), "allowances": commands}
    run = {
        "tool": {"driver": {"name": "permgate", "version": __version__, "rules": rules}},
        "invocations": [
            {"executionSuccessful": not report.error, "toolExecutionNotifications": notifications}
        ],
        "results": [_result(linted) for linted in report.listed],
        "properties": properties,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(linted: LintedCall) -> str:
    if not linted.flagged:
        return "passed"
    worst = linted.flagged[0]
    if worst.verdict is Verdict.ESCAPE:
        return "outside-write" if needs_write(worst) else "outside-read"
    return "unknown" if worst.verdict is Verdict.UNKNOWN else "guarded-path"


def _result(linted: LintedCall) -> dict[str, object]:
    rule = _rule(linted)
    text, accesses, problem = shown_call(linted)
    command = clipped(text, _LONGEST_COMMAND)
    problem += via_note(accesses[0]) if accesses else ""
    notes = OUTCOMES[linted.outcome] + (", covered by an earlier approval" if linted.repeat else "")
    facts = ("id", "client", "session", "root", "cwd", "outcome", "verdict", "places", "severity", "repeat")
    identity = json.dumps([linted.client, linted.session, linted.id, linted.command])
    return {
        "ruleId": rule,
        "ruleIndex": list(_RULES).index(rule),
        "kind": "fail" if linted.flagged else "pass",
        "level": "error" if linted.is_error else "warning" if linted.flagged else "none",
        "message": _message(f"{problem} ({notes}): {command}"),
        "locations": [_location(linted.file, linted.line)],
        "partialFingerprints": {"call/v1": sha256(identity.encode()).hexdigest()},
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
