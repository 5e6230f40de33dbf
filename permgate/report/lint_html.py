"""The result of `permgate lint` as one page that needs no network. Its script draws it from embedded data."""

import json
from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import pairwise
from string import Template

from permgate.linting.lint_report import SERIOUS, LintedCall, Report
from permgate.policy import Severity
from permgate.policy.decision import needs_write
from permgate.printable import printable
from permgate.report import wording
from permgate.report.finding import via_note
from permgate.report.lint_calls import shortened, shown_call
from permgate.results import Access, Kind, Span, Verdict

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
    titles = {session[:3]: session.title for session in report.sessions}
    suggestions = report.suggestions and {
        "heading": wording.suggestions_heading(report.summary.prompts, report.suggestions.allowances),
        "allowances": [[each.command, wording.effect(each)] for each in report.suggestions.allowances],
    }
    return {
        "totals": list(wording.totals(report).items()),
        "skipped": [printable(wording.skip_message(skip)) for skip in report.skipped],
        "credentials": [printable(place.path) for place in report.places if place.credentials],
        "projects": _projects(report),
        "suggestions": suggestions,
        "calls": [_call(call, titles[call.session, call.client, call.root]) for call in report.listed],
    }


def _projects(report: Report) -> list[dict[str, object]]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for each in report.sessions:
        counts[each.root].update(
            prompts=each.prompts, allowed=each.allowed_escapes, calls=each.calls + each.file_calls
        )
    ranked = sorted(counts, key=lambda root: (-counts[root]["prompts"], root))
    return [{"root": printable(root), **counts[root]} for root in ranked]


def _call(call: LintedCall, title: str) -> dict[str, object]:
    text, accesses, problem = shown_call(call)
    accesses = accesses[:_MOST_ACCESSES]
    texts = {
        "root": call.root,
        "session": f"{call.client} {call.session}",
        "title": title,
        "location": f"{call.file}:{call.line}",
        "subagent": call.subagent or "",
        "problem": shortened(problem, call),
    }
    return {
        **{name: printable(text) for name, text in texts.items()},
        "number": call.number,
        "repeatOf": call.repeat_of,
        "client": call.client,
        "kind": _kind(call),
        "serious": (call.severity if call.severity in SERIOUS else Severity.DENIED)
        if call.is_error
        else None,
        "decision": call.decision,
        "accepted": call.accepted,
        "outcome": wording.OUTCOMES[call.outcome],
        "time": call.time and round(call.time.timestamp() * 1000),
        "places": [printable(place) for place in call.places],
        "written": [printable(place) for place in call.written],
        "command": list(_marked(text, accesses)),
        "trail": [[printable(part) for part in step] for step in _trail(call, text, accesses)],
    }


def _kind(call: LintedCall) -> str:
    known = [each for each in call.flagged if each.verdict is not Verdict.UNKNOWN]
    if call.severity is Severity.UNKNOWN or not known:
        return "unknown" if call.flagged else "passed"
    return "write" if any(map(needs_write, known)) else "read"


def _marked(command: str, accesses: Sequence[Access]) -> Iterator[tuple[str, str]]:
    """Cut the whole command into stretches, each with its mark."""
    marks = [(access.span, "word") for access in accesses if access.word]
    marks += [(span, "cd") for access in accesses for span in access.cd_spans[-_MOST_ACCESSES:]]
    edges = sorted({0, len(command), *(edge for span, _ in marks for edge in span)})
    for start, end in pairwise(edges):
        mark = next((mark for span, mark in marks if span.start <= start < span.end), "")
        lines = command[start:end].split("\t")
        yield "\t".join(printable(line, keep_newlines=True) for line in lines), mark


def _trail(call: LintedCall, command: str, accesses: Sequence[Access]) -> Iterator[tuple[str, str, str]]:
    """Give the steps from the starting directory through each `cd` to each path: mark, text and result."""
    starts_outside = any(not access.word and access.outside_paths for access in accesses)
    yield "word" if starts_outside else "", "starts in", call.cwd
    # One word may run a file that has many accesses.
    steps: dict[Span, list[tuple[str, str]]] = {}
    for each in (each for each in accesses if each.word):
        steps.setdefault(each.span, []).append(("word", each.reason + via_note(each)))
    moves = [access for access in call.accesses if access.kind is Kind.CHDIR and access.word]
    for span in {span for access in accesses for span in access.cd_spans[-_MOST_ACCESSES:]} - set(steps):
        move = next((each for each in moves if span.start <= each.span.start < span.end), None)
        flagged = steps.pop(move.span, None) if move else None
        target = " or ".join(move.paths[:3]) if move and move.paths else "a directory that isn't known"
        steps[span] = [("word" if flagged else "cd", target)]
    for start, end in sorted(steps):
        text = command[start : min(end, start + _LONGEST_STEP)] + "…" * (end - start > _LONGEST_STEP)
        yield from ((mark, text, f"→ {result}") for mark, result in steps[Span(start, end)])
