"""The result of `permgate check`, as text and as JSON."""

from permgate.policy import Action, Decision
from permgate.policy.policy import Policy
from permgate.policy.settings.tables import AutoApprove
from permgate.printable import printable
from permgate.report.finding import access_json, paint, render_finding
from permgate.results import Analysis, Verdict

_MOST_FINDINGS = 50


def check_text(analysis: Analysis, decision: Decision, *, colour: bool) -> str:
    findings = [
        each for each in analysis.accesses if each.verdict != Verdict.INSIDE or each in decision.flagged
    ]
    lines = []
    if analysis.verdict == Verdict.INSIDE and not findings:
        lines.append(f"{paint('inside', 'inside', colour)}: no path leaves {printable(analysis.root)}")
    for access in findings[:_MOST_FINDINGS]:
        lines += render_finding(analysis.command, access, colour=colour)
    if len(findings) > _MOST_FINDINGS:
        lines.append(f"… and {len(findings) - _MOST_FINDINGS} more; --format json lists them all")
    if decision.action != Action.PASS:
        lines += [
            "",
            f"{paint(decision.action, 'bold', colour)}: {printable(decision.reason, keep_newlines=True)}",
        ]
    elif findings:
        lines += [
            "",
            f"{paint('pass', 'inside', colour)}: the policy allows this (--strict drops its allowances)",
        ]
    return "\n".join(lines)


def auto_approval_line(analysis: Analysis, policy: Policy) -> str:
    """Say whether the call is auto-approved or, if the setting is off, whether it would be."""
    if policy.settings.auto_approve is not AutoApprove.OFF:
        reason = policy.why_not_auto_approved(analysis)
        if reason:
            return f"not auto-approved: {reason}"
        return f"auto-approved: {policy.settings.why_auto_approved()}"
    level, reason = policy.auto_approval_level(analysis)
    return (
        f'would be auto-approved with auto_approve = "{level}"'
        if level
        else f"would not be auto-approved: {reason}"
    )


def check_json(analysis: Analysis, decision: Decision, auto_approved: bool) -> dict[str, object]:
    return {
        "version": 1,
        "verdict": analysis.verdict,
        "decision": decision.action,
        "reason": decision.reason,
        "auto_approved": auto_approved,
        **analysis._asdict(),
        "accesses": [access_json(access) for access in analysis.accesses],
        "commands": [command._asdict() for command in analysis.commands],
    }
