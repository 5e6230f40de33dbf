"""A call that failed is not one that was refused. The texts are the clients' own, or a usual hook's."""

import shlex

import pytest

import permgate
from tests.transcripts import sessions
from tests.transcripts.sessions import ROOT, Claude, document, outline, write


def claude(error):
    return [*Claude().running(), Claude().call("a", "ls"), Claude().result("a", error, error=True)]


def codex(error):
    return [*sessions.codex_session(), sessions.codex_call("a", cmd="ls"), sessions.codex_output("a", error)]


def gemini(error):
    return [*sessions.SESSIONS["gemini"](), sessions.gemini_call("a", "ls", "error", error)]


def pi(error):
    return [*sessions.pi_session(), sessions.pi_call("a", "ls"), sessions.pi_result("a", error, error=True)]


def opencode(*errors):
    states = [{"status": "error", "input": {"filePath": "/srv/lib/a"}, "error": error} for error in errors]
    parts = [{"type": "tool", "tool": "read", "state": state} for state in states]
    return [{"info": {"id": "s", "directory": ROOT}, "messages": [{"info": {}, "parts": parts}]}]


def qwen_subagent(error):
    request = {"functionCall": {"id": "a", "name": "run_shell_command", "args": {"command": "ls"}}}
    answer = {"functionResponse": {"id": "a", "response": {"error": error}}}
    return [{"sessionId": "s", "cwd": ROOT, "message": {"parts": [part]}} for part in (request, answer)]


def droid(error, *between):
    request = {"type": "tool_use", "id": "a", "name": "Execute", "input": {"command": "ls"}}
    answer = {"type": "tool_result", "tool_use_id": "a", "content": error, "is_error": True}
    messages = [{"role": "assistant", "content": [request]}, *between, {"role": "user", "content": [answer]}]
    header = {"type": "session_start", "id": "s", "cwd": ROOT}
    return [header, *({"type": "message", "message": message} for message in messages)]


FAILURES = [
    (claude, "<tool_use_error>File has not been read yet. Read it first before writing.</tool_use_error>"),
    (claude, "<tool_use_error>String to replace not found in file.\nString: was blocked</tool_use_error>"),
    (claude, "<tool_use_error>InputValidationError: Bash failed</tool_use_error>"),
    (claude, "EACCES: permission denied, open '/root/a'"),
    (codex, 'exec_command failed: CreateProcess { message: "Rejected(\\"Failed to create unified exec'),
    (codex, "apply_patch verification failed: Failed to find expected lines in a:\n// command rejected"),
    (gemini, "params must have required property 'command'"),
    (gemini, "File not found: /srv/blocked/cancelled.txt"),
    (opencode, "rg: /Users/ann/Library: Operation not permitted (os error 1)"),
    (opencode, "rg: /root: Permission denied (os error 13)"),
    (opencode, "Offset 90 is out of range for this file (12 lines)"),
    (opencode, "File not found: /srv/blocked/deny.toml"),
    (opencode, "Tool execution aborted"),
    (pi, "Path not found: /home/ann/outside/blocklist"),
    (pi, "Cannot read directory: EACCES: permission denied, scandir '/root'"),
    (pi, "Blocked 3 requests\n\nCommand exited with code 1"),
    (pi, 'Validation failed for tool "bash"'),
    (qwen_subagent, "File path must be absolute, but was relative: a.txt."),
    (droid, "Error: Command failed (exit code: 1)\npush rejected"),
    (droid, "Error: EACCES: permission denied, open '/root/a'"),
]
REFUSALS = [
    (claude, "<tool_use_error>File is in a directory that is denied by your permission settings."),
    (claude, "<tool_use_error>Blocked: sleep 60 followed by: ls</tool_use_error>"),
    (claude, "[Request interrupted by user for tool use]"),
    (codex, 'exec_command failed: CreateProcess { message: "Rejected(\\"rejected by user\\")" }'),
    (codex, "patch rejected: writing outside of the project"),
    (gemini, 'Tool execution for "Shell" denied by policy.'),
    (gemini, "Agent execution stopped by hook: no"),
    (gemini, "Directory '/srv' is not within any of the registered workspace directories."),
    (opencode, "The user rejected permission to use this specific tool call."),
    (opencode, "The user has specified a rule which prevents you from using this specific tool call."),
    (opencode, "permgate: reads /srv/lib/a, which was not found"),
    (opencode, "BLOCKED: .env files are off limits"),
    (pi, "Tool execution was blocked"),
    (pi, "Permission denied by the user"),
    (qwen_subagent, "[Operation Cancelled] Reason: User did not allow tool call"),
    (qwen_subagent, "permgate: reads /srv/a"),
    (droid, "Error: Tool execution cancelled by user"),
    (droid, "Error: permgate: reads /srv/a"),
]


@pytest.mark.parametrize(
    ("session", "error", "outcome"),
    [*((*case, "failed") for case in FAILURES), *((*case, "refused") for case in REFUSALS)],
)
def test_only_a_refusal_s_words_make_an_error_a_refusal(tmp_path, session, error, outcome):
    [(_, found)] = outline(write(tmp_path / "s.jsonl", session(error)), "outcome")
    assert found == outcome


@pytest.mark.parametrize(("error", "prompts"), [("Operation not permitted", 1), ("permgate: no", 3)])
def test_a_call_after_a_failure_is_a_repeat_and_one_after_a_refusal_a_prompt(tmp_path, error, prompts):
    assert permgate.lint(write(tmp_path / "s.jsonl", opencode(*[error] * 3))).summary.prompts == prompts


@pytest.mark.parametrize(("event", "outcome"), [("PreToolUse", "refused"), ("PostToolUse", "failed")])
def test_droid_records_a_hook_s_block_apart_from_its_words(tmp_path, event, outcome):
    hook = {"role": "user", "hookEventName": event, "hookToolCallId": "a", "hookPreventedAction": True}
    assert outline(write(tmp_path / "s.jsonl", droid("Error: Use rg", hook)), "outcome") == [("ls", outcome)]


def test_inspect_s_outcomes_come_from_its_sandbox_s_events(tmp_path):
    def ran(command, code):
        line = shlex.join(["bash", "--login", "-c", command])
        return [tool(command), {"event": "sandbox", "action": "exec", "cmd": line, "result": code}]

    def tool(command, error=None):
        return {"event": "tool", "function": "bash", "arguments": {"command": command}, "error": error}

    events = [tool("test -e a", {"type": "approval"}), *ran("test -e a", 1), *ran("touch 'a'", 0)]
    events += [*ran("test -e a", 0), tool("ls", {"type": "parsing"}), tool("pwd")]
    file = document(tmp_path / "log.json", {"eval": {"task": "t"}, "samples": [{"events": events}]})
    outcomes = [outcome for _, outcome in outline(file, "outcome", root="/app")]
    assert outcomes == ["refused", "failed", "ran", "ran", "failed", "unknown"]
