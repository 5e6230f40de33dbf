"""Cursor's hook. In its default mode it may run a call that a hook asks about, so the hook never asks."""

import os

from permgate.clients.call import Call, dialect_of
from permgate.clients.client import TIMEOUT_SECONDS, Client, Hook, is_found
from permgate.clients.cursor import FILES
from permgate.clients.cursor.tools import TOOLS
from permgate.clients.payload import Json, decoded_arguments, malformed, strings_at, table, texts
from permgate.paths import within


class Cursor(Client):
    name = "cursor"
    title = "Cursor"
    programs = ("cursor", "cursor-agent")
    files, tools = FILES, TOOLS
    event = "beforeShellExecution"
    hides_shell_directory = True
    errexit_applies = False
    project_variable = "CURSOR_PROJECT_DIR"
    after_project_install = "Cursor runs a project's hooks only if you trust the workspace."

    def standardized(self, payload: Json) -> Json:
        payload = {"session_id": payload.get("conversation_id"), **payload}
        if payload.get("hook_event_name", None if "tool_name" in payload else self.event) == self.event:
            return payload | {"tool_name": "Shell", "tool_input": {"command": payload.get("command")}}
        return payload | {"tool_input": decoded_arguments(payload, "tool_input")}

    def read(self, payload: Json) -> Call | None:
        if (call := super().read(payload)) is None:
            return None
        # The hook's own directory says nothing: a user's hook starts in ~/.cursor.
        target = os.path.realpath(os.path.join(call.cwd, *(use.path for use in call.uses[:1])))
        holding = (root for root in self._roots(payload) if within(os.path.realpath(root), target))
        return call._replace(root=next(holding, call.root))

    def root_and_cwd(self, payload: Json) -> tuple[str, str]:
        first = self._roots(payload)[0]
        return first, os.path.join(first, *texts(payload, "cwd"))

    def omits_directory(self, payload: Json) -> bool:
        arguments = table(payload, "tool_input")
        return not (texts(payload, "cwd") or texts(arguments, "cwd", "working_directory"))

    def shell_directory(self, cwd: str) -> str:
        return cwd

    def shell(self, root: str) -> str:
        return dialect_of(os.environ.get("SHELL"))

    def added_directories(self, payload: Json, root: str) -> list[str]:
        return self._roots(payload)

    def answer(self, action: str, reason: str) -> Json:
        return {"permission": action, "user_message": reason, "agent_message": reason}

    def blank_hook_file(self) -> Json:
        return {"version": 1, "hooks": {}}

    def hook_entries(self, command: str) -> dict[str, Json]:
        # Not `failClosed`: Cursor may count silence as a failure then, and silence is how a call passes.
        entry = {"command": command, "timeout": TIMEOUT_SECONDS}
        file_tools = "|".join(tool for tool in (*TOOLS.current, TOOLS.mcp) if not TOOLS.is_shell(tool))
        return {self.event: entry, "preToolUse": {**entry, "matcher": file_tools}}

    def seen_by(self, hook: Hook) -> list[str]:
        if hook.event == self.event:  # for this event, a matcher is tested against the command's text
            return ["Shell"] if hook.matcher in ("", "*", ".*") else []
        return super().seen_by(hook)

    def selects(self, matcher: str, tool: str) -> bool:
        return is_found(matcher, tool)

    def sample_payload(self, command: str, root: str) -> Json:
        return {"hook_event_name": self.event, "command": command, "cwd": root, "workspace_roots": [root]}

    def cautions(self, hook: Hook, project: str) -> list[str]:
        if self.is_in_project(hook) and os.path.realpath(hook.file) != hook.file:
            return ["Cursor's CLI ignores a project's hook file that is reached through a symlink."]
        return []

    def _roots(self, payload: Json) -> list[str]:
        roots = [path for path in strings_at(payload, "workspace_roots") if path.startswith("/")]
        if roots:
            return roots
        if launch := self.launch_directory():
            return [launch]
        raise malformed("'workspace_roots' names no folder, so there is no root")


CLIENT = Cursor()
