"""Qwen Code's tools."""

import re

from permgate.clients.searches import globs, greps
from permgate.clients.spelling import both_readings, with_home
from permgate.clients.toolbox import Shell, Toolbox, lists, may_use, reads, writes
from permgate.results import Kind

_GREP = greps("path", glob=("glob", "include"), skips_hidden=True)


def _spelled(path: str, cwd: str, home: str) -> list[str]:
    """Qwen Code removes a backslash that would escape the next character in a shell."""
    return both_readings(with_home(re.sub(r"""\\([][ \t(){};|*?$`'"#&<>!~,])""", r"\1", path.strip()), home))


TOOLS = Toolbox(
    {
        "run_shell_command": Shell(("directory",)),
        "monitor": Shell(("directory",)),
        "read_file": reads("file_path", "absolute_path"),
        "write_file": writes("file_path"),
        "edit": writes("file_path"),
        "notebook_edit": writes("notebook_path"),
        "list_directory": lists("path"),
        "glob": globs("path"),
        "grep_search": _GREP,
        "lsp": may_use("filePath", Kind.READ),
        "zoom_image": may_use("file_path", Kind.READ),
        "display_image": may_use("file_path", Kind.READ),
    },
    aliases={
        "replace": writes("file_path"),
        "search_file_content": _GREP,
        "read_many_files": globs(patterns=("paths", "include"), opens=True),
    },
    spelling=_spelled,
    doing_more=("lsp",),
)
