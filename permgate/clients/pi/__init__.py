"""pi."""

from permgate.clients.files import ClientFiles, ProjectFiles

FILES = ClientFiles(
    folder=".pi/agent",
    variable="PI_CODING_AGENT_DIR",
    project_folder=".pi",
    hook_file="extensions/permgate.js",
    switches=("settings.json", "trust.json"),
    project_servers=(".pi/mcp.json",),
    user_servers=("mcp.json",),
    readable=("extensions", "prompts", "themes", "AGENTS.md"),
    runnable=("skills", "bin"),
    plugins=("git", "npm"),
    credentials=("auth.json", "models.json"),
    kept_for=lambda project: ProjectFiles(readable=[f"sessions/-{project.root.replace('/', '-')}--"]),
)
