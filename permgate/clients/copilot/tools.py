"""Copilot CLI's tools. A hook that is registered as `PreToolUse` gets them under Claude Code's names."""

from permgate.clients.searches import finds, greps
from permgate.clients.toolbox import Patch, Shell, Toolbox, reads, views_or_edits, writes

_GREP, _GLOB = greps("paths", "path"), finds("paths", "path")

TOOLS = Toolbox(
    {
        "bash": Shell(),
        "view": reads("path"),
        "create": writes("path"),
        "edit": writes("path"),
        "apply_patch": Patch("input"),
        "grep": _GREP,
        "rg": _GREP,
        "glob": _GLOB,
    },
    aliases={"str_replace_editor": views_or_edits},
    mcp=".*-.*",  # SERVER-TOOL
)
CLAUDES_NAMES = {
    "Bash": "bash",
    "Read": "view",
    "Write": "create",
    "Edit": "edit",
    "Grep": "grep",
    "Glob": "glob",
}
