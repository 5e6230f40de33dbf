"""What the hook imports is what it costs."""

import re
import subprocess
import sys

import pytest

from tests.resident.conftest import ESCAPE

_SLOW_LIBRARIES = {"argparse", "dataclasses", "pydantic", "rich", "subprocess", "tomlkit", "tomllib"}


def modules_in(report):
    return set(re.findall(r"(?m)^import time:.*\| +(\S+)$", report))


def imported(hook, command, **env):
    hook.command = hook.command.replace(" -IS ", " -X importtime -IS ")
    return modules_in(hook.begin(**env).communicate(hook.user.payload(command))[1])


def test_a_warm_launcher_imports_next_to_nothing(hook):
    hook.warm()
    needed = [sys.executable, "-X", "importtime", "-IS", "-c", "import ctypes, faulthandler, gc, select"]
    baseline = modules_in(subprocess.run(needed, capture_output=True, text=True).stderr)
    own = {"permgate", "permgate.hook", "permgate.hook.launcher", "permgate.hook.ipc"}
    assert imported(hook, ESCAPE) - baseline == own


@pytest.mark.parametrize("command", ["cd lib && grep -rn TODO . | head -20 > log", ESCAPE])
def test_a_hook_that_answers_alone_loads_no_framework(hook, user, command):
    user.configure('allow_read = ["~/reference"]\ndeny = ["~/.ssh"]')
    hook("ls", PERMGATE_RESIDENT="0")  # validates the settings, once
    modules = imported(hook, command, PERMGATE_RESIDENT="0")
    assert "permgate.analyzer" in modules
    assert modules & _SLOW_LIBRARIES == set()
    assert modules.isdisjoint(f"permgate.{name}" for name in ("transcripts", "linting", "report", "cli"))
