"""Linted calls and their sessions, as the reports show them."""

import re
from operator import attrgetter
from typing import NamedTuple

from permgate.linting.lint_report import LintedCall, LintedSession, Report
from permgate.printable import printable
from permgate.results import Access, Span, Verdict

# A session and its calls have the same key.
session_key = attrgetter("id", "client", "root")
session_key_of_call = attrgetter("session", "client", "root")

Projects = list[tuple[str, list[LintedSession]]]


def projects_in(report: Report) -> Projects:
    """Give each root with its sessions, the one with the most prompts first."""
    by_root: dict[str, list[LintedSession]] = {}
    for session in sorted(report.sessions, key=attrgetter("root")):
        by_root.setdefault(session.root, []).append(session)
    return sorted(by_root.items(), key=lambda project: -prompts_in(project[1]))


def prompts_in(sessions: list[LintedSession]) -> int:
    return sum(session.prompts for session in sessions)


def calls_in(sessions: list[LintedSession]) -> int:
    return sum(session.calls + session.file_calls for session in sessions)


class ShownCall(NamedTuple):
    text: str
    """The command, or a file tool's name and paths."""
    accesses: list[Access]
    """Those to mark, worst first, with their spans in `text`."""
    problem: str


def shown_call(linted: LintedCall) -> ShownCall:
    accesses = [*linted.flagged] or [each for each in linted.accesses if each.verdict is not Verdict.INSIDE]
    problem = linted.reason.partition("\n")[0]
    if not linted.tool:
        return ShownCall(linted.command, accesses, problem)
    text, spans = linted.tool, {}
    for word in dict.fromkeys(each.word for each in linted.accesses):
        spans[word] = Span(len(text) + 1, len(text) + 1 + len(word))
        text += f" {word}"
    return ShownCall(text, [each._replace(span=spans[each.word]) for each in accesses], problem)


def shortened(text: str, linted: LintedCall) -> str:
    """Write `~` for the session's home in a message, and leave out the root, which a heading shows."""
    text = text.replace(f", outside {linted.root}", "")
    return re.sub(rf"(?<!\S){re.escape(linted.home)}(?=[/\s,;]|$)", "~", text) if linted.home != "/" else text


def tool_note(linted: LintedCall) -> str:
    """Start a list of notes with the file tool's name, or pi's `ls` tool would look like the shell's `ls`."""
    return f"{printable(linted.tool)} tool, " if linted.tool else ""


def reason_of(access: Access) -> str:
    """Say what the access does. To the analysis, removing is one way of writing."""
    return re.sub("^writes", "deletes", access.reason) if access.removes else access.reason
