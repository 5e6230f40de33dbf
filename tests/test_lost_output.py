"""A command whose output is closed or full ends with a line and a status, never with a traceback."""

import os
import subprocess
import sys

import pytest

pytestmark = [
    pytest.mark.programs,
    pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full"),
]
LINE = '{"id": 1, "command": "cat ../x", "root": "/srv"}\n'


def run(arguments, redirects):
    argv = ["/bin/sh", "-c", f'"$@" {redirects}', "sh", sys.executable, "-m", "permgate", *arguments.split()]
    env = {**os.environ, "PYTHONUNBUFFERED": ""}
    return subprocess.run(argv, input=LINE, cwd=env["HOME"], env=env, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("redirect", "cause"), [(">&-", "Bad file descriptor"), (">/dev/full", "No space left on device")]
)
@pytest.mark.parametrize(
    "arguments", ["check ls", "--version", "completion bash", "lint - --format=html", "serve"]
)
def test_lost_output_is_named(arguments, redirect, cause):
    done = run(arguments, redirect)
    assert (done.returncode, done.stderr.count("\n"), done.stderr.endswith(f"{cause}\n")) == (2, 1, True)


@pytest.mark.parametrize("redirects", ["2>&-", "2>/dev/full", ">&- 2>&-", ">/dev/full 2>&1"])
def test_a_lost_error_message_leaves_the_status(redirects):
    done = run("check --root=nowhere ls", redirects)
    assert (done.returncode, done.stdout) == (2, "")


def test_closed_errors_change_no_result():
    done = run("check ls", "2>&-")
    assert (done.returncode, done.stdout[:7]) == (0, "inside:")
