"""Qwen Code's hook. It has Gemini CLI's tools and settings, and Claude Code's protocol."""

from permgate.clients.client import Client, Hook, is_found, system_folder
from permgate.clients.payload import Json
from permgate.clients.qwen import FILES
from permgate.clients.qwen.tools import TOOLS
from permgate.clients.settings_files import (
    checks_folder_trust,
    folder_trust,
    included_directories,
    read_commented_json,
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
    managed_folder = system_folder("qwen-code", "QwenCode")
    after_project_install = "Start Qwen Code in this very directory: from a subdirectory it skips the hook."

    def added_directories(self, payload: Json, root: str) -> list[str]:
        return included_directories(self.hook_file(), self.hook_file(root))

    def selects(self, matcher: str, tool: str) -> bool:
        listed = {each.strip() for each in matcher.split("|")}
        return not listed.isdisjoint(("*", tool, *_MATCHER_ALIASES.get(tool, ()))) or is_found(matcher, tool)

    def obstacles(self, project: str) -> list[str]:
        for file in (f"{self.managed_folder}/settings.json", self.hook_file(project), self.hook_file()):
            if (is_off := read_commented_json(file).get("disableAllHooks")) is not None:
                return [f"{file} sets disableAllHooks; remove that key"] if is_off else []
        return []

    def cautions(self, hook: Hook, project: str) -> list[str]:
        checks_trust = checks_folder_trust(self.hook_file())
        if checks_trust and hook.file != self.hook_file() and not folder_trust(self.folder(), project):
            return ["Qwen Code skips a project's hooks until you trust the folder."]
        return []


CLIENT = Qwen()
