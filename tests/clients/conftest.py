"""A user whose permgate runs in the tests' own process, which is many times quicker."""

import contextlib
import io
import os
import subprocess
import sys

import pytest

from permgate.cli import main
from tests.policy.user import User


class QuickUser(User):
    def run(self, *arguments, env=None, input="", cwd=None, **options):
        if options:
            return super().run(*arguments, env=env, input=input, cwd=cwd or self.root, **options)
        out, err = io.StringIO(), io.StringIO()
        with (
            pytest.MonkeyPatch.context() as patch,
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            # The tests' PATH may hold real clients, which `install` would find.
            for name, value in {"PATH": str(self.home / "bin"), **(env or {})}.items():
                patch.setenv(name, value)
            patch.chdir(cwd or self.root)
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(os.fsencode(input))))
            status = main([str(argument) for argument in arguments])
        return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


@pytest.fixture
def user(scratch_home, monkeypatch):
    monkeypatch.delenv("TMPDIR", raising=False)
    monkeypatch.setenv("SHELL", "/bin/bash")
    return QuickUser(scratch_home)
