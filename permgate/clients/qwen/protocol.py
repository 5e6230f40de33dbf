"""Qwen Code's hook. It has Gemini CLI's tools and settings, and Claude Code's protocol."""

import os

from permgate.clients.client import Client, Hook, is_found
from permgate.clients.payload import Json, strings_at, value_at
from permgate.clients.qwen import FILES
from permgate.clients.qwen.tools import TOOLS
from permgate.clients.settings_files import folder_trust, read_commented_json, system_folder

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
        return [
            os.path.expandvars(path)
            for file in (self.hook_file(), self.hook_file(root))
            for path in strings_at(read_commented_json(file), "context", "includeDirectories")
        ]

    def selects(self, matcher: str, tool: str) -> bool:
        listed = {each.strip() for each in matcher.split("|")}
        return not listed.isdisjoint(("*", tool, *_MATCHER_ALIASES.get(tool, ()))) or is_found(matcher, tool)

    def obstacles(self, project: str) -> list[str]:
        for file in (f"{self.managed_folder}/settings.json", self.hook_file(project), self.hook_file()):
            if (is_off := read_commented_json(file).get("disableAllHooks")) is not None:
                return [f"{file} sets disableAllHooks; remove that key"] if is_off else []
        return []

    def cautions(self, hook: Hook, project: str) -> list[str]:
        checks_trust = value_at(read_commented_json(self.hook_file()), "security", "folderTrust", "enabled")
        if checks_trust and hook.file != self.hook_file() and not folder_trust(self.folder(), project):
            return ["Qwen Code skips a project's hooks until you trust the folder."]
        return []


CLIENT = Qwen()
