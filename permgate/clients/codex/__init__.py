"""Codex CLI."""

from permgate.clients.files import ClientFiles

FILES = ClientFiles(
    folder=".codex",
    variable="CODEX_HOME",
    project_folder=".codex",
    hook_file="hooks.json",
    managed_file="/etc/codex/hooks.json",
    switches=("config.toml",),
    readable=("prompts", "memories", "AGENTS.md"),
    runnable=("skills", "~/.cache/codex-runtimes"),
    plugins=("plugins",),
    credentials=("auth.json", ".credentials.json", ".env"),
    key_files=(".codex/auth.json",),
    disabling_commands=("codex features disable hooks",),
)
