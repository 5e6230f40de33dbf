"""Each client's hook: where it finds the root and the start, and the shape of its answer."""

import json
import pwd
from types import SimpleNamespace

import pytest

from permgate.clients.table import CLIENT_NAMES, client_named

ESCAPE = "cat ../other/notes.txt"
ANY_REASON = "REASON"


def nested(action):
    decision = {"permissionDecision": action, "permissionDecisionReason": ANY_REASON}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def cursors(action):
    return {"permission": action, "user_message": ANY_REASON, "agent_message": ANY_REASON}


def copilots(action):
    return {"permissionDecision": action, "permissionDecisionReason": ANY_REASON}


def shape(answer):
    """Put a marker in place of each reason."""
    if isinstance(answer, dict):
        return {key: shape(value) for key, value in answer.items()}
    return ANY_REASON if answer and answer.startswith("permgate: ") else answer


def send(user, client, payload, **options):
    run = user.run("hook", client, input=json.dumps(payload), **options)
    assert (run.returncode, run.stderr) == (0, "")
    return shape(json.loads(run.stdout)) if run.stdout else None


@pytest.mark.parametrize(
    ("client", "asking", "denying"),
    [
        ("claude", nested("ask"), nested("deny")),
        ("codex", nested("deny"), nested("deny")),
        ("gemini", *[{"decision": "deny", "reason": ANY_REASON}] * 2),
        ("cursor", cursors("deny"), cursors("deny")),
        ("qwen", nested("ask"), nested("deny")),
        ("opencode", *[{"decision": "deny", "reason": ANY_REASON}] * 2),
        ("copilot", copilots("ask"), copilots("deny")),
        ("pi", *[{"decision": "deny", "reason": ANY_REASON}] * 2),
    ],
)
def test_each_client_gets_the_shape_that_it_honours(user, client, asking, denying):
    user.configure('outside_write = "deny"\nallow_read = ["~/reference"]')
    assert user.hook("cat lib/main.py ~/reference/a", client) is None
    assert shape(user.hook(ESCAPE, client)) == shape(user.hook("cat $F", client)) == asking
    assert shape(user.hook("rm ../a", client)) == denying


def test_pi_asks_only_if_it_has_a_screen(user):
    assert user.hook(ESCAPE, "pi", has_ui=True)["decision"] == "ask"


@pytest.mark.parametrize("client", [each for each in CLIENT_NAMES if each != "opencode"])
def test_other_tools_and_events_pass_even_with_broken_settings(user, client):
    user.configure("broken")
    tool = {"hook_event_name": "PreToolUse", "tool_name": "Search", "tool_input": {"command": ESCAPE}}
    assert send(user, client, tool) is None
    assert send(user, client, {**tool, "hook_event_name": "PostToolUse", "tool_name": "Bash"}) is None


def test_claudes_root_is_its_launch_directory_wherever_its_shell_is(user):
    env, cwd = {"CLAUDE_PROJECT_DIR": str(user.root)}, str(user.root / "lib")
    assert user.hook("cat ../a", env=env, cwd=cwd) is None
    assert user.hook("ls", env=env, cwd=str(user.home / "src/other")) is not None
    assert [record["paths"] for record in user.logged()] == [[str(user.home / "src/other")]]


def test_a_launch_through_a_symlink_moves_where_cd_dot_dot_leads(user):
    (user.home / "src/other/way-in").symlink_to(user.root / "lib")
    env, cwd = {"CLAUDE_PROJECT_DIR": str(user.root)}, str(user.root / "lib")
    assert user.hook("cd .. && ls", env=env, cwd=cwd) is None
    user.hook("cd .. && ls", env={**env, "PWD": str(user.home / "src/other/way-in")}, cwd=cwd)
    assert [record["paths"] for record in user.logged()] == [[str(user.home / "src/other")]]


@pytest.mark.parametrize(("client", "flagged"), [("claude", True), ("codex", False), ("gemini", False)])
def test_set_e_counts_only_where_bash_heeds_it(user, client, flagged):
    assert (user.hook("set -e; cd missing; rm ../a", client) is not None) == flagged


def test_codex_root_is_where_the_hook_starts_and_no_inherited_variable_moves_it(user):
    other = str(user.home / "src/other")
    assert user.hook("cat ../a", "codex", cwd=str(user.root / "lib")) is None
    user.hook("cat notes.txt", "codex", cwd=other, env={"CLAUDE_PROJECT_DIR": other})
    assert [(record["root"], record["cwd"]) for record in user.logged()] == [(str(user.root), other)]


@pytest.mark.parametrize(("below", "flagged"), [("lib", False), ("out/../lib", False), ("out", True)])
def test_gemini_starts_in_dir_path(user, below, flagged):
    (user.root / "out").symlink_to("../other")
    answer = user.hook("", "gemini", tool_input={"command": "cat ../a", "dir_path": below})
    assert (answer is not None) == flagged


