"""Claude Code's tools."""

import os

from permgate.clients.searches import globs, greps
from permgate.clients.spelling import with_home
from permgate.clients.toolbox import Shell, Toolbox, lists, may_use, reads, writes
from permgate.results import Kind

TOOLS = Toolbox(
    {
        "Bash": Shell(),
        "Monitor": Shell(instead="ws"),
        "Read": reads("file_path"),
        "Write": writes("file_path"),
        "Edit": writes("file_path"),
        "NotebookEdit": writes("notebook_path"),
        "Grep": greps("path"),
        "Glob": globs("path"),
        "LSP": may_use("filePath", Kind.READ),
        "EnterWorktree": may_use("path", Kind.CHDIR),
        "Workflow": may_use("scriptPath", Kind.READ),
    },
    aliases={"MultiEdit": writes("file_path"), "NotebookRead": reads("notebook_path"), "LS": lists("path")},
    spelling=lambda path, cwd, home: [os.path.normpath(with_home(path.strip(), home))],
    doing_more=("LSP", "EnterWorktree", "Workflow"),
)
