"""Merge the machine's floor, the user's settings and a project's into the rules for one root."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from permgate.errors import PermgateError
from permgate.policy.context import Context
from permgate.policy.decision import ANY_USE, READING, RUNNING, Action, PolicyMode, stricter
from permgate.policy.settings.cache import read_settings, validated_settings
from permgate.policy.settings.entries import PathEntry, located
from permgate.policy.settings.programs import catalog_of, read_programs
from permgate.policy.settings.project import ProjectSettings, trust_file
from permgate.results import Kind
from permgate.storage import floor_file, settings_file
from permgate.text import decoded

if TYPE_CHECKING:
    from permgate.programs import Catalog

ALLOWANCES = {"allow_read": READING, "allow_exec": RUNNING, "allow_write": ANY_USE}
GUARDS = ("ask", "deny")
_SWITCHES = "temp system dependencies toolchains repository client_files added_directories worktrees"
_BUILT_IN: dict[str, str | bool] = {
    **dict.fromkeys(("outside_read", "outside_write", "unknown", "unknown_read", "unknown_write"), "ask"),
    "mode": "enforce",
    "remember": True,
    "resident": True,
    **{f"defaults.{name}": True for name in _SWITCHES.split()},
}
_RANK = {"pass": 0, "ask": 1, "deny": 2, "audit": 0, "enforce": 1, True: 0, False: 1}
"""Among the values of one key, the higher is the stricter."""
_LOCKED_BY = {"outside_read": READING, "outside_write": ANY_USE - READING}

_Table = Mapping[str, Any]


class Value(NamedTuple):
    value: str | bool
    source: str


class _Layer(NamedTuple):
    """One table of rules that applies to the root."""

    rules: _Table
    source: str
    base: str | None = None

    def values(self) -> dict[str, Value]:
        flat = {**self.rules, **{f"defaults.{key}": on for key, on in self.rules.get("defaults", {}).items()}}
        return {
            key: Value(value.lower() if isinstance(value, str) else value, self.source)
            for key, value in flat.items()
            if key in _BUILT_IN
        }


def _merged(layers: list[_Layer]) -> dict[str, Value]:
    """A later layer overrides an earlier one. `unknown` is also the default for its two narrower keys."""
    values = {key: value for layer in layers for key, value in layer.values().items()}
    implied = (
        dict.fromkeys(("unknown_read", "unknown_write"), values["unknown"]) if "unknown" in values else {}
    )
    return implied | values


def _layers(table: _Table, source: str, context: Context) -> Iterator[_Layer]:
    """Give a file's general rules, then its tables for this project from the widest to the narrowest."""
    yield _Layer(table, source)
    for folder in dict.fromkeys((context.main, context.top, context.root)):
        for name, rules in table.get("projects", {}).items():
            if (
                folder
                and (folder != context.home or folder == context.root)
                and _names_project(name, folder, context)
            ):
                yield _Layer(rules, source, folder)


def _names_project(name: str, folder: str, context: Context) -> bool:
    return any(
        context.filesystem.respell(folder, each) == folder if isinstance(each, str) else each.holds(folder)
        for each in located([PathEntry(name, "")], context, is_guard=False)
    )


def _programs_beside(file: str) -> str:
    return os.path.join(os.path.dirname(file), "programs")


def _read(path: str) -> _Table:
    return validated_settings(path, read_settings(path))


def _read_floor() -> _Table:
    content = read_settings(floor_file())
    if not validated_settings(floor_file(), content):
        return {}
    import tomllib

    # A user could edit the cache, so it only shows that the file is valid. The rules come from the file.
    return tomllib.loads(decoded(content))


def resident_is_on() -> bool:
    """Say whether the hook may use a resident process. No project has a say in that."""
    return all(table.get("resident", True) for table in (_read_floor(), _read(settings_file())))


