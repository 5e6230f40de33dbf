"""Prove that a call is harmless, so that the client needn't ask about it.

A mistake here runs unseen. So each check is a list of what is allowed, and raises `NotProven` for the rest.
"""

from collections.abc import Callable

from permgate.policy.auto_approval.commands import RunCheck, check_variables
from permgate.policy.auto_approval.files import check_accesses
from permgate.policy.context import Context
from permgate.policy.settings.merge import Settings
from permgate.policy.settings.tables import AutoApprove
from permgate.programs.catalog.closed import NotProven
from permgate.results import Analysis

__all__ = ["NotProven", "level_needed"]


def level_needed(
    analysis: Analysis, context: Context, settings: Settings, passes: Callable[[Analysis], bool]
) -> AutoApprove:
    """Give the lowest level that approves the call, or raise `NotProven`. `passes` asks the policy."""
    evidence = analysis.evidence
    commands = RunCheck(analysis, context, settings, passes)
    if doubt := next((access.reason for access in analysis.accesses if access.open_ended), evidence.doubt):
        raise NotProven(doubt)
    if not (evidence.runs or analysis.accesses):
        raise NotProven("it runs nothing")
    if analysis.files and not commands.allowed:
        raise NotProven(f"it runs the file {analysis.files[0]}")
    if not passes(analysis):
        raise NotProven("the policy doesn't pass it")
    check_variables(evidence, context)
    # In code that came from a variable, all words have one span, so it can't tell whose a path is.
    allowed_arguments = {span for run in commands.allowed for span in run.spans if span != run.spans[0]}
    edits = check_accesses(analysis, context, allowed_arguments) or commands.changes_files
    if evidence.unreached:
        edits |= level_needed(evidence.unreached, context, settings, passes) is AutoApprove.EDITS
    return AutoApprove.EDITS if edits else AutoApprove.READS
