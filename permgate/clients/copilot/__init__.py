"""GitHub Copilot CLI."""

from permgate.clients.files import ClientFiles

FILES = ClientFiles(
    folder=".copilot",
    variable="COPILOT_HOME",
    project_folder=".github",
    hook_file="hooks/permgate.json",
    managed_file="/etc/github-copilot/policy.d/permgate.json",
    switches=("settings.json", "copilot/settings.json", "copilot/settings.local.json"),
    project_servers=(".github/mcp.json", ".vscode/mcp.json"),
    user_servers=("mcp-config.json",),
    readable=("agents", "copilot-instructions.md"),
    runnable=("skills",),
    plugins=("installed-plugins",),
    writable=("session-state/*/plan.md", "session-state/*/files", "session-state/*/research"),
    credentials=("config.json", "mcp-config.json"),
)
