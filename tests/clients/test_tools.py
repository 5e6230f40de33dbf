"""Each client's table of tools: which paths a call names, as that client reads them."""

import subprocess
import sys

import pytest

from permgate.clients.table import CLIENT_NAMES, client_named
from permgate.errors import PermgateError
from permgate.results import SHALLOW, Reach


def call(client, tool, arguments):
    return client_named(client).tools.call(tool, arguments, root="/p", cwd="/p/sub", home="/h")


def uses(client, tool, arguments):
    found = call(client, tool, arguments)
    return found and [f"{'delete' if use.removes else use.kind} {use.path}" for use in found.uses]


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


@pytest.mark.parametrize(
    ("client", "tool", "arguments", "expected"),
    [
        ("claude", "Read", {"file_path": "/p/link/../a"}, ["read /p/a"]),
        ("claude", "Write", {"file_path": "/p/$(rm x) '*'"}, ["write /p/$(rm x) '*'"]),
        ("claude", "NotebookEdit", {"notebook_path": "~/n.ipynb"}, ["write /h/n.ipynb"]),
        ("claude", "LSP", {"filePath": " ~/a "}, ["read /h/a"]),
        ("claude", "Grep", {"pattern": "../x", "glob": "../*"}, ["read ."]),
        ("claude", "Grep", {"pattern": "x", "path": "~dev"}, ["read ~dev"]),
        ("claude", "Glob", {"pattern": "src/**/*.py", "path": "~"}, ["read /h/src"]),
        ("claude", "Glob", {"pattern": "/etc/*.conf", "path": "lib"}, ["read /etc"]),
        ("claude", "Glob", {"pattern": "/*"}, ["read /"]),
        ("claude", "EnterWorktree", {"path": "../tree"}, ["chdir ../tree"]),
        ("claude", "EnterWorktree", {"name": "fix"}, None),
        ("claude", "Monitor", {"ws": {"url": "ws://localhost"}}, None),
        ("claude", "WebFetch", {"url": "file:///etc/passwd"}, None),
        ("codex", "view_image", {"path": "~/link/../a.png"}, ["read /p/sub/~/a.png"]),
        ("gemini", "write_file", {"file_path": "~/a"}, ["write ~/a"]),
        ("gemini", "read_file", {"file_path": "@.env"}, ["read @.env", "read .env"]),
        ("gemini", "read_file", {"file_path": "a%2F..%2F.env"}, ["read a%2F..%2F.env", "read .env"]),
        ("gemini", "glob", {"pattern": "/etc/*"}, ["read ."]),
        ("gemini", "read_many_files", {"include": ["../a", "/etc/*.conf"]}, ["read ../a", "read /etc"]),
        ("copilot", "grep", {"pattern": "x", "paths": ["~/a", "../b"]}, ["read ~/a", "read ../b"]),
        ("copilot", "rg", {"pattern": "x", "paths": "link/.."}, ["read link/..", "read ."]),
        ("copilot", "apply_patch", patch("*** Add File: ../a", "+x"), ["write ../a"]),
        ("copilot", "str_replace_editor", {"command": "insert", "path": "/a"}, ["write /a"]),
        ("qwen", "read_file", {"file_path": "/p/link/../a"}, ["read /p/link/../a", "read /p/a"]),
        ("qwen", "edit", {"file_path": r"/p/a\ b\(1\)"}, ["write /p/a b(1)"]),
        ("qwen", "grep_search", {"pattern": "x", "path": "~/a"}, ["read /h/a"]),
        ("qwen", "glob", {"pattern": "{lib,../../b}/*.txt"}, ["read lib", "read ../../b"]),
        ("qwen", "glob", {"pattern": "*/../../*"}, ["read ../.."]),
        ("opencode", "read", {"filePath": "~/link/../a"}, ["read ~/a"]),
        ("opencode", "read", {"filePath": "/p/link/../a"}, ["read /p/link/../a", "read /p/a"]),
        ("opencode", "apply_patch", {"patchText": patch("*** Delete File:../a")}, ["delete ../a"]),
        ("pi", "read", {"path": "@~/a\u202fb"}, ["read /h/a b"]),
        ("pi", "edit", {"path": "file:///etc/a%20b?x"}, ["write /etc/a b"]),
        ("pi", "ls", {}, ["read ."]),
        ("cursor", "Delete", {"file_path": "/a"}, ["delete /a"]),
        ("cursor", "Grep", {"pattern": "x", "file_path": ""}, ["read ."]),
    ],
)
def test_a_tool_names_these_paths(client, tool, arguments, expected):
    assert uses(client, tool, arguments) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            ["*** Update File: a", "*** Move to: /b", "@@", "*** Delete File: c"],
            ["delete a", "write /b", "delete c"],
        ),
        (["  *** Add File: a  \r", "+x", "\t*** Add File: link/../b"], ["write a", "write b"]),
        (["*** Update File: a", "@@", " *** Add File: /context", "+*** Add File: /added"], ["write a"]),
        (["*** Add File: a", "+x\u2028*** Add File: /content"], ["write a"]),
    ],
)
def test_only_the_headers_of_a_patch_name_files(lines, expected):
    found = uses("codex", "apply_patch", {"command": patch(*lines)})
    assert [use.replace("/p/sub/", "") for use in found] == expected


