"""`permgate uninstall`: remove the hook, and the sandbox settings that permgate made."""

import argparse

from permgate.cli import install
from permgate.cli.output import say, say_error
from permgate.cli.sandbox import remove_sandboxes
from permgate.errors import PermgateError
from permgate.hook.registration import open_hook_file
from permgate.paths.git import project_root

EXAMPLES = """\
permgate uninstall
permgate uninstall gemini --project"""

configure = install.configure


def run(options: argparse.Namespace) -> int:
    project = project_root() if options.project else None
    status, found = 0, False
    for client in install.chosen_clients(options):
        for path in client.managed_files() if options.managed else client.hook_files(project):
            try:
                file = open_hook_file(client, path)
                if file.remove():
                    found = True
                    if not options.dry_run:
                        file.save()
                    done = "would remove" if options.dry_run else "removed"
                    say(f"{client.title}: {done} the hook from {path}")
            except (PermgateError, OSError) as error:
                say_error(error)
                status = 2
    if not options.managed:
        found |= remove_sandboxes(options.client, project, dry_run=options.dry_run)
    if not (found or status):
        where = "in this project" if project else "for this user; try --project or --managed"
        print(f"No hook is registered {'in the managed settings' if options.managed else where}.")
    return status
