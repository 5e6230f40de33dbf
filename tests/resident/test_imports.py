"""What the hook imports is what it costs."""

import re
import subprocess
import sys

import pytest

from tests.resident.conftest import ESCAPE

_SLOW_LIBRARIES = {"argparse", "dataclasses", "pydantic", "rich", "subprocess", "tomlkit", "tomllib"}

_PLAIN_COMMAND = "cd lib && grep -rn TODO . | head -20"
_PLAIN_LIBRARIES = "bisect, faulthandler, gc, json, shlex, signal, site, tree_sitter, tree_sitter_bash, zlib"
_RARE_PARTS = (
    "permgate.policy.approvals",
    "permgate.policy.reasons",
    "permgate.programs.code",
    "permgate.programs.tasks",
)
_MOST_OWN_MODULES = 150  # each takes about 0.3% of the call's time, even if it is empty


def modules_in(report):
    return set(re.findall(r"(?m)^import time:.*\| +(\S+)$", report))


def imported(hook, command, **env):
    hook.command = hook.command.replace(" -IS ", " -X importtime -IS ")
    return modules_in(hook.begin(**env).communicate(hook.user.payload(command))[1])


def imported_by(code, flags):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", flags, "-c", code], capture_output=True, text=True
    )
    return modules_in(run.stderr)


def test_a_warm_launcher_imports_next_to_nothing(hook):
    hook.warm()
    baseline = imported_by("import _socket, faulthandler, gc, os, select", "-IS")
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


def test_a_plain_call_that_passes_imports_only_what_it_needs(hook):
    modules = imported(hook, _PLAIN_COMMAND, PERMGATE_RESIDENT="0")
    own = {name for name in modules if name.startswith("permgate")}
    assert "permgate.gate" in own
    # A compiled build loads one more library, and needs `importlib.machinery` to do so.
    compiled = {name for name in modules if name.endswith("__mypyc")}
    libraries = _PLAIN_LIBRARIES + ", importlib.machinery" * bool(compiled)
    assert modules - own - compiled - imported_by(f"import {libraries}", "-I") == set()
    assert [name for name in own if name.startswith(_RARE_PARTS)] == []
    assert len(own) <= _MOST_OWN_MODULES
