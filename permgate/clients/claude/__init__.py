"""Claude Code."""

from permgate.clients.files import ClientFiles, Project, dashed

WORK_TREES_FOLDER = ".claude/worktrees"
"""Where in a repository it makes work trees."""


def _kept_for(project: Project) -> dict[str, bool]:
    # Work trees share the memory that is kept under the main checkout's name.
    own, main = (f"projects/{dashed(path)}" for path in (project.root, project.main))
    return {own: False, f"{own}/memory": True, f"{main}/memory": True}


FILES = ClientFiles(
    folder=".claude",
    variable="CLAUDE_CONFIG_DIR",
    project_folder=".claude",
    hook_file="settings.json",
    switches=("settings.local.json",),
    readable=("agents", "commands", "rules", "output-styles", "CLAUDE.md"),
    runnable=("skills", "plugins"),
    writable=("plans",),
    credentials=(".credentials.json", ".claude.json"),
    kept_for=_kept_for,
)
