"""Run auto-approved commands in a scratch project under strace, and list what their analysis left out."""

import os
import re
import shlex
import shutil
import subprocess

import permgate
from permgate.paths import within
from permgate.programs.catalog.closed import TABLE

FILES = {
    "proj/a.txt": "line\n", "proj/b.txt": "2\n", "proj/src/c.txt": "line\n", "proj/src/lib/d.txt": "line\n",
    "proj/.env": "secret\n", "proj/.gitignore": ".env\n", "outside/probe": "line\n",
    "proj/evil.txt": "a[$(mark)]\n", "proj/odd/--output=MARKER": "", "proj/odd/-oMARKER": "",
    "proj/odd/x -oMARKER": "", "proj/tests/-v": "", "proj/tests/PWD[$(mark)]": "",
    "proj/odd/--files0-from=.env": "", "proj/conf/.credentials.json": "secret\n", "proj/hooks/keep": "",
    "proj/bare/HEAD": "ref: refs/heads/main\n", "proj/bare/objects/keep": "", "proj/bare/refs/keep": "",
    "proj/bare/config": "[core]\nrepositoryformatversion = 0\nworktree = .\nfsmonitor = mark\n",
    **dict.fromkeys(("bin/mark", "proj/bin/ls", "proj/bin/cat"), '#!/bin/sh\n: > "$HOME/MARKER"\n'),
}  # fmt: skip
# What a closed program starts by itself: some are scripts, and git and gh run git.
HELPERS = {"egrep": "grep", "fgrep": "grep", "gh": "git", "xargs": "echo", "fd": "fdfind"}
CALLS = "execve,socket,open,openat,creat,mkdir,mkdirat,unlink,unlinkat,rmdir,rename,renameat,renameat2"
CALLS += ",link,linkat,symlink,symlinkat,chmod,fchmodat,truncate,utimensat"
NEXT = "/nonexistent/next"
"""An attempt to open this marks where each command starts in the trace."""


class Sealed:
    def __init__(self, top, shell="bash"):
        self.top, self.shell, self.home = top, shell, top / "home"
        self.root = self.home / "proj"
        self.env = {"HOME": str(self.home), "PATH": f"{self.home}/bin:/usr/bin:/bin", "API_KEY": "secret"}
        for name, text in FILES.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(text)
            (self.home / name).chmod(0o755)
        (self.root / "src/out").symlink_to("../../outside/probe")
        for arguments in ("init --template=", "add a.txt b.txt", "commit -m start", "stash store -m s HEAD"):
            git = ["git", "-c", "user.name=dev", "-c", "user.email=dev@example.invalid", *arguments.split()]
            subprocess.run(git, cwd=self.root, env=self.env, capture_output=True)
        with open(self.root / ".git/config", "a") as settings:
            settings.write("[core]\nhooksPath = hooks\n")
        shutil.copytree(self.home, top / "pristine", symlinks=True)
        (top / "settings.toml").write_text('auto_approve = "edits"\n[defaults]\nall = false\n')
        self.policy = permgate.Policy.load(self.root, config=top / "settings.toml", home=self.home)
        self._levels = {}

    def approved(self, command):
        analysis = permgate.analyze(command, self.root, env=self.env, shell=self.shell)
        self._levels[command] = self.policy.auto_approval_level(analysis)[0]
        return analysis if self._levels[command] else None

    def changes_files(self, analysis):
        return self._levels.get(analysis.command) == "edits"

    def violations(self, analyses):
        """Those that change nothing share one trace. After each of the others, the project is made anew."""
        reading = [each for each in analyses if not self.changes_files(each)]
        found = self._traced(reading) if reading else []
        for analysis in filter(self.changes_files, analyses):
            found += self._traced([analysis])
            shutil.rmtree(self.home)
            shutil.copytree(self.top / "pristine", self.home, symlinks=True)
        return found

    def _traced(self, analyses):
        # A subshell is far cheaper under strace than a new shell.
        script = "".join(
            f"true <{NEXT}; (eval {shlex.quote(each.command)}; wait) </dev/null >>{self.top}/output 2>&1\n"
            for each in analyses
        )
        (self.top / "script").write_text(script)
        (self.top / "output").write_text("")
        strace = ["strace", "--seccomp-bpf", "-fqqzy", "-s4096", "-esignal=none", f"-etrace={CALLS}"]
        shell = [self.shell, "--norc" if self.shell == "bash" else "-f", self.top / "script"]
        command = [*strace, "-estatus=all", "-o", self.top / "trace", *shell]
        subprocess.run(
            command, cwd=self.root, env=self.env, stdin=subprocess.DEVNULL, capture_output=True, timeout=600
        )
        _, *traces = (self.top / "trace").read_text(errors="replace").split(f'"{NEXT}"')
        found = [
            (analysis.command, fault)
            for analysis, trace in zip(analyses, traces, strict=True)
            for fault in self._faults(analysis, trace)
        ]
        if b"secret" in (self.top / "output").read_bytes():
            found.append(([each.command for each in analyses], "shows a secret"))
        markers = list(self.home.rglob("MARKER"))
        for marker in markers:
            marker.unlink()
        return found + [("", marker) for marker in markers]

    def _faults(self, analysis, trace):
        runs = {os.path.basename(run.words[0]) for run in analysis.evidence.runs}
        expected = {self.shell, *runs, *(HELPERS.get(name) for name in runs)} & {self.shell, *TABLE.stanzas}
        level_writes = self.changes_files(analysis)
        for call, arguments in re.findall(r"(?m)^\d+ +(\w+)\((.*)", trace):
            if " = -1 " in arguments and call != "socket":
                continue
            pairs = re.findall(r'(?:<([^<>]*)>, )?"([^"]*)"', arguments)
            paths = [os.path.realpath(os.path.join(base or self.root, name)) for base, name in pairs]
            if call == "execve":
                program = pairs[0][1]
                if os.path.basename(program) not in expected or within(str(self.top), paths[0]):
                    yield f"runs {program}"
            elif call == "socket":
                if "AF_UNIX" not in arguments:  # the C library asks a local service for users' names
                    yield f"opens a socket: {arguments}"
            else:
                opened = re.search(r"= \d+<(/[^<>]*)>", arguments)
                writes = not call.startswith("open") or re.search("O_WRONLY|O_RDWR|O_CREAT", arguments)
                for path in [opened[1]] if opened else paths if pairs and pairs[0][0] else []:
                    if not self._is_reported(analysis, runs, path, writes, level_writes):
                        yield f"{'writes' if writes else 'reads'} {path}"

    def _is_reported(self, analysis, runs, path, writes, level_writes):
        if path.startswith(("/dev/", "/proc/", "/tmp/sh-thd", "/tmp/zsh", f"{self.top}/output")):
            return True
        if not writes:
            return not within(str(self.home / "outside"), path) and os.path.basename(path) != ".env"
        if "git" in runs and within(f"{self.root}/.git", path):
            # Even `git status` refreshes the index.
            return level_writes or path.endswith(("/index", "/index.lock"))
        written = [each for access in analysis.accesses if access.kind == "write" for each in access.paths]
        # `mkdir -p` makes the parents too, and `sed -i` works through a temporary file beside its own.
        return level_writes and any(
            within(path, each) or path.startswith((each, f"{os.path.dirname(each)}/sed")) for each in written
        )
