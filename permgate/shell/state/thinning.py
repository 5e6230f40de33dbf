"""Thin out the directories that the shell may be in, when a run of `cd`s that may fail has doubled them."""

from permgate.paths import within
from permgate.shell.files.overlay import Overlay
from permgate.shell.state.joining import distinct
from permgate.shell.state.world import World
from permgate.values import BELOW

CROWD = 24


def thinned(worlds: list[World], overlay: Overlay, root: str) -> list[World]:
    """Keep the shallowest directories. A deeper one that the disk lacks becomes "somewhere below".

    That loses no escape: such a directory holds no symlink, and `..` is taken to climb out of it at once.
    """
    directories = sorted({world.cwd for world in worlds}, key=lambda path: (path.count("/"), path))
    if len(directories) <= CROWD or overlay.links or overlay.copies:
        return worlds
    vague = {}
    for directory in directories[CROWD // 2 :]:
        anchor = directory
        while within(root, anchor) and anchor != root and not overlay.filesystem.exists(anchor):
            anchor = anchor.rpartition("/")[0] or "/"
        if anchor != directory:
            vague[directory] = f"{anchor.rstrip('/')}/{BELOW}"
    return distinct([
        world.below(vague[world.cwd]) if world.cwd in vague and world.cwd == world.logical_cwd else world
        for world in worlds
    ])  # fmt: skip
