"""The result of `permgate lint` as one page that needs no network. Its script draws it from embedded data."""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import pairwise
from string import Template

from permgate.linting.lint_report import LintedCall, LintedSession, Report
from permgate.printable import printable
from permgate.report import wording
from permgate.report.finding import via_note
from permgate.report.lint_calls import (
    calls_in,
    projects_in,
    reason_of,
    session_key,
    session_key_of_call,
    shortened,
    shown_call,
)
from permgate.results import Access, Kind, Span

_SCRIPTS = ("basics.js", "charts.js", "findings.js", "page.js")
_MOST_ACCESSES = 12
_LONGEST_STEP = 300


def lint_html(report: Report) -> str:
    assets = files("permgate.report") / "assets"
    page, style, *scripts = (
        (assets / name).read_text("utf-8") for name in ("lint.html", "lint.css", *_SCRIPTS)
    )
    script = "\n".join(scripts)
    data = json.dumps(_data(report), separators=(",", ":"))
    return Template(page).substitute(
        headline=escape(printable(wording.headline(report))).encode("ascii", "xmlcharrefreplace").decode(),
        status=wording.status(report),
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        data=data.replace("<", "\\u003c").replace(">", "\\u003e").replace("&", "\\u0026"),
    )


def _data(report: Report) -> dict[str, object]:
    titles = {session_key(session): session.title for session in report.sessions}
    return {
        "totals": list(wording.totals(report).items()),
        "skipped": [printable(wording.skip_message(skip)) for skip in report.skipped],
        "credentials": [
            printable(destination.path) for destination in report.places if destination.credentials
        ],
        "projects": [_project(*project) for project in projects_in(report)],
        "suggestions": list(wording.suggestions(report)),
        "calls": [_call_data(linted, titles[session_key_of_call(linted)]) for linted in report.listed],
    }


def _project(root: str, sessions: list[LintedSession]) -> dict[str, object]:
    return {
        "root": printable(root),
        "allowed": sum(session.allowed_escapes for session in sessions),
        "calls": calls_in(sessions),
    }


def _call_data(linted: LintedCall, title: str) -> dict[str, object]:
    text, accesses, problem = shown_call(linted)
    accesses = accesses[:_MOST_ACCESSES]
    texts = {
        "root": linted.root,
        "tool": f"{linted.tool} tool" if linted.tool else "shell",
        "session": f"{linted.client} {linted.session}",
        "title": title,
        "location": f"{linted.file}:{linted.line}",
        "subagent": linted.subagent or "",
        "problem": shortened(problem, linted),
    }
    return {
        **{name: printable(text) for name, text in texts.items()},
        "number": linted.number,
        "repeatOf": linted.repeat_of,
        "client": linted.client,
        "kind": linted.severity or "passed",
        "decision": linted.decision,
        "accepted": linted.accepted,
        "outcome": wording.OUTCOMES[linted.outcome],
        "time": linted.time and round(linted.time.timestamp() * 1000),
        "destinations": list(map(printable, linted.places)),
        "written": list(map(printable, linted.written)),
        "command": list(_marked(text, accesses)),
        "steps": [list(map(printable, step)) for step in _steps(linted, text, accesses)],
    }


def _marked(command: str, accesses: Sequence[Access]) -> Iterator[tuple[str, str]]:
    """Cut the whole command into stretches, each with its mark."""
    marks = [(access.span, "word") for access in accesses if access.word]
    marks += [(span, "cd") for span in _cd_spans(accesses)]
    edges = sorted({0, len(command), *(edge for span, _ in marks for edge in span)})
    for start, end in pairwise(edges):
        mark = next((mark for span, mark in marks if span.start <= start < span.end), "")
        lines = command[start:end].split("\t")
        yield "\t".join(printable(line, keep_newlines=True) for line in lines), mark


def _steps(linted: LintedCall, command: str, accesses: Sequence[Access]) -> Iterator[tuple[str, str, str]]:
    """Give the steps from the starting directory through each `cd` to each path: mark, text and result."""
    starts_outside = any(not access.word and access.outside_paths for access in accesses)
    yield "word" if starts_outside else "", "starts in", linted.cwd
    for span, steps in sorted(_results(linted, accesses).items()):
        text = wording.clipped(command[span.start : span.end], _LONGEST_STEP)
        yield from ((mark, text, f"→ {result}") for mark, result in steps)


def _results(linted: LintedCall, accesses: Sequence[Access]) -> dict[Span, list[tuple[str, str]]]:
    """Give the marks and results of each word and `cd`. A word that runs a file may have many."""
    steps: dict[Span, list[tuple[str, str]]] = {}
    for access in accesses:
        if access.word:
            steps.setdefault(access.span, []).append(("word", reason_of(access) + via_note(access)))
    moves = [access for access in linted.accesses if access.kind is Kind.CHDIR and access.word]
    for span in set(_cd_spans(accesses)) - set(steps):
        move = next((each for each in moves if span.start <= each.span.start < span.end), None)
        # A `cd` whose own operand is flagged is shown once, as the whole command.
        flagged = steps.pop(move.span, None) if move else None
        target = " or ".join(move.paths[:3]) if move and move.paths else "a directory that isn't known"
        steps[span] = [("word" if flagged else "cd", target)]
    return steps


def _cd_spans(accesses: Sequence[Access]) -> list[Span]:
    return [span for access in accesses for span in access.cd_spans[-_MOST_ACCESSES:]]
