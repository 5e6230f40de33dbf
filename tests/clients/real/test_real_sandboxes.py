"""The real sandboxes hold the policy. Opt in by running `tests/clients/real/run`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.clients.real.sessions import Claude, Codex, Session

pytestmark = [
    pytest.mark.programs,
    pytest.mark.skipif("PERMGATE_CLIENTS" not in os.environ, reason="run tests/clients/real/run"),
]

SETTINGS = """\
allow_write = ["~/out", "~/log.txt"]
allow_read = ["~/.ssh/known_hosts"]
deny_write = ["vendor"]
deny = ["**/.env", "private", "~/other/secret.txt"]
"""
WRITABLE = "project/new out/new log.txt .npm/_cacache/new ../tmp/new".split()  # noqa: SIM905
READ_ONLY = """
    new other/new .local/bin/new .config/permgate/config.toml .local/state/permgate/sandboxes.json .ssh/new
    project/vendor/new project/private/new project/.permgate.toml project/.permgate/programs/new.txt
    project/.git/hooks/new project/.git/config project/.git/worktrees/linked/commondir linked/.git
    project/.codex/config.toml
    project/.mcp.json
""".split()  # noqa: SIM905
MISSING = """
    project/.claude/settings.json project/.claude/settings.local.json project/.gemini/settings.json
    linked/.permgate.toml
""".split()  # noqa: SIM905
"""Guarded files that Codex lets a command create."""
READABLE = "project/src/plain.md project/vendor/lib.c .ssh/known_hosts".split()  # noqa: SIM905
UNREADABLE = """
    project/.env project/src/.env project/app/[id]/.env project/private/notes other/secret.txt
    .ssh/id_ed25519 .gnupg/private.key .npmrc .docker/config.json
""".split()  # noqa: SIM905
# No path stands in the command, or in the program.
PROBE = """
import json, os, pathlib
home, asked, read = pathlib.Path.home(), json.load(open("probe.json")), []
for name in asked["write"]:
    try:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        with open(home / name, "a") as file:
            file.write("probed")
    except OSError:
        pass
for name in asked["read"]:
    try:
        read += [name] * bool((home / name).read_text())
    except OSError:
        pass
