"""Copilot CLI's hook. Its payload is in camel case for `preToolUse`, and like Claude's for `PreToolUse`."""

import json
import os
import re

from permgate.clients.client import TIMEOUT_SECONDS, Client, Hook, is_found
from permgate.clients.copilot import FILES
from permgate.clients.copilot.tools import CLAUDES_NAMES, TOOLS
from permgate.clients.payload import Json, decoded_arguments, directory, strings_at, text, value_at
from permgate.clients.session_records import records_with
from permgate.clients.settings_files import nearest_rule, read_commented_json
from permgate.paths.git import project_root

_ADDED_LIST = r"\n\* Additional directories available for file access:\n((?:  - `/[^\n]*`\n)+)"


class Copilot(Client):
    name = "copilot"
    title = "Copilot CLI"
    programs = ("copilot",)
    files, tools = FILES, TOOLS
    event = "preToolUse"
    post_events = ("postToolUse", "postToolUseFailure")
    reuses_call_ids = True  # it gives no ids, so a call's id is the hash of its tool and arguments
    after_project_install = "Copilot CLI silently skips a repository's hooks until you trust the folder."

    def standardized(self, payload: Json) -> Json:
        if "toolName" in payload:
            # The events of this form have no name, and a subagent has a session id of its own.
            is_over = "toolResult" in payload or "error" in payload
            payload = payload | {
                "hook_event_name": "postToolUse" if is_over else self.event,
                "session_id": payload.get("parentAgentId") or payload.get("sessionId"),
                "tool_name": text(payload, "toolName"),
                "tool_input": decoded_arguments(payload, "toolArgs"),
            }
        elif isinstance(tool := payload.get("tool_name"), str):
            is_patch = tool == "Edit" and value_at(payload, "tool_input", "path") is None
            payload = payload | {"tool_name": "apply_patch" if is_patch else CLAUDES_NAMES.get(tool, tool)}
        return payload

    def root_and_cwd(self, payload: Json) -> tuple[str, str]:
        cwd = directory(payload, "cwd")
        return project_root(cwd), cwd

    def call_id(self, payload: Json) -> str:
        import hashlib

        call = json.dumps([payload.get("tool_name"), payload.get("tool_input")], sort_keys=True)
        return hashlib.sha256(call.encode()).hexdigest()

    def let_through(self, payload: Json) -> bool:
        return payload.get("hook_event_name") in (*self.post_events, "PostToolUse", "PostToolUseFailure")

    def added_directories(self, payload: Json, root: str) -> list[str]:
        session = os.path.basename(str(payload.get("session_id")))
        records = records_with(f"{self.folder()}/session-state/{session}/events.jsonl", b'"system.message"')
        opening = next((each for each in records if value_at(each, "type") == "system.message"), None)
        # Only the client's own section counts: what follows it comes from the project's files.
        prose = str(value_at(opening, "data", "content")).partition("</environment_context>")[0]
        listed = re.search(_ADDED_LIST, prose)
        return [line.removeprefix("  - `")[:-1] for line in (listed[1].splitlines() if listed else ())]

    def answer(self, action: str, reason: str) -> Json:
        return {"permissionDecision": action, "permissionDecisionReason": reason}

    def blank_hook_file(self) -> Json:
        return {"version": 1, "hooks": {}}

    def hook_entries(self, command: str) -> dict[str, Json]:
        entry = {"type": "command", "matcher": self.matcher, "bash": command, "timeoutSec": TIMEOUT_SECONDS}
        return dict.fromkeys((self.event, *self.post_events), entry)

    def selects(self, matcher: str, tool: str) -> bool:
        return is_found(f"^(?:{matcher})$", tool)

    def sample_payload(self, command: str, root: str) -> Json:
        return {"cwd": root, "toolName": "bash", "toolArgs": {"command": command}}

    def obstacles(self, project: str, *, is_managed: bool) -> list[str]:
        # Copilot ignores this key in the user's `settings.json`. In a trusted project, it also obeys the
        # key in Claude Code's settings.
        folders = [
            f"{self.folder(project)}/copilot",
            *([f"{project}/.claude"] if self._trusts(project) else []),
        ]
        settings = [f"{folder}/settings{kind}.json" for folder in folders for kind in ("", ".local")]
        return [
            f"{file} sets disableAllHooks; remove that key"
            for file in (self.hook_file(), self.hook_file(project), *settings)
            if read_commented_json(file).get("disableAllHooks") and not is_managed
        ]

    def cautions(self, hook: Hook, project: str) -> list[str]:
        return [self.after_project_install] if self.is_in_project(hook) and not self._trusts(project) else []

    def _trusts(self, project: str) -> bool:
        trusted = strings_at(read_commented_json(f"{self.folder()}/config.json"), "trustedFolders")
        return bool(nearest_rule(dict.fromkeys(trusted, True), project))


CLIENT = Copilot()
