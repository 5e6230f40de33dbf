"""`permgate uninstall`: remove the hook."""

import argparse
import sys

from permgate.cli import install
from permgate.errors import PermgateError
from permgate.hook.registration import clients_named, open_hook_file
from permgate.paths.git import project_root
from permgate.printable import printable

EXAMPLES = """\
permgate uninstall
permgate uninstall gemini --project"""

configure = install.configure


def run(options: argparse.Namespace) -> int:
    project = project_root() if options.project else None
    status, found = 0, False
    for client in clients_named(options.client):
        for path in client.hook_files(project):
            try:
                file = open_hook_file(client, path)
                if file.remove():
                    found = True
                    if not options.dry_run:
                        file.save()
                    done = "would remove" if options.dry_run else "removed"
                    print(printable(f"{client.title}: {done} the hook from {path}"))
            except PermgateError as error:
                print(f"permgate: {printable(str(error))}", file=sys.stderr)
                status = 2
    if not (found or status):
        print(f"No hook is registered {'in this project' if project else 'for this user; try --project'}.")
    return status
