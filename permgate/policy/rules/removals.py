"""Removals that no allowance for writing was meant to cover."""

import os

from permgate.paths import within
from permgate.policy.context import Site
from permgate.policy.names import is_any_name, known_directory
from permgate.policy.rules.defaults import temp_directories
from permgate.results import Place, Reach
from permgate.values import BELOW, TOKEN, is_known


def what_is_lost(place: Place, reach: Reach, site: Site) -> str | None:
    """Name the root, work tree or temp directory that goes if `place` is removed."""
    top = known_directory(place.pattern)
    is_temp = place.is_outside and top in temp_directories(site, site.environment)
    if not is_known(place.pattern):
        # A number or a hash names one file, which the command has most likely made.
        names = place.pattern[len(top) :].strip("/").split("/")
        is_all = all(is_any_name(name) and TOKEN not in name for name in names)
        if is_all and top == site.root:
            # Unlike `rm -rf ./*`, `find . -delete` takes the hidden files and the repository too.
            is_search = BELOW in place.pattern and reach.descends
            return "which may be all that is in the project root" if is_search else None
        if is_all and (is_temp or top in site.linked_trees):
            return f"all that is in a {'temp directory' if is_temp else 'work tree'}"
        return None
    if within(top, site.root):
        return "the project root" if top == site.root else f"which holds the project root {site.root}"
    if tree := next((tree for tree in site.linked_trees if within(top, tree)), None):
        return "a work tree" if top == tree else f"which holds the work tree {os.path.basename(tree)}"
    return "a whole temp directory" if is_temp else None
