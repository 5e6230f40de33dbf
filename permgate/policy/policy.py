"""The policy: from an analysis to a decision."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from permgate.clients.table import CLIENT_FILES
from permgate.errors import PermgateError
from permgate.paths import Disk, Resolver, within
from permgate.policy.context import Context, SessionFacts
from permgate.policy.decision import (
    ANY_USE,
    READING,
    RUNNING,
    Action,
    Decision,
    EnvFileNeed,
    Grant,
    Need,
    PolicyMode,
)
from permgate.policy.judge import Judge
from permgate.policy.settings.merge import Settings
from permgate.policy.settings.tables import AutoApprove
from permgate.printable import printable
from permgate.results import Analysis, Verdict
from permgate.storage import floor_file, home_directory
from permgate.values import shown

if TYPE_CHECKING:
    from permgate.clients.sandbox import Sandbox
    from permgate.policy.approvals.grants import Grants
    from permgate.programs import Catalog

_Path = str | os.PathLike[str]
_ALL_INSIDE = Decision(Action.PASS, "every path stays inside the project")
_ALLOWED = Decision(Action.PASS, "the policy allows what leaves the project")
_NO_HOME = "/nonexistent"


class Policy:
    """The settings and the default allowances for one root. Make one with `load` or `from_settings`."""

    def __init__(self, context: Context, settings: Settings) -> None:
        self.context, self.settings = context, settings
        self._allowed: tuple[Grant, ...] = ()
        """What `allowing` added. These paths aren't resolved yet, since `~` depends on the analysis."""
        self._approved: tuple[Grant, ...] = ()
        self._judges: dict[tuple[str, str | None], Judge] = {}
        """By the root and the home of an analysis."""
        self._grants: dict[Context, tuple[Grants, Grants]] = {}

    @classmethod
    def load(
        cls,
        root: _Path,
        *,
        strict: bool = False,
        client: str | None = None,
        extra_directories: Iterable[_Path] = (),
        home: _Path | None = None,
        filesystem: Resolver | None = None,
        config: _Path | None = None,
        work_trees: Iterable[_Path] = (),
        main_checkout: str | None = None,
    ) -> "Policy":
        """Read the machine's, the user's and the project's settings. Raises `PermgateError` if invalid.

        `strict` drops every allowance. `client` limits the client files that pass to that client's.
        `extra_directories` were added in the client, and may be read and written. `config` is read in
        place of the user's file. For a project on another machine, `home` is its home directory,
        `filesystem` knows names alone, and `work_trees` and `main_checkout` say what its disk would.
        """
        added = _paths("extra_directories", extra_directories)
        filesystem, own_home = filesystem or Disk(), home_directory()
        homes = [own_home if home is None else os.fspath(home)]
        is_local = home is None or (filesystem.has_disk and homes == [own_home])
        if is_local and os.path.lexists(floor_file()):
            homes += _account_homes()
        linked = tuple(map(filesystem.resolve, _paths("work_trees", work_trees)))
        environment = dict(os.environ) if is_local else {}
        client = client if client in CLIENT_FILES else None
        session = SessionFacts(client, environment, linked, main_checkout, own_home)
        context = Context(os.fspath(root), tuple(homes), filesystem, session)
        settings = Settings.load(context, None if config is None else os.fspath(config))
        if strict:
            settings.make_strict()
        policy = cls(context, settings)
        return policy.allowing(write=added) if added and settings.is_on("added_directories") else policy

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], root: _Path, home: _Path | None = None) -> "Policy":
        """Make a policy from the keys of a settings file. It looks at no file and no environment variable.

        `home` is what `~` stands for: by default, the `HOME` that each analysis was given.
        """
        from permgate.policy.settings.schema import validate_keys

        if not isinstance(settings, Mapping):
            raise TypeError(f"settings must be a mapping, not {type(settings).__name__}")
        # Tuples become lists, and paths become text.
        plain = json.loads(json.dumps(dict(settings), default=os.fspath))
        homes = (_NO_HOME if home is None else os.fspath(home),)
        context = Context(os.fspath(root), homes, Resolver(), SessionFacts())
        return cls(context, Settings.from_table(validate_keys("settings", plain), context))

    @property
    def warnings(self) -> tuple[str, ...]:
        """What was ignored in the settings, and why."""
        return tuple(self.settings.warnings)

    @property
    def sources(self) -> tuple[str, ...]:
        """The files and folders whose content or absence the policy rests on."""
        return tuple(dict.fromkeys(self.settings.files))

    @property
    def mode(self) -> PolicyMode:
        """It is the caller who acts on this: `decide` gives the same answers in either mode."""
        return PolicyMode(str(self.settings.values["mode"].value))

    @property
    def remember(self) -> bool:
        return self.settings.remember

    @property
    def catalog(self) -> "Catalog | None":
        """The built-in programs with the user's own, or None if they have none."""
        return self.settings.catalog

    def allowing(
        self, read: Iterable[_Path] = (), write: Iterable[_Path] = (), exec: Iterable[_Path] = ()
    ) -> "Policy":
        """Give the same policy with more allowances."""
        uses = {"read": (read, READING), "write": (write, ANY_USE), "exec": (exec, RUNNING)}
        more = [
            Grant(path, kinds - self.settings.locked_kinds)
            for name, (paths, kinds) in uses.items()
            for path in _paths(name, paths)
        ]
        return self._with((*self._allowed, *more), self._approved)

    def allowing_commands(self, rules: Iterable[str]) -> "Policy":
        """Give the same policy with more rules in `commands.allow`."""
        policy = self._with(self._allowed, self._approved)
        policy.settings = self.settings.allowing_commands(rules)
        return policy

    def approving(self, grants: Iterable[Grant]) -> "Policy":
        """Give the policy for a session in which the user said yes to decisions with these `grants`."""
        return self._with(self._allowed, (*self._approved, *grants)) if self.remember else self

    def _with(self, allowed: tuple[Grant, ...], approved: tuple[Grant, ...]) -> "Policy":
        policy = Policy(self.context, self.settings)
        # The judges are shared, so that what they have built isn't built again.
        policy._judges, policy._allowed, policy._approved = self._judges, allowed, approved
        return policy

    def decide(self, analysis: Analysis, *, is_subagent: bool = False) -> Decision:
        """A subagent that starts in a linked work tree is asked before it changes the main checkout."""
        judge = self._judge_for(analysis)
        answers = judge.objections(analysis, is_subagent=is_subagent)
        objections = [each for each in answers if each and each.action is not Action.PASS]
        if objections and (self._allowed or self._approved):
            objections = [
                each for each in objections if not (each.need and self._covers(each.need, judge.context))
            ]
        if not objections:
            return _ALL_INSIDE if analysis.verdict is Verdict.INSIDE else _ALLOWED
        from permgate.policy.reasons import decision_for

        return decision_for(objections, judge.context, self.settings)

    def auto_approves(self, analysis: Analysis) -> bool:
        """Say whether the call passes, and is proven harmless at the level of `auto_approve`."""
        return self.why_not_auto_approved(analysis) is None

    def why_not_auto_approved(self, analysis: Analysis) -> str | None:
        """Give the first reason, or None if the call is auto-approved."""
        if self.settings.auto_approve is AutoApprove.OFF:
            return "`auto_approve` is off"
        if self.mode is PolicyMode.AUDIT:
            return "audit mode changes no prompt"
        level, reason = self.auto_approval_level(analysis)
        if level is AutoApprove.EDITS and self.settings.auto_approve is AutoApprove.READS:
            return 'it changes files, which needs `auto_approve = "edits"`'
        return None if level else reason

    def auto_approval_level(
        self, analysis: Analysis, *, has_passed: bool = False
    ) -> tuple[AutoApprove | None, str]:
        """Give the lowest level that would approve the call, whatever the setting is, or else the reason.

        `has_passed` saves deciding again, where this policy has just passed the call.
        """
        from permgate.policy.auto_approval import NotProven, level_needed

        def passes(each: Analysis) -> bool:
            return (has_passed and each is analysis) or self.decide(each).action is Action.PASS

        try:
            return level_needed(analysis, self._judge_for(analysis).context, self.settings, passes), ""
        except NotProven as reason:
            return None, printable(shown(str(reason))[:300])

    def _judge_for(self, analysis: Analysis) -> Judge:
        key = analysis.root, analysis.home
        if key not in self._judges:
            self._judges[key] = Judge(self._context_for(*key), self.settings)
        return self._judges[key]

    def sandbox(self) -> "Sandbox":
        """Give the policy as lists of paths for a sandbox. If the root is on this disk, it looks there."""
        from permgate.policy.sandbox import SandboxBuilder

        context = self.context
        homes = (home_directory(),) if context.home == _NO_HOME else context.homes
        filesystem = Disk() if os.path.isdir(context.root) else Resolver()
        context = Context(context.root, homes, filesystem, context.session)
        unapproved = Policy(context, self.settings)._with(self._allowed, ())
        return SandboxBuilder(context, self.settings, unapproved.decide, self._allowed).sandbox()

    def _context_for(self, root: str, home: str | None) -> Context:
        """Give a context that agrees with an analysis of that root and home.

        The analysis may have had another `HOME` than the policy. And if it looked at the disk while the
        policy knows names alone, its root may be the target of a symlink that the policy can't see.
        """
        context = self.context
        filesystem, homes = context.filesystem, context.homes
        if not (filesystem.has_disk or within(context.root, root) or within(root, context.root)):
            filesystem = Resolver({context.root: root})
        if home and home.startswith("/") and filesystem.resolve(home) not in homes:
            homes = (home,) if context.home == _NO_HOME else (*homes, home)
        is_same = filesystem is context.filesystem and homes == context.homes
        return context if is_same else Context(context.root, homes, filesystem, context.session)

    def may_propose(self, path: str, *, write: bool = False) -> bool:
        """Say whether it is safe to suggest an allowance for the resolved `path`, to read it or to write it.

        It isn't for a catch-all, a folder of credentials, or a name such as `.env` or `.bashrc`.
        """
        from permgate.policy.approvals.scope import may_propose

        return may_propose(path, self.context, write)

    def lifts(self, decision: Decision) -> bool:
        """Say, without deciding again, whether what `allowing` and `approving` added makes a call pass."""
        return bool(decision.needs) and all(self._covers(need, self.context) for need in decision.needs)

    def _covers(self, need: Need, context: Context) -> bool:
        if context not in self._grants:
            from permgate.policy.approvals.grants import Grants

            allowed = (
                each._replace(path=path) for each in self._allowed for path in context.locate(each.path)
            )
            self._grants[context] = Grants(allowed), Grants(self._approved)
        allowances, approvals = self._grants[context]
        named = need._replace(credentials=(need.pattern,)) if isinstance(need, EnvFileNeed) else need
        may_be_approved = not (need.is_refused or need.removes_tree)
        return allowances.cover(need, context.filesystem) or (
            may_be_approved and approvals.cover(named, context.filesystem)
        )


def _paths(name: str, paths: Iterable[_Path]) -> list[str]:
    if isinstance(paths, str):
        raise PermgateError(f"{name} takes a list of paths, not one string")
    return [os.fspath(path) for path in paths]


def _account_homes() -> list[str]:
    """Give the account's real home. A floor guards it too, since `HOME` can be set to anything."""
    import pwd

    try:
        return [pwd.getpwuid(os.getuid()).pw_dir]
    except KeyError:
        return []
