"""Claude Code's hook. Cursor and Copilot also run the hooks that are registered for it."""

import os

from permgate.clients.call import dialect_of
from permgate.clients.claude import FILES
from permgate.clients.claude.tools import TOOLS
from permgate.clients.client import Client, Hook
from permgate.clients.payload import Json, directory, strings_at, value_at
from permgate.paths.git import project_root
from permgate.storage import read_json_object


class Claude(Client):
    name = "claude"
    title = "Claude Code"
    programs = ("claude",)
    files, tools = FILES, TOOLS
    post_events = ("PostToolUse", "PostToolUseFailure")
    takes_allow = True
    errexit_applies = False  # it runs `eval '...' && pwd`, where the shell ignores `set -e`
    project_variable = "CLAUDE_PROJECT_DIR"
    after_project_install = "Start Claude Code in this very directory: from a subdirectory it skips the hook."

    def sender(self, payload: Json) -> str:
        if "cursor_version" in payload or "workspace_roots" in payload:
            return "cursor"
        if "toolName" in payload or ("timestamp" in payload and "tool_use_id" not in payload):
            return "copilot"
        return self.name

    def root_and_cwd(self, payload: Json) -> tuple[str, str]:
        cwd = directory(payload, "cwd")
        return self.launch_directory() or project_root(cwd), cwd

    def shell(self, root: str) -> str:
        if chosen := dialect_of(os.environ.get("CLAUDE_CODE_SHELL"), dialect_of(os.environ.get("SHELL"), "")):
            return chosen
        folders = (*os.get_exec_path(), "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
        return "zsh" if any(os.access(f"{folder}/zsh", os.X_OK) for folder in folders) else "bash"

    def added_directories(self, payload: Json, root: str) -> list[str]:
        from permgate.clients.session_records import records_with, wait_for_start

        wait_for_start(transcript := payload.get("transcript_path"))
        added = [
            path
            for file in (*self.hook_files(), *self.hook_files(root))
            for path in strings_at(read_json_object(file), "permissions", "additionalDirectories")
        ]
        for record in records_with(transcript, b'"additionalWorkingDirectories"', newest_first=True):
            if value_at(record, "attachment", "type") == "environment":
                return added + strings_at(record, "attachment", "snapshot", "additionalWorkingDirectories")
        return added

    def is_attended(self) -> bool | None:
        return {"0": False, "1": True}.get(os.environ.get("CLAUDE_CODE_SESSION_ATTENDED", ""))

    def hook_files(self, project: str | None = None) -> list[str]:
        local = [] if project is None else [f"{self.folder(project)}/settings.local.json"]
        return [self.hook_file(project), *local]

    def handler(self, command: str, event: str) -> Json:
        return super().handler(command, event) | ({"onFailure": "block"} if event == self.event else {})

    def seen_by(self, hook: Hook) -> list[str]:
        seen = super().seen_by(hook)
        return [*seen, "Monitor"] if "Bash" in seen and "Monitor" not in seen else seen

    def managed_files(self) -> list[str]:
        import glob

        parts = sorted(glob.glob(f"{glob.escape(self.managed_folder)}/managed-settings.d/*.json"))
        return [self.files.managed_file, *parts]

    def obstacles(self, project: str, *, is_managed: bool) -> list[str]:
        from permgate.clients.settings_files import turned_off_by

        managed = self.managed_files()
        if is_managed:
            return turned_off_by(managed, "disableAllHooks", read=read_json_object)
        advice = "its administrator can run: permgate install --managed"
        ranked = [*self.hook_files(), *self.hook_files(project), *managed]
        return [
            *turned_off_by(managed, "allowManagedHooksOnly", read=read_json_object, advice=advice),
            *turned_off_by(ranked, "disableAllHooks", read=read_json_object),
        ]


CLIENT = Claude()
