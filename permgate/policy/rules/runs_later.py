"""Object to changing a file that makes git or a client run code later, where no hook sees it."""

import os

from permgate.clients.table import CLIENT_FILES
from permgate.policy.context import Context
from permgate.policy.decision import Objection, Remedy
from permgate.policy.guarded import Guarded
from permgate.policy.inspection import Target
from permgate.policy.names import folded
from permgate.policy.rules.self_protection import aimed_at
from permgate.policy.settings.merge import Settings
from permgate.results import Kind
from permgate.values import NAME

_OF_GIT = [
    f".git/{folder}{name}"
    for folder in ("", f"modules/{NAME}/", f"worktrees/{NAME}/")
    for name in ("hooks", "config", "config.worktree", "commondir")
]


def files_run_later(context: Context) -> list[str]:
    """Give them whether they exist or not. `NAME` stands for any name."""
    names, files = list(_OF_GIT), []
    for client in CLIENT_FILES.values():
        names += client.project_servers
        files += client.locate(client.user_servers, context.home, context.environment)
    return files + [f"{top}/{name}" for top in context.project_folders for name in names]


class RunsLater:
    """Guards git's hooks and settings, and the lists of MCP servers, in each work tree of the project."""

    def __init__(self, context: Context, settings: Settings) -> None:
        self._action = settings.for_grave_changes()
        self._files = Guarded(each for path in files_run_later(context) for each in context.spellings(path))
        self._git_folders = {folded(os.path.join(top, ".git")) for top in context.project_folders}

    def objection(self, target: Target) -> Objection | None:
        """`target` is a place that may be changed."""
        file = aimed_at(self._files, target) or self._git_folder_filled(target)
        if file is None:
            return None
        who = "git" if "/.git/" in f"{file}/" else "a client"
        why = f", which can make {who} run code later"
        return target.objection(self._action, target.severity, why, Remedy.RUNS_LATER)

    def _git_folder_filled(self, target: Target) -> str | None:
        """Give `.git`, if something is unpacked or copied into it. In a linked work tree it is a file."""
        access, path = target.access, target.place.pattern
        if folded(path) not in self._git_folders or access.kind is not Kind.WRITE or not access.reach.opens:
            return None
        if target.place.is_removed:
            return None
        # With `--git-dir`, git itself works there as usual.
        is_by_git = any(
            command.argv[:1] == ("git",) and command.span.start <= access.span.start < command.span.end
            for command in target.inspection.analysis.commands
        )
        return None if is_by_git else path
