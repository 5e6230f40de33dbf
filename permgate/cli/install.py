"""`permgate install`: register the hook."""

import argparse
import os
import shutil
import stat
import sys
import sysconfig
from pathlib import Path

from permgate.cli.output import say, say_error, warn
from permgate.clients.client import Client
from permgate.clients.table import CLIENT_NAMES
from permgate.errors import PermgateError
from permgate.hook.command import hook_command, portable_command
from permgate.hook.ipc import PACKAGE
from permgate.hook.registration import clients_named, is_installed, open_hook_file
from permgate.paths.git import project_root

EXAMPLES = """\
permgate install
permgate install codex --dry-run
permgate install claude --project
sudo permgate install claude --managed"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", nargs="?", choices=CLIENT_NAMES, help="by default, every client found")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--project", action="store_true", help="change this project's files, not the user's")
    scope.add_argument("--managed", action="store_true", help="change the managed settings, for all users")
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")


def chosen_clients(options: argparse.Namespace) -> list[Client]:
    clients = [each for each in clients_named(options.client) if each.managed_files() or not options.managed]
    if not clients:
        raise PermgateError(
            f"{options.client} has no managed settings for hooks; use --project, or no option"
        )
    return clients


def run(options: argparse.Namespace) -> int:
    project = project_root() if options.project else None
    clients = [each for each in chosen_clients(options) if options.client or is_installed(each)]
    if not clients:
        raise PermgateError(f"found no client; name one: permgate install {'|'.join(CLIENT_NAMES)}")
    status = 0
    for client in clients:
        try:
            say(*_install(client, project, options))
        except PermgateError as error:
            say_error(error)
            status = 2
    if status and options.managed and os.geteuid():
        print("Only root may change managed settings: try sudo.")
    if not (status or options.dry_run):
        print("Restart any open sessions, then verify with: permgate doctor")
    return status


def _install(client: Client, project: str | None, options: argparse.Namespace) -> list[str]:
    path = client.files.managed_file if options.managed else client.hook_file(project)
    command = portable_command(client.name) if project else hook_command(client.name, path)
    if options.managed:
        _prepare_for_all_users(path)
    file = open_hook_file(client, path)
    is_upgrade = bool(file.hooks())
    if not file.add(command):
        lines = [f"{client.title}: already registered in {path}"]
    elif options.dry_run:
        lines = [
            f"{client.title}: would {'upgrade the hook' if is_upgrade else 'register'} in {path}",
            f"  {command}",
        ]
    else:
        file.save()
        lines = [f"{client.title}: {'upgraded the hook' if is_upgrade else 'registered'} in {path}"]
    steps = [] if options.managed else [client.after_install]
    if "/.cache/" in command or "/Library/Caches/" in command:
        steps.append("This permgate is in a cache, as with uvx. Once that is cleared, every call is stopped.")
    if project:
        steps += [
            client.after_project_install,
            "You can commit the file. Each person needs permgate on PATH.",
        ]
        if not shutil.which("permgate"):
            steps.append("It is not on yours, so every call in this project will be stopped until it is.")
    return lines + [f"  {step}" for step in steps if step]


def _prepare_for_all_users(file: str) -> None:
    """A hook that a user can't start stops all their calls, and a file that they can't read stops none."""
    for needed in (sys.executable, os.__file__, sysconfig.get_path("purelib"), f"{PACKAGE}/bin/permgate"):
        if closed := _closed_to_others(needed):
            # In a container, root may be the only user.
            warn(
                f"other users can't run this permgate, because {closed} is closed to them, so all their "
                "calls will be stopped; if there are any, install it in a folder such as /opt/permgate"
            )
            break
    if closed := _closed_to_others(file):
        raise PermgateError(f"all users must be able to read {file}; first run: chmod o+rX {closed}")
    os.umask(0o022)  # for the file and its folders, if they are new


def _closed_to_others(path: str) -> Path | None:
    """Give the first part of the path that keeps other users from reading it."""
    for whole in (Path(path), Path(path).resolve()):
        for part in filter(Path.exists, (*reversed(whole.parents), whole)):
            if not part.stat().st_mode & (stat.S_IROTH if part == whole else stat.S_IXOTH):
                return part
    return None