def test_cursor_may_use_each_folder_of_its_workspace(user):
    roots = [str(user.home / "src/other"), str(user.root)]
    assert user.hook(ESCAPE, "cursor", workspace_roots=roots) is None
    assert user.hook("cat notes.txt", "cursor", workspace_roots=roots[:1], cwd="") is None
    user.hook("cat ../a", "cursor", workspace_roots=roots)
    assert [record["root"] for record in user.logged()] == [str(user.root)]


@pytest.mark.parametrize("client", ["claude", "cursor"])
def test_cursor_does_not_enforce_an_ask_before_a_tool_so_it_is_denied(user, client):
    payload = {"hook_event_name": "preToolUse", "cursor_version": "3", "workspace_roots": [str(user.root)]}
    payload |= {"tool_name": "Shell", "cwd": str(user.root), "tool_input": {"command": "cat ../a"}}
    assert send(user, client, payload) == cursors("deny") | (nested("deny") if client == "claude" else {})
    payload["tool_input"]["working_directory"] = "lib"
    assert send(user, client, payload) is None


def test_copilot_running_claudes_hook_gets_its_own_shape_too(user):
    answer = user.hook(ESCAPE, timestamp="2026-01-01T00:00:00Z", env={"CLAUDE_PROJECT_DIR": ""})
    assert shape(answer) == nested("ask") | copilots("ask")
    assert [(record["client"], record["root"]) for record in user.logged()] == [("copilot", str(user.root))]


def test_copilots_arguments_may_be_a_json_string_and_its_root_is_the_work_tree(user):
    user.write("src/app/.git/HEAD")
    call = {"cwd": str(user.root / "lib"), "toolArgs": json.dumps({"command": "cat ../a ../../b"})}
    assert shape(user.hook("", "copilot", **call)) == copilots("ask")
    assert [record["paths"] for record in user.logged()] == [[str(user.home / "src/b")]]
    assert user.hook("", "copilot", **call, toolName="task") is None


@pytest.mark.parametrize(
    ("client", "file", "text"),
    [
        ("claude", ".claude/settings.json", '{"permissions": {"additionalDirectories": ["~/src/other"]}}'),
        (
            "claude",
            "src/app/.claude/settings.local.json",
            '{"permissions": {"additionalDirectories": [".."]}}',
        ),
        ("codex", ".codex/config.toml", '[sandbox_workspace_write]\nwritable_roots = ["~/src/other"]'),
        (
            "gemini",
            ".gemini/settings.json",
            '\ufeff{"context": {"includeDirectories": ["../other"]}} // mine',
        ),
        ("qwen", "src/app/.qwen/settings.json", '{"context": {"includeDirectories": ["$HOME/src/other"]}}'),
    ],
)
def test_a_directory_added_in_the_clients_settings_passes(user, client, file, text):
    user.write(file, text)
    assert user.hook("rm ../other/a", client) is None
    assert user.hook("rm ~/a", client) is not None


def record_adding(client, folder):
    if client == "claude":
        snapshot = {"additionalWorkingDirectories": [folder]}
        return {"type": "attachment", "attachment": {"type": "environment", "snapshot": snapshot}}
    if client == "codex":
        return {"type": "session_meta", "payload": {"runtime_workspace_roots": [folder]}}
    prose = f"<session_context>\nHello.\n- **Workspace Directories:**\n  - {folder}\n- **More:**"
    return {"type": "user", "content": [{"text": prose}]}


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_a_directory_added_at_launch_is_found_in_the_transcript_but_not_in_a_message(user, client):
    record = record_adding(client, str(user.home / "src/other"))
    message = {"type": "user", "message": record, "content": [{"text": json.dumps(record)}]}
    transcript = user.write("session.jsonl", f"{json.dumps(record)}\n{{cut off")
    assert user.hook(ESCAPE, client, transcript_path=str(transcript)) is None
    transcript.write_text(json.dumps(message))
    assert user.hook(ESCAPE, client, transcript_path=str(transcript)) is not None


def test_a_file_tool_is_judged_by_its_path_wherever_the_shell_is(user):
    env, elsewhere = {"CLAUDE_PROJECT_DIR": str(user.root)}, str(user.home / "src/other")
    inside = {"tool_name": "Write", "tool_input": {"file_path": f"{user.root}/$(cat ../a) *"}}
    assert user.hook("", env=env, cwd=elsewhere, **inside) is None
    user.hook("", env=env, cwd=elsewhere, tool_name="Grep", tool_input={"pattern": "x"})
    assert [record["paths"] for record in user.logged()] == [[elsewhere]]


def test_geminis_replace_is_judged_by_the_file_that_it_would_find(user):
    settings = user.write("src/app/.gemini/settings.json", "{}")
    edit = {"tool_name": "replace", "tool_input": {"file_path": "settings.json", "old_string": "{"}}
    assert str(settings) in user.hook("", "gemini", **edit)["reason"]
    user.write("src/app/settings.json")
    assert user.hook("", "gemini", **edit) is None


