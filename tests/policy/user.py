"""A user with a scratch home and one project in it, who runs permgate as people and clients do."""

import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO

import permgate
from permgate.cli.dispatch import dispatch
from permgate.clients.table import client_named


class User:
    def __init__(self, home):
        self.home = home
        self.root = home / "src/app"
        self.settings = home / ".config/permgate/config.toml"
        self.log = home / ".local/state/permgate/decisions.jsonl"
        self.write("src/app/lib/main.py")
        self.write("src/other/notes.txt")

    def write(self, name, text=""):
        file = self.home / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def configure(self, text):
        return self.write(self.settings, text)

    def decide(self, command, root=None, **options):
        root = root or self.root
        return permgate.Policy.load(root, **options).decide(permgate.analyze(command, root))

    def actions(self, *commands, **options):
        return [self.decide(command, **options).action for command in commands]

    def run(self, *arguments, env=None, **options):
        options = {"cwd": self.root, "input": "", "capture_output": True, "text": True, **options}
        # The tests' PATH may hold real clients, which `install` would find.
        env = {**os.environ, "PATH": str(self.home / "bin"), **(env or {})}
        return subprocess.run([sys.executable, "-m", "permgate", *map(str, arguments)], env=env, **options)

    def command(self, *arguments, cwd=None):
        """Like `run`, in this process."""
        with chdir(cwd or self.root), redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
            status = dispatch([*map(str, arguments)])
        return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())

    def payload(self, command, client="claude", **changes):
        return json.dumps(client_named(client).sample_payload(command, str(self.root)) | changes)

    def hook(self, command, client="claude", env=None, **changes):
        """Give the hook's answer, or None if it is silent."""
        run = self.run("hook", client, input=self.payload(command, client, **changes), env=env)
        assert (run.returncode, run.stderr) == (0, "")
        return json.loads(run.stdout) if run.stdout else None

    def logged(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()] if self.log.exists() else []
