"""Cursor's tools. Its hook is given `file_path`, and its transcripts have `path` and more names."""

from permgate.clients.searches import finds, greps
from permgate.clients.spelling import both_readings, with_home
from permgate.clients.toolbox import Patch, Shell, Toolbox, deletes, lists, reads, writes

_SHELL = Shell(("cwd", "working_directory"))

TOOLS = Toolbox(
    {
        "Shell": _SHELL,
        "Read": reads("file_path", "path"),
        "Write": writes("file_path", "path"),
        "Delete": deletes("file_path", "path"),
        "Grep": greps("file_path", "path"),
    },
    aliases={
        "Bash": _SHELL,
        "StrReplace": writes("file_path", "path"),
        "ReadFile": reads("file_path", "path"),
        "EditNotebook": writes("target_notebook"),
        "ApplyPatch": Patch("input"),
        "rg": greps("path"),
        "LS": lists("path", "target_directory"),
        "Glob": finds("target_directory", "path"),
    },
    spelling=lambda path, cwd, home: both_readings(with_home(path, home)),
    mcp="MCP:.*",
)
