"""From an analysis to a decision: pass, ask or deny."""

from permgate.policy.decision import Action, Decision, Grant, PolicyMode, Severity
from permgate.policy.policy import Policy
from permgate.policy.settings.merge import resident_is_on

__all__ = ["Action", "Decision", "Grant", "Policy", "PolicyMode", "Severity", "resident_is_on"]
