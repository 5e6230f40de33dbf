"""Notice writes to permgate's own files, and to those that register its hook."""

import os
import sys

from permgate.clients.table import CLIENT_FILES
from permgate.policy.context import Site
from permgate.policy.guarded import Guarded, Relation
from permgate.policy.inspection import Inspection
from permgate.policy.names import is_any_name
from permgate.policy.settings.project import PROJECT_FILE, PROJECT_FOLDER
from permgate.results import Access, Place
from permgate.storage import cache_directory, floor_file, settings_file, state_directory
from permgate.values import BELOW, is_known


class Protection:
    """The files that decide whether, and how, the hook runs for one root and in its work trees."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._of_root = _Controls(site, {site.root, site.top}, site.homes, _own_files(site))

    def threatened(self, inspection: Inspection, access: Access, place: Place) -> str | None:
        """Give a protected file that the writing `access` may change."""
        site = self._site
        if file := self._of_root.threatened(inspection, access, place):
            return file
        tree = site.filesystem.afresh().work_tree(os.path.dirname(place.pattern))
        if tree is None or tree == site.top or tree not in (site.main, *site.linked_trees):
            return None
        return _Controls(site, {tree}, (), []).threatened(inspection, access, place)


class _Controls:
    """The settings and hook files of some projects and homes, and any `others`."""

    def __init__(self, site: Site, tops: set[str], homes: tuple[str, ...], others: list[str]) -> None:
        self._site = site
        files = [f"{top}/{name}" for top in tops for name in (PROJECT_FILE, PROJECT_FOLDER)] + others
        folders = []
        for client in CLIENT_FILES.values():
            projects = [f"{top}/{client.project_folder}" for top in tops]
            for folder in (*(client.user_folder(home, site.environment) for home in homes), *projects):
                files += [f"{folder}/{name}" for name in (client.hook_file, *client.switches)]
                folders += [folder] if "/" not in client.hook_file else []
        self._files = Guarded(site, (each for path in files for each in site.spellings(path)))
        self._folders = {each for path in folders for each in site.spellings(path)}

    def threatened(self, inspection: Inspection, access: Access, place: Place) -> str | None:
        for hit in self._files.named(access, place):
            # A name that is wholly unknown is no sign that a protected file is being created.
            is_aimed = hit.relation is Relation.IS_IN or not any(map(is_any_name, place.pattern.split("/")))
            if is_aimed or self._site.has(hit.guarded):
                return hit.guarded
        whole = place.pattern.removesuffix(f"/{BELOW}") if access.reach.descends else place.pattern
        if whole in self._folders and (access.reach.opens or access.reach.descends):
            return self._files.by_name(whole)[0].guarded
        for hit in self._files.held(inspection, access, place):
            if self._site.has(hit.guarded) and _may_change_any_file(inspection, access, place):
                return hit.guarded
        return None


def _may_change_any_file(inspection: Inspection, access: Access, place: Place) -> bool:
    """Say whether a write to a tree, or to names found in it, may well change a file's content."""
    if is_known(place.pattern) or access.reach.descends:
        return place.is_removed or access.reach.opens
    if place.is_removed or not is_any_name(place.pattern.rpartition("/")[2]):
        return True
    # Edits across the sources, as after `grep -l` or `git ls-files`, are everyday work.
    search = inspection.search_behind(place)
    return search is not None and not (search.opens or search.skips_ignored)


def _own_files(site: Site) -> list[str]:
    floor = os.path.dirname(floor_file())
    usual = [
        f"{home}/{base}/permgate" for home in site.homes for base in (".config", ".cache", ".local/state")
    ]
    if not site.environment:
        return [floor, *usual]
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    # A checkout of permgate is someone's project, but an installed copy is the hook itself.
    code = package if os.path.dirname(package).endswith("-packages") else f"{package}/bin/permgate"
    script = os.path.join(os.path.dirname(sys.executable), "permgate")
    folders = [os.path.dirname(settings_file()), cache_directory(), state_directory()]
    return [floor, *usual, *folders, settings_file(), code, script]