@pytest.mark.parametrize(
    ("client", "tool", "arguments", "reach"),
    [
        ("claude", "Grep", {}, Reach(skips_ignored=True)),
        ("claude", "Grep", {"glob": "!*.md"}, Reach(skips=("*.md",), skips_ignored=True)),
        ("claude", "Grep", {"type": "py"}, Reach(only=("*.py", "*.pyi"), skips_ignored=True)),
        ("claude", "Grep", {"glob": "**/*"}, Reach()),
        ("claude", "Grep", {"glob": "src/**/*.{ts,js}"}, Reach(only=("*.ts", "*.js"))),
        ("claude", "Grep", {"glob": "*.ts,.env"}, Reach(only=("*.ts,.env", "*.ts", ".env"))),
        ("claude", "Glob", {"pattern": "**/*.py"}, Reach(opens=False, only=("*.py",))),
        ("gemini", "grep_search", {}, Reach(skips_hidden=True, skips_ignored=True)),
        ("gemini", "grep_search", {"no_ignore": True}, Reach(skips_hidden=True)),
        ("gemini", "list_directory", {"dir_path": "."}, SHALLOW),
    ],
)
def test_a_search_takes_in_what_the_clients_own_does(client, tool, arguments, reach):
    assert [use.reach for use in call(client, tool, arguments).uses] == [reach]


@pytest.mark.parametrize(
    ("client", "tool", "directory", "cwd"),
    [
        ("claude", "Monitor", {}, "/p/sub"),
        ("gemini", "run_shell_command", {"dir_path": "link/../a"}, "/p/sub/a"),
        ("qwen", "monitor", {"directory": "/q"}, "/q"),
        ("opencode", "bash", {"workdir": "~/a"}, "/p/sub/~/a"),
        ("cursor", "Shell", {"cwd": ""}, "/p/sub"),
    ],
)
def test_a_shell_call_starts_where_its_input_says(client, tool, directory, cwd):
    found = call(client, tool, {"command": "ls", **directory})
    assert (found.command, found.cwd, found.uses) == ("ls", cwd, ())


@pytest.mark.parametrize(
    ("tool", "arguments", "problem"),
    [
        ("Read", {"path": "/a"}, "'file_path' is missing"),
        ("Grep", {"path": 1}, "'path' must be a string"),
        ("Write", "/a", "'tool_input' must be an object"),
        ("Glob", {"pattern": "{a,b}" * 20}, "a glob has over 1,000 alternatives"),
        ("Glob", {"pattern": "a" * 5000}, "a glob is over 4,096 characters long"),
    ],
)
def test_malformed_input_is_named(tool, arguments, problem):
    with pytest.raises(PermgateError, match=f"^malformed payload: {problem}$"):
        call("claude", tool, arguments)


@pytest.mark.programs
def test_a_clients_protocol_loads_no_other_client_and_no_history():
    script = """
import importlib, sys
for name in sys.argv[1:]:
    importlib.import_module(f"permgate.clients.{name}.protocol")
    loaded = [each for each in sys.modules if each.startswith("permgate.clients.")]
    clients = {each.split(".")[2] for each in loaded} & {*sys.argv[1:]}
    print(*clients, *(each for each in loaded if "history" in each))
    for each in loaded:
        del sys.modules[each]"""
    run = subprocess.run(
        [sys.executable, "-c", script, *CLIENT_NAMES], capture_output=True, text=True, check=True
    )
    assert run.stdout.splitlines() == list(CLIENT_NAMES)
