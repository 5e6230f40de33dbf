import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from permgate.hook import ipc, supervisor
from permgate.hook.command import hook_command
from tests.policy.conftest import user

__all__ = ["user"]

ESCAPE = "cat ../other/notes.txt"


def eventually(condition):
    until = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < until
        time.sleep(0.02)
    return result


def members(group):
    """Give the live processes in a process group."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,pgid=,stat="], text=True)
    rows = map(str.split, listing.splitlines())
    return {int(pid) for pid, pgid, state in rows if int(pgid) == group and not state.startswith("Z")}


class Hook:
    """Claude Code's hook, run as it is registered."""

    def __init__(self, user):
        self.user = user
        self.command = hook_command("claude")
        self.directory = Path(ipc.socket_directory())
        self.seen = set()

    def begin(self, prefix=(), **env):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        env = {**os.environ, "CLAUDE_PROJECT_DIR": str(self.user.root), **env}
        argv = [*prefix, "/bin/sh", "-c", self.command]
        return subprocess.Popen(argv, cwd=self.user.root, env=env, text=True, **pipes)

    def finish(self, process, command):
        """Give the action. It comes only once no process holds the hook's pipes."""
        output, errors = process.communicate(self.user.payload(command), timeout=60)
        assert (process.returncode, errors) == (0, "")
        return json.loads(output)["hookSpecificOutput"]["permissionDecision"] if output else "pass"

    def __call__(self, command=ESCAPE, **options):
        return self.finish(self.begin(**options), command)

    def pids(self):
        found = [process.pid for process in supervisor.running()]
        self.seen.update(found)
        return found

    def ready(self):
        """Give the resident process and its waiting child, once they are all that there is."""
        [pid] = eventually(self.pids)
        [child] = eventually(lambda: len(found := members(pid) - {pid}) == 1 and found)
        return pid, child

    def warm(self):
        assert self() == "ask"
        return self.ready()

    def is_served(self, command=ESCAPE, action="ask", **options):
        """Say whether the resident process gives the action: a launcher that answers imports the analyzer."""
        plain, self.command = self.command, self.command.replace(" -IS ", " -X importtime -IS ")
        process = self.begin(**options)
        self.command = plain
        output, errors = process.communicate(self.user.payload(command), timeout=60)
        assert (process.returncode, f'"{action}"' in output) == (0, True)
        return "permgate.analyzer" not in errors


@pytest.fixture
def hook(user, monkeypatch):
    monkeypatch.delenv("PERMGATE_RESIDENT")
    hook = Hook(user)
    yield hook
    hook.pids()
    for group in filter(members, hook.seen):
        os.killpg(group, signal.SIGKILL)
