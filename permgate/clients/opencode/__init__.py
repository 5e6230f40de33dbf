"""opencode."""

from permgate.clients.files import ClientFiles

DATA_FOLDER = "~/.local/share/opencode"
_SETTINGS = ("opencode.json", "opencode.jsonc")

FILES = ClientFiles(
    folder=".config/opencode",
    variable="XDG_CONFIG_HOME",
    below_variable="opencode",
    project_folder=".opencode",
    hook_file="plugins/permgate.js",
    project_servers=(*_SETTINGS, *(f".opencode/{name}" for name in _SETTINGS)),
    user_servers=_SETTINGS,
    readable=("agent", "agents", "command", "commands", "AGENTS.md", f"{DATA_FOLDER}/tool-output"),
    runnable=("skill", "skills", "~/.claude/skills", "~/.cache/opencode/bin"),
    plugins=("plugins", "node_modules", "~/.cache/opencode/node_modules", "~/.cache/opencode/packages"),
    writable=(f"{DATA_FOLDER}/plans",),
    credentials=(f"{DATA_FOLDER}/auth.json", f"{DATA_FOLDER}/mcp-auth.json"),
)
