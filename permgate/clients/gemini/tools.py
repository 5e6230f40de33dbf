"""Gemini CLI's tools. Where a tool has several fields, all but the first are from older versions."""

import os

from permgate.clients.searches import finds, globs, greps
from permgate.clients.spelling import percent_decoded
from permgate.clients.toolbox import Shell, Toolbox, lists, reads, writes

_GREP = greps("dir_path", "path", glob=("include_pattern", "include"), skips_hidden=True)


def _spelled(path: str, cwd: str, home: str) -> list[str]:
    """A leading `@` is dropped unless such a file exists, and escapes are decoded unless one is invalid."""
    path = path.replace("\0", "")
    names = [path, path[1:].lstrip("/")] if path.startswith("@") else [path]
    return [os.path.normpath(each) for name in names for each in (name, percent_decoded(name))]


TOOLS = Toolbox(
    {
        "run_shell_command": Shell(("dir_path", "directory")),
        "read_file": reads("file_path", "absolute_path"),
        "write_file": writes("file_path"),
        "replace": writes("file_path"),
        "list_directory": lists("dir_path", "path"),
        "glob": finds("dir_path", "path"),
        "grep_search": _GREP,
    },
    aliases={
        "search_file_content": _GREP,
        "read_many_files": globs(patterns=("include", "paths"), opens=True),
    },
    spelling=_spelled,
    mcp="mcp_.*",
)
