"""`permgate doctor` runs each registered command and says what is wrong."""

import json
import os
import sys

import pytest

from permgate.clients.client import Hook
from permgate.clients.table import CLIENT_NAMES, client_named
from permgate.hook.command import hook_command
from permgate.hook.diagnosis import examine
from tests.clients.test_install import FILES, RELEASED

CLAUDE = ".claude/settings.json"


def register(user, command, file=CLAUDE, matcher="*", **others):
    entry = {"matcher": matcher, "hooks": [{"type": "command", "command": command, "timeout": 30}]}
    hooks = {event: [entry] for event in ("PreToolUse", "PostToolUse", "PostToolUseFailure")}
    return user.write(file, json.dumps({"hooks": hooks, **others}))


@pytest.fixture(autouse=True)
def managed(user, monkeypatch):
    for client in ("claude", "codex", "gemini", "qwen"):
        files = client_named(client).files
        moved = f"{user.home}/etc/{os.path.basename(files.managed_file)}"
        monkeypatch.setattr(client_named(client), "files", files._replace(managed_file=moved))


def notes(user, level):
    run = user.run("doctor")
    lines = [line.split(maxsplit=1) for line in run.stdout.splitlines()]
    assert (run.returncode, run.stderr) == (any(each == "problem" for each, _ in lines), "")
    return [text for each, text in lines if each == level]


@pytest.mark.programs
def test_every_fresh_registration_works_and_the_trials_are_not_logged(user):
    for client in CLIENT_NAMES:
        user.run("install", client)
    run = user.run("doctor")
    assert (run.returncode, run.stdout.count("passes a harmless call and stops an escape")) == (0, 8)
    assert user.logged() == []


def test_having_no_hook_is_a_problem(user):
    assert notes(user, "problem") == ["hooks: not registered with any client; run: permgate install"]


@pytest.mark.programs
@pytest.mark.parametrize(
    ("command", "fault"),
    [
        ("/gone/permgate hook claude", "the hook fails on a harmless call"),
        ("true permgate hook claude", "the hook lets an escape through"),
        ("echo permgate hook claude", "the hook is not silent on a harmless call"),
        (hook_command("gemini"), "this hook is for another client"),
    ],
)
def test_a_broken_command_is_a_problem(user, command, fault):
    file = register(user, command)
    [problem] = notes(user, "problem")
    assert problem.startswith(f"Claude Code: {file}: ")
    assert fault in problem


@pytest.mark.programs
@pytest.mark.parametrize(
    ("changes", "fault"),
    [({"matcher": "Edit"}, "leaves out shell calls"), ({"disableAllHooks": True}, "sets disableAllHooks")],
)
def test_a_hook_that_would_not_run_is_a_problem(user, changes, fault):
    register(user, hook_command("claude"), **changes)
    [problem] = notes(user, "problem")
    assert fault in problem


@pytest.mark.programs
def test_a_command_with_no_guard_against_crashes_is_a_warning(user):
    register(user, hook_command("claude").partition(" || ")[0])
    [warning] = notes(user, "warning")
    assert "if the hook crashes, the call goes ahead" in warning


def test_invalid_settings_are_a_problem(user):
    user.run("install", "claude")
    user.configure("unknown = 1")
    [problem] = notes(user, "problem")
    assert problem.startswith(f"settings: {user.settings}: unknown: 1 is not an action")
    assert notes(user, "warning")[0].endswith("until the settings are mended, so it was not tried")


@pytest.mark.programs
def test_settings_that_pass_every_escape_are_no_fault_of_the_hook(user):
    user.run("install", "claude")
    user.configure('outside_read = "pass"\noutside_write = "pass"\nunknown = "pass"')
    assert notes(user, "problem") == []
    assert notes(user, "ok")[1].endswith("passes a harmless call and stops a change to permgate itself")
    assert notes(user, "warning")[0].startswith("settings: every read and write outside the root passes")


def test_a_command_that_the_project_supplies_is_not_run(user):
    register(user, "touch ran; permgate hook claude", f"src/app/{CLAUDE}")
    assert "so it was not tried" in notes(user, "problem")[0]
    assert not (user.root / "ran").exists()


@pytest.mark.programs
@pytest.mark.parametrize(
    ("state", "warning"),
    [
        ("", "no trust is recorded"),
        ('trusted_hash = "sha256:00"', "it has changed since it was trusted"),
        ("enabled = false", "switched off"),
    ],
)
def test_a_hook_that_codex_would_skip_is_reported(user, state, warning):
    file = register(user, hook_command("codex"), ".codex/hooks.json")
    user.write(".codex/config.toml", f'[hooks.state."{file}:pre_tool_use:0:0"]\n{state}')
    [found] = notes(user, "warning")
    assert warning in found


