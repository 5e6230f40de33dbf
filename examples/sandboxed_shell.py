"""A harness's lasting shell: permgate refuses what it can see, and `srt` stops the rest.

npm install -g @anthropic-ai/sandbox-runtime
python sandboxed_shell.py ~/src/app 'cd src' 'cat ../../notes.txt' 'python3 build.py'
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import permgate

DONE = "\0done "


def main(root: str, commands: list[str], scratch: str) -> None:
    policy = permgate.Policy.load(root).allowing(write=[scratch])
    session, sandbox, settings = permgate.Session(root), policy.sandbox(), f"{scratch}/srt.json"
    filesystem = {
        "allowWrite": sandbox.writable,
        "denyWrite": (*sandbox.read_only, *sandbox.unreadable, settings),
        "denyRead": sandbox.unreadable,
    }
    network: dict[str, list[str]] = {"allowedDomains": [], "deniedDomains": []}
    Path(settings).write_text(json.dumps({"network": network, "filesystem": filesystem}))
    with subprocess.Popen(
        ["srt", "--settings", settings, "bash"],
        cwd=root,
        env={**os.environ, "CLAUDE_CODE_TMPDIR": scratch},  # srt makes this the shell's TMPDIR
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as shell:
        assert shell.stdin and shell.stdout
        for command in commands:
            print(f"$ {command}")
            analysis = session.analyze(command)
            decision = policy.decide(analysis)
            if decision.action != "pass":
                print(decision.refusal)
                continue
            line = f"eval {shlex.quote(command)} </dev/null 2>&1; printf '\\0done %s\\n' $?"
            print(line, file=shell.stdin, flush=True)
            for printed in shell.stdout:
                output, done, status = printed.partition(DONE)
                print(output, end="")
                if done:
                    session.ran(analysis, exit_code=int(status))
                    break


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], sys.argv[2:], folder)
