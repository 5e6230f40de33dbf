"""What `lint` returns. Everything here is immutable and can be pickled."""

from datetime import datetime
from typing import NamedTuple

from permgate.policy import Action, Severity
from permgate.results import Access, Verdict
from permgate.transcripts import Outcome, Skip

_SERIOUS = frozenset({Severity.CREDENTIALS, Severity.DENIED, Severity.DELETE})


class LintedCall(NamedTuple):
    id: str
    """The client's own. A call that has none is numbered, as in `call-1` or `line-1`."""
    client: str
    session: str
    """For a subagent's call, its parent's."""
    file: str
    line: int
    """Always 1 in a database or an archive."""
    root: str
    cwd: str
    """Where the call started."""
    command: str
    """Empty for a file tool's call."""
    outcome: Outcome
    verdict: Verdict
    decision: Action
    accesses: tuple[Access, ...]
    flagged: tuple[Access, ...]
    """The accesses that the policy objects to, worst first."""
    reason: str
    places: tuple[str, ...]
    """The outside directories that the flagged accesses lead to."""
    time: datetime | None
    subagent: str | None
    parent_call: str | None
    """The call that started the subagent."""
    tool: str = ""
    """Empty for a shell call."""
    shell: str = "bash"
    home: str = ""
    severity: Severity | None = None
    written: tuple[str, ...] = ()
    """Those of `places` where it may write or run something."""
    number: int = 0
    """Its position among all the calls of the run."""
    repeat_of: int | None = None
    """The number of the earlier call whose approval would have covered it."""
    accepted: bool = False
    """Whether it would be flagged but for the baseline."""

    @property
    def repeat(self) -> bool:
        return self.repeat_of is not None

    @property
    def is_error(self) -> bool:
        """Whether it is worse than a warning."""
        return self.severity in _SERIOUS or self.decision is Action.DENY


class LintedSession(NamedTuple):
    """A session's calls under one root."""

    id: str
    client: str
    root: str
    title: str
    """The custom one, else the generated one, else the first message that was typed."""
    calls: int
    flagged: int
    file_calls: int = 0
    file_calls_flagged: int = 0
    prompts: int = 0
    allowed_escapes: int = 0


class Destination(NamedTuple):
    """An outside directory, and the flagged calls that lead there."""

    path: str
    calls: int
    writes: int
    """How many of the calls may write or run something there."""
    credentials: bool
    """Whether a call reached keys or tokens there."""
    file_calls: int = 0
    file_writes: int = 0


class Summary(NamedTuple):
    """From `calls` to `denied`, the counts are of shell calls."""

    files: int
    sessions: int
    projects: int
    calls: int
    flagged: int
    escapes: int
    unknown: int
    """This and `escapes` count the calls with that verdict, allowed or not."""
    denied: int
    skipped_files: int
    skipped_lines: int
    skipped_calls: int
    file_calls: int = 0
    file_calls_flagged: int = 0
    prompts: int = 0
    """Flagged calls (shell and file) that aren't repeats."""
    allowed_escapes: int = 0
    """Calls (shell and file) that leave the root, and that the policy passes."""
    accepted: int = 0
    """Calls that the baseline holds. They don't count as flagged."""


class Allowance(NamedTuple):
    path: str
    write: bool
    root: str | None
    """None if several projects need it."""
    removes: int
    """How many flagged shell calls it lets pass, after the allowances before it."""
    command: str
    exec: bool = False
    prompts: int = 0
    """How many prompts it removes, with all their repeats."""


class Suggestions(NamedTuple):
    before: int
    """Flagged shell calls."""
    after: int
    allowances: tuple[Allowance, ...]


class SuggestedRule(NamedTuple):
    """An entry for `commands.allow`."""

    rule: str
    gains: int
    """How many more calls `"edits"` approves with it, after the rules before it."""


class AutoApproval(NamedTuple):
    """How many calls each level of `auto_approve` would approve, whatever it is set to."""

    reads: int = 0
    edits: int = 0
    """It includes `reads`."""
    rules: tuple[SuggestedRule, ...] = ()


class _ReportFields(NamedTuple):
    summary: Summary
    calls: tuple[LintedCall, ...]
    """The flagged shell calls, or all of them with `all_calls`."""
    sessions: tuple[LintedSession, ...]
    places: tuple[Destination, ...]
    """The most touched first."""
    skipped: tuple[Skip, ...]
    warnings: tuple[str, ...]
    suggestions: Suggestions | None
    error: str | None
    """Why nothing could be read, if so."""
    file_calls: tuple[LintedCall, ...] = ()


class Report(_ReportFields):
    """The result of a run.

    Programs may unpack it, so its length is fixed. `auto_approval` is only an attribute,
    which `_replace` doesn't copy.
    """

    auto_approval = AutoApproval()

    @property
    def listed(self) -> list[LintedCall]:
        """The shell and file calls, in the order of the transcripts."""
        return sorted((*self.calls, *self.file_calls), key=lambda call: call.number)

    @property
    def exit_status(self) -> int:
        return 2 if self.error else int(self.summary.prompts > 0)
