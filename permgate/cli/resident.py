"""`permgate resident`: show or stop the hook's resident process."""

import argparse

from permgate.cli.output import say
from permgate.errors import PermgateError
from permgate.hook import ipc, supervisor

EXAMPLES = """\
permgate resident status
permgate resident stop    # until the next call; `resident = false` in the settings keeps it off"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("status", "stop"), default="status")


def run(options: argparse.Namespace) -> int:
    processes = supervisor.running()
    if options.action == "status":
        say(supervisor.describe())
        for process in processes:
            if process.name != ipc.installation_name():
                say(f"another installation's is {supervisor.describe_running(process)}")
        return 0
    left = [process for process in processes if not supervisor.stop(process.name)]
    print("\n".join(f"stopped pid {each.pid}" for each in processes if each not in left) or "stopped nothing")
    if left:
        raise PermgateError(f"pid {left[0].pid} doesn't end; it may be in a container or on another machine")
    return 0
