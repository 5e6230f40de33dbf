"""The files that a patch in Codex's format names, for its file tool and for the `apply_patch` program."""

import re
from typing import NamedTuple

_HEADER = r"(?m)^([^\S\n]*+)\*\*\* (Add File|Update File|Delete File|Move to):[^\S\n]*+(.+)"


class PatchedFile(NamedTuple):
    path: str
    span: tuple[int, int]
    is_removed: bool


def patched_files(patch_text: str) -> list[PatchedFile]:
    files: list[PatchedFile] = []
    action = ""
    for header in re.finditer(_HEADER, patch_text):
        if header[1] and action in ("Update File", "Move to"):
            continue  # an indented header in an update is a line of context
        if (action, header[2]) == ("Update File", "Move to"):
            files[-1] = files[-1]._replace(is_removed=True)
        action = header[2]
        files.append(PatchedFile(header[3].strip(), header.span(3), action == "Delete File"))
    return files
