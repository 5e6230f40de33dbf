"""`permgate serve`."""

import io
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import jsonschema
import pytest

import permgate
from permgate.cli import main, serve
from tests.policy.conftest import user

__all__ = ["user"]

TOP = Path(__file__).parents[1]


@pytest.fixture
def replies(user, monkeypatch, capsys):
    """Serve lines, or requests for `ls` with some fields changed."""

    def replies(*requests):
        usual = {"id": 7, "command": "ls", "root": str(user.root)}
        lines = [each if isinstance(each, bytes) else json.dumps(usual | each).encode() for each in requests]
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\n".join(lines))))
        assert main(["serve"]) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return replies


def test_a_reply_is_check_s_json_with_the_id(user, replies, capsys):
    command = "cd lib && cat ../../é\u2028.txt"
    [reply] = replies({"id": "a", "command": command})
    main(["check", "--format=json", f"--root={user.root}", command])
    assert reply == {"id": "a", **json.loads(capsys.readouterr().out)}
    assert (reply["decision"], reply["external_paths"]) == ("ask", [f"{user.home}/src/é\u2028.txt"])


@pytest.mark.parametrize(
    ("fields", "paths"),
    [
        ({"command": "cat ../a", "cwd": "lib"}, []),
        ({"command": "cat $DATA/a", "env": {"DATA": "/srv"}}, ["/srv/a"]),
        ({"command": ["cat", "/srv/$a b"]}, ["/srv/$a b"]),
        ({"command": "echo x >! /srv/a", "shell": "zsh"}, ["/srv/a"]),
        ({"command": "cat ../a", "root": "/elsewhere/app", "filesystem": False}, ["/elsewhere/a"]),
        ({"cwd": None, "env": None, "version": 1}, []),
    ],
)
def test_each_field_takes_effect(replies, fields, paths):
    assert replies(fields)[0]["external_paths"] == paths


@pytest.mark.parametrize(
    ("request_", "id_", "error"),
    [
        (b"", None, "the line is empty"),
        (b'{"id": 7', None, "the line is not JSON"),
        (b'{"id": "\xff"}', None, "the line is not JSON in UTF-8"),
        (b'{"id": NaN}', None, "the line is not JSON"),
        (b'{"id": 1e999}', None, "id: "),
        (b"[" * 100_000, None, "the line is not JSON"),
        (b"[]", None, "a request must be a JSON object"),
        (b'{"id": 7}', 7, "root: Field required"),
        ({"command": None}, 7, "give either command, or paths"),
        ({"read": ["a"]}, 7, "give either command, or paths"),
        ({"command": None, "listed": "lib"}, 7, "listed: Input should be a valid list"),
        ({"command": 5}, 7, "command: must be a string, or a list of strings"),
        ({"cdw": "lib"}, 7, "cdw: is not a field; use id, command, read, write"),
        ({"shell": "fish"}, 7, "shell: Input should be 'bash' or 'zsh'"),
        ({"filesystem": "false"}, 7, "filesystem: Input should be a valid boolean"),
        ({"env": {"A": 1}}, 7, "env: Input should be a valid string"),
        ({"root": "/nowhere"}, 7, "the root /nowhere does not exist"),
        ({"root": "/a\0"}, 7, "root must be a path"),
        ({"version": 2}, 7, "version: Input should be 1"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_gets_an_error_and_the_next_is_served(replies, request_, id_, error):
    first, second = replies(request_, {})
    assert (list(first), first["id"], first["error"][: len(error)]) == (["id", "error"], id_, error)
    assert second["decision"] == "pass"


@pytest.mark.parametrize(
    ("kind", "path", "action"),
    [
        ("listed", ".", "pass"),
        ("listed", "../other", "ask"),
        ("searched", ".", "ask"),
        ("searched", "lib", "pass"),
        ("read", ".env", "deny"),
        ("read", "/usr/include", "pass"),
        ("write", "/usr/include", "ask"),
    ],
)
def test_a_file_tool_s_paths_are_judged_as_by_the_library(user, replies, kind, path, action):
    user.configure('deny = ["**/.env"]')
    user.write("src/app/.env")
    [reply] = replies({"command": None, kind: [path]})
    analysis = permgate.analyze_paths(user.root, **{kind: [path]})
    assert (reply["decision"], permgate.Policy.load(user.root).decide(analysis).action) == (action, action)


def test_the_user_s_own_programs_count(user, replies):
    request = {"command": "zork /srv/a"}
    assert replies(request)[0]["accesses"][0]["kind"] == "use"
    user.write(".config/permgate/programs/mine.txt", "zork: read...\n")
    assert replies(request)[0]["accesses"][0]["kind"] == "read"


def test_a_line_past_the_limit_gets_one_error(replies, monkeypatch):
    monkeypatch.setattr(serve, "_LONGEST_LINE", 1 << 20)
    first, second = replies({"command": "a" * (3 << 20)}, {})
    assert (first["error"], second["decision"]) == ("the line is over the size limit of 1 MB", "pass")


def test_a_byte_order_mark_and_carriage_returns_change_nothing(user, replies):
    line = json.dumps({"id": 7, "command": "ls", "root": str(user.root)}).encode()
    assert replies(b"\xef\xbb\xbf" + line + b"\r", line) == replies({}) * 2


@pytest.mark.programs
def test_each_reply_comes_at_once_and_under_the_settings_of_the_moment(user):
    argv = [sys.executable, "-m", "permgate", "serve"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def ask():
            request = {"id": 1, "command": "cat ../other/notes.txt", "root": str(user.root)}
            print(json.dumps(request), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        assert ask()["decision"] == "ask"
        user.configure('allow_read = ["~/src/other"]')
        assert ask()["decision"] == "pass"
        user.write("src/app/.permgate.toml", 'deny = ["../other"]')
        assert ask()["decision"] == "deny"
        user.configure("nonsense = 1")
        assert "nonsense: is not a setting" in ask()["error"]
    assert server.returncode == 0


def test_the_published_schema_is_the_model_s(capsys):
    main(["serve", "--schema"])
    schema = json.loads((TOP / "docs/serve.schema.json").read_text())
    assert json.loads(capsys.readouterr().out) == schema
    validator = jsonschema.Draft202012Validator(schema)
    requests = [{"id": 1, "command": ["ls"], "root": "."}, {"id": 1, "command": "ls"}]
    assert [validator.is_valid(request) for request in requests] == [True, False]


@pytest.mark.programs
@pytest.mark.skipif(shutil.which("node") is None, reason="needs node")
def test_the_javascript_example(user):
    def lines(root, programs):
        argv = [shutil.which("node"), TOP / "examples/serve_client.mjs", root, "ls lib", "cat /srv/a"]
        return subprocess.check_output(argv, env={**os.environ, "PATH": programs}, text=True).splitlines()

    scripts = sysconfig.get_path("scripts")
    assert lines(user.root, scripts) == [
        "pass: every path stays inside the project",
        f"ask: reads /srv/a, outside {user.root}",
    ]
    assert lines("/nowhere", scripts) == ["deny: the root /nowhere does not exist"] * 2
    assert lines(user.root, "/nowhere") == ["deny: spawn permgate ENOENT"] * 2


def test_a_reply_says_whether_the_call_is_auto_approved(user, replies):
    requests = {}, {"command": "touch a"}, {"command": None, "read": ["lib/main.py"]}
    assert [reply["auto_approved"] for reply in replies(*requests)] == [False, False, False]
    user.configure('auto_approve = "reads"')
    assert [reply["auto_approved"] for reply in replies(*requests)] == [True, False, True]
