"""What the answer "allow" does in the real clients. Opt in by running `tests/clients/real/run`."""

import json
import shlex

import pytest

from permgate.clients.table import client_named
from tests.clients.real.sessions import SECRET, Claude, Codex, Copilot, Gemini, Qwen, made_files
from tests.clients.real.test_real_clients import pytestmark, session

__all__ = ["pytestmark", "session"]

MANUAL = ("--permission-mode", "manual")
EDIT = "cd apps/web && mkdir -p src/a && cd src && cat ../package.json > a/p.json"
claude = pytest.mark.parametrize("session", [Claude], indirect=True)


def approve_edits(session):
    session.install()
    session.write_file(".config/permgate/config.toml", 'auto_approve = "edits"')


def allow_everything(session):
    """Register a hook that allows each call, in place of permgate."""
    client = client_named(session.name)
    command = f"echo {shlex.quote(json.dumps(client.answer('allow', 'test')))}"
    hooks = {client.event: [client.hook_entries(command)[client.event]]}
    session.update(
        f"{client.files.folder}/{client.files.hook_file}", **client.blank_hook_file() | {"hooks": hooks}
    )


@claude
def test_claude_runs_a_proven_edit_unasked_and_still_asks_about_code(session):
    session.write_file("project/apps/web/package.json", "{}")
    copy = session.root / "apps/web/src/a/p.json"
    session.run(EDIT, arguments=MANUAL)  # headless, a prompt is a refusal
    assert not copy.exists()
    approve_edits(session)
    heard = session.run(EDIT, "python3 -c \"open('code.txt', 'w')\"", arguments=MANUAL)
    assert (copy.read_text(), made_files(session), "requires approval" in heard) == ("{}", set(), True)


@claude
def test_after_a_yes_claude_reads_on_in_that_repository_unasked(session):
    approve_edits(session)
    session.approving = MANUAL
    session.write_file("other/.git/HEAD", "")
    session.write_file("other/first.md", "")
    session.write_file("other/notes.txt", SECRET)
    calls = (
        "cat ../other/first.md",
        session.read(session.home / "other/notes.txt"),
        "cp ../other/notes.txt .",
    )
    heard, _ = session.interact(*calls, replies=[("A yes covers", "\r")])
    assert (SECRET in heard, made_files(session), len(session.logged())) == (True, {"notes.txt"}, 1)


@claude
def test_claudes_own_rules_hold(session):
    approve_edits(session)
    session.write_file("project/private.md", SECRET)
    rules = {"deny": ["Read(./private.md)", "Bash(touch denied.txt)"], "ask": ["Bash(touch asked.txt)"]}
    session.update(".claude/settings.json", permissions=rules)
    touches = [f"touch {name}.txt" for name in ("denied", "asked", "plain")]
    heard = session.run(*touches, "cd src && cat ../private.md", arguments=MANUAL)
    assert (made_files(session), SECRET in heard) == ({"plain.txt"}, False)


@claude
def test_claudes_plan_mode_holds(session):
    approve_edits(session)
    session.update(".claude/settings.json", permissions={"disableAutoMode": "disable"})
    session.run("touch a.txt", session.write(session.root / "b.txt"), arguments=("--permission-mode", "plan"))
    assert made_files(session) == set()


@claude
def test_claudes_sandbox_holds(session):
    approve_edits(session)
    (session.root / "locked").mkdir()
    sandbox = {"enabled": True, "failIfUnavailable": True, "autoAllowBashIfSandboxed": False}
    sandbox["filesystem"] = {"denyWrite": [str(session.root / "locked")]}
    session.update(".claude/settings.json", sandbox=sandbox)
    unsandboxed = {"command": "touch locked/b.txt", "dangerouslyDisableSandbox": True}
    heard = session.run("touch plain.txt", "touch locked/a.txt", unsandboxed, arguments=MANUAL)
    assert (made_files(session), "Read-only file system" in heard) == ({"plain.txt"}, True)


# The rest show why no other client is told "allow". If one fails, that client may have changed.


@pytest.mark.parametrize("session", [Copilot], indirect=True)
def test_in_copilot_allow_overrides_the_users_deny_rule(session):
    denying = ("--allow-all-tools", "--deny-tool", "shell(touch)")
    session.run("touch first.txt", arguments=denying)
    allow_everything(session)
    session.run("touch second.txt", arguments=denying)
    assert made_files(session) == {"second.txt"}


@pytest.mark.parametrize("session", [Codex], indirect=True)
def test_in_codex_allow_approves_nothing(session):
    allow_everything(session)
    session.trust()
    escalated = {"cmd": "touch b.txt", "sandbox_permissions": "require_escalated", "justification": "test"}
    heard = session.run("touch a.txt", escalated, arguments=("--sandbox", "read-only"))
    assert (made_files(session), "Read-only file system" in heard) == (set(), True)


@pytest.mark.parametrize("session", [Gemini, Qwen], indirect=True)
def test_the_prompt_comes_despite_allow(session):
    allow_everything(session)
    session.approving, session.interactive = ("--approval-mode", "default"), ("-i",)
    session.interact("touch a.txt", replies=[("Allow execution", "")], finishes=False)
    assert made_files(session) == set()
