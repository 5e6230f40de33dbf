"""opencode has plugins, which can't ask. `extension.js` sends a plugin's arguments, and throws a refusal."""

import os
import sys

from permgate.clients.client import Client, dialect_of
from permgate.clients.opencode import FILES
from permgate.clients.opencode.tools import TOOLS
from permgate.clients.payload import Json, directory, table, text


class Opencode(Client):
    name = "opencode"
    title = "opencode"
    programs = ("opencode",)
    files, tools = FILES, TOOLS
    event = "tool.execute.before"
    after_install = (
        "Once it has a plugin, opencode fetches its plugin types at the next start. Offline, that is slow."
    )

    def standardized(self, payload: Json) -> Json:
        if (event := text(payload, "hook")) != self.event:
            return {"hook_event_name": event}
        call = table(payload, "input")
        return {
            "session_id": call.get("sessionID"),
            "cwd": directory(payload, "directory"),
            "tool_name": text(call, "tool"),
            "tool_input": table(payload, "output").get("args"),
        }

    def shell(self, root: str) -> str:
        return dialect_of(os.environ.get("SHELL")) or ("zsh" if sys.platform == "darwin" else "bash")

    def answer(self, action: str, reason: str) -> Json:
        return {"decision": action, "reason": reason}

    def sample_payload(self, command: str, root: str) -> Json:
        call = {"input": {"tool": "bash"}, "output": {"args": {"command": command}}}
        return {"hook": self.event, "directory": root, **call}


CLIENT = Opencode()
