import json

import pytest

import permgate
from permgate.clients.codex.history_scripts import calls_in_script
from tests.transcripts.sessions import (
    ROOT,
    calls_in,
    codex_call,
    codex_output,
    codex_record,
    codex_session,
    write,
)


def script(source, output="Script completed"):
    return [
        codex_record("response_item", type="custom_tool_call", name="exec", call_id="js", input=source),
        codex_record("response_item", type="custom_tool_call_output", call_id="js", output=output),
    ]


def test_each_generation_of_the_shell_tool_is_read_with_its_directory(tmp_path):
    action = {"command": ["cat", "a b"], "working_directory": "/srv"}
    records = [
        *codex_session(),
        codex_call("a", "shell", command=["bash", "-lc", "cat x"], workdir="src"),
        codex_output("a", json.dumps({"output": "", "metadata": {"exit_code": 2}})),
        codex_call("b", "shell_command", command="cat y", workdir=".."),
        codex_output("b", "exec command rejected by user"),
        codex_record("response_item", type="local_shell_call", call_id="c", action=action),
        codex_output("c", "Process exited with code 0\nOutput:\nrejected by user"),
    ]
    assert calls_in(write(tmp_path / "s.jsonl", records), "command", "cwd", "outcome") == [
        ("cat x", f"{ROOT}/src", "failed"),
        ("cat y", "/home/ann", "refused"),
        ("cat 'a b'", "/srv", "ran"),
    ]


def test_the_oldest_files_have_no_envelope_and_give_the_root_in_prose(tmp_path):
    context = f"<environment_context>\n<cwd>{ROOT}</cwd>\n</environment_context>"
    header = {"id": "old", "instructions": None}
    items = [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": context}]},
        codex_call("a", "shell", command=["ls"])["payload"],
    ]
    for records in ([header, *items], [{"session": header, "items": items}]):
        assert calls_in(write(tmp_path / "s.jsonl", records), "session", "root", "id") == [("old", ROOT, "a")]


def test_a_fork_that_copies_its_parent_s_calls_adds_only_its_own(tmp_path):
    parent = codex_session("ls")
    copied = [
        {**record, "timestamp": "2026-03-02T10:00:00Z"} for record in codex_session(session="t2") + parent
    ]
    write(tmp_path / "a.jsonl", [*copied, codex_call("c2", cmd="pwd")])
    write(tmp_path / "b.jsonl", parent)
    assert sorted(calls_in(tmp_path, "id", "session")) == [("c1", "t1"), ("c2", "t2")]


def test_the_root_follows_a_handover_to_a_worktree_only(tmp_path):
    tree = "/home/ann/.codex/worktrees/1a/proj"
    records = codex_session()
    for cwd in ("/home/ann/other", tree, ROOT):
        records += [codex_record("turn_context", cwd=cwd), codex_call(cwd, cmd="ls")]
    assert calls_in(write(tmp_path / "s.jsonl", records), "root") == [ROOT, tree, ROOT]


def test_the_instructions_that_codex_sends_as_the_user_are_no_title(tmp_path):
    header, *rest = codex_session("ls")
    notice = codex_record("event_msg", type="user_message", message="# AGENTS.md instructions for /srv/app")
    file = write(tmp_path / "s.jsonl", [header, notice, *rest])
    assert [session.title for session in permgate.lint(file).sessions] == ["Fix the build"]


def test_the_title_is_the_last_name_in_the_index(tmp_path):
    names = [("t1", "First"), ("t1", "Renamed"), ("t2", "Other")]
    write(tmp_path / "session_index.jsonl", [{"id": key, "thread_name": name} for key, name in names])
    file = write(tmp_path / "sessions/2026/rollout-t1.jsonl", codex_session("ls"))
    assert [session.title for session in permgate.lint(file).sessions] == ["Renamed"]


def test_a_script_s_calls_are_found_and_one_built_at_run_time_is_counted(tmp_path):
    source = """await tools.exec_command({cmd: "ls", workdir: "src"});
        await tools.exec_command({cmd: pick()}); await tools.exec_command({cmd: 'pwd'})"""
    report = permgate.lint(write(tmp_path / "s.jsonl", [*codex_session(), *script(source)]), all_calls=True)
    assert [(call.id, call.command, call.cwd) for call in report.calls] == [
        ("js", "ls", f"{ROOT}/src"),
        ("js#3", "pwd", ROOT),
    ]
    assert [skip[1:] for skip in report.skipped] == [
        ("built at run time in JavaScript, and not recorded", "call", 1, (3,))
    ]


@pytest.mark.parametrize(
    ("source", "commands"),
    [
        ('const d = "/x"; tools.exec_command({cmd: `ls ${d}/` + "a\\tb"})', ["ls /x/a\tb"]),
        ('for (const cmd of ["a", "b"]) await tools.exec_command({cmd})', ["a", "b"]),
        (
            'const all = [["n", "a"], ["m", "b"]]; all.map(([n, c]) => tools.exec_command({cmd: c}))',
            ["a", "b"],
        ),
        ('tools.exec_command({cmd: ["a", "b"].join(" && ")})', ["a && b"]),
        ('// tools.exec_command({cmd: "a"})\ntext("tools.exec_command({cmd: 1})")', []),
        ('let c = "a"; c += more; tools.exec_command({cmd: c})', [None]),
        ('tools.exec_command({cmd: "a", workdir: find()})', [None]),
        ('tools.exec_command({cmd: ok ? "a" : "b"})', [None]),
    ],
)
def test_reading_a_script(source, commands):
    assert [request and request["cmd"] for request in calls_in_script(source).shell] == commands
