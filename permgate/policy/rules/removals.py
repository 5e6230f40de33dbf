"""Object to removing the root, its history, a work tree or a temp directory. No allowance covers that."""

import os
import re
from collections.abc import Iterator

from permgate.paths import within
from permgate.paths.known import macos_temp_folder
from permgate.policy.context import Context
from permgate.policy.decision import Action, Objection, Remedy, Severity
from permgate.policy.inspection import Inspection, Target
from permgate.policy.names import folded, is_any_name, known_directory
from permgate.policy.rules.defaults import temp_directories
from permgate.policy.settings.merge import Settings
from permgate.results import Access, Place
from permgate.values import TOKEN, is_known, shown

_HISTORY = r"(.*)/\.git(?:/(?:objects(?:/pack)?|refs(?:/heads)?|head))?"


def objection(target: Target, settings: Settings) -> Objection | None:
    """`target` is a place that is removed."""
    if _is_history(target.place.pattern, target.context):
        why = ", which git needs for the project's history"
        return target.objection(Action.ASK, Severity.DELETE, why, Remedy.REMOVE_LESS)
    return None if target.is_one_path or target.is_computed_by_script() else _to_loss(target, settings)


def objections_to_globs(
    context: Context, inspection: Inspection, access: Access, settings: Settings
) -> Iterator[Objection | None]:
    """Judge each glob itself. Its matches are judged one by one, which doesn't show that they are all."""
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


def _is_history(path: str, context: Context) -> bool:
    """Say whether `path` is the `.git` of one of the project's work trees, or a vital part of it."""
    if not (found := re.fullmatch(_HISTORY, folded(path))):
        return False
    return found[1] in map(folded, context.project_folders) and context.may_have(path)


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
        # Plain files that are removed one by one, as in a loop, have most likely been picked by some test.
        takes_all = target.access.reach.descends or target.access.word.endswith("*")
        return "which may be all that is in the project root" if takes_all else None
    if _is_history(top, target.context) and target.access.reach.descends:
        return "which may be all of the project's history"
    if is_temp:
        return "all that is in a temp directory"
    return "all that is in a work tree" if top in target.context.linked_work_trees else None
