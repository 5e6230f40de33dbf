"""pi has extensions, not hooks, so `extension.js` sends these payloads and acts on the answers."""

import os

from permgate.clients.call import dialect_of
from permgate.clients.client import Client, Hook
from permgate.clients.payload import Json
from permgate.clients.pi import FILES
from permgate.clients.pi.tools import TOOLS
from permgate.clients.settings_files import nearest_rule
from permgate.storage import read_json_object


class Pi(Client):
    name = "pi"
    title = "pi"
    programs = ("pi",)
    files, tools = FILES, TOOLS
    event = "tool_call"
    post_events = ("tool_approved",)
    after_project_install = "pi loads a project's extensions only if you trust the project."

    def shell(self, root: str) -> str:
        for folder in (self.folder(root), self.folder()):
            if isinstance(path := read_json_object(f"{folder}/settings.json").get("shellPath"), str):
                return dialect_of(path)
        return "bash"

    def can_ask(self, payload: Json) -> bool:
        return payload.get("has_ui") is True

    def is_attended(self) -> bool:
        return True  # this matters only after `can_ask`, which needs a user interface

    def answer(self, action: str, reason: str) -> Json:
        return {"decision": action, "reason": reason}

    def cautions(self, hook: Hook, project: str) -> list[str]:
        decisions = read_json_object(os.path.join(self.folder(), "trust.json"))
        rules = {
            folder: is_trusted for folder, is_trusted in decisions.items() if isinstance(is_trusted, bool)
        }
        return (
            []
            if hook.file == self.hook_file() or nearest_rule(rules, project)
            else [self.after_project_install]
        )


CLIENT = Pi()
