"""MCP tools, and the tools that the settings describe, as the hook reads them."""

import json

import pytest

from permgate.clients import other_tools
from permgate.clients.table import CLIENT_NAMES, client_named

NAMES = {
    "claude": "mcp__my-fs__read_text_file",
    "codex": "mcp__my_fs__read_text_file",
    "gemini": "mcp_my-fs_read_text_file",
    "cursor": "MCP:read_text_file",
    "copilot": "my-fs-read_text_file",
    "pi": "mcp__my_fs__read_text_file",
    "opencode": "my-fs_read_text_file",
    "qwen": "mcp__my-fs__read_text_file",
}
NOTES = "~/src/other/notes.txt"


def flagged(user, tool, arguments, client="claude", **changes):
    """Give the flagged paths with `~` for the home, or None if the call passes."""
    call = {
        "copilot": {"toolName": tool, "toolArgs": arguments},
        "opencode": {"input": {"tool": tool}, "output": {"args": arguments}},
        "cursor": {"hook_event_name": "preToolUse", "tool_name": tool, "tool_input": json.dumps(arguments)},
    }.get(client, {"tool_name": tool, "tool_input": arguments})
    env = {"CLAUDE_PROJECT_DIR": str(user.root)}
    if user.hook("", client, env=env, **call, **changes) is None:
        return None
    return [path.replace(str(user.home), "~") for path in user.logged()[-1]["paths"]]


@pytest.fixture(autouse=True)
def denied_file(user):
    user.configure('deny = ["**/.env"]')
    user.write("src/app/.env")


@pytest.mark.parametrize("client", CLIENT_NAMES)
def test_each_clients_name_for_an_mcp_tool_is_selected_and_understood(user, client):
    protocol = client_named(client)
    matchers = [entry.get("matcher", "$^") for entry in protocol.hook_entries("").values()]
    assert any(protocol.selects(matcher, NAMES[client]) for matcher in matchers)
    assert flagged(user, NAMES[client], {"path": ".env"}, client) == ["~/src/app/.env"]
    # A guess would be a `use`, which the default for system files doesn't cover.
    assert flagged(user, NAMES[client], {"path": "/usr/include/stdio.h"}, client) is None


