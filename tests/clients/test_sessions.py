"""What the hook keeps from one event to the next: approvals, refusals and the log."""

import asyncio
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.clients.test_install import FILES

FIRST, SECOND = "cat ../other/notes.txt", "head ../other/more.txt"
SESSION = {"session_id": "s", "sessionId": "s", "conversation_id": "s"}
needs_node = pytest.mark.skipif(shutil.which("node") is None, reason="needs node")


def said(answer):
    """Give the action and the reason, whatever the client's shape."""
    answer = (answer or {}).get("hookSpecificOutput", answer) or {}
    return tuple(value for key, value in answer.items() if key != "hookEventName")[:2] or ("pass", "")


def before(user, command, call, client="claude", **changes):
    return said(user.hook(command, client, **{**SESSION, "tool_use_id": call, **changes}))


def after(user, command, call, client="claude", **changes):
    assert before(user, command, call, client, **{"hook_event_name": "PostToolUse", **changes}) == (
        "pass",
        "",
    )


@pytest.mark.parametrize("client", ["claude", "qwen"])
@pytest.mark.parametrize("event", ["PostToolUse", "PostToolUseFailure"])
def test_a_call_that_ran_after_a_prompt_was_approved_for_its_session(user, client, event):
    action, prompt = before(user, FIRST, "1", client)
    assert (action, "for the rest of this session: reading ~/src/other." in prompt) == (
        "ask",
        True,
    )
    after(user, FIRST, "1", client, hook_event_name=event)
    assert before(user, SECOND, "2", client)[0] == "pass"
    assert before(user, "touch ../other/new", "3", client)[0] == "ask"
    assert before(user, SECOND, "4", client, session_id="another")[0] == "ask"


@pytest.mark.parametrize(
    "changes",
    [{"tool_use_id": "other"}, {"hook_event_name": "PermissionRequest"}, {"is_interrupt": True}],
)
def test_no_other_event_is_an_approval(user, changes):
    before(user, FIRST, "1")
    after(user, FIRST, "1", **changes)
    assert before(user, SECOND, "2")[0] == "ask"


def test_a_denied_call_is_never_approved(user):
    user.configure('outside_read = "deny"')
    assert before(user, FIRST, "1")[0] == "deny"
    after(user, FIRST, "1")
    user.configure("")
    assert before(user, FIRST, "2")[0] == "ask"


def test_an_approved_write_by_a_file_tool_covers_a_read_by_the_shell(user):
    write = {"tool_name": "Write", "tool_input": {"file_path": f"{user.home}/src/other/new"}}
    assert before(user, "", "1", **write)[0] == "ask"
    after(user, "", "1", **write)
    assert before(user, FIRST, "2")[0] == "pass"


def test_copilots_call_is_known_by_its_arguments_and_its_subagents_share_the_session(user):
    before(user, FIRST, None, "copilot")
    after(user, "ls", None, "copilot", toolResult={})
    assert before(user, FIRST, None, "copilot")[0] == "ask"
    after(user, FIRST, None, "copilot", toolResult={})
    assert before(user, SECOND, None, "copilot", sessionId="sub", parentAgentId="s")[0] == "pass"


def test_a_refused_call_that_is_later_allowed_approves_nothing_more(user):
    before(user, FIRST, None, "copilot")
    user.run("allow", "../other/notes.txt")
    assert before(user, FIRST, None, "copilot")[0] == "pass"
    after(user, FIRST, None, "copilot", toolResult={})
    assert before(user, SECOND, None, "copilot")[0] == "ask"


@pytest.mark.parametrize(("env", "advises"), [({}, True), ({"CLAUDE_CODE_SESSION_ATTENDED": "1"}, False)])
def test_a_prompt_that_may_reach_only_the_agent_says_what_to_do_instead(user, env, advises):
    assert before(user, FIRST, "1", env=env)[1].endswith("find another way inside the project.") == advises


def test_a_prompt_promises_nothing_where_the_answer_cannot_be_learned(user):
    action, reason = said(user.hook(FIRST, "pi", session_id="s", has_ui=True))
    assert (action, "A yes covers" in reason) == ("ask", False)


