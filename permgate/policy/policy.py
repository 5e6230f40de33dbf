"""The policy: from an analysis to a decision."""

import json
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from permgate.clients.table import CLIENT_FILES
from permgate.errors import PermgateError
from permgate.paths import Disk, Resolver, within
from permgate.policy.context import SessionFacts, Site
from permgate.policy.decision import ANY_USE, READING, RUNNING, Action, Decision, Grant, Need, PolicyMode
from permgate.policy.judge import Judge
from permgate.policy.settings.merge import Settings
from permgate.policy.settings.programs import catalog_of
from permgate.results import Analysis, Verdict
from permgate.storage import floor_file, home_directory

if TYPE_CHECKING:
    from permgate.policy.approvals.grants import Grants
    from permgate.programs import Catalog

_Path = str | os.PathLike[str]
_ALL_INSIDE = Decision(Action.PASS, "every path stays inside the project")
_ALLOWED = Decision(Action.PASS, "the policy allows what leaves the project")
_NO_HOME = "/nonexistent"


class _Bench:
    """The judges of one policy, which all the policies made from it share.

    An analysis may have been given another home than the policy, or have resolved a root that the
    policy knows only by name. It then gets a judge who agrees with it.
    """

    def __init__(self, site: Site, settings: Settings) -> None:
        self.site, self.settings = site, settings
        self._judges: dict[tuple[str, str | None], Judge] = {}

    def judge(self, analysis: Analysis | None = None) -> Judge:
        key = (analysis.root, analysis.home) if analysis else (self.site.root, None)
        if key not in self._judges:
            self._judges[key] = Judge(self._agreeing_site(*key), self.settings)
        return self._judges[key]

    def _agreeing_site(self, root: str, home: str | None) -> Site:
        site = self.site
        filesystem, homes = site.filesystem, site.homes
        if not (filesystem.live or within(site.root, root) or within(root, site.root)):
            filesystem = Resolver({site.root: root})
        if home and home.startswith("/") and filesystem.resolve(home) not in homes:
            homes = (home,) if site.home == _NO_HOME else (*homes, home)
        is_same = filesystem is site.filesystem and homes == site.homes
        return site if is_same else Site(site.root, homes, filesystem, site.session)

    @cached_property
    def catalog(self) -> "Catalog | None":
        return catalog_of(self.settings.programs)


class Policy:
    """The settings and the default allowances for one root. Make one with `load` or `from_settings`."""

    def __init__(
        self, bench: _Bench, allowed: tuple[Grant, ...] = (), approved: tuple[Grant, ...] = ()
    ) -> None:
        """The paths of `allowed` are as they were given."""
        self._bench, self._allowed, self._approved = bench, allowed, approved
        self._grants: dict[Site, tuple[Grants, Grants]] = {}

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
        `extra_directories` were given to the session, and may be read and written. `config` is read in
        place of the user's file. For a project on another machine, `home` is its home directory,
        `filesystem` knows names alone, and `work_trees` and `main_checkout` say what its disk would.
        """
        added = _paths("extra_directories", extra_directories)
        filesystem, own_home = filesystem or Disk(), home_directory()
        homes = [own_home if home is None else os.fspath(home)]
        is_local = home is None or (filesystem.live and homes == [own_home])
        if is_local and os.path.lexists(floor_file()):
            homes += _account_homes()
        trees = tuple(map(filesystem.resolve, _paths("work_trees", work_trees)))
        environment = dict(os.environ) if is_local else {}
        context = SessionFacts(client if client in CLIENT_FILES else None, environment, trees, main_checkout)
        site = Site(os.fspath(root), tuple(homes), filesystem, context)
        settings = Settings.load(site, None if config is None else os.fspath(config))
        if strict:
            settings.make_strict()
        policy = cls(_Bench(site, settings))
        return policy.allowing(write=added) if settings.is_on("added_directories") else policy

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any], root: _Path, home: _Path | None = None) -> "Policy":
        """Make a policy from the keys of a settings file. It looks at no file and no environment variable.

        `home` is what `~` stands for: by default, the `HOME` that each analysis was given.
        """
        from permgate.policy.settings.schema import validate_keys

        if not isinstance(settings, Mapping):
            raise TypeError(f"settings must be a mapping, not {type(settings).__name__}")
        plain = json.loads(json.dumps(dict(settings), default=os.fspath))  # as lists of strings
        homes = (_NO_HOME if home is None else os.fspath(home),)
        site = Site(os.fspath(root), homes, Resolver(), SessionFacts())
        return cls(_Bench(site, Settings.given(validate_keys("settings", plain), site)))

    @property
    def settings(self) -> Settings:
        return self._bench.settings

    @property
    def site(self) -> Site:
        return self._bench.site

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
        return self.settings.values["remember"].value is True

    @property
    def catalog(self) -> "Catalog | None":
        """The built-in programs with the user's own, or None if they have none."""
        return self._bench.catalog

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
        return Policy(self._bench, (*self._allowed, *more), self._approved)

    def approving(self, grants: Iterable[Grant]) -> "Policy":
        """Give the policy for a session in which the user said yes to decisions with these `grants`."""
        return Policy(self._bench, self._allowed, (*self._approved, *grants)) if self.remember else self

    def decide(self, analysis: Analysis) -> Decision:
        judge = self._bench.judge(analysis)
        objections = [each for each in judge.objections(analysis) if each.action is not Action.PASS]
        if objections and (self._allowed or self._approved):
            objections = [
                each for each in objections if not (each.need and self._covers(each.need, judge.site))
            ]
        if not objections:
            return _ALL_INSIDE if analysis.verdict is Verdict.INSIDE else _ALLOWED
        from permgate.policy.reasons import decision_for

        return decision_for(objections, judge)

    def may_propose(self, path: str) -> bool:
        """Say whether the resolved `path` is narrow enough to suggest as an allowance."""
        from permgate.policy.approvals.scope import is_safe_to_propose

        return is_safe_to_propose(path, self.site, self._bench.judge().outside.credentials)

    def lifts(self, decision: Decision) -> bool:
        """Say, without deciding again, whether what `allowing` and `approving` added makes a call pass."""
        return bool(decision.needs) and all(self._covers(need, self.site) for need in decision.needs)

    def _covers(self, need: Need, site: Site) -> bool:
        if site not in self._grants:
            from permgate.policy.approvals.grants import Grants

            allowed = (each._replace(path=path) for each in self._allowed for path in site.locate(each.path))
            self._grants[site] = Grants(allowed), Grants(self._approved)
        allowances, approvals = self._grants[site]
        return allowances.cover(need) or (
            not (need.is_refused or need.removes_tree) and approvals.cover(need)
        )


def _paths(name: str, paths: Iterable[_Path]) -> list[str]:
    if isinstance(paths, str):
        raise PermgateError(f"{name} takes a list of paths, not one string")
    return [os.fspath(path) for path in paths]


def _account_homes() -> list[str]:
    """`HOME` can be set to anything, so what a floor guards under `~` is guarded here as well."""
    import pwd

    try:
        return [pwd.getpwuid(os.getuid()).pw_dir]
    except KeyError:
        return []
