"""Claude Code."""

from permgate.clients.files import ClientFiles, Project, ProjectFiles, dashed, system_folder
from permgate.paths.known import JOB_VARIABLE

WORK_TREES_FOLDER = ".claude/worktrees"
"""Where in a repository it makes work trees."""


def _kept_for(project: Project) -> ProjectFiles:
    # Work trees share the memory that is kept under the main checkout's name.
    own, main = (f"projects/{dashed(path)}" for path in (project.root, project.main))
    return ProjectFiles([own], writable=[f"{own}/memory", f"{main}/memory", f"{own}/*/workflows/scripts"])


FILES = ClientFiles(
    folder=".claude",
    variable="CLAUDE_CONFIG_DIR",
    project_folder=".claude",
    hook_file="settings.json",
    managed_file=system_folder("claude-code", "ClaudeCode") + "/managed-settings.json",
    switches=("settings.local.json",),
    project_servers=(".mcp.json",),
    user_servers=("~/.claude.json", ".claude.json"),
    readable=("agents", "commands", "rules", "output-styles", "CLAUDE.md"),
    runnable=("skills",),
    plugins=("plugins",),
    writable=("plans",),
    credentials=(".credentials.json", ".claude.json", "~/.claude.json"),
    key_files=(".claude/.credentials.json",),
    kept_for=_kept_for,
    job_variable=JOB_VARIABLE,
    job_folders=("jobs/*",),
)