def test_a_cursor_file_call_is_under_the_rules_of_the_folder_that_it_is_in(user):
    user.write("src/app/.permgate.toml", 'deny = ["key"]')
    payload = {"hook_event_name": "preToolUse", "workspace_roots": [f"{user.home}/src/other", str(user.root)]}
    for name, answer in (("key", cursors("deny")), ("lib", None)):
        read = {"tool_name": "Read", "tool_input": {"file_path": str(user.root / name)}}
        assert send(user, "cursor", payload | read) == answer


@pytest.mark.parametrize(
    ("client", "env", "shell"),
    [
        ("claude", {"SHELL": "/usr/bin/zsh"}, "zsh"),
        ("claude", {"SHELL": "/usr/bin/zsh", "CLAUDE_CODE_SHELL": "/opt/bash"}, "bash"),
        ("claude", {"SHELL": "/usr/bin/fish"}, "zsh"),
        ("codex", {"SHELL": "/bin/bash"}, "zsh"),
        ("opencode", {"SHELL": "/bin/zsh"}, "zsh"),
        ("opencode", {"SHELL": "/bin/bash"}, "bash"),
        *((client, {"SHELL": "/bin/zsh"}, "bash") for client in ("gemini", "copilot", "qwen", "pi")),
    ],
)
def test_the_shell_is_picked_as_the_client_picks_it(user, monkeypatch, client, env, shell):
    user.write("bin/zsh").chmod(0o755)
    monkeypatch.setattr(pwd, "getpwuid", lambda _: SimpleNamespace(pw_shell="/bin/zsh"))
    for name, value in {"PATH": str(user.home / "bin"), **env}.items():
        monkeypatch.setenv(name, value)
    protocol = client_named(client)
    assert protocol.read(protocol.standardized(protocol.sample_payload("ls", str(user.root)))).shell == shell


def test_pis_shell_follows_its_setting(user):
    user.write(".pi/agent/settings.json", '{"shellPath": "/bin/zsh"}')
    assert client_named("pi").shell(str(user.root)) == "zsh"


def test_a_command_is_read_in_the_clients_shell(user):
    assert user.hook("echo x >! ../out") is None
    user.hook("echo x >! ../out", env={"SHELL": "/bin/zsh"})
    assert [record["paths"] for record in user.logged()] == [[str(user.home / "src/out")]]


def test_copilots_added_directories_are_taken_only_from_its_own_prose(user):
    listed = f"\n* Additional directories available for file access:\n  - `{user.home}/src/other`\n"
    for prose, passes in (
        (f"{listed}</environment_context>", True),
        (f"</environment_context>{listed}", False),
    ):
        record = {"type": "system.message", "data": {"content": prose}}
        user.write(".copilot/session-state/s/events.jsonl", json.dumps(record))
        assert (user.hook(ESCAPE, "copilot", sessionId="s") is None) == passes


@pytest.mark.parametrize("wrapped", [str, lambda patch: {"input": patch}])
def test_copilots_patch_comes_to_claudes_hook_as_an_edit(user, wrapped):
    patch = wrapped("*** Begin Patch\n*** Add File: ../a\n+x\n*** End Patch")
    user.hook("", timestamp="2026-01-01T00:00:00Z", tool_name="Edit", tool_input=patch)
    assert [(record["tool"], record["paths"]) for record in user.logged()] == [
        ("apply_patch", [f"{user.home}/src/a"])
    ]


def test_cursors_shell_is_followed_where_the_payload_leaves_its_directory_out(user):
    def passes(command, session="a", cwd=""):
        return user.hook(command, "cursor", conversation_id=session, cwd=cwd) is None

    assert (passes("cd lib"), passes("cat ../a"), passes("cat ../../a")) == (True, True, False)
    assert (passes("cat ../a", session="b"), passes("cat ../a", cwd=str(user.root))) == (False, False)
    assert (passes("cd .. && cat ../a"), passes("cat ../a")) == (False, True)  # a refused call moves nothing
    assert (passes("cd .."), passes("cat ../a")) == (True, False)


def test_a_qwen_subagent_starts_where_its_parent_put_it(user):
    call = {"functionCall": {"id": "call_1", "name": "agent", "args": {"working_dir": "lib"}}}
    transcript = str(user.write("chat.jsonl", json.dumps({"message": {"parts": [call]}})))
    answers = [
        user.hook("ls ..", "qwen", transcript_path=transcript, agent_id=f"general-purpose-call_{number}")
        for number in (1, 2)
    ]
    assert [answer is None for answer in answers] == [True, False]


@pytest.mark.parametrize(
    "file", [".config/opencode/opencode.json", "src/app/opencode.jsonc", "src/app/.opencode/opencode.json"]
)
def test_opencodes_shell_setting_beats_the_variable(user, file):
    user.write("src/app/.git/HEAD")
    in_subfolder = {"client": "opencode", "directory": str(user.root / "lib")}
    assert user.hook("echo x >! /srv/a", **in_subfolder) is None
    user.write(file, '{"shell": "/bin/zsh"} // mine')
    user.hook("echo x >! /srv/a", **in_subfolder)
    assert [record["paths"] for record in user.logged()] == [["/srv/a"]]
