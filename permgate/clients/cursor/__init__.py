"""Cursor."""

from permgate.clients.files import ClientFiles, ProjectFiles, dashed, system_folder

FILES = ClientFiles(
    folder=".cursor",
    variable="",
    project_folder=".cursor",
    hook_file="hooks.json",
    managed_file=system_folder("cursor", "Cursor") + "/hooks.json",
    project_servers=(".cursor/mcp.json",),
    user_servers=("mcp.json",),
    readable=("commands", "rules"),
    runnable=("skills", "skills-cursor"),
    plugins=("plugins", "extensions"),
    writable=("plans",),
    credentials=("mcp.json", "cli-config.json", "projects/*/mcp-auth.json"),
    kept_for=lambda project: ProjectFiles(readable=[f"projects/{dashed(project.root).lstrip('-')}"]),
)
