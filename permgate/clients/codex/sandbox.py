"""Codex's sandbox, as a permission profile. Its older `sandbox_mode` can't keep a file from being read."""

import os
import sys

from permgate.clients.codex.protocol import CLIENT
from permgate.clients.payload import Json
from permgate.clients.sandbox import ClientSandbox, Sandbox, listed
from permgate.clients.settings_files import read_toml
from permgate.paths import within
from permgate.paths.git import find_checkout

_PROFILE = "permgate"


class CodexSandbox(ClientSandbox):
    client = CLIENT
    file_name = "config.toml"
    # On Linux its placeholders make commands that run at once fail, and can keep it from starting.
    guards_missing = sys.platform == "darwin"
    advice = (
        f"The network is closed. To open it, add `enabled = true` under [permissions.{_PROFILE}.network].",
        "Start Codex without --sandbox, which replaces these rules with its own.",
        "A tool that enters a denied folder gets an error, so skip it, as with `pytest --ignore=FOLDER`.",
        "If commands fail in bwrap once you have removed a guarded file or a work tree, run this again.",
    )

    def fitted(self, sandbox: Sandbox, made: tuple[str, ...]) -> Sandbox:
        if self.guards_missing:
            return sandbox
        writable, read_only, unreadable, notes = sandbox
        # It mounts a `.git` in each writable path, and every command fails where it can't.
        files = [path for path in writable if os.path.exists(path) and not os.access(f"{path}/", os.W_OK)]
        missing = [
            path
            for path in unreadable + read_only
            if not (os.path.exists(path) or path in made) and any(within(top, path) for top in writable)
        ]
        creatable = listed([path for path in missing if "/.codex/" not in path])  # it guards its own folder
        notes += (f"Codex can't guard what doesn't exist yet, so a command may create {creatable}.",)
        notes += (f"Codex opens only folders that you can write, and not {listed(files)}.",) if files else ()
        return sandbox.without(files + missing)._replace(notes=notes)

    def settings(self, sandbox: Sandbox, *, auto_approves: bool) -> Json:
        filesystem = {
            ":root": "read",
            **dict.fromkeys(sandbox.writable, "write"),
            **dict.fromkeys(sandbox.read_only, "read"),
            **dict.fromkeys(sandbox.unreadable, "deny"),
        }
        return {"default_permissions": _PROFILE, "permissions": {_PROFILE: {"filesystem": filesystem}}}

    def why_off(self, root: str) -> str | None:
        if "default_permissions" not in read_toml(self.file(root)):
            return "the project has no permission profile"
        # A linked work tree is trusted with its main checkout.
        checkout = find_checkout(root)
        if CLIENT.trusts(root) or (checkout and checkout.main and CLIENT.trusts(checkout.main)):
            return None
        return "Codex reads a project's settings only once you trust it: start codex there, and say yes"


SANDBOX = CodexSandbox()
