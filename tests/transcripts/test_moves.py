"""Histories that were moved on the disk, and sessions whose directory moved."""

import pytest

import permgate
from tests.transcripts.sessions import RECORDINGS, ROOT, SAMPLES, calls_in, document, write
from tests.transcripts.test_client_histories import opencode_database

QWEN = RECORDINGS / "qwen/tools/session.jsonl"


def copy(sample, file):
    file.parent.mkdir(parents=True)
    file.write_bytes(sample.read_bytes())


def clients_found():
    return {call.client for call in permgate.lint(everywhere=True, all_calls=True, jobs=1).calls}


@pytest.mark.parametrize("folder", ["{home}/moved [1]", "~/moved [1]"])
@pytest.mark.parametrize(
    ("client", "variable", "below", "sample"),
    [
        ("qwen", "QWEN_RUNTIME_DIR", "projects/p/chats", QWEN),
        ("cursor", "CURSOR_DATA_DIR", "projects/p/agent-transcripts", SAMPLES / "cursor/transcript.jsonl"),
        ("droid", "FACTORY_HOME_OVERRIDE", ".factory/sessions/p", SAMPLES / "droid/session.jsonl"),
    ],
)
def test_a_variable_moves_a_history(scratch_home, monkeypatch, folder, client, variable, below, sample):
    copy(sample, file := scratch_home / "moved [1]" / below / "s.jsonl")
    document(file.parent.parent / ".workspace-trusted", {"workspacePath": ROOT})
    assert clients_found() == set()
    monkeypatch.setenv(variable, folder.format(home=scratch_home))
    assert clients_found() == {client}


def test_qwen_s_settings_move_its_history(scratch_home):
    copy(QWEN, scratch_home / "out/projects/p/chats/s.jsonl")
    document(scratch_home / ".qwen/settings.json", {"advanced": {"runtimeOutputDir": "~/out"}})
    assert clients_found() == {"qwen"}


@pytest.mark.parametrize("name", ["work.sqlite", "opencode.db", "{folder}/work.sqlite"])
def test_opencode_s_named_database_is_in_its_data_folder_and_counts_once(scratch_home, monkeypatch, name):
    folder = scratch_home / ".local/share/opencode"
    opencode_database(folder / (name := name.format(folder=folder))).close()
    monkeypatch.setenv("OPENCODE_DB", name)
    report = permgate.lint(everywhere=True, all_calls=True, jobs=1)
    assert (len(report.listed), report.summary.files) == (20, 1)


def tool_use(name, **arguments):
    block = {"type": "tool_use", "name": name, "input": arguments}
    return {"role": "assistant", "message": {"content": [block]}}


def test_cursor_s_shell_keeps_its_directory_and_its_file_tools_start_in_the_root(tmp_path):
    records = [
        *(
            tool_use("Shell", command=each)
            for each in ("cd src", "cat ../README.md", "cd /srv", "rm -r build")
        ),
        tool_use("Read", path="README.md"),
        tool_use("Shell", command="ls", working_directory=ROOT),
    ]
    report = permgate.lint(write(tmp_path / "s.jsonl", records), root=ROOT, all_calls=True)
    assert [(call.cwd, call.verdict) for call in report.listed] == [
        *((ROOT, "inside"), (f"{ROOT}/src", "inside"), (f"{ROOT}/src", "escape"), ("/srv", "escape")),
        *((ROOT, "inside"), (ROOT, "inside")),
    ]


@pytest.mark.parametrize("work_tree", [f"{ROOT}/.qwen/worktrees/w", "/home/ann/review"])
def test_a_qwen_subagent_starts_in_its_working_dir(tmp_path, work_tree):
    def record(part, **fields):
        return {"sessionId": "s", "cwd": ROOT, "message": {"parts": [part]}, **fields}

    def asks(call_id, name, **arguments):
        return {"functionCall": {"id": call_id, "name": name, "args": arguments}}

    answer = {"functionResponse": {"id": "a", "response": {"output": "done"}}}
    parent = [asks("a", "agent", working_dir=work_tree.removeprefix(f"{ROOT}/")), answer]
    parent.append(asks("b", "run_shell_command", command="ls"))
    own = [asks("c", "run_shell_command", command="ls")]
    own.append(asks("d", "run_shell_command", command="ls", directory=ROOT))
    write(
        tmp_path / "subagents/s/agent-k.jsonl", [record(each, isSidechain=True, agentId="k") for each in own]
    )
    document(tmp_path / "subagents/s/agent-k.meta.json", {"toolUseId": "a"})
    assert calls_in(write(tmp_path / "chats/s.jsonl", map(record, parent)), "id", "cwd", "decision") == [
        ("b", ROOT, "pass"),
        ("c", work_tree, "pass"),
        ("d", ROOT, "pass"),
    ]


def test_a_droid_session_that_moved_is_judged_in_its_last_root_with_the_first_open(tmp_path):
    header = {"type": "session_start", "id": "s", "cwd": "/srv/first", "lastCwd": "/srv/last"}
    calls = [tool_use("Execute", command=f"touch /srv/{name}/a") for name in ("first", "last", "other")]
    file = write(tmp_path / "s.jsonl", [header, *({**call, "type": "message"} for call in calls)])
    assert calls_in(file, "root", "verdict", "decision") == [
        ("/srv/last", "escape", "pass"),
        ("/srv/last", "inside", "pass"),
        ("/srv/last", "escape", "ask"),
    ]
