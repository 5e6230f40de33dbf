"""The files that make git or a client run code later, where no hook sees it. `Protection` guards them."""

from collections.abc import Iterable

from permgate.clients.table import CLIENT_FILES
from permgate.policy.context import Context
from permgate.policy.inspection import Target
from permgate.policy.names import folded
from permgate.results import Kind
from permgate.values import NAME

_OF_GIT = [
    f".git/{folder}{name}"
    for folder in ("", f"modules/{NAME}/", f"worktrees/{NAME}/")
    for name in ("hooks", "config", "config.worktree", "commondir")
]
_INSTALLING = ((), ("install",), ("i",), ("ci",), ("add",))
"""What follows the name of a package manager that runs the project's `prepare` script. `yarn` needs none."""


def files_run_later(context: Context, folders: Iterable[str] = ()) -> list[str]:
    """Give the user's and those of `folders`, by default the project's, whether they exist or not.

    `NAME` stands for any name.
    """
    names, files = list(_OF_GIT), []
    for client in CLIENT_FILES.values():
        names += client.project_servers
        files += client.locate(client.user_servers, context.home, context.environment)
    return files + [f"{top}/{name}" for top in folders or context.project_folders for name in names]


def fills_git_folder(target: Target, top: str | None) -> bool:
    """Say whether something is unpacked or copied into the `.git` of the work tree `top`, or replaces it."""
    access, place = target.access, target.place
    is_write = access.kind is Kind.WRITE and access.reach.opens and not place.is_removed
    if not (is_write and top and folded(place.pattern) == folded(f"{top}/.git")):
        return False
    # With `--git-dir`, git itself works there as usual.
    return all(argv[0] != "git" for argv in target.commands())


def is_package_setup(target: Target) -> bool:
    """Say whether the project's own package script makes the change, during a command such as `npm install`.

    Many projects set up git's hooks that way. The agent didn't choose it, and it recurs on every install.
    """
    return (
        target.is_in_script_from_disk()
        and target.access.via[0].file.endswith("/package.json")
        and any(argv[1:2] in _INSTALLING for argv in target.commands())
    )
