"""Codex's hook. It runs a call that a hook asks about, and ignores an answer that has any extra key."""

import json
import os
import pwd

from permgate.clients.call import USUAL_DIALECT, dialect_of
from permgate.clients.client import Client, Hook
from permgate.clients.codex import FILES
from permgate.clients.codex.tools import TOOLS
from permgate.clients.payload import Json, directory, strings_at, value_at
from permgate.clients.settings_files import read_toml, turned_off_by
from permgate.errors import PermgateError
from permgate.storage import read_json_object

_TRUST_STEP = "Codex silently skips a hook until you trust it: start codex, enter /hooks, and trust this one."


class Codex(Client):
    name = "codex"
    title = "Codex"
    programs = ("codex",)
    files, tools = FILES, TOOLS
    after_install = _TRUST_STEP
    after_project_install = "Codex reads a project's hooks only if you trust the project as well."

    def root_and_cwd(self, payload: Json) -> tuple[str, str]:
        # The payload's `cwd` is the call's `workdir`, which the model chooses. The hook starts in the root.
        try:
            return os.getcwd(), directory(payload, "cwd")
        except FileNotFoundError:
            raise PermgateError("the directory that Codex was started in no longer exists") from None

    def shell_directory(self, cwd: str) -> str:
        return os.path.realpath(cwd)

    def shell(self, root: str) -> str:
        try:
            login_shell = pwd.getpwuid(os.getuid()).pw_shell
        except KeyError:
            login_shell = None
        return dialect_of(login_shell, USUAL_DIALECT)

    def added_directories(self, payload: Json, root: str) -> list[str]:
        from permgate.clients.session_records import records_with

        for record in records_with(payload.get("transcript_path"), b'"runtime_workspace_roots"'):
            if value_at(record, "type") == "session_meta":
                return strings_at(record, "payload", "runtime_workspace_roots")
        return strings_at(self._config(), "sandbox_workspace_write", "writable_roots")

    def selects(self, matcher: str, tool: str) -> bool:
        names = (tool, "Edit", "Write") if tool == "apply_patch" else (tool,)
        return any(Client.selects(self, matcher, name) for name in names)

    def obstacles(self, project: str, *, is_managed: bool) -> list[str]:
        requirements = f"{self.managed_folder}/requirements.toml"
        if read_toml(requirements).get("allow_managed_hooks_only") and not is_managed:
            return [
                f"{requirements} sets allow_managed_hooks_only; ask its administrator to register the hook"
            ]
        folders = [
            self.managed_folder,
            self.folder(),
            *([self.folder(project)] if self.trusts(project) else []),
        ]
        ranked = [
            *(f"{folder}/config.toml" for folder in folders),
            f"{self.managed_folder}/managed_config.toml",
        ]
        return turned_off_by(ranked, "features.codex_hooks", "features.hooks", when=False, read=read_toml)

    def cautions(self, hook: Hook, project: str) -> list[str]:
        if hook.file == self.files.managed_file:
            return []
        if self.is_in_project(hook) and not self.trusts(project):
            return [f"the project isn't trusted yet. {self.after_project_install}"]
        config, (entry, handler) = self._config(), hook.position
        for path in (hook.file, os.path.realpath(hook.file)):
            state = value_at(config, "hooks", "state", f"{path}:pre_tool_use:{entry}:{handler}")
            if value_at(state, "enabled") is False:
                return ["the hook is switched off in Codex: start codex, enter /hooks, and switch it on."]
            if trusted := value_at(state, "trusted_hash"):
                return (
                    []
                    if trusted == _fingerprint(hook)
                    else [f"it has changed since it was trusted. {_TRUST_STEP}"]
                )
        return [f"no trust is recorded. {_TRUST_STEP}"]

    def _config(self) -> Json:
        return read_toml(f"{self.folder()}/config.toml")

    def trusts(self, project: str) -> bool:
        return value_at(self._config(), "projects", project, "trust_level") == "trusted"


def _fingerprint(hook: Hook) -> str:
    """Give the hash by which Codex knows that a hook is still the one that the user trusted."""
    import hashlib

    entry = read_json_object(hook.file)["hooks"][hook.event][hook.position[0]]
    handler = {"async": False, "timeout": 600, **entry.get("hooks", [entry])[hook.position[1]]}
    identity = {**entry, "event_name": "pre_tool_use", "hooks": [handler]}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(canonical.encode(errors='replace')).hexdigest()}"


CLIENT = Codex()
