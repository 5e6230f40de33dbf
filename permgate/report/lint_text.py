"""The result of `permgate lint` as text: prompts by project and session, then what they add up to."""

import os
from collections.abc import Iterable, Iterator

from permgate.linting.lint_report import LintedCall, LintedSession, Report
from permgate.printable import printable
from permgate.report.finding import marked_command, paint, via_note
from permgate.report.lint_calls import (
    Projects,
    calls_in,
    projects_in,
    prompts_in,
    reason_of,
    session_key,
    session_key_of_call,
    shortened,
    shown_call,
    tool_note,
)
from permgate.report.wording import OUTCOMES, counted, headline, status, suggestions, totals
from permgate.storage import home_directory

_MOST_ACCESSES = 3
_MOST_REPEATS = 3
_MOST_ROWS = 10
_BAR_WIDTH = 20
_WIDTH = 100
_LONG_NAME = 50
_STYLES = {"clean": "inside", "incomplete": "unknown"}


def lint_text(
    report: Report, *, colour: bool, totals_only: bool = False, unfold: bool = False
) -> Iterator[str]:
    """Give the lines. The totals come last, where a terminal leaves them in view."""
    if not totals_only:
        projects = projects_in(report)
        yield from _findings(report, projects, colour, unfold)
        yield from _destinations(report, colour)
        yield from _projects(projects, colour)
    yield paint(printable(headline(report)), _STYLES.get(status(report), "escape"), colour)
    for term, text in totals(report).items():
        yield f"  {f'{term}:':<10}{text}{', named on standard error' * (term == 'Skipped')}"
    for heading, steps in suggestions(report):
        yield ""
        yield paint(heading, "bold", colour)
        for note, text in steps:
            yield f"  {paint(note, 'dim', colour)}"
            yield from (f"    {printable(line)}" for line in text.split("\n"))


def _findings(report: Report, projects: Projects, colour: bool, unfold: bool) -> Iterator[str]:
    # Within a session, calls with the same text, directory and reason are explained once.
    alike: dict[tuple[str, str, str], dict[tuple[str, ...], list[LintedCall]]] = {}
    repeats: dict[int, list[LintedCall]] = {}
    for linted in report.listed:
        if linted.repeat_of is None:
            in_session = alike.setdefault(session_key_of_call(linted), {})
            in_session.setdefault(
                (linted.tool, shown_call(linted).text, linted.cwd, linted.reason), []
            ).append(linted)
        else:
            repeats.setdefault(linted.repeat_of, []).append(linted)
    for root, sessions in projects:
        listed = [session for session in sessions if session_key(session) in alike]
        if not listed:
            continue
        yield f"{paint(f'Project {printable(root)}', 'bold', colour)}  ({_prompt_count(sessions)})"
        for session in listed:
            title = paint(f'"{printable(session.title)}"' if session.title else "untitled", "bold", colour)
            yield ""
            yield f"  Session {title}  ({session.client} {printable(session.id)}, {_prompt_count([session])})"
            yield from _session(alike[session_key(session)].values(), repeats, colour, unfold)
        yield ""


def _session(
    alike: Iterable[list[LintedCall]], repeats: dict[int, list[LintedCall]], colour: bool, unfold: bool
) -> Iterator[str]:
    previous = None
    for calls in alike:
        yield ""
        for linted in calls:
            yield f"    {_location_line(linted, previous, colour)}"
            previous = linted
        folded = [repeat for linted in calls for repeat in repeats.get(linted.number, ())]
        lines = (*_explanation(calls[0], colour), *_repeats(calls[0], folded, colour, unfold))
        yield from (f"    {line}" for line in lines)


def _prompt_count(sessions: list[LintedSession]) -> str:
    return f"{counted(prompts_in(sessions), 'prompt')} in {counted(calls_in(sessions), 'call')}"


def _location_line(linted: LintedCall, previous: LintedCall | None, colour: bool) -> str:
    file = printable(_short_file(linted.file))
    repeats_long_name = previous is not None and previous.file == linted.file and len(file) > _LONG_NAME
    where = f"line {linted.line}" if repeats_long_name else f"{file}:{linted.line}"
    notes = [OUTCOMES[linted.outcome], "in the baseline" if linted.accepted else f"policy: {linted.decision}"]
    notes += [f"{linted.time.astimezone():%Y-%m-%d %H:%M}"] if linted.time else []
    notes += [f"subagent {printable(linted.subagent)}"] if linted.subagent else []
    return f"{paint(where, 'dim', colour)}  [{tool_note(linted)}{', '.join(notes)}]"