@pytest.mark.parametrize("client", ["codex", "gemini", "cursor", "pi", "claude"])
def test_a_refusal_names_the_command_that_lifts_it_for_the_session(user, client):
    headless = {"env": {"CLAUDE_CODE_SESSION_ATTENDED": "0"}}
    action, reason = before(user, FIRST, "1", client, **headless)
    assert action == ("ask" if client == "claude" else "deny")
    assert reason == (
        f"permgate: reads {user.home}/src/other/notes.txt, outside {user.root}. "
        "Find another way inside the project, or ask the user.\n"
        f"To allow it for this session, the user can run: permgate allow --session {user.home}/src/other"
    )
    assert user.run(*reason.partition("run: permgate ")[2].split()).returncode == 0
    assert before(user, SECOND, "2", client)[0] == "pass"
    assert before(user, SECOND, "3", client, session_id="another")[0] != "pass"


def test_a_file_tools_call_is_logged_with_its_name(user):
    path = f"{user.home}/src/other/notes.txt"
    before(user, "", "1", tool_name="Edit", tool_input={"file_path": path, "new_string": "a secret"})
    [record] = user.logged()
    assert [record[key] for key in ("tool", "command", "paths", "session")] == ["Edit", None, [path], "s"]
    assert "secret" not in user.log.read_text()


def test_audit_mode_stops_nothing_and_approves_nothing(user):
    user.configure('mode = "audit"')
    assert before(user, FIRST, "1")[0] == before(user, FIRST, "1", "codex")[0] == "pass"
    after(user, FIRST, "1")
    assert user.run("hook", "claude", input="{").returncode == 0
    user.write("src/app/.permgate.toml", "broken")
    assert before(user, "ls", "2")[0] == "pass"
    logged = [(record["decision"], record["mode"]) for record in user.logged()]
    assert logged == [("ask", "audit"), *[("deny", "audit")] * 3]
    user.configure("")
    user.write("src/app/.permgate.toml", "")
    assert before(user, FIRST, "3")[0] == "ask"


def run_extension(user, client, script):
    user.run("install", client)
    shutil.copy(user.home / FILES[client][0], user.root / "extension.mjs")
    run = subprocess.run(
        ["node", user.write("src/app/try.mjs", script)], cwd=user.root, capture_output=True, text=True
    )
    assert run.stderr == ""
    return run.stdout.split()


@pytest.mark.programs
@needs_node
def test_pis_extension_asks_until_the_user_agrees(user):
    script = """
        import extension from "./extension.mjs";
        let handler, calls = 0;
        extension({ on: (_, registered) => (handler = registered) });
        const outcome = async (toolName, path, hasUI, agrees) => {
          let asked = "";
          const ui = { confirm: async () => ((asked = "asked,"), agrees) };
          const context = { cwd: process.cwd(), hasUI, ui, sessionManager: { getSessionId: () => "s" } };
          const answer = await handler({ toolName, toolCallId: `${calls++}`, input: { path } }, context);
          return asked + (answer?.block ? "blocked" : "runs");
        };
        console.log(
          await outcome("search", "../other/a"), await outcome("read", "../other/a", false, true),
          await outcome("read", "../other/a", true, false), await outcome("read", "../other/a", true, true),
          await outcome("read", "../other/b", true, false), await outcome("read", 1).catch(() => "throws"));
    """
    assert run_extension(user, "pi", script) == [
        "runs",
        "blocked",
        "asked,blocked",
        "asked,runs",
        "runs",
        "throws",
    ]


@pytest.mark.programs
@needs_node
def test_opencodes_plugin_throws_a_refusal_in_the_session_that_the_user_started(user):
    script = """
        import { Permgate } from "./extension.mjs";
        const hooks = await Permgate({ directory: process.cwd() });
        const properties = { info: { id: "sub", parentID: "s" } };
        await hooks.event({ event: { type: "session.created", properties } });
        const outcome = (filePath) =>
          hooks["tool.execute.before"]({ tool: "read", sessionID: "sub" }, { args: { filePath } })
            .then(() => "runs", (error) => error.message.split(" ")[1]);
        console.log(await outcome("lib/main.py"), await outcome("../other/a"));
    """
    assert run_extension(user, "opencode", script) == ["runs", "reads"]
    assert [record["session"] for record in user.logged()] == ["s"]


def test_the_sdk_example_judges_a_file_tool(user):
    check = runpy.run_path(str(Path(__file__).parents[2] / "examples/agent_sdk_hook.py"))["permgate_hook"]
    event = {"cwd": str(user.root), "tool_name": "Edit"}
    inside, outside = (
        asyncio.run(check(str(user.root))({**event, "tool_input": {"file_path": path}}, "1", None))
        for path in ("lib/main.py", "~/a")
    )
    assert (inside, said(outside)[1].startswith(f"permgate: writes {user.home}/a,")) == ({}, True)
