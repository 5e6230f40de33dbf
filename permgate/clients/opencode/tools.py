"""opencode's tools."""

import os

from permgate.clients.searches import finds, greps
from permgate.clients.spelling import both_readings
from permgate.clients.toolbox import Patch, Shell, Toolbox, may_use, reads, writes
from permgate.results import Kind

TOOLS = Toolbox(
    {
        "bash": Shell(("workdir",)),
        "read": reads("filePath"),
        "write": writes("filePath"),
        "edit": writes("filePath"),
        "apply_patch": Patch("patchText"),
        "glob": finds("path"),
        "grep": greps("path", glob=("include",)),
        "lsp": may_use("filePath", Kind.READ),
    },
    aliases={"list": finds("path"), "multiedit": writes("filePath"), "patch": Patch("patchText")},
    # Joining a relative path to the directory collapses its `..`. Some tools open an absolute one as it is.
    spelling=lambda path, cwd, home: (
        both_readings(path) if path.startswith("/") else [os.path.normpath(path)]
    ),
    mcp=".*_.*",  # SERVER_TOOL
    doing_more=("lsp",),
)
