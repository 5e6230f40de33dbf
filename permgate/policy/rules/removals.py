"""Object to removing the root, a work tree or a temp directory. No allowance covers that."""

import os
from collections.abc import Iterator

from permgate.paths import within
from permgate.paths.known import macos_temp_folder
from permgate.policy.context import Context
from permgate.policy.decision import Action, Objection, Remedy, Severity
from permgate.policy.inspection import Inspection, Target
from permgate.policy.names import is_any_name, known_directory
from permgate.policy.rules.defaults import temp_directories
from permgate.policy.settings.merge import Settings
from permgate.results import Access, Place
from permgate.values import BELOW, TOKEN, is_known, shown


def objection(target: Target, settings: Settings) -> Objection | None:
    """`target` is a place that is removed."""
    return None if target.is_one_path or target.is_computed_by_script() else _to_loss(target, settings)


def objections_to_globs(
    context: Context, inspection: Inspection, access: Access, settings: Settings
) -> Iterator[Objection | None]:
    """A glob's matches are judged one by one, but only the glob shows that they fill a whole directory."""
    for glob in access.globs:
        place = Place(shown(glob), glob, not within(context.root, glob), is_removed=True)
        yield _to_loss(Target(context, inspection, access, place), settings)


def _to_loss(target: Target, settings: Settings) -> Objection | None:
    place = target.place
    top = known_directory(place.pattern)
    is_temp = place.is_outside and top in (*temp_directories(target.context), macos_temp_folder(top))
    lost = (
        _tree_lost(top, target.context, is_temp)
        if is_known(place.pattern)
        else _content_lost(target, top, is_temp)
    )
    action = settings.for_grave_changes() if place.is_outside else Action.ASK
    return target.objection(action, Severity.DELETE, f", {lost}", Remedy.REMOVE_LESS) if lost else None


def _tree_lost(top: str, context: Context, is_temp: bool) -> str | None:
    """Name what goes if the directory `top` is removed."""
    if within(top, context.root):
        return "the project root" if top == context.root else f"which holds the project root {context.root}"
    for work_tree in context.linked_work_trees:
        if within(top, work_tree):
            name = os.path.basename(work_tree)
            return "a work tree" if top == work_tree else f"which holds the work tree {name}"
    return "a whole temp directory" if is_temp else None


def _content_lost(target: Target, top: str, is_temp: bool) -> str | None:
    """Name what goes if the target, a pattern under `top`, may stand for all that is in that directory."""
    pattern = target.place.pattern
    # A number or a hash names one file, which the command has most likely made.
    if not all(is_any_name(name) and TOKEN not in name for name in pattern[len(top) :].strip("/").split("/")):
        return None
    if top == target.context.root:
        # Unlike `rm -rf ./*`, `find . -delete` takes the hidden files and the repository too.
        is_search = BELOW in pattern and target.access.reach.descends
        return "which may be all that is in the project root" if is_search else None
    if is_temp:
        return "all that is in a temp directory"
    return "all that is in a work tree" if top in target.context.linked_work_trees else None