@pytest.mark.programs
@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "cursor", "copilot", "pi"])
def test_a_released_entry_works_and_is_said_to_see_only_the_shell(user, client):
    text = (RELEASED / FILES[client][0]).read_text()
    user.write(FILES[client][0], text.replace("/opt/venv/bin/permgate", f"{sys.executable} -m permgate"))
    assert notes(user, "problem") == []
    warning = notes(user, "warning")[0]
    assert "it sees only the shell, not the file tools" in warning
    assert warning.endswith(f"run: permgate install {client}")


def test_an_entry_that_leaves_out_mcp_tools_is_reported(user):
    file = register(user, hook_command("claude"), matcher="|".join(client_named("claude").tools.names))
    assert untried(user, "claude") == [f"{file}: it doesn't see MCP tools; run: permgate install claude"]


@pytest.mark.parametrize(
    ("client", "matcher", "seen"),
    [
        ("claude", "Bash, Edit", ["Bash", "Edit", "Monitor"]),
        ("claude", "Edit$", ["Edit", "NotebookEdit"]),
        ("claude", "(", []),
        ("codex", "Edit|Write", ["apply_patch"]),
        ("gemini", "file", ["read_file", "write_file"]),
        ("copilot", "ba|gl.*", ["glob"]),
        ("qwen", "Bash | WriteFile", ["run_shell_command", "write_file"]),
    ],
)
def test_a_matcher_is_read_as_its_client_reads_it(client, matcher, seen):
    assert client_named(client).seen_by(Hook("", "", "", matcher)) == seen


def untried(user, client):
    """Give the notes that need no run of the hook."""
    found = examine(client_named(client), str(user.root), None)
    return [text for _, text in found if "not tried" not in text]


TRUST = {
    "codex": (".codex/config.toml", '[projects."ROOT"]\ntrust_level = "trusted"'),
    "copilot": (".copilot/config.json", '// managed\n{"trustedFolders": ["ROOT/.."]}'),
    "gemini": (".gemini/trustedFolders.json", '{"ROOT/lib": "TRUST_PARENT", "/": "DO_NOT_TRUST"}'),
    "qwen": (".qwen/trustedFolders.json", '{"ROOT": "TRUST_FOLDER"}'),
    "pi": (".pi/agent/trust.json", '{"ROOT": true}'),
}


def trust(user, client):
    user.write(TRUST[client][0], TRUST[client][1].replace("ROOT", str(user.root)))


@pytest.mark.parametrize("client", TRUST)
def test_a_projects_hook_needs_the_projects_trust(user, client):
    user.write(".qwen/settings.json", '{"security": {"folderTrust": {"enabled": true}}}')
    user.run("install", client, "--project")
    [caution] = untried(user, client)
    assert "trust" in caution
    trust(user, client)
    assert caution not in untried(user, client)


@pytest.mark.parametrize(
    ("client", "file", "text"),
    [
        ("claude", "src/app/.claude/settings.local.json", '{"disableAllHooks": true}'),
        ("claude", "etc/managed-settings.d/a.json", '{"allowManagedHooksOnly": true}'),
        ("codex", "src/app/.codex/config.toml", "features.hooks = false"),
        ("codex", "etc/config.toml", "features.codex_hooks = false"),
        ("codex", "etc/requirements.toml", "allow_managed_hooks_only = true"),
        ("gemini", "src/app/.gemini/settings.json", '{"hooksConfig": {"enabled": false}} // off'),
        ("gemini", "etc/settings.json", '{"hooksConfig": {"disabled": ["permgate"]}}'),
        ("copilot", "src/app/.claude/settings.json", '{"disableAllHooks": true}'),
        ("qwen", "src/app/.qwen/settings.json", '{"disableAllHooks": true}'),
    ],
)
def test_a_switch_that_turns_hooks_off_is_named(user, client, file, text):
    user.run("install", client)
    trust(user, "codex")
    trust(user, "copilot")
    before = untried(user, client)
    switch = user.write(file, text)
    [obstacle] = untried(user, client)[len(before) :]
    assert obstacle.startswith(f"{switch} ")


@pytest.mark.programs
def test_in_audit_mode_the_hook_must_log_the_escape(user):
    user.run("install", "claude")
    user.configure('mode = "audit"')
    assert notes(user, "ok")[1].endswith("passes a harmless call and logs an escape")
    assert notes(user, "warning")[0].startswith('settings: mode is "audit", so nothing is stopped')


@pytest.mark.parametrize(("file", "count"), [(".qwen/settings.json", 1), ("src/app/.qwen/settings.json", 0)])
def test_qwens_sandbox_turns_hooks_off_unless_a_project_asks_for_it(user, file, count):
    user.write(file, '{"tools": {"executionSandbox": {"filesystem": "read-only", "network": "open"}}}')
    user.run("install", "qwen")
    assert sum("sets tools.executionSandbox" in note for note in untried(user, "qwen")) == count
