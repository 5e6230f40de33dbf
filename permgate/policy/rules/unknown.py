"""Object to a path or to code that is known only at run time, and to what the analysis couldn't finish."""

from collections.abc import Iterator

from permgate.policy.decision import (
    READING,
    Action,
    Need,
    Objection,
    Remedy,
    RunTimeRead,
    Severity,
    needs_write,
    stricter,
)
from permgate.policy.inspection import verb_for
from permgate.policy.settings.merge import Settings
from permgate.results import Access, Analysis, Doubt, Kind, Verdict
from permgate.values import ANY


def objections(analysis: Analysis, doubts: list[Access], settings: Settings) -> Iterator[Objection]:
    """`doubts` are the accesses that may lead somewhere that the analysis doesn't list."""
    # A doubt about a path counts as one about code, if it is in the same word as unknown code.
    code = {access.span for access in doubts if access.doubt is Doubt.CODE}
    for access in doubts:
        problem = access.reason
        if access.removes or access.verdict is not Verdict.UNKNOWN:
            use = f"{verb_for(access.kind, access.removes)} {access.word}"
            problem = f"{use}, which is {'partly ' * bool(access.paths)}known only at run time"
        action, remedy = _answer(access, settings, is_code=access.span in code)
        severity = Severity.DELETE if access.removes else Severity.UNKNOWN
        need = None
        if access.doubt is Doubt.PATH and access.span not in code and access.kind in READING:
            need = Need(ANY, access.kind, False, False, is_refused=action is Action.DENY, credentials=())
            need = tied_to_call(need, analysis, access)
        yield Objection(action, severity, access, problem, remedy, next(iter(access.outside_paths), ""), need)


def tied_to_call(need: Need, analysis: Analysis, access: Access) -> Need:
    """Let a yes to this very call lift `need`, if it reads a path that is known only at run time."""
    if need.kind not in READING or ANY not in need.pattern:
        return need
    from hashlib import sha256

    # The pattern counts too, since a script that the command runs may have been changed.
    facts = (analysis.command, analysis.cwd, access.word, need.pattern)
    tied = RunTimeRead(*need)
    tied.call = sha256(ascii(facts).encode()).hexdigest()
    return tied


def _answer(access: Access, settings: Settings, *, is_code: bool) -> tuple[Action, Remedy]:
    action = settings.action("unknown")
    if access.doubt is Doubt.FAULT:
        return Action.DENY, Remedy.WORK_AROUND_IT
    if access.doubt is Doubt.LIMIT:
        return stricter(action, Action.ASK), Remedy.SPLIT_IT_UP
    if access.doubt is Doubt.PATH and not is_code:
        for_paths = settings.action("unknown_write" if needs_write(access) else "unknown_read")
        action = stricter(action, for_paths) if access.kind is Kind.EXEC else for_paths
    return action, Remedy.SPELL_IT_OUT
