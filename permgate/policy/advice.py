"""Say what would settle an objection: to the user who is asked, or to the agent that is stopped."""

import shlex
from collections.abc import Sequence

from permgate.paths import within
from permgate.policy.approvals.scope import grant_for, is_too_sensitive, may_propose
from permgate.policy.context import Context
from permgate.policy.decision import Decision, Extent, Need, Objection, Permission, Remedy
from permgate.policy.names import known_directory
from permgate.policy.settings.merge import Settings
from permgate.values import INSTALLED

LONGEST_SHOWN = 300
MOST_NAMED = 4
_FLAGS = {Permission.READ: "", Permission.EXEC: " --exec", Permission.WRITE: " --write"}
_TO_THE_USER = {
    Remedy.ALLOW_IT: "That is too wide to always allow. You can name a narrower path with `permgate allow`.",
    Remedy.THINK_TWICE: "It may hold secrets or affect what runs later, so say yes only if you expect this.",
    Remedy.INSTALL_IT_HERE: "That changes the tools on your machine, and not only this project.",
    Remedy.SPELL_IT_OUT: "permgate can't tell what that will be, so check it before you say yes.",
    Remedy.SPLIT_IT_UP: "permgate couldn't check all of it, so read it before you say yes.",
    Remedy.ONLY_THE_USER: "Say yes only if you asked for this change to permgate or its hook.",
    Remedy.RUNS_LATER: "permgate won't see that code run, so say yes only if you asked for this.",
    Remedy.REMOVE_LESS: "You may not be able to get that back.",
    Remedy.SET_BY_THE_MACHINE: "Your machine's settings require the question (see `permgate policy`).",
}
_NONE_TO_PROPOSE = "That path is too wide or too sensitive to propose. The user can still allow one with:"
_BY_A_SETTING = "Your settings require the question each time (see `permgate policy`)."


def lasting_advice(objections: list[Objection], context: Context, settings: Settings) -> tuple[str, str]:
    """Say what would settle the first objections for good: once for the agent, and once for the user."""
    need, remedy = objections[0].need, objections[0].remedy
    if need and remedy is Remedy.ALLOW_IT:
        needs = [each.need for each in objections if each.need]
        if need.kind in settings.locked_kinds:
            remedy = Remedy.SET_BY_THE_MACHINE
        elif commands := _allow_commands("permgate allow", needs, context):
            return (
                f"To allow it, the user can run: {commands}",
                f"To always allow it, you can run: {commands}",
            )
        elif _is_sensitive(need, context):
            remedy = Remedy.THINK_TWICE
    return remedy.value, _TO_THE_USER.get(remedy, _BY_A_SETTING)


def refusal_in_session(decision: Decision, context: Context) -> str:
    """Give the refusal of a call that the hook would ask about, if the client could.

    Only the hook keeps a session's approvals, so only it may name `permgate allow --session`.
    """
    command, needs = "permgate allow --session", decision.needs
    can_be_approved = all(grant_for(need, context) and not within(INSTALLED, need.pattern) for need in needs)
    if not (needs and decision.grants and can_be_approved):
        return decision.refusal
    problem = decision.refusal.partition("\n")[0]
    commands = [command] if any(need.call for need in needs) else []
    if named := [need for need in needs if not need.call]:
        placeholder = f"{command} PATH{_FLAGS[Permission.for_kind(named[0].kind)]}"
        if not (proposed := _allow_commands(command, named, context)):
            return f"{problem}\n{_NONE_TO_PROPOSE} {placeholder}"
        commands.append(proposed)
    return f"{problem}\nTo allow it for this session, the user can run: {' && '.join(commands)}"


def _allow_commands(command: str, needs: Sequence[Need], context: Context) -> str:
    """Give the commands that allow the first few needs, or nothing if no command would lift the first."""
    proposals: dict[str, Permission] = {}
    for need in needs[:MOST_NAMED]:
        permission = Permission.for_kind(need.kind)
        if path := _path_to_propose(need, context):
            if not any(within(top, path) and proposals[top] >= permission for top in proposals):
                proposals[path] = permission
        elif not proposals:
            break
    return " && ".join(
        f"{command} {shlex.join(path for path in proposals if proposals[path] is each)}{_FLAGS[each]}"
        for each in dict.fromkeys(proposals.values())
    )


def _is_sensitive(need: Need, context: Context) -> bool:
    write = Permission.for_kind(need.kind) is Permission.WRITE
    return bool(need.credentials) or is_too_sensitive(known_directory(need.pattern), context, write)


def _path_to_propose(need: Need, context: Context) -> str | None:
    """Give what a yes would cover, else the path, if it is safe to propose and short enough to show."""
    if _is_sensitive(need, context):
        return None
    grant, write = grant_for(need, context), Permission.for_kind(need.kind) is Permission.WRITE
    paths = [*([grant.path] if grant and grant.extent is Extent.TREE else []), known_directory(need.pattern)]
    return next(
        (path for path in paths if len(path) <= LONGEST_SHOWN and may_propose(path, context, write)), None
    )
