"""pi's tools."""

import os
import re

from permgate.clients.searches import finds, greps
from permgate.clients.spelling import percent_decoded, with_home
from permgate.clients.toolbox import Shell, Toolbox, lists, reads, writes


def _spelled(path: str, cwd: str, home: str) -> list[str]:
    path = re.sub("[\xa0\u2000-\u200a\u202f\u205f\u3000]", " ", path).removeprefix("@")
    if url := re.match(r"file://[^/]*([^?#]*)", path):
        path = percent_decoded(re.sub(r"[\t\r\n]", "", url[1]).replace("\\", "/")) or "/"
    return [os.path.normpath(with_home(path, home))]


TOOLS = Toolbox(
    {
        "bash": Shell(),
        "read": reads("path", "file_path"),
        "write": writes("path", "file_path"),
        "edit": writes("path", "file_path"),
        "ls": lists("path"),
        "grep": greps("path"),
        "find": finds("path"),
    },
    spelling=_spelled,
)