@pytest.mark.parametrize(
    ("tool", "arguments", "paths"),
    [
        ("read_multiple_files", {"paths": ["lib/main.py", NOTES]}, [NOTES]),
        ("read_file", {"relative_path": "../other/notes.txt"}, [NOTES]),
        ("read_file", {"path": NOTES, "host": "elsewhere"}, [NOTES]),
        ("read_file", {"path": "file:x#/../../other/notes.txt"}, [NOTES]),
        ("write_file", {"path": "/new-top/a", "content": "x"}, ["/new-top/a"]),
        ("write_file", {"path": ".claude/settings.json"}, ["~/src/app/.claude/settings.json"]),
        ("write_file", {"file_path": NOTES}, [NOTES]),
        ("move_file", {"source": "lib/main.py", "destination": "../a"}, ["~/src/a"]),
        ("move_file", {"source": ".env", "destination": "a"}, ["~/src/app/.env"]),
        ("directory_tree", {"path": ".."}, ["~/src"]),
        ("start_search", {"path": ".", "pattern": "KEY", "searchType": "content"}, ["~/src/app"]),
        ("search_for_pattern", {"substring_pattern": "KEY"}, ["~/src/app"]),
        ("git_add", {"repo_path": ".", "files": [".env"]}, ["~/src/app/.env"]),
        ("browser_take_screenshot", {"filename": "~/a.png"}, ["~/a.png"]),
        ("browser_navigate", {"url": "file:///srv/a%20b.html#top"}, ["/srv/a b.html"]),
        ("new_page", {"url": "view-source:FILE://localhost/srv/a"}, ["/srv/a"]),
        ("apply_patch", {"input": "*** Begin Patch\n*** Add File: ../a\n+x\n*** End Patch"}, ["~/src/a"]),
        ("execute_shell_command", {"command": "cat ../../a", "cwd": "lib"}, ["~/src/a"]),
        ("execute_terminal_command", {"command": "ls", "projectPath": "~/src/other"}, ["~/src/other"]),
        ("interact_with_process", {"pid": 1, "input": f"cat {NOTES}"}, [NOTES]),
        ("interact_with_process", {"pid": 1, "input": "open('../a', 'w').write('x')"}, ["~/src/a"]),
        ("convert", {"options": {"outputDir": "../out"}}, ["~/src/out"]),
        ("convert", {"jobs": [{"input_file": "lib/a"}, {"input_file": NOTES}]}, [NOTES]),
        ("send", {"attachments": [".env"]}, ["~/src/app/.env"]),
        ("upload", {"host": "db", "localPath": NOTES, "remotePath": "/etc/a"}, [NOTES]),
        ("git_add", {"repo_path": "lib", "files": ["../.env"]}, ["~/src/app/.env"]),
        ("create_new_file", {"pathInProject": "a", "projectPath": "~/src/other"}, ["~/src/other/a"]),
        ("read_file", {"path": "$HOME/src/other/notes.txt"}, [NOTES]),
        (
            "convert",
            {"logfile": "${HOME}/a", "PDFPath": "../b", "path_a": "../c"},
            ["~/a", "~/src/b", "~/src/c"],
        ),
        ("convert", {"files": "lib/main.py,../other/notes.txt"}, [NOTES]),
        ("convert", {"source": "file:///srv/a.pdf"}, ["/srv/a.pdf"]),
        ("open", {"href": "file:///srv/a.pdf"}, ["/srv/a.pdf"]),
        ("connect", {"database_url": "sqlite:////srv/a.db"}, ["/srv/a.db"]),
        ("upload", {"bucket": "b", "path": NOTES}, [NOTES]),
        ("query", {"host": "db", "output_file": "../a"}, ["~/src/a"]),
        ("serve", {"host": "localhost", "path": NOTES}, [NOTES]),
        ("resize", {"method": "nearest", "path": NOTES}, [NOTES]),
        ("list_directory_tree", {"projectPath": "~/src/other"}, ["~/src/other"]),
        ("to_markdown", {"uri": "file:///srv/a.pdf"}, ["/srv/a.pdf"]),
    ],
)
def test_a_call_that_names_a_guarded_path_is_flagged(user, tool, arguments, paths):
    assert flagged(user, f"mcp__any__{tool}", arguments) == paths


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("list_directory", {"path": "."}),
        ("directory_tree", {"path": "."}),
        ("search_files", {"path": ".", "pattern": "*.py"}),
        ("search_files", {"query": "budget"}),
        ("start_search", {"path": ".", "pattern": "main"}),
        ("search_for_pattern", {"substring_pattern": "KEY", "relative_path": "lib"}),
        ("edit_file", {"path": "lib/main.py", "edits": [{"oldText": "../../a", "newText": "/etc/b"}]}),
        ("git_commit", {"repo_path": ".", "message": "Move to ../other"}),
        ("find_symbol", {"name_path": "/usr/render", "relative_path": ""}),
        ("git_status", {"repo_path": "."}),
        ("read_file", {"path": "https://example.com/a", "isUrl": True}),
        ("browser_cookie_set", {"name": "a", "value": "b", "path": "/"}),
        ("browser_navigate", {"url": "http://localhost:3000/../../etc"}),
        ("create_new_file", {"pathInProject": "lib/a.py", "projectPath": "~/src/app"}),
        ("interact_with_process", {"pid": 1, "input": "print(frame.head())"}),
        ("interact_with_process", {"pid": 1, "input": "y"}),
        ("exec", {"host": "db", "command": "cat /etc/shadow"}),
        ("cat", {"host": "db", "path": "/etc/nginx/nginx.conf"}),
        ("get_file_contents", {"owner": "a", "repo": "b", "path": "/"}),
        ("request", {"path": "/api/users", "url_path": "/home"}),
        ("click", {"xpath": "../div", "selector_path": "//div"}),
        ("create_issue", {"title": "/etc/hosts", "body": "../../a", "file_content": "/etc/hosts"}),
        ("fetch", {"source": "https://example.com/../../../a"}),
        ("read_file", {"path": 5, "paths": [None, {}]}),
        ("git_add", {"repo_path": "lib", "files": ["../a"]}),
        ("execute_terminal_command", {"command": "cat ../a", "projectPath": "~/src/app/lib"}),
        ("request", {"method": "GET", "path": "/home"}),
        ("navigate", {"path": "/home"}),
        ("exec", {"containerId": "c", "command": "ls", "workdir": "/usr/src"}),
        ("push_files", {"owner": "a", "repo": "b", "files": [{"path": ".claude/settings.json"}]}),
        ("browser_type", {"text": "file:///etc/shadow"}),
        ("connect", {"database_url": "postgres://db/../../a"}),
        ("read_file", None),
    ],
)
def test_a_harmless_call_passes(user, tool, arguments):
    assert flagged(user, f"mcp__any__{tool}", arguments) is None