def _short_file(file: str) -> str:
    home = home_directory()
    return f"~{file.removeprefix(home)}" if file.startswith(f"{home}/") else file


def _explanation(linted: LintedCall, colour: bool) -> Iterator[str]:
    text, accesses, problem = shown_call(linted)
    shown = accesses[:_MOST_ACCESSES]
    for access in shown:
        # For the worst access, show the policy's reason. It says more, such as why the path is denied.
        is_worst = linted.severity and access is shown[0]
        label = (linted.severity or "") if is_worst else "also" if linted.flagged else access.verdict
        reason = (problem if is_worst else reason_of(access)) + via_note(access)
        style = "escape" if linted.is_error or linted.written else "unknown"
        yield f"{paint(label, style, colour)}: {printable(shortened(reason, linted))}"
    if marked := [access for access in shown if access.word]:
        yield from marked_command(text, marked, colour=colour, spell=lambda path: shortened(path, linted))
    else:
        yield f"  {_first_line(text)}"


def _repeats(first: LintedCall, repeats: list[LintedCall], colour: bool, unfold: bool) -> Iterator[str]:
    if not repeats:
        return
    by_text: dict[str, list[LintedCall]] = {}
    for linted in repeats:
        by_text.setdefault(_labelled(linted, first), []).append(linted)
    yield paint(f"A yes also covers {counted(len(repeats), 'repeat')}:", "dim", colour)
    rows = list(by_text.items())[: None if unfold else _MOST_REPEATS]
    for text, (linted, *more) in rows:
        where = "line " if linted.file == first.file else f"{printable(os.path.basename(linted.file))}:"
        where += f"{linted.line}{f' and {len(more):,} more' if more else ''}"
        same = text == _labelled(first, first)
        yield f"  {paint(where, 'dim', colour)}  {'(the same)' if same else _first_line(text)}"
    if rest := len(repeats) - sum(len(calls) for _, calls in rows):
        yield paint(f"  … and {rest:,} more, which --all lists", "dim", colour)


def _labelled(repeat: LintedCall, first: LintedCall) -> str:
    """Give a repeat's text, with a label if it is a file tool's or is in another project than its prompt."""
    notes = tool_note(repeat) + (f"in {repeat.root}" if repeat.root != first.root else "")
    return (f"[{notes.removesuffix(', ')}] " if notes else "") + shown_call(repeat).text


def _first_line(text: str) -> str:
    first, more, _ = text.strip().partition("\n")
    return f"{printable(first[:_WIDTH])}{'…' if more or len(first) > _WIDTH else ''}"


def _destinations(report: Report, colour: bool) -> Iterator[str]:
    rows = [each for rank, each in enumerate(report.places) if rank < _MOST_ROWS or each.credentials]
    if not rows:
        return
    yield paint("Outside directories most touched", "bold", colour)
    yield paint("  calls  writes", "dim", colour)
    for destination in rows:
        calls, writes = (
            destination.calls + destination.file_calls,
            destination.writes + destination.file_writes,
        )
        bar = "█" * max(1, round(_BAR_WIDTH * calls / (rows[0].calls + rows[0].file_calls)))
        bar = paint(f"{bar:<{_BAR_WIDTH}}", "escape" if writes else "cd", colour)
        note = paint("  (credentials)", "escape", colour) if destination.credentials else ""
        yield f"{calls:>7,}{writes:>8,}  {bar}  {printable(destination.path)}{note}"
    yield from _rest(len(report.places) - len(rows))


def _projects(projects: Projects, colour: bool) -> Iterator[str]:
    flagged = [(root, sessions) for root, sessions in projects if prompts_in(sessions)]
    if len(projects) > 1 and flagged:
        yield paint("Projects with prompts", "bold", colour)
        yield from (
            f"  {_prompt_count(sessions):>30}  {printable(root)}" for root, sessions in flagged[:_MOST_ROWS]
        )
        yield from _rest(len(flagged) - _MOST_ROWS)


def _rest(count: int) -> list[str]:
    return [f"  … and {count:,} more", ""] if count > 0 else [""]
