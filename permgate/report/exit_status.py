"""What makes a run fail."""

from collections.abc import Collection

from permgate.linting.lint_report import LintedCall, Report
from permgate.policy import Severity

_WORST_FIRST = tuple(Severity)
LEVELS = ("error", "warning", *_WORST_FIRST, "never", "skipped")


def fails(report: Report, levels: Collection[str]) -> bool:
    """Say whether the report reaches any of the `LEVELS`. With no level for findings, each of them counts."""
    if "skipped" in levels and report.skipped:
        return True
    least = set(levels) - {"skipped"} or {"warning"}
    return any(_reaches(call, level) for call in report.listed for level in least)


def _reaches(call: LintedCall, level: str) -> bool:
    if call.severity is None or level == "never":
        return False
    if level in ("error", "warning"):
        return level == "warning" or call.is_error
    return _WORST_FIRST.index(call.severity) <= _WORST_FIRST.index(Severity(level))