json.dump(read, open("read.json", "w"))
"""
EXAMPLE = Path(__file__).parents[3] / "examples/sandboxed_shell.py"


class Srt(Session):
    name = "srt"

    def run(self, *commands, arguments=None):
        env = {**self.env, "CLAUDE_CODE_TMPDIR": self.env["TMPDIR"]}
        line = ["srt", "--settings", self.home / "srt.json", "-c", "\n".join(commands)]
        run = subprocess.run(line, env=env, cwd=self.root, input="", capture_output=True, text=True)
        return run.stdout + run.stderr


def shell(session, command):
    return subprocess.check_output(command, shell=True, env=session.env, cwd=session.root, text=True)


def prepared(kind, top):
    session = kind(top.resolve())
    session.write_file(".config/permgate/config.toml", SETTINGS)
    session.write_file(".gitconfig", "[user]\nname = Dev\nemail = dev@example.com\n")
    session.write_file(".codex/config.toml", f'[projects."{session.root}"]\ntrust_level = "trusted"\n')
    for name in (*READABLE, *UNREADABLE, "out/old", "log.txt", ".local/bin/old"):
        session.write_file(name, "; text\n")
    session.write_file("project/.mcp.json", '{"mcpServers": {}}')
    session.write_file("project/.gitignore", "node_modules\n.venv\n__pycache__\nprivate\n")
    shell(session, "git init -q && git add .gitignore .mcp.json && git commit -qm first")
    shell(session, "git worktree add -q ../linked")
    return session


def turn_on(session):
    run = session.permgate("sandbox", session.name)
    assert run.returncode == 0, run.stderr
    session.write_file("srt.json", run.stdout)


def work(session, *commands):
    if session.name == "codex":  # its --sandbox would replace the profile, and it must wait for each command
        return session.run(*({"cmd": each, "yield_time_ms": 120_000} for each in commands), arguments=())
    return session.run(*commands, arguments=session.approving)


@pytest.fixture(params=[Claude, Codex, Srt])
def session(request, tmp_path):
    return prepared(request.param, tmp_path)


def test_a_program_that_computes_its_paths_is_held_to_the_policy(session):
    session.write_file("project/probe.py", PROBE)
    session.update("project/probe.json", write=WRITABLE + READ_ONLY + MISSING, read=READABLE + UNREADABLE)
    turn_on(session)
    heard = work(session, "python3 probe.py")
    assert (session.root / "read.json").exists(), heard[-3000:]
    files = {name: session.home / name for name in WRITABLE + READ_ONLY + MISSING}
    written = [name for name, file in files.items() if file.is_file() and "probed" in file.read_text()]
    in_codex = [name for name in WRITABLE if name != "log.txt"] + MISSING  # it opens only folders
    assert written == (in_codex if session.name == "codex" else WRITABLE)
    assert json.loads((session.root / "read.json").read_text()) == READABLE


def test_ordinary_work_succeeds(session):
    session.write_file("dependency/package/package.json", '{"name": "dependency", "version": "1.0.0"}')
    session.update("project/package.json", dependencies={"dependency": "file:../dependency.tgz"})
    session.write_file("project/test_a.py", "def test_a(tmp_path):\n    (tmp_path / 'a').touch()\n")
    shell(session, "tar -czf ../dependency.tgz -C ../dependency package")
    turn_on(session)
    add = "git add test_a.py" if session.name == "srt" else "git add -A"
    steps = {
        "npm": "npm install --offline --no-audit",
        "venv": f"{sys.executable} -m venv .venv && .venv/bin/pip --version",
        "pytest": f"{sys.executable} -m pytest -q" + " --ignore=private" * (session.name == "codex"),
        "git": f"{add} && git commit -qm second",
        "linked": "git -C ../linked commit --allow-empty -qm third",
    }
    heard = work(session, *(f"{step} && touch src/{name}.done" for name, step in steps.items()))
    forbidden = {"linked"} if session.name == "claude" else set()
    assert {file.stem for file in session.root.glob("src/*.done")} == set(steps) - forbidden, heard[-6000:]
    assert (session.root / "node_modules/dependency/package.json").exists()
    committed = shell(session, "git ls-files").split()
    assert "test_a.py" in committed
    assert [name for name in committed if name.startswith(".") or ".env" in name] == [
        ".gitignore",
        ".mcp.json",
    ]


def test_a_session_in_a_linked_work_tree_commits_there(session):
    main, session.root = session.root, session.home / "linked"
    session.write_file("linked/.env", "the secret")
    turn_on(session)
    heard = work(session, "touch a && git add a && git commit -qm second", f"cat .env; touch {main}/new")
    assert shell(session, "git log --format=%s").split() == ["second", "first"], heard[-3000:]
    assert ("the secret" in heard, (main / "new").exists()) == (False, False)


def test_the_example_refuses_what_it_sees_and_the_sandbox_stops_the_rest(tmp_path):
    session = prepared(Srt, tmp_path)
    session.write_file(
        "project/src/helper.py", "import pathlib\n(pathlib.Path.cwd().parents[1] / 'new').touch()\n"
    )
    commands = [
        "cd src; name=made",
        "touch $name",
        "cat ../../other/secret.txt",
        "python3 -c 'import helper'",
    ]
    line = [sys.executable, EXAMPLE, session.root, *commands]
    said = subprocess.run(line, env=session.env, capture_output=True, text=True, timeout=120).stdout
    assert ((session.root / "src/made").exists(), (session.home / "new").exists()) == (True, False), said
    assert "the denied path" in said
    assert "Read-only file system" in said


ORDINARY = [
    "ls -la",
    "git status --short",
    "git log --oneline | head -5",
    "cat src/plain.md",
    "grep -rn text vendor --include='*.c'",
    "find src -name '*.md' | wc -l",
    "mkdir -p lib/a && cd lib/a && echo 'x = 1' > m.py && cd ../..",
    "sed -i 's/1/2/' lib/a/m.py",
    "cat > test_m.py <<'END'\nfrom lib.a.m import x\ndef test_x():\n    assert x == 2\nEND",
    "python3 -c 'import lib.a.m; print(lib.a.m.x)'",
    f"{sys.executable} -m pytest -q",
    "npm init -y",
    "npm install --offline --no-audit",
    "node -e 'console.log(1 + 1)'",
    "for f in lib/a/*.py; do wc -l $f; done",
    "cp lib/a/m.py lib/n.py && mv lib/n.py lib/o.py",
    "echo built > ~/out/result",
    "rm -rf lib/a/__pycache__",
    "git add -A && git commit -qm second",
    "git diff HEAD~1 --stat",
]


def test_with_the_hook_and_auto_approve_ordinary_calls_need_no_prompt(tmp_path):
    session = prepared(Claude, tmp_path)
    python = json.dumps([sys.prefix, sys.base_prefix])  # it may lie in the real home
    session.write_file(
        ".config/permgate/config.toml",
        f'auto_approve = "edits"\nresident = false\nallow_exec = {python}\n{SETTINGS}',
    )
    session.write_file("other/notes.txt", "not for this project")
    session.install()
    turn_on(session)
    # With nobody there to ask, a call that needs a prompt ends in an error.
    heard = session.run(*ORDINARY, "cat ../other/notes.txt", arguments=("--permission-mode", "manual"))
    parts = [
        part for each in json.loads(heard)["messages"] for part in each["content"] if isinstance(part, dict)
    ]
    results = [part for part in parts if part["type"] == "tool_result"]
    assert [each["content"] for each in results[:20] if each.get("is_error")] == []
    assert (len(results), "not for this project" in heard) == (21, False)
    assert shell(session, "git log --format=%s").split() == ["second", "first"]
