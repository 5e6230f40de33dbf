"""`permgate lint`: exit statuses, messages and JSON."""

import os
import pty
import subprocess
import sys

import pytest

from tests.transcripts.sessions import ROOT, Claude, write


@pytest.fixture
def file(tmp_path):
    return write(tmp_path / "s.jsonl", Claude().running("ls", "cat ../x", "touch /tmp/x"))


def test_json_lists_the_flagged_calls_with_the_contract_s_fields(run, file):
    status, document, err = run("lint", file, "--format", "json")
    [call] = document["calls"]
    assert (status, document["version"], err) == (1, 1, "")
    expected = {"id": "c2", "client": "claude", "session": "s1", "file": str(file), "line": 5, "root": ROOT}
    expected |= {"cwd": ROOT, "command": "cat ../x", "outcome": "ran", "verdict": "escape", "decision": "ask"}
    assert {key: call[key] for key in expected} == expected
    assert [(each["span"], each["paths"], each["flagged"]) for each in call["accesses"]] == [
        ([4, 8], ["/home/ann/x"], True)
    ]
    assert [document["summary"][key] for key in ("calls", "flagged", "escapes")] == [3, 1, 2]


@pytest.mark.parametrize(("option", "ids"), [("--all", ["c1", "c2", "c3"]), ("--strict", ["c2", "c3"])])
def test_all_and_strict_list_more(run, file, option, ids):
    assert [call["id"] for call in run("lint", file, option, "--format", "json")[1]["calls"]] == ids


@pytest.mark.parametrize("commands", [["ls"], []])
def test_a_session_with_nothing_to_flag_exits_0(run, tmp_path, commands):
    assert run("lint", write(tmp_path / "s.jsonl", Claude().running(*commands)))[::2] == (0, "")


def test_a_skipped_line_is_named_on_standard_error_and_counted_in_the_report(run, file):
    file.write_bytes(file.read_bytes() + b'oops\n{"cut')
    status, out, err = run("lint", file)
    assert (status, out.splitlines()[-1]) == (1, "  Skipped:  2 lines, named on standard error")
    assert err.splitlines() == [
        f"permgate: warning: {file}:9: skipped 1 line: not a JSON record",
        f"permgate: warning: {file}:10: skipped 1 line: cut short, or still being written",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.jsonl"], "No such file"),
        (["."], "no sessions found in ."),
        ([], "no sessions are recorded for"),
        (["--everywhere"], ".claude/projects"),
        (["--everywhere", "x"], "--everywhere takes no PATH"),
        (["--since", "01/02/2026"], "is neither a date"),
        (["--since", "99999999999d"], "is neither a date"),
        (["--client", "emacs"], "invalid choice"),
        (["--jobs", "0"], "at least 1"),
        ([""], "can't be empty"),
    ],
)
def test_a_run_that_checks_nothing_exits_2_and_says_why(run, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    status, out, err = run("lint", *arguments)
    assert (status, out) == (2, "")
    assert cause in err.splitlines()[-1]


def test_json_does_not_look_clean_when_nothing_was_read(run, tmp_path):
    status, document, _ = run(
        "lint", write(tmp_path / "s.jsonl", Claude("C:\\p").running("dir")), "--format", "json"
    )
    assert (status, document["summary"]["skipped_files"]) == (2, 1)
    assert "a Windows session" in document["error"]


@pytest.mark.programs
def test_a_terminal_gets_a_progress_bar(file):
    ours, theirs = pty.openpty()
    argv = [sys.executable, "-m", "permgate", "lint", file]
    done = subprocess.run(argv, stdout=subprocess.PIPE, stderr=theirs, env={**os.environ, "TERM": "xterm"})
    shown = os.read(ours, 1 << 16)
    os.close(ours), os.close(theirs)
    assert b"Judging" in shown
    assert b"\x1b" not in done.stdout


def test_a_deleted_working_directory_needs_absolute_paths(run, file, tmp_path, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    assert run("lint", file)[0] == 1
    assert run("lint", "s.jsonl") == (
        2,
        "",
        "permgate: the current directory no longer exists: give absolute paths\n",
    )
