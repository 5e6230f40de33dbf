"""Hold an analysis against the settings of one site."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from permgate.clients.table import CLIENT_FILES
from permgate.paths import within
from permgate.policy.context import Site
from permgate.policy.decision import Action, Severity, stricter
from permgate.policy.inspection import Inspection
from permgate.policy.names import KEY_FILES
from permgate.policy.objection import Objection, Remedy, needs_write, use_of
from permgate.policy.rules.tampering import changes_permgate
from permgate.policy.settings.merge import Settings
from permgate.results import Access, Analysis, Doubt, Kind, Place, Verdict
from permgate.values import is_known, shown

if TYPE_CHECKING:
    from permgate.policy.rules.denied import Denials
    from permgate.policy.rules.outside import Outside
    from permgate.policy.rules.self_protection import Protection

_CHANGING = (Kind.WRITE, Kind.USE)


class Judge:
    """Most calls only read inside the root, so each set of rules is made when a call first needs it."""

    def __init__(self, site: Site, settings: Settings) -> None:
        self.site, self.settings = site, settings
        self._has_guards = bool(settings.lists["deny"] or settings.lists["ask"])

    @cached_property
    def outside(self) -> "Outside":
        from permgate.policy.rules.outside import Outside

        return Outside(self.site, self.settings)

    @cached_property
    def denials(self) -> "Denials":
        from permgate.policy.rules.denied import Denials

        return Denials(self.site, self.settings)

    @cached_property
    def _protection(self) -> "Protection":
        from permgate.policy.rules.self_protection import Protection

        return Protection(self.site)

    @cached_property
    def _may_hold_credentials(self) -> bool:
        """Whether the root is, holds or is linked from a place where credentials are kept."""
        site, root = self.site, self.site.root
        folders = [client.user_folder(site.home, site.environment) for client in CLIENT_FILES.values()]
        for home in site.homes:
            if root.startswith((f"{home}/.", f"{home}/Library")):
                return True
            links = [name for name, kind in site.filesystem.entries(home).items() if kind == "link"]
            folders += [home, *(site.filesystem.resolve(name, home) for name in links if name[0] == ".")]
        return any(within(root, folder) for folder in folders)

    def _may_be_secret(self, path: str) -> bool:
        return self._may_hold_credentials or path.endswith(KEY_FILES)

    def objections(self, analysis: Analysis) -> Iterator[Objection]:
        for command in analysis.commands:
            if change := changes_permgate(command.argv):
                problem = f"runs {change}, which changes what permgate lets through"
                word = analysis.command[command.span.start : command.span.end]
                access = Access(word, command.span, Kind.EXEC, command.cwds, (), Verdict.UNKNOWN, problem)
                yield self._protecting(access, problem)
        inspection, doubts = Inspection(analysis), []
        for access in analysis.accesses:
            may_matter = access.outside_paths or access.kind in _CHANGING or self._has_guards
            if may_matter or any(map(self._may_be_secret, access.paths)):
                for place in access.places:
                    yield from self._to_place(inspection, access, place)
            if access.removes and access.globs:
                yield from self._to_emptying(access)
            if access.doubt or access.verdict is Verdict.UNKNOWN:
                doubts.append(access)
        # The paths that unknown code may use are part of the doubt about that code.
        code = {access.span for access in doubts if access.doubt is Doubt.CODE}
        yield from (self._to_doubt(access, is_code=access.span in code) for access in doubts)

    def _to_place(self, inspection: Inspection, access: Access, place: Place) -> Iterator[Objection]:
        if self._has_guards and (denial := self.denials.objection(inspection, access, place)):
            yield denial
        left = self._boundary_crossed(inspection.analysis, access, place)
        escape = None
        if left or self._may_be_secret(place.path):
            escape = self.outside.objection(inspection, access, place, left)
        overriding = self._to_change(inspection, access, place) if access.kind in _CHANGING else None
        if overriding:
            yield overriding
        if escape and (not overriding or escape.severity is Severity.CREDENTIALS):
            yield escape

    def _to_change(self, inspection: Inspection, access: Access, place: Place) -> Objection | None:
        """Object to a change that no allowance lifts."""
        if file := self._protection.threatened(inspection, access, place):
            problem = f"may write {file}" if not place.is_removed else use_of(access, place)
            problem += f", and with it {file}" if place.is_removed and place.pattern != file else ""
            return self._protecting(access, f"{problem}, which controls permgate or its hook", file)
        is_wide = place.is_removed and (access.reach.descends or not is_known(place.pattern))
        return self._to_removal(access, place) if is_wide and not inspection.is_guess(access, place) else None

    def _to_emptying(self, access: Access) -> Iterator[Objection]:
        """A glob's matches are judged one by one, but only the glob shows that they are all there is."""
        for glob in access.globs:
            place = Place(shown(glob), glob, not within(self.site.root, glob), is_removed=True)
            if objection := self._to_removal(access, place):
                yield objection

    def _to_removal(self, access: Access, place: Place) -> Objection | None:
        from permgate.policy.rules.removals import what_is_lost

        if not (lost := what_is_lost(place, access.reach, self.site)):
            return None
        action = stricter(Action.ASK, self.settings.outside(write=True)) if place.is_outside else Action.ASK
        problem = f"{use_of(access, place)}, {lost}"
        return Objection(action, Severity.DELETE, access, problem, Remedy.REMOVE_LESS, place.path)

    def _protecting(self, access: Access, problem: str, file: str = "") -> Objection:
        action = stricter(Action.ASK, self.settings.outside(write=True))
        return Objection(action, Severity.DENIED, access, problem, Remedy.ONLY_THE_USER, file)

    def _boundary_crossed(self, analysis: Analysis, access: Access, place: Place) -> str | None:
        """Give the root if the place is outside, or the isolated work tree in it that a write leaves."""
        site = self.site
        if place.is_outside:
            return site.root
        if access.kind not in _CHANGING or analysis.cwd == site.root or self.settings.is_on("worktrees"):
            return None
        tree = max((tree for tree in site.linked_trees if within(tree, analysis.cwd)), key=len, default=None)
        is_left = tree and within(site.root, place.path) and not within(tree, place.path)
        return tree if is_left else None

    def _to_doubt(self, access: Access, *, is_code: bool) -> Objection:
        problem, remedy = access.reason, Remedy.SPELL_IT_OUT
        if access.removes or access.verdict is not Verdict.UNKNOWN:
            problem = f"{use_of(access)}, which is {'partly ' * bool(access.paths)}known only at run time"
        action = self.settings.action("unknown")
        if access.doubt is Doubt.FAULT:
            action, remedy = Action.DENY, Remedy.WORK_AROUND_IT
        elif access.doubt is Doubt.LIMIT:
            action, remedy = stricter(action, Action.ASK), Remedy.SPLIT_IT_UP
        elif access.doubt is Doubt.PATH and not is_code:
            for_paths = self.settings.action("unknown_write" if needs_write(access) else "unknown_read")
            action = stricter(action, for_paths) if access.kind is Kind.EXEC else for_paths
        severity = Severity.DELETE if access.removes else Severity.UNKNOWN
        return Objection(action, severity, access, problem, remedy, next(iter(access.outside_paths), ""))
