"""Lint reads MCP tools, and the tools that the settings describe, as the hook does."""

import json

import pytest

import permgate
from tests.transcripts.sessions import ROOT, TIME, Claude, write

READ = {"path": "~/notes.txt"}
NOTES = "/home/ann/notes.txt"


def findings(file, **options):
    """Give each call's tool, which is empty for a command, and its outside paths."""
    report = permgate.lint(file, all_calls=True, **options)
    assert not report.skipped
    return [
        (call.tool, [path for access in call.accesses for path in access.outside_paths])
        for call in (*report.calls, *report.file_calls)
    ]


def claude_calling(tool, arguments, cwd=None):
    claude = Claude()
    call = claude.call("a", "", tool=tool, cwd=cwd)
    call["message"]["content"][0]["input"] = arguments
    return [claude.user(parentUuid=None), call, claude.result("a", cwd=cwd)]


def codex_with(*items):
    header = {"type": "session_meta", "timestamp": TIME, "payload": {"id": "s", "cwd": ROOT}}
    return [header, *({"type": "response_item", "timestamp": TIME, "payload": item} for item in items)]


def qwen_deferring(tool, arguments):
    request = {"id": "a", "name": "tool_call", "args": {"name": tool, "arguments": arguments}}
    message = {"role": "model", "parts": [{"functionCall": request}]}
    return [{"sessionId": "s", "type": "assistant", "cwd": ROOT, "message": message}]


def harness_calling(tool, arguments):
    request = {"id": "a", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return [{"cwd": ROOT, "messages": [{"role": "assistant", "tool_calls": [request]}]}]


REQUEST = {"type": "function_call", "call_id": "a", "namespace": "mcp__my_fs", "name": "read_file"}
REPORT = {"type": "McpToolCall", "id": "a", "server": "my-fs", "tool": "read_file", "arguments": READ}
SCRIPT = {"type": "custom_tool_call", "call_id": "x", "name": "exec"}
SCRIPT["input"] = f"await tools.mcp__my_fs__read_file({json.dumps(READ)})"
COMPLETED = {"type": "item_completed", "item": REPORT}


@pytest.mark.parametrize(
    "records",
    [
        claude_calling("mcp__my_fs__read_file", READ),
        claude_calling("mcp__my_fs__read_file", {"path": "../notes.txt"}, cwd=f"{ROOT}/lib"),
        codex_with(REQUEST | {"arguments": json.dumps(READ)}, COMPLETED),
        codex_with(SCRIPT, COMPLETED),
        codex_with(SCRIPT),
        codex_with(COMPLETED),
        qwen_deferring("mcp__my_fs__read_file", READ),
        harness_calling("mcp__my_fs__read_file", READ),
    ],
)
def test_an_mcp_call_is_found_once(tmp_path, records):
    assert findings(write(tmp_path / "s.jsonl", records)) == [("mcp__my_fs__read_file", [NOTES])]


def test_codexs_event_stream_has_mcp_calls(tmp_path):
    item = {
        "type": "item.completed",
        "item": REPORT | {"type": "mcp_tool_call", "arguments": {"path": NOTES}},
    }
    file = write(tmp_path / "s.jsonl", [{"type": "thread.started", "thread_id": "s"}, item])
    assert findings(file, root=ROOT) == [("mcp__my_fs__read_file", [NOTES])]


def test_qwens_deferred_monitor_is_a_shell_call(tmp_path):
    file = write(tmp_path / "s.jsonl", qwen_deferring("monitor", {"command": "tail -f ../notes.txt"}))
    assert findings(file) == [("", [NOTES])]


def test_a_call_with_no_path_is_not_counted(tmp_path):
    assert findings(write(tmp_path / "s.jsonl", claude_calling("mcp__a__search", {"query": "/etc"}))) == []


@pytest.mark.parametrize("tool", ["do_it", "terminal"])
@pytest.mark.parametrize("jobs", [1, 2])
def test_the_settings_describe_a_harnesss_own_shell(tmp_path, tool, jobs):
    config = tmp_path / "config.toml"
    config.write_text(f'[tools.{tool}]\ncommand = "line"\ncwd = "dir"')
    records = harness_calling(tool, {"line": "cat ../../notes.txt", "dir": "lib"})
    assert findings(write(tmp_path / "s.jsonl", records), config=config, jobs=jobs) == [("", [NOTES])]


def test_a_projects_own_settings_count(tmp_path):
    (tmp_path / ".permgate.toml").write_text('[tools.crunch]\nwrite = ["to"]')
    file = write(tmp_path / "s.jsonl", harness_calling("crunch", {"to": "/srv/a"}))
    assert findings(file, root=tmp_path) == [("crunch", ["/srv/a"])]
