"""Object to changing permgate's own files, or those that register its hook."""

import os
import sys
from collections.abc import Sequence

import permgate
from permgate.clients.table import CLIENT_FILES
from permgate.policy.context import Context
from permgate.policy.decision import Objection, Remedy, Severity
from permgate.policy.guarded import Guarded
from permgate.policy.inspection import Relation, Target
from permgate.policy.names import is_any_name
from permgate.policy.settings.merge import Settings
from permgate.policy.settings.project import PROJECT_FILE, PROJECT_FOLDER
from permgate.results import Untracked
from permgate.storage import cache_directory, floor_file, settings_file, state_directory
from permgate.values import BELOW, is_known


def protected_files(context: Context, settings: Settings) -> list[str]:
    """Give all that self-protection guards, in each work tree too, whether it exists or not."""
    files = _settings_files(context, context.project_folders, context.homes) + _own_files(context, settings)
    return list(dict.fromkeys(each for path in files for each in context.spellings(path)))


def _settings_files(context: Context, projects: Sequence[str], homes: Sequence[str]) -> list[str]:
    files = [f"{top}/{name}" for top in projects for name in (PROJECT_FILE, PROJECT_FOLDER)]
    for client in CLIENT_FILES.values():
        folders = [client.user_folder(home, context.environment) for home in homes]
        for folder in folders + [f"{top}/{client.project_folder}" for top in projects]:
            files += [f"{folder}/{name}" for name in (client.hook_file, *client.switches)]
    return files


class Protection:
    """Guards the files that decide whether, and how, the hook runs for one root and in its work trees."""

    def __init__(self, context: Context, settings: Settings) -> None:
        self._action = settings.for_grave_changes()
        managed = [client.managed_file for client in CLIENT_FILES.values() if client.managed_file]
        others = _own_files(context, settings) + managed
        self._files = _ProtectedFiles(context, {context.root, context.top}, context.homes, others)

    def objection(self, target: Target) -> Objection | None:
        """`target` is a place that may be changed."""
        file = self._files.threatened(target) or _threatened_in_other_work_tree(target)
        if file is None:
            return None
        problem = f"may {'take away' if isinstance(target.access.reach, Untracked) else 'write'} {file}"
        if target.place.is_removed:
            problem = target.described() + ("" if target.place.pattern == file else f", and with it {file}")
        problem += ", which controls permgate or its hook"
        return Objection(self._action, Severity.DENIED, target.access, problem, Remedy.ONLY_THE_USER, file)


def _threatened_in_other_work_tree(target: Target) -> str | None:
    context = target.context
    # Removing a whole work tree has a rule of its own.
    path = os.path.dirname(target.place.pattern) if target.place.is_removed else target.place.pattern
    top = context.filesystem.afresh().work_tree(path)
    if top is None or top == context.top or top not in (context.main, *context.linked_work_trees):
        return None
    return _ProtectedFiles(context, {top}).threatened(target)


class _ProtectedFiles:
    """The settings and hook files of some projects and homes, and any `others`."""

    def __init__(
        self, context: Context, projects: set[str], homes: Sequence[str] = (), others: Sequence[str] = ()
    ) -> None:
        files = [*_settings_files(context, list(projects), homes), *others]
        self._hook_folders: set[str] = set()
        """Those that hold a hook file directly, so that copying a tree into one could replace it."""
        for client in CLIENT_FILES.values():
            folders = [client.user_folder(home, context.environment) for home in homes]
            for folder in folders + [f"{top}/{client.project_folder}" for top in projects]:
                self._hook_folders.update(context.spellings(os.path.dirname(f"{folder}/{client.hook_file}")))
        self._files = Guarded(each for path in files for each in context.spellings(path))

    def threatened(self, target: Target) -> str | None:
        """Give a protected file that the access may change."""
        pattern, reach, has = target.place.pattern, target.access.reach, target.context.has
        if file := aimed_at(self._files, target):
            return file
        folder = pattern.removesuffix(f"/{BELOW}") if reach.descends else pattern
        if (
            folder in self._hook_folders
            and (reach.opens or reach.descends)
            and not isinstance(reach, Untracked)
        ):
            return self._files.by_name(folder)[0].guarded
        for hit in self._files.held(target):
            if has(hit.guarded) and _may_change_any_file(target):
                return hit.guarded
        return None


def aimed_at(files: Guarded, target: Target) -> str | None:
    """Give the one of `files` that the target names, or is in."""
    # A name that is wholly unknown is no sign that a guarded file is being created.
    is_vague = any(map(is_any_name, target.place.pattern.split("/")))
    for hit in files.named(target):
        if hit.relation is Relation.IS_IN or not is_vague or target.context.has(hit.guarded):
            return hit.guarded
    return None


def _may_change_any_file(target: Target) -> bool:
    """Say whether a write to a tree, or to names found in it, may well change a file's content."""
    place, reach = target.place, target.access.reach
    if is_known(place.pattern) or reach.descends:
        return place.is_removed or reach.opens
    if place.is_removed or not target.is_any_file:
        return True
    # Edits across the sources, as after `grep -l` or `git ls-files`, are everyday work.
    search = target.search_behind()
    return search is not None and not (search.opens or search.skips_ignored)


def _own_files(context: Context, settings: Settings) -> list[str]:
    files = [os.path.dirname(floor_file()), *filter(None, [settings.log_file])]
    files += [
        f"{home}/{base}/permgate" for home in context.homes for base in (".config", ".cache", ".local/state")
    ]
    if not context.environment:  # the project is on another machine
        return files
    package = os.path.dirname(os.path.abspath(permgate.__file__))
    # A checkout of permgate is someone's project, but an installed copy is the hook itself.
    code = package if os.path.dirname(package).endswith("-packages") else f"{package}/bin/permgate"
    script = os.path.join(os.path.dirname(sys.executable), "permgate")
    folders = [os.path.dirname(settings_file()), cache_directory(), state_directory()]
    return [*files, *folders, settings_file(), code, script]
