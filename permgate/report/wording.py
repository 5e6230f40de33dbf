"""Phrases that several reports share."""

from collections import Counter
from collections.abc import Iterator

from permgate.linting.auto_approval import can_approve_in
from permgate.linting.lint_report import Report
from permgate.policy import Severity
from permgate.transcripts import Outcome, Skip

OUTCOMES = {
    Outcome.RAN: "ran",
    Outcome.FAILED: "failed",
    Outcome.REFUSED: "refused",
    Outcome.UNKNOWN: "no result recorded",
}
_RULES_ADVICE = "Add them to your settings only if the agent may run the project's own code unasked:"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clipped(text: str, most: int) -> str:
    return f"{text[:most]}…" if len(text) > most else text


def status(report: Report) -> str:
    """Sum the run up in a word. It is `clean` only if everything was read."""
    if report.error:
        return "failed"
    return "flagged" if report.summary.prompts else "incomplete" if report.skipped else "clean"


def headline(report: Report) -> str:
    summary = report.summary
    if report.error:
        return f"Nothing was checked: {report.error}"
    sorts = {"shell call": summary.calls, "file call": summary.file_calls}
    calls = " and ".join(counted(number, sort) for sort, number in sorts.items() if number)
    where = f"from {counted(summary.sessions, 'session')} in {counted(summary.projects, 'project')}"
    skipped = _skipped_counts(report)
    if summary.prompts:
        return f"{counted(summary.prompts, 'prompt')} in {calls}, {where}{skipped and f'; skipped {skipped}'}"
    if skipped:
        return f"Incomplete: skipped {skipped}; no prompt in the rest{calls and f', {calls} {where}'}"
    if not calls:
        return f"No calls to check in {counted(summary.files, 'file')}"
    return f"Nothing {'new' if summary.accepted else 'flagged'}: {calls} {where}"


def totals(report: Report) -> dict[str, str]:
    """Give the rows under the headline."""
    summary, rows = report.summary, {}
    flagged = [linted for linted in report.listed if linted.flagged]
    if flagged:
        sorts = {
            "shell call": (summary.flagged, summary.calls),
            "file call": (summary.file_calls_flagged, summary.file_calls),
        }
        shares = (f"{some:,} of {counted(total, sort)}" for sort, (some, total) in sorts.items() if total)
        repeats = len(flagged) - summary.prompts
        rows["Flagged"] = " and ".join(shares) + (f", with {counted(repeats, 'repeat')}" if repeats else "")
        severities = Counter(linted.severity for linted in flagged if not linted.repeat)
        rows["Prompts"] = ", ".join(f"{severities[each]:,} {each}" for each in Severity if severities[each])
        outcomes = Counter(linted.outcome for linted in flagged)
        rows["Outcome"] = ", ".join(
            f"{outcomes[key]:,} {text}" for key, text in OUTCOMES.items() if outcomes[key]
        )
    if allowed := summary.allowed_escapes:
        rows["Allowed"] = f"{counted(allowed, 'escape')} that the policy lets through (--strict flags them)"
    if summary.calls or summary.file_calls:
        rows["Approval"] = _approval(report)
    if summary.accepted:
        rows["Accepted"] = f"{counted(summary.accepted, 'call')} in the baseline"
    if report.skipped:
        rows["Skipped"] = _skipped_counts(report)
    return rows


def _approval(report: Report) -> str:
    reads, edits, _ = report.auto_approval
    calls = counted(report.summary.calls + report.summary.file_calls, "call")
    without = ", ".join(sorted({each.client for each in report.sessions if not can_approve_in(each.client)}))
    text = f'auto_approve = "reads" would approve {reads:,} of {calls}, and "edits" {edits:,}'
    return text + (without and f"; it has no effect in {without}")


def _skipped_counts(report: Report) -> str:
    counts: Counter[str] = Counter()
    for skip in report.skipped:
        counts[skip.unit] += skip.total
    return ", ".join(
        counted(counts[unit], unit) for unit in ("file", "call", "line", "value") if counts[unit]
    )


def skip_message(skip: Skip) -> str:
    if skip.unit == "file":
        return f"{skip.file}: skipped: {skip.reason}"
    lines = ",".join(map(str, dict.fromkeys(skip.lines))) + (",…" if skip.total > len(skip.lines) else "")
    return f"{skip.file}:{lines}: skipped {counted(skip.total, skip.unit)}: {skip.reason}"


def suggestions(report: Report) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Give each heading, with the notes under it and the text to copy after each note."""
    if report.suggestions:
        allowances, prompts = report.suggestions.allowances, report.summary.prompts
        before, after = counted(prompts, "prompt"), prompts - sum(each.prompts for each in allowances)
        why = "no narrow, safe allowance would remove any" if prompts else "there is nothing to remove"
        heading = (
            f"Suggested allowances: {before} before, {after:,} after"
            if allowances
            else f"No allowance to suggest: {before} before and after; {why}"
        )
        # The count is a note and not a `#` comment, which zsh would take for arguments when it is pasted.
        yield heading, [(f"Removes {counted(each.prompts, 'prompt')}:", each.command) for each in allowances]
    _, edits, rules = report.auto_approval
    if rules:
        after = edits + sum(each.gains for each in rules)
        entries = "".join(f'    "{rule}",  # gains {counted(gains, "call")}\n' for rule, gains in rules)
        yield (
            f'Suggested command rules: "edits" approves {counted(edits, "call")} before, {after:,} after',
            [(_RULES_ADVICE, f"[commands]\nallow = [\n{entries}]")],
        )
