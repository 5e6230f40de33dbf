"""Qwen Code's hook. It has Gemini CLI's tools and settings, and Claude Code's protocol."""

import os

from permgate.clients.client import Client, Hook, is_found
from permgate.clients.payload import Json, value_at
from permgate.clients.qwen import FILES
from permgate.clients.qwen.tools import TOOLS
from permgate.clients.settings_files import (
    checks_folder_trust,
    folder_trust,
    included_directories,
    read_commented_json,
    turned_off_by,
)

_MATCHER_ALIASES = {
    "run_shell_command": ("Shell", "Bash"),
    "read_file": ("ReadFile", "Read"),
    "write_file": ("WriteFile", "Write"),
    "edit": ("Edit",),
    "glob": ("Glob",),
    "grep_search": ("Grep",),
}


class Qwen(Client):
    name = "qwen"
    title = "Qwen Code"
    programs = ("qwen",)
    files, tools = FILES, TOOLS
    post_events = ("PostToolUse", "PostToolUseFailure")
    project_variable = "QWEN_PROJECT_DIR"
    takes_comments = True
    after_project_install = "Start Qwen Code in this very directory: from a subdirectory it skips the hook."

    def root_and_cwd(self, payload: Json) -> tuple[str, str]:
        """A subagent's `cwd` is the launch directory, even if the call that started it named another."""
        root, cwd = super().root_and_cwd(payload)
        if isinstance(subagent := payload.get("agent_id"), str):
            cwd = os.path.normpath(os.path.join(cwd, _working_directory(subagent, payload)))
        return root, cwd

    def added_directories(self, payload: Json, root: str) -> list[str]:
        return included_directories(self.hook_file(), self.hook_file(root))

    def selects(self, matcher: str, tool: str) -> bool:
        listed = {each.strip() for each in matcher.split("|")}
        return not listed.isdisjoint(("*", tool, *_MATCHER_ALIASES.get(tool, ()))) or is_found(matcher, tool)

    def obstacles(self, project: str, *, is_managed: bool) -> list[str]:
        # A project can't set this one.
        managed = (f"{self.managed_folder}/{name}.json" for name in ("settings", "system-defaults"))
        for file in (*managed, self.hook_file()):
            if value_at(read_commented_json(file), "tools", "executionSandbox"):
                return [f"{file} sets tools.executionSandbox, which turns every hook off; remove that key"]
        return turned_off_by(
            [self.hook_file(), self.hook_file(project), self.files.managed_file], "disableAllHooks"
        )

    def cautions(self, hook: Hook, project: str) -> list[str]:
        checks_trust = checks_folder_trust(self.hook_file())
        if checks_trust and self.is_in_project(hook) and not folder_trust(self.folder(), project):
            return ["Qwen Code skips a project's hooks until you trust the folder."]
        return []


def _working_directory(subagent: str, payload: Json) -> str:
    """Find the `working_dir` of the call that started the subagent, whose id ends with that call's."""
    from permgate.clients.session_records import records_with

    for record in records_with(payload.get("transcript_path"), b'"working_dir"', newest_first=True):
        parts = value_at(record, "message", "parts")
        for part in parts if isinstance(parts, list) else ():
            if subagent.endswith(f"-{value_at(part, 'functionCall', 'id')}"):
                return str(value_at(part, "functionCall", "args", "working_dir") or "")
    return ""


CLIENT = Qwen()
