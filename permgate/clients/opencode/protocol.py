"""opencode has plugins, which can't ask. `extension.js` sends a plugin's arguments, and throws a refusal."""

import os

from permgate.clients.call import USUAL_DIALECT, dialect_of
from permgate.clients.client import Client
from permgate.clients.opencode import FILES
from permgate.clients.opencode.tools import TOOLS
from permgate.clients.payload import Json, directory, table, text
from permgate.clients.settings_files import read_commented_json
from permgate.paths import within
from permgate.paths.git import project_root
from permgate.paths.resolver import with_ancestors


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
            "tool_use_id": call.get("callID"),
            "cwd": directory(payload, "directory"),
            "tool_name": text(call, "tool"),
            "tool_input": table(payload, "output").get("args"),
        }

    def shell(self, root: str) -> str:
        named = (read_commented_json(file).get("shell") for file in self._settings_files(root))
        shell = next((each for each in named if each and isinstance(each, str)), os.environ.get("SHELL"))
        return dialect_of(shell, USUAL_DIALECT)

    def _settings_files(self, root: str) -> list[str]:
        """Give them with the one that wins first."""
        top = project_root(root)
        folders = [each for each in with_ancestors(root) if each == root or within(top, each)]
        folders = [*map(self.folder, folders), *folders]
        in_project = [f"{folder}/opencode.{kind}" for folder in folders for kind in ("jsonc", "json")]
        users = [f"{self.folder()}/{name}" for name in ("opencode.jsonc", "opencode.json", "config.json")]
        return [*in_project, *filter(None, [os.environ.get("OPENCODE_CONFIG")]), *users]

    def answer(self, action: str, reason: str) -> Json:
        return {"decision": action, "reason": reason}

    def sample_payload(self, command: str, root: str) -> Json:
        call = {"input": {"tool": "bash"}, "output": {"args": {"command": command}}}
        return {"hook": self.event, "directory": root, **call}


CLIENT = Opencode()