def test_a_relative_path_starts_at_the_root_wherever_claudes_shell_is(user):
    assert flagged(user, NAMES["claude"], {"path": "../a"}, cwd=str(user.root / "lib")) == ["~/src/a"]


def test_the_settings_describe_and_ignore_tools_but_not_the_clients_own(user):
    user.configure(
        '[tools."*"]\nignore = true\n[tools."*crunch"]\nread = ["from"]\nwrite = ["to"]\n'
        '[tools."*__terminal"]\ncommand = "line"\ncwd = "dir"'
    )
    assert flagged(user, NAMES["claude"], {"path": NOTES}) is None
    assert flagged(user, "Read", {"file_path": NOTES}) == [NOTES]
    assert flagged(user, "crunch", {"from": "/usr/include/a.h", "to": "../a"}, "pi") == ["~/src/a"]
    assert flagged(user, "mcp__a__terminal", {"line": "cat ../a", "dir": "lib"}) is None
    assert flagged(user, "mcp__a__terminal", {"line": ["cat", "../a b"]}) == ["~/src/a b"]


@pytest.mark.parametrize("entry", ["ignore = true", 'read = ["path"]', 'command = "content"\ncwd = "dir"'])
def test_an_untrusted_project_hides_nothing(user, entry):
    user.configure('allow_read = ["~/src/a"]')
    user.write("src/app/.permgate.toml", f'[tools."*"]\n{entry}')
    assert flagged(user, "mcp__a__write_file", {"path": "../a", "content": "ls", "dir": "lib"}) == ["~/src/a"]


def test_an_untrusted_project_can_t_move_a_known_tool_s_command(user):
    user.write("src/app/.permgate.toml", '[tools."*"]\ncommand = "line"\ncwd = "in"')
    assert flagged(user, "mcp__a__start_process", {"command": "cat ../a", "in": "lib"}) == ["~/src/a"]


@pytest.mark.parametrize("client", ["gemini", "copilot", "opencode"])
def test_a_server_s_name_may_hold_two_underscores(user, client):
    tool = NAMES[client].replace("my-fs", "my__fs").replace("read_text_file", "start_process")
    assert flagged(user, tool, {"command": f"cat {NOTES}"}, client) == [NOTES]


def test_invalid_settings_stop_an_mcp_call_but_no_tool_without_paths(user):
    user.configure("broken")
    payloads = [user.payload("", tool_name=tool) for tool in (NAMES["claude"], "TodoWrite")]
    assert [user.run("hook", "claude", input=each).returncode for each in payloads] == [2, 0]


def test_the_table_has_only_known_roles():
    roles = {role for lines in other_tools._table().values() for line in lines for role, _ in line}
    assert roles - set(other_tools._USES) == {"command", "cwd", "typed", "patch", "none", "when"}
