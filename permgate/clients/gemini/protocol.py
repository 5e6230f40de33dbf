"""Gemini CLI's hook. It never asks: a headless Gemini hangs on that, and a hook can't tell if it is one."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from permgate.clients.call import Call
from permgate.clients.client import TIMEOUT_SECONDS, Client, Hook, is_found
from permgate.clients.gemini import FILES
from permgate.clients.gemini.tools import TOOLS
from permgate.clients.payload import Json, strings_at, value_at
from permgate.clients.session_records import records_with
from permgate.clients.settings_files import (
    checks_folder_trust,
    folder_trust,
    included_directories,
    read_commented_json,
    turned_off_by,
)
from permgate.paths import Disk

_WORKSPACE_LIST = r"(?s)<session_context>.*?\n- \*\*Workspace Directories:\*\*\n((?:  - /[^\n]*\n)+)"
_MOST_DIRECTORIES = 2000
"""For `replace`, Gemini searches 50 directories, but doesn't count those that git ignores."""


class Gemini(Client):
    name = "gemini"
    title = "Gemini CLI"
    programs = ("gemini",)
    files, tools = FILES, TOOLS
    event = "BeforeTool"
    project_variable = "GEMINI_PROJECT_DIR"
    takes_comments = True
    after_project_install = "Start Gemini CLI in this very directory and trust it, or it skips the hook."

    def read(self, payload: Json) -> Call | None:
        call = super().read(payload)
        if call is None or call.tool != "replace" or value_at(payload, "tool_input", "old_string") == "":
            return call
        found = [
            use._replace(path=path) for use in call.uses for path in _same_name_below(use.path, call.cwd)
        ]
        return call._replace(uses=(*call.uses, *found))

    def added_directories(self, payload: Json, root: str) -> list[str]:
        added = included_directories(self.hook_file(), self.hook_file(root))
        # Only the client's opening message counts: later text may come from the model or from a file.
        opening = next(records_with(payload.get("transcript_path"), b'"content"'), None)
        parts = value_at(opening, "content") if value_at(opening, "type") == "user" else None
        prose = value_at(parts[0], "text") if isinstance(parts, list) and parts else None
        listed = re.match(_WORKSPACE_LIST, prose) if isinstance(prose, str) else None
        return added + [line.removeprefix("  - ") for line in (listed[1].splitlines() if listed else ())]

    def answer(self, action: str, reason: str) -> Json:
        return {"decision": action, "reason": reason}

    def handler(self, command: str, event: str) -> Json:
        return {"type": "command", "name": "permgate", "command": command, "timeout": TIMEOUT_SECONDS * 1000}

    def selects(self, matcher: str, tool: str) -> bool:
        return is_found(matcher, tool)

    def obstacles(self, project: str, *, is_managed: bool) -> list[str]:
        defaults = f"{self.managed_folder}/system-defaults.json"
        ranked = [defaults, self.hook_file(), self.hook_file(project), self.files.managed_file]
        return turned_off_by(ranked, "hooksConfig.enabled", when=False) + [
            f"{file} lists permgate in hooksConfig.disabled; take it out"
            for file in ranked
            if "permgate" in " ".join(strings_at(read_commented_json(file), "hooksConfig", "disabled"))
        ]

    def cautions(self, hook: Hook, project: str) -> list[str]:
        checks_trust = checks_folder_trust(self.hook_file())
        if checks_trust is False or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
            return []
        # With no rule for the folder, it asks when it starts.
        trust = folder_trust(self.folder(), project)
        if trust is False or (trust is None and self.is_in_project(hook)):
            return [
                "Gemini CLI runs no hook here until you trust this folder: start gemini, enter /permissions."
            ]
        return []


def _same_name_below(path: str, cwd: str) -> Iterator[str]:
    """For a relative name that isn't there, `replace` edits a file of that name deeper down."""
    if path.startswith("/") or os.path.exists(os.path.join(cwd, path)):
        return
    disk, folders = Disk(), [cwd]
    for folder in islice(folders, _MOST_DIRECTORIES):
        for name, kind in disk.entries(folder).items():
            if kind == "directory":
                folders += [] if name in (".git", "node_modules") else [f"{folder}/{name}"]
            elif name == os.path.basename(path) and f"{folder}/{name}".endswith(path):
                yield f"{folder}/{name}"


CLIENT = Gemini()
