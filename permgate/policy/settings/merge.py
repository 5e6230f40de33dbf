"""Merge the machine's floor, the user's settings and a project's into the rules for one root."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from permgate.clients.call import ToolEntry
from permgate.errors import PermgateError
from permgate.policy.context import Context
from permgate.policy.decision import ANY_USE, READING, RUNNING, Action, PolicyMode, stricter
from permgate.policy.settings.cache import read_settings, validated_settings
from permgate.policy.settings.entries import GUARDS, PathEntry, is_exception, located, with_variables
from permgate.policy.settings.programs import catalog_of, read_programs
from permgate.policy.settings.project import ProjectSettings, trust_file
from permgate.policy.settings.tables import AutoApprove, CommandRule, CommandRules
from permgate.results import Kind
from permgate.storage import floor_file, settings_file
from permgate.text import decoded

if TYPE_CHECKING:
    from permgate.programs import Catalog

ALLOWANCES = {"allow_read": READING, "allow_exec": RUNNING, "allow_write": ANY_USE}
_FIRST_SWITCHES = ("temp", "system", "dependencies", "client_files", "added_directories", "worktrees")
"""Those of release 0.1. Settings that turn them all off want no default, so they get no later one."""
_SWITCHES = [f"defaults.{name}" for name in (*_FIRST_SWITCHES, "toolchains", "repository")]
_BUILT_IN: dict[str, str | bool] = {
    **dict.fromkeys(("outside_read", "outside_write", "unknown", "unknown_read", "unknown_write"), "ask"),
    "mode": "enforce",
    "auto_approve": "off",
    "remember": True,
    "resident": True,
    **dict.fromkeys(_SWITCHES, True),
}
_RANK = {
    "pass": 0,
    "ask": 1,
    "deny": 2,
    "audit": 0,
    "enforce": 1,
    "edits": 0,
    "reads": 1,
    "off": 2,
    True: 0,
    False: 1,
}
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
        if "defaults.all" in flat:
            flat = dict.fromkeys(_SWITCHES, flat["defaults.all"]) | flat
        return {
            key: Value(value.lower() if isinstance(value, str) else value, self.source)
            for key, value in flat.items()
            if key in _BUILT_IN
        }

    def commands(self, key: str) -> list[CommandRule]:
        return [CommandRule(text, self.source) for text in self.rules.get("commands", {}).get(key, ())]


def needing_trust(rules: _Table) -> list[tuple[str, str]]:
    """Give each key and entry of a project's file that counts only once the user trusts the file."""
    found = [(key, entry) for key in ALLOWANCES for entry in rules.get(key, ())]
    found += [("commands.allow", rule) for rule in rules.get("commands", {}).get("allow", ())]
    return found + [
        ("tools.*.ignore", name) for name, tool in rules.get("tools", {}).items() if tool.get("ignore")
    ]


def _merged(layers: list[_Layer]) -> dict[str, Value]:
    """Give the values that the layers set or imply. A later layer overrides an earlier one.

    `unknown` implies `unknown_read` and `unknown_write`. Turning off `_FIRST_SWITCHES` implies `all = false`.
    """
    values = {key: value for layer in layers for key, value in layer.values().items()}
    implied = (
        dict.fromkeys(("unknown_read", "unknown_write"), values["unknown"]) if "unknown" in values else {}
    )
    first = [values.get(f"defaults.{name}") for name in _FIRST_SWITCHES]
    if first[0] and all(each and each.value is False for each in first):
        implied |= dict.fromkeys(_SWITCHES, first[0])
    return implied | values


def _layers(table: _Table, source: str, context: Context) -> Iterator[_Layer]:
    """Give a file's general rules, then its tables for this project from the widest to the narrowest."""
    yield _Layer(table, source)
    for folder in dict.fromkeys((*context.outer_tops, context.main, context.top, context.root)):
        for name, rules in table.get("projects", {}).items():
            if (
                folder
                and (folder != context.home or folder == context.root)
                and _names_project(name, folder, context)
            ):
                is_outer = folder != context.main and folder in context.outer_tops
                yield _Layer(_only_lists_that_restrict(rules) if is_outer else rules, source, folder)


