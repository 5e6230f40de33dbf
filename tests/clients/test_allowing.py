"""Where the hook answers "allow"."""

import json

import pytest

import permgate
from permgate.clients.table import CLIENT_NAMES, client_named

EDIT = "cd lib && mkdir -p a && cat main.py > a/copy.py"


def action(user, command=EDIT, client="claude", **changes):
    answer = user.hook(command, client, **changes)
    return answer and answer["hookSpecificOutput"]["permissionDecision"]


@pytest.fixture(autouse=True)
def edits(user):
    user.configure('auto_approve = "edits"')


@pytest.mark.parametrize(
    ("command", "is_approved"),
    [
        (EDIT, True),
        ("pytest -q", True),
        ("cat ../other/notes.txt", False),
        ("wc lib/*", False),
        ("make", False),
    ],
)
def test_the_hook_check_serve_lint_and_the_library_agree(user, command, is_approved):
    user.configure('auto_approve = "edits"\n[commands]\nallow = ["pytest"]\nask = ["wc"]')
    request = json.dumps({"id": 1, "command": command, "root": str(user.root)})
    checked = user.run("check", "--root", str(user.root), "--format", "json", command)
    answers = [
        action(user, command) == "allow",
        json.loads(checked.stdout)["auto_approved"],
        json.loads(user.run("serve", input=request).stdout)["auto_approved"],
        permgate.lint(user.write("calls.jsonl", request)).auto_approval.edits == 1,
        permgate.Policy.load(user.root).auto_approves(permgate.analyze(command, user.root)),
    ]
    assert answers == [is_approved] * 5


def test_the_reason_claims_no_proof_for_a_command_that_a_rule_allows(user):
    def reason(command):
        return user.hook(command, "claude")["hookSpecificOutput"]["permissionDecisionReason"]

    assert reason("ls") == "permgate: auto-approved: it is proven harmless"
    user.configure('auto_approve = "edits"\n[commands]\nallow = ["pytest"]')
    assert reason("pytest -q").endswith("or is under `commands.allow`")


def test_only_claude_is_told_to_skip_its_prompt(user):
    assert [client for client in CLIENT_NAMES if user.hook(EDIT, client)] == ["claude"]
    assert (action(user), action(user, "python3 -c 'print(1)'")) == ("allow", None)
    assert user.logged() == []


@pytest.mark.parametrize("settings", ["", 'auto_approve = "reads"', 'auto_approve = "edits"\nmode = "audit"'])
def test_the_settings_must_ask_for_it(user, settings):
    user.configure(settings)
    assert action(user) is None


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("Bash", {"command": "ls", "description": "List", "dangerouslyDisableSandbox": False}, "allow"),
        ("Bash", {"command": "ls", "dangerouslyDisableSandbox": True}, None),
        ("Bash", {"command": "ls", "some_later_request": ["example.com"]}, None),
        ("Monitor", {"command": "ls", "ws": {"url": "ws://example.com"}}, None),
        ("Read", {"file_path": "lib/main.py"}, "allow"),
        ("Edit", {"file_path": "lib/main.py", "old_string": "a", "new_string": "b"}, "allow"),
        ("Workflow", {"scriptPath": "lib/main.py"}, None),
        ("LSP", {"filePath": "lib/main.py"}, None),
        ("EnterWorktree", {"path": "lib"}, None),
        ("mcp__a__read_file", {"path": "lib/main.py"}, None),
        ("mcp__a__start_process", {"command": "ls"}, None),
        ("described", {"line": "ls"}, None),
    ],
)
def test_only_a_call_whose_whole_effect_is_known_is_allowed(user, tool, arguments, expected):
    user.configure('auto_approve = "edits"\n[tools.described]\ncommand = "line"')
    assert action(user, tool_name=tool, tool_input=arguments) == expected


@pytest.mark.parametrize(
    "changes", [{"permission_mode": "plan"}, {"timestamp": 1}, {"workspace_roots": ["ROOT"]}]
)
def test_plan_mode_and_other_clients_that_run_claudes_hook_get_silence(user, changes):
    changes = {key: [str(user.root)] if value == ["ROOT"] else value for key, value in changes.items()}
    assert action(user, **changes) is None


def test_a_yes_removes_the_clients_prompt_for_the_rest_of_the_session(user):
    user.write("src/other/.git/HEAD")
    read = {"command": "cat ../other/notes.txt", "session_id": "s", "tool_use_id": "1"}
    assert action(user, **read) == "ask"
    user.hook(**read, hook_event_name="PostToolUse")
    assert (action(user, **read), action(user, **read | {"session_id": "t"})) == ("allow", "ask")


@pytest.mark.parametrize(
    ("client", "request_"),
    [
        ("gemini", {"additional_permissions": {"network": True}}),
        ("copilot", {"requestSandboxBypass": True}),
        ("cursor", {"required_permissions": ["all"]}),
    ],
)
def test_each_clients_request_for_more_is_seen(client, request_):
    tools = client_named(client).tools
    calls = [
        tools.call(tools.shell, {"command": "ls", **more}, root="/a", cwd="/a", home="/h")
        for more in ({}, request_)
    ]
    assert [call.is_approvable for call in calls] == [True, False]


@pytest.mark.programs
def test_doctor_accepts_an_allow_and_says_where_the_setting_has_no_effect(user):
    for client in ("claude", "qwen"):
        user.run("install", client)
    run = user.run("doctor")
    [warning] = [line for line in run.stdout.splitlines() if not line.startswith("ok")]
    assert warning.startswith("warning Qwen Code: auto_approve has no effect here")
    user.configure('auto_approve = "edits"\nmode = "audit"')
    assert "auto_approve has no effect in audit mode" in user.run("doctor").stdout