class Settings:
    """The settings that hold for one root, each with its source."""

    def __init__(self) -> None:
        self.values = {key: Value(value, "built in") for key, value in _BUILT_IN.items()}
        self.lists: dict[str, list[PathEntry]] = {key: [] for key in (*ALLOWANCES, *GUARDS)}
        self.programs: dict[str, bytes] = {}
        """The files that extend the catalog."""
        self.locked_kinds: frozenset[Kind] = frozenset()
        """The uses that only the floor's own allowances may let through."""
        self.warnings: list[str] = []
        self.files: list[str] = []
        """Those that were looked for, whether or not they exist."""
        self._is_floored = False
        """Whether a floor restricts anything."""
        self._floor: dict[str, Value] = {}

    @classmethod
    def from_table(cls, table: _Table, context: Context) -> "Settings":
        settings = cls()
        settings._apply(list(_layers(table, "the given settings", context)))
        return settings

    @classmethod
    def load(cls, context: Context, config: str | None = None) -> "Settings":
        """`config` stands in for the user's file."""
        if config is not None and not os.path.lexists(config):
            raise PermgateError(f"{config}: there is no such settings file")
        settings, file = cls(), config or settings_file()
        settings._lay_floor(list(_layers(_read_floor(), floor_file(), context)))
        settings._apply(list(_layers(_read(file), file, context)))
        settings._add_programs(read_programs(_programs_beside(file)))
        settings.files += [each for path in (floor_file(), file) for each in (path, _programs_beside(path))]
        for project in ProjectSettings.around(context):
            layer = _Layer(validated_settings(project.file, project.content), project.file, project.folder)
            settings._tighten(layer)
            settings._widen_if_trusted(layer, project, context)
            settings.files += [project.file, project.programs_folder, *project.programs, trust_file()]
        settings.files += settings.programs
        return settings

    def make_strict(self) -> None:
        """Drop every allowance."""
        self.lists |= {key: [] for key in ALLOWANCES}
        for key, (value, _) in self.values.items():
            if key.startswith("defaults.") or value == "pass":
                self.values[key] = Value("ask" if value == "pass" else False, "--strict")

    def action(self, key: str) -> Action:
        return Action(str(self.values[key].value))

    def outside(self, write: bool) -> Action:
        return self.action("outside_write" if write else "outside_read")

    def for_grave_changes(self) -> Action:
        """Give the action for a change that no allowance covers, such as one to permgate's own files."""
        return stricter(Action.ASK, self.outside(write=True))

    def has_guards(self) -> bool:
        return any(map(self.lists.get, GUARDS))

    @property
    def remember(self) -> bool:
        return self.values["remember"].value is True

    @cached_property
    def catalog(self) -> "Catalog | None":
        return catalog_of(self.programs)

    def is_on(self, default: str) -> bool:
        return self.values[f"defaults.{default}"].value is True

    def is_locked(self, allowance: str) -> bool:
        """Say whether a floor makes the user's entries in that list count for nothing."""
        return (Kind.READ if allowance == "allow_read" else Kind.WRITE) in self.locked_kinds

    def _lay_floor(self, layers: list[_Layer]) -> None:
        self._apply(layers)
        self.programs |= read_programs(_programs_beside(floor_file()))
        self._floor = floor = _merged(layers)
        for key, kinds in _LOCKED_BY.items():
            if key in floor and floor[key].value != "pass":
                self.locked_kinds |= kinds
        rules = [value for key, value in floor.items() if key not in ("resident", "remember")]
        self._is_floored = any(_RANK[each.value] for each in rules) or self.has_guards()
        if self._is_floored:
            floor.setdefault("mode", Value(PolicyMode.ENFORCE.value, floor_file()))

    def _apply(self, layers: list[_Layer]) -> None:
        for key, value in _merged(layers).items():
            if key in self._floor and _RANK[value.value] < _RANK[self._floor[key].value]:
                if any(key in layer.values() for layer in layers):
                    self._ignore(value.source, key, f"{floor_file()} sets a floor")
                value = self._floor[key]
            self.values[key] = value
        for layer in layers:
            self._extend(layer, (*ALLOWANCES, *GUARDS))

    def _extend(self, layer: _Layer, keys: Iterable[str]) -> None:
        for key in filter(layer.rules.get, keys):
            self.lists[key] += [PathEntry(text, layer.source, layer.base) for text in layer.rules[key]]
            if key in ALLOWANCES and self.is_locked(key):
                self._ignore(layer.source, key, f"{floor_file()} sets the action for such paths")

    def _add_programs(self, files: dict[str, bytes]) -> None:
        if not self._is_floored:
            self.programs |= files
            return
        for path in files:
            self._ignore(path, "it", f"an entry could hide paths from the floor in {floor_file()}")

    def _tighten(self, layer: _Layer) -> None:
        """Take only what is stricter from a project's file, which a clone or the agent may have brought."""
        only_tighten = f"a project's file can only tighten; to widen, set it in {settings_file()}"
        for key, value in _merged([layer]).items():
            if key != "resident" and _RANK[value.value] > _RANK[self.values[key].value]:
                self.values[key] = value
            elif value.value != self.values[key].value and key in layer.values():
                self._ignore(layer.source, key, only_tighten)
        if layer.rules.get("projects"):
            self._ignore(layer.source, "projects", only_tighten)
        self._extend(layer, GUARDS)

    def _widen_if_trusted(self, layer: _Layer, project: ProjectSettings, context: Context) -> None:
        widening = list(filter(layer.rules.get, ALLOWANCES))
        if not (widening or project.programs):
            return
        # Work trees of one repository share the trust in their main checkout's files.
        in_main = [context.main + project.folder.removeprefix(context.top)] if context.main else []
        if trust := project.trust(*in_main):
            self._extend(layer, ALLOWANCES)
            self._add_programs(project.programs)
            return
        state = "are not trusted" if trust is None else "have changed since they were trusted"
        why = f"the project's settings {state}; to accept them, run `permgate trust`"
        for key in widening:
            self._ignore(project.file, key, why)
        if project.programs:
            self._ignore(project.programs_folder, "it", why)

    def _ignore(self, source: str, key: str, why: str) -> None:
        self.warnings.append(f"{source}: {key} is ignored, because {why}")
