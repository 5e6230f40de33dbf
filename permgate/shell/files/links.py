"""The symlinks that a search such as `grep -R` would follow out of the project."""

from collections import deque
from collections.abc import Callable

from permgate.limits import SEARCHED_NAMES
from permgate.paths import patterns
from permgate.results import Reach
from permgate.shell.files.overlay import Overlay
from permgate.shell.state.world import World


def links_out(
    overlay: Overlay, world: World, top: str, reach: Reach, is_inside: Callable[[str], bool]
) -> list[str]:
    """Give where the links under the resolved `top` lead outside. The nearest names are looked at first."""
    found = []
    pending, seen, looked_at = deque([top]), {top}, 0
    while pending and looked_at < SEARCHED_NAMES:
        directory = pending.popleft()
        entries = {
            **overlay.filesystem.entries(directory),
            **dict.fromkeys(overlay.new_names(world, directory), "link"),
        }
        looked_at += 4 + len(entries)
        overlay.steps.spend(2 + len(entries) // 2)
        for name, kind in entries.items():
            if kind == "file" or name == ".git" or (reach.skips_hidden and name[0] == "."):
                continue
            if any(patterns.matches(pattern.rstrip("/"), name) for pattern in reach.skips):
                continue
            path = f"{directory.rstrip('/')}/{name}"
            for resolved in overlay.resolve(world, path) if kind == "link" else [path]:
                if not is_inside(resolved):
                    found.append(resolved)
                elif resolved not in seen:
                    seen.add(resolved)
                    pending.append(resolved)
    return found
