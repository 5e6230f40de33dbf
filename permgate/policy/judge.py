"""Put one call to each rule, and collect the objections. The rules themselves are in `rules/`."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from permgate.clients.table import CLIENT_FILES
from permgate.paths import within
from permgate.policy.context import Context
from permgate.policy.decision import CHANGING, Objection, Severity
from permgate.policy.inspection import Inspection, Target
from permgate.policy.settings.merge import Settings
from permgate.results import Analysis, Untracked, Verdict

if TYPE_CHECKING:
    from permgate.policy.rules.denied import Denials
    from permgate.policy.rules.outside import Outside
    from permgate.policy.rules.self_protection import Protection


class Judge:
    """Most calls only read inside the root, so each rule is loaded when a call first needs it."""

    def __init__(self, context: Context, settings: Settings) -> None:
        self.context, self.settings = context, settings
        self._has_guards = settings.has_guards()

    @cached_property
    def _outside(self) -> "Outside":
        from permgate.policy.rules.outside import Outside

        return Outside(self.context, self.settings)

    @cached_property
    def _denials(self) -> "Denials":
        from permgate.policy.rules.denied import Denials

        return Denials(self.context, self.settings)

    @cached_property
    def _protection(self) -> "Protection":
        from permgate.policy.rules.self_protection import Protection

        return Protection(self.context, self.settings)

    def objections(self, analysis: Analysis, *, is_subagent: bool = False) -> Iterator[Objection | None]:
        """Give each rule's answer, which is None if it has no objection."""
        for command in analysis.commands:
            if command.argv and _may_tamper(command.argv):
                from permgate.policy.rules import tampering

                yield tampering.objection(analysis, command, self.settings)
        if self.settings.commands.ask or self.settings.commands.deny:
            from permgate.policy.rules import commands

            yield from commands.objections(analysis, self.settings)
        context, inspection = self.context, Inspection(analysis, is_subagent=is_subagent)
        doubts = []
        for access in analysis.accesses:
            if access.doubt or access.verdict is Verdict.UNKNOWN:
                doubts.append(access)
            may_matter = access.outside_paths or access.kind in CHANGING or self._has_guards
            if may_matter or any(map(context.may_be_secret, access.paths)):
                for place in access.places:
                    yield from self._to_target(Target(context, inspection, access, place))
            if access.removes and access.globs:
                from permgate.policy.rules import removals

                yield from removals.objections_to_globs(context, inspection, access, self.settings)
        if doubts:
            from permgate.policy.rules import unknown

            yield from unknown.objections(analysis, doubts, self.settings)

    def _to_target(self, target: Target) -> Iterator[Objection | None]:
        if self._has_guards:
            yield self._denials.objection(target)
        boundary = self._boundary_crossed(target)
        is_suspect = boundary or self.context.may_be_secret(target.place.path)
        escape = self._outside.objection(target, boundary) if is_suspect else None
        change = self._to_change(target) if target.access.kind in CHANGING else None
        yield change
        # No allowance lifts an objection to a change. So that it also leaves the root is said only if
        # credentials are at stake.
        if escape and (not change or escape.severity is Severity.CREDENTIALS):
            from permgate.policy.rules import env_files

            yield from env_files.objections(target, escape)

    def _to_change(self, target: Target) -> Objection | None:
        """Object to a change that no allowance lifts."""
        objection = self._protection.objection(target)
        if objection or not target.place.is_removed:
            return objection
        from permgate.policy.rules import removals

        return removals.objection(target, self.settings)

    def _boundary_crossed(self, target: Target) -> str | None:
        """Give the directory that the target should have stayed in, if it didn't.

        That is the root. For a subagent, or with the `worktrees` default off, a write must also stay in the
        linked work tree in which the call starts.
        """
        root, cwd, path = self.context.root, target.inspection.analysis.cwd, target.place.path
        if target.place.is_outside:
            # `git stash -u` names the repository's top, which a plain `git stash` changes just as much.
            is_untracked = isinstance(target.access.reach, Untracked) and path == self.context.top
            return None if is_untracked and any("stash" in argv for argv in target.commands()) else root
        if target.access.kind not in CHANGING or cwd == root:
            return None
        if self.settings.is_on("worktrees") and not target.inspection.is_subagent:
            return None
        around = (top for top in self.context.linked_work_trees if within(top, cwd))
        work_tree = max(around, key=len, default=None)
        return work_tree if work_tree and within(root, path) and not within(work_tree, path) else None


def _may_tamper(argv: tuple[str, ...]) -> bool:
    """Say, cheaply, whether a command needs to be put to `rules/tampering.py`."""
    line = " ".join(argv)
    return (
        "permgate" in line
        or "--global" in line
        or "mcp" in argv
        or argv[0].rpartition("/")[2] in CLIENT_FILES
    )
