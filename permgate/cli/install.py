"""`permgate install`: register the hook."""

import argparse
import shutil

from permgate.cli.output import say, say_error
from permgate.clients.client import Client
from permgate.clients.table import CLIENT_NAMES
from permgate.errors import PermgateError
from permgate.hook.command import hook_command, portable_command
from permgate.hook.registration import clients_named, is_installed, open_hook_file
from permgate.paths.git import project_root

EXAMPLES = """\
permgate install
permgate install codex --dry-run
permgate install claude --project"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", nargs="?", choices=CLIENT_NAMES, help="by default, every client found")
    parser.add_argument("--project", action="store_true", help="change this project's files, not the user's")
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")


def run(options: argparse.Namespace) -> int:
    project = project_root() if options.project else None
    clients = [each for each in clients_named(options.client) if options.client or is_installed(each)]
    if not clients:
        raise PermgateError(f"found no client; name one: permgate install {'|'.join(CLIENT_NAMES)}")
    status = 0
    for client in clients:
        try:
            say(*_install(client, project, options.dry_run))
        except PermgateError as error:
            say_error(error)
            status = 2
    if not (status or options.dry_run):
        print("Restart any open sessions, then verify with: permgate doctor")
    return status


def _install(client: Client, project: str | None, dry_run: bool) -> list[str]:
    path, command = client.hook_file(project), (portable_command if project else hook_command)(client.name)
    file = open_hook_file(client, path)
    is_upgrade = bool(file.hooks())
    if not file.add(command):
        lines = [f"{client.title}: already registered in {path}"]
    elif dry_run:
        lines = [
            f"{client.title}: would {'upgrade the hook' if is_upgrade else 'register'} in {path}",
            f"  {command}",
        ]
    else:
        file.save()
        lines = [f"{client.title}: {'upgraded the hook' if is_upgrade else 'registered'} in {path}"]
    steps = [client.after_install]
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