def _only_lists_that_restrict(rules: _Table) -> _Table:
    """A repository within a project keeps that project's restrictions, but gains no allowance from it."""
    commands = {key: each for key, each in rules.get("commands", {}).items() if key != "allow"}
    return {key: rules[key] for key in GUARDS if key in rules} | {"commands": commands}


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
        self.commands = CommandRules([], [], [])
        self.tools: list[ToolEntry] = []
        """The floor's come first, then the user's, then a project's. See `entries_for_tool`."""
        self.log_file: str | None = None
        """The absolute path of the decision log, if the settings move it."""
        self.log_file_source = "built in"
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
        self._floor_limits_approval = False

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
        floor = list(_layers(_read_floor(), floor_file(), context))
        own = list(_layers(_read(file), file, context))
        settings._lay_floor(floor)
        settings._apply(own)
        settings._move_log((floor[0], own[0]), context)
        settings._add_programs(read_programs(_programs_beside(file)))
        settings.files += [each for path in (floor_file(), file) for each in (path, _programs_beside(path))]
        projects = ProjectSettings.around(context)
        for project in projects:
            layer = _Layer(validated_settings(project.file, project.content), project.file, project.folder)
            settings._tighten(layer)
            settings._widen_if_trusted(layer, project, context)
            settings.files += [project.file, project.programs_folder, *project.programs, trust_file()]
        if projects and context.main and context.main != context.top:
            # git doesn't copy an untracked file into a linked work tree, but its restrictions hold there too.
            main = ProjectSettings.read(context.main)
            settings.files.append(main.file)
            if all(main.content != project.content for project in projects):
                settings._tighten(_Layer(validated_settings(main.file, main.content), main.file, context.top))
        settings.files += settings.programs
        return settings

    def make_strict(self) -> None:
        """Drop every allowance, and auto-approval."""
        self.commands.allow.clear()
        if self.auto_approve is not AutoApprove.OFF:
            self.values["auto_approve"] = Value(AutoApprove.OFF.value, "--strict")
        self.lists |= {key: [] for key in ALLOWANCES}
        for key, (value, _) in self.values.items():
            if key.startswith("defaults.") or value == "pass":
                self.values[key] = Value("ask" if value == "pass" else False, "--strict")

    def allowing_commands(self, rules: Iterable[str]) -> "Settings":
        """Give the settings as they would be if the user added `rules` to `commands.allow`."""
        from copy import copy

        settings = copy(self)
        if not self._floor_limits_approval:
            added = (CommandRule(text, "a suggestion") for text in rules)
            settings.commands = self.commands._replace(allow=[*self.commands.allow, *added])
        return settings

    def why_auto_approved(self) -> str:
        """Say what an auto-approval rests on. A command that a rule allows is accepted, and not proven."""
        if self.commands.allow:
            return "each command is proven harmless or is under `commands.allow`"
        return "it is proven harmless"

    def action(self, key: str) -> Action:
        return Action(str(self.values[key].value))

    def outside(self, write: bool) -> Action:
        return self.action("outside_write" if write else "outside_read")

    def for_grave_changes(self) -> Action:
        """Give the action for a change that no allowance lifts, such as one to permgate's own files."""
        return stricter(Action.ASK, self.outside(write=True))

    def has_guards(self) -> bool:
        return any(map(self.lists.get, GUARDS))

    @property
    def remember(self) -> bool:
        return self.values["remember"].value is True

    @property
    def auto_approve(self) -> AutoApprove:
        return AutoApprove(str(self.values["auto_approve"].value))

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
        rules = [value for key, value in floor.items() if key not in ("resident", "remember", "auto_approve")]
        has_entries = self.has_guards() or bool(self.commands.ask or self.commands.deny)
        self._is_floored = has_entries or any(_RANK[each.value] for each in rules)
        self._floor_limits_approval = "auto_approve" in floor or any(
            "allow" in layer.rules.get("commands", ()) for layer in layers
        )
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
            self._add_restrictions(layer)
            self._add_allowances(layer)
            self._add_tools(layer, is_trusted=True)

    def _add_restrictions(self, layer: _Layer) -> None:
        self.commands.ask.extend(layer.commands("ask"))
        self.commands.deny.extend(layer.commands("deny"))
        for key in GUARDS:
            entries = self.lists[key]
            for text in layer.rules.get(key, ()):
                earlier = (each.text for each in entries if each.source == layer.source)
                entries.append(PathEntry(text, layer.source, layer.base, is_exception(text, earlier)))
                if text.lstrip().startswith("!") and not entries[-1].is_exception:
                    self.warnings.append(
                        f"{layer.source}: {key}: {text!r} is read as a file's name, because it is an "
                        'exception to no earlier entry of this file; for a name, write "./!"'
                    )

    def _add_allowances(self, layer: _Layer) -> None:
        for key in filter(layer.rules.get, ALLOWANCES):
            self.lists[key] += [PathEntry(text, layer.source, layer.base) for text in layer.rules[key]]
            if self.is_locked(key):
                self._ignore(layer.source, key, f"{floor_file()} sets the action for such paths")
        if not self._floor_limits_approval:
            self.commands.allow.extend(layer.commands("allow"))
        elif layer.commands("allow"):
            self._ignore(layer.source, "commands.allow", f"{floor_file()} sets what is auto-approved")

    def _add_tools(self, layer: _Layer, *, is_trusted: bool) -> None:
        may_hide = is_trusted and not self._is_floored
        for pattern, tool in layer.rules.get("tools", {}).items():
            keys: dict[str, Any] = {
                key: tuple(value) if isinstance(value, list) else value for key, value in tool.items()
            }
            if any(keys.values()) and (may_hide or not keys.get("ignore")):
                self.tools.append(ToolEntry(pattern, layer.source, may_hide, **keys))
            elif is_trusted and keys.get("ignore"):
                why = f"it could hide paths from the floor in {floor_file()}"
                self._ignore(layer.source, f'tools."{pattern}".ignore', why)

    def _move_log(self, layers: Iterable[_Layer], context: Context) -> None:
        """The first layer that names a log wins."""
        for layer in layers:
            if (text := layer.rules.get("log_file")) and self.log_file:
                self._ignore(layer.source, "log_file", f"{floor_file()} sets it")
            elif text:
                path = with_variables(text.strip(), context.user)
                self.log_file = context.home + path[1:] if path.startswith("~") else path
                self.log_file_source = layer.source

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
        for key in filter(layer.rules.get, ("projects", "log_file")):
            self._ignore(layer.source, key, only_tighten)
        self._add_restrictions(layer)

    def _widen_if_trusted(self, layer: _Layer, project: ProjectSettings, context: Context) -> None:
        widening = dict(needing_trust(layer.rules))
        if not (widening or project.programs or layer.rules.get("tools")):
            return
        # Work trees of one repository share the trust in their main checkout's files.
        in_main = [context.main + project.folder.removeprefix(context.top)] if context.main else []
        try:
            trust = project.trust(*in_main)
        except PermgateError as error:
            trust = None
            self.warnings.append(str(error))
        self._add_tools(layer, is_trusted=bool(trust))
        if trust:
            self._add_allowances(layer)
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
