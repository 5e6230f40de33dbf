"""Codex's tools, by the names that its hook is given."""

import os

from permgate.clients.toolbox import Patch, Shell, Toolbox, reads


def _spelled(path: str, cwd: str, home: str) -> list[str]:
    # `..` is collapsed as text, even where it undoes a symlink in the call's own directory.
    return [os.path.normpath(os.path.join(cwd, path) if cwd.startswith("/") else path)]


TOOLS = Toolbox(
    {"Bash": Shell(), "apply_patch": Patch("command", "input"), "view_image": reads("path")},
    spelling=_spelled,
)
