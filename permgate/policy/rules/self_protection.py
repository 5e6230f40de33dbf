"""Object to changing permgate's own files, those that register its hook, or those that run code later."""

import os
import sys
from collections.abc import Iterable, Iterator

import permgate
from permgate.clients.files import ClientFiles
from permgate.clients.table import CLIENT_FILES
from permgate.policy.context import Context
from permgate.policy.decision import Objection, Remedy, Severity
from permgate.policy.guarded import Guarded
from permgate.policy.inspection import Relation, Target
from permgate.policy.names import is_any_name
from permgate.policy.rules.runs_later import files_run_later, fills_git_folder, is_package_setup
from permgate.policy.settings.merge import Settings
from permgate.policy.settings.project import PROJECT_FILE, PROJECT_FOLDER
from permgate.results import Untracked
from permgate.storage import cache_directory, floor_file, settings_file, state_directory
from permgate.values import BELOW, is_known


def protected_files(context: Context, settings: Settings, folders: Iterable[str] = ()) -> list[str]:
    """Give the files that control permgate or its hook, whether they exist or not.

    They are the user's and those of `folders`, which by default are the root and every work tree.
    """
    folders = folders or context.project_folders
    files = [f"{top}/{name}" for top in folders for name in (PROJECT_FILE, PROJECT_FOLDER)]
    for client, folder in _client_folders(context, folders):
        files += [f"{folder}/{name}" for name in (client.hook_file, *client.switches)]
    return _spellings(context, files + _own_files(context, settings))


def _client_folders(context: Context, folders: Iterable[str]) -> Iterator[tuple[ClientFiles, str]]:
    for client in CLIENT_FILES.values():
        yield from ((client, client.user_folder(home, context.environment)) for home in context.homes)
        yield from ((client, f"{top}/{client.project_folder}") for top in folders)


def _spellings(context: Context, paths: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(each for path in paths for each in context.spellings(path)))


class Protection:
    def __init__(self, context: Context, settings: Settings) -> None:
        self._context, self._settings = context, settings
        self._action = settings.for_grave_changes()
        self._files: dict[str | None, _ProtectedFiles] = {}
        """By the work tree that a change is in, since a repository may have many."""

    def objection(self, target: Target) -> Objection | None:
        """`target` is a place that may be changed."""
        pattern, is_removed = target.place.pattern, target.place.is_removed
        # Removing a whole work tree has a rule of its own.
        top = self._context.any_work_tree_of(os.path.dirname(pattern) if is_removed else pattern)
        if top not in self._files:
            self._files[top] = _ProtectedFiles(self._context, self._settings, top)
        files = self._files[top]
        file = files.threatened(target)
        if file and file in files.controlling:
            problem = f"may {'take away' if isinstance(target.access.reach, Untracked) else 'write'} {file}"
            if is_removed:
                problem = target.described() + ("" if pattern == file else f", and with it {file}")
            problem += ", which controls permgate or its hook"
            return Objection(
                self._action, Severity.DENIED, target.access, problem, Remedy.ONLY_THE_USER, file
            )
        if not (file or fills_git_folder(target, top)):
            return None
        is_for_git = not file or "/.git/" in file
        if is_for_git and is_package_setup(target):
            return None
        why = f", which can make {'git' if is_for_git else 'a client'} run code later"
        return target.objection(self._action, target.severity, why, Remedy.RUNS_LATER)


class _ProtectedFiles:
    """Those of the user, of the project and of the work tree `top`, which may be another repository's."""

    def __init__(self, context: Context, settings: Settings, top: str | None) -> None:
        folders = list(filter(None, dict.fromkeys((context.root, context.top, top))))
        own = [folder for folder in folders if folder in context.project_folders]
        managed = [client.managed_file for client in CLIENT_FILES.values() if client.managed_file]
        self.controlling = dict.fromkeys(
            protected_files(context, settings, own) + _spellings(context, managed)
        )
        """Those that control permgate or its hook. The others run code later."""
        self._all = Guarded([*self.controlling, *_spellings(context, files_run_later(context, folders))])
        hook_files = (f"{folder}/{client.hook_file}" for client, folder in _client_folders(context, own))
        self._hook_folders = _spellings(context, map(os.path.dirname, hook_files))
        """Those that hold a hook file directly, so that copying a tree into one could replace it."""

    def threatened(self, target: Target) -> str | None:
        """Give a protected file that the access may change."""
        pattern, reach, has = target.place.pattern, target.access.reach, target.context.has
        for hit in self._all.named(target):
            # A name that is wholly unknown is no sign that a protected file is being created.
            is_vague = any(map(is_any_name, pattern.split("/")))
            if hit.relation is Relation.IS_IN or not is_vague or has(hit.guarded):
                return hit.guarded
        folder = pattern.removesuffix(f"/{BELOW}") if reach.descends else pattern
        if (
            folder in self._hook_folders
            and (reach.opens or reach.descends)
            and not isinstance(reach, Untracked)
        ):
            return self._all.by_name(folder)[0].guarded
        for hit in self._all.held(target):
            if hit.guarded in self.controlling and has(hit.guarded) and _may_change_any_file(target):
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
