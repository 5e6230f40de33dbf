"""Claude Code's sandbox. It covers the shell, and not the file tools."""

from permgate.clients.claude.protocol import CLIENT
from permgate.clients.payload import Json, value_at
from permgate.clients.sandbox import ClientSandbox, Sandbox
from permgate.clients.sandbox_runtime import filesystem
from permgate.storage import read_json_object

_PLACEHOLDERS = """
    .bash_profile .bashrc .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode .zprofile .zshrc
    .claude/agents .claude/commands .claude/hooks .claude/launch.json .claude/loop.md .claude/output-styles
    .claude/routines .claude/scheduled_tasks.json .claude/skills .claude/workflows
"""


class ClaudeSandbox(ClientSandbox):
    client = CLIENT
    file_name = "settings.local.json"
    needs = ("bwrap", "socat")
    placeholders = tuple(_PLACEHOLDERS.split())
    advice = (
        "Each new host on the network needs a yes, or an entry in sandbox.network.allowedDomains.",
        "`git commit` works only in the work tree that the session started in.",
        "Claude Code hides some credentials, such as ~/.aws, even if you allow them.",
    )

    def settings(self, sandbox: Sandbox, *, auto_approves: bool) -> Json:
        # The hook's own prompts and refusals still come first.
        approving = {"autoAllowBashIfSandboxed": True} if auto_approves else {}
        switches = {"enabled": True, "failIfUnavailable": True, **approving}
        return {"sandbox": {**switches, "filesystem": filesystem(sandbox)}}

    def why_off(self, root: str) -> str | None:
        for file in reversed([*CLIENT.hook_files(), *CLIENT.hook_files(root), CLIENT.files.managed_file]):
            if (is_on := value_at(read_json_object(file), "sandbox", "enabled")) is not None:
                return None if is_on else f"{file} sets sandbox.enabled to false"
        return "no settings file turns it on"


SANDBOX = ClaudeSandbox()
