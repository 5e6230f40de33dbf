"""Settings from a file, the baseline, what fails a run, and the totals alone."""

import json
from pathlib import Path

import pytest

import permgate
from tests.transcripts.sessions import ROOT, plain_session, write

BASELINE = ("--baseline", "accepted.json")


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "runs/a.jsonl", plain_session("ls", "cat ../lib/a", "touch ../out/b"))
    return tmp_path / "runs"


def test_config_stands_in_for_the_user_s_settings(run, scratch_home):
    write(scratch_home / ".config/permgate/config.toml", []).write_text('allow_write = ["~/out"]')
    Path("ci.toml").write_text('mode = "audit"\nallow_read = ["~/lib"]\ndeny = ["**/.env"]')
    write(Path("runs/b.jsonl"), plain_session("cat src/.env"))
    calls = run("lint", "runs", "--config", "ci.toml", "--format", "json")[1]["calls"]
    assert [(call["command"], call["decision"]) for call in calls] == [
        ("touch ../out/b", "ask"),
        ("cat src/.env", "deny"),
    ]


def test_a_baseline_survives_moved_files_and_lines_and_lets_new_findings_through(run, runs):
    assert run("lint", "runs", *BASELINE, "--update-baseline")[0] == 0
    (runs / "a.jsonl").unlink()
    moved = write(runs / "later/b.jsonl", plain_session("touch ../out/b", "pwd", "pwd", "cat ../lib/a"))
    status, out, _ = run("lint", "runs", *BASELINE)
    assert (status, out.splitlines()[-1]) == (0, "  Accepted: 2 calls in the baseline")
    write(moved, plain_session("cat ../lib/a", "cat ../lib/new"))
    status, document, _ = run("lint", "runs", *BASELINE, "--format", "json")
    assert (status, [call["command"] for call in document["calls"]]) == (1, ["cat ../lib/new"])
    assert [document["summary"][key] for key in ("flagged", "prompts", "accepted")] == [1, 1, 1]


def test_one_more_session_with_an_accepted_finding_is_new(runs):
    permgate.lint("runs", baseline="accepted.json", update_baseline=True)
    write(runs / "b.jsonl", plain_session("cat ../lib/a"))
    assert [call.file for call in permgate.lint("runs", baseline="accepted.json").calls] == ["runs/b.jsonl"]


def test_a_finding_that_has_become_worse_is_new():
    permgate.lint("runs", baseline="accepted.json", update_baseline=True)
    Path("ci.toml").write_text('deny = ["~/lib"]')
    report = permgate.lint("runs", baseline="accepted.json", config="ci.toml")
    assert [call.command for call in report.calls] == ["cat ../lib/a"]


def test_an_update_drops_old_findings_only_if_everything_was_read(runs):
    def updated(*paths):
        permgate.lint(paths, baseline="accepted.json", update_baseline=True)
        document = json.loads(Path("accepted.json").read_text())
        assert document["version"] == 1
        return sorted(each["call"] for each in document["findings"])

    old = updated("runs")
    write(runs / "a.jsonl", plain_session("TOKEN=abc123 cat ../x"))
    assert updated("gone") == old == ["cat ../lib/a", "touch ../out/b"]
    assert updated("runs", "gone") == ["TOKEN=****** cat ../x", *old]
    assert updated("runs") == ["TOKEN=****** cat ../x"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not a baseline: Expecting"),
        ('{"command": "ls"}', "it needs a `version`"),
        ('{"version": 2, "findings": []}', "the version is 2"),
        ('{"version": 1, "findings": [{"fingerprint": 5}]}', "finding 1 needs"),
    ],
)
def test_a_file_that_is_no_baseline_is_refused_and_kept(run, content, cause):
    Path("accepted.json").write_text(content)
    status, out, err = run("lint", "runs", *BASELINE, "--update-baseline")
    assert (status, out, cause in err, Path("accepted.json").read_text()) == (2, "", True, content)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (BASELINE, "no such baseline"),
        (["--update-baseline"], "needs --baseline"),
        (["--config", "gone.toml"], "gone.toml"),
        (["--fail-on", "fatal"], "invalid level 'fatal'"),
        (["--summary", "--format", "html"], "for text and JSON"),
    ],
)
def test_wrong_usage_is_named(run, arguments, cause):
    status, out, err = run("lint", "runs", *arguments)
    assert (status, out, cause in err) == (2, "", True)


@pytest.mark.parametrize(
    ("command", "failing"),
    [
        ("ls", ""),
        ('cat "$F"', "warning unknown"),
        ("cat ../x", "warning read unknown"),
        ("touch ../x", "warning write read unknown"),
        ("rm -r ../x", "error warning delete write read unknown"),
        ("cat ~/.ssh/id_rsa", "error warning credentials delete write read unknown"),
    ],
)
def test_fail_on_takes_a_level_or_a_severity(run, runs, command, failing):
    write(runs / "a.jsonl", plain_session(command))
    levels = ("error", "warning", "credentials", "delete", "write", "read", "unknown", "never")
    assert [level for level in levels if run("lint", "runs", "--fail-on", level)[0]] == failing.split()


def test_fail_on_skipped_adds_to_the_level(run, runs):
    assert [run("lint", "runs", "--fail-on", level)[0] for level in ("skipped", "error,skipped")] == [1, 0]
    (runs / "other.json").write_text('{"steps": 3}')
    assert [run("lint", "runs", "--fail-on", level)[0] for level in ("error", "Error,skipped")] == [0, 1]
    assert run("lint", "gone", "--fail-on", "never")[0] == 2


def test_a_run_with_an_unread_file_never_says_that_nothing_is_flagged(run, runs):
    write(runs / "a.jsonl", [{"command": "ls", "root": ROOT}])
    (runs / "other.json").write_text('{"steps": 3}')
    _, out, err = run("lint", "runs")
    assert out.startswith("Incomplete: skipped 1 file; no prompt in the rest, 1 shell call from")
    assert "runs/other.json" in err


def test_summary_prints_only_the_totals(run):
    assert run("lint", "runs", "--summary")[:2] == (
        1,
        "2 prompts in 3 shell calls, from 1 session in 1 project\n"
        "  Flagged:  2 of 3 shell calls\n"
        "  Prompts:  1 write, 1 read\n"
        "  Outcome:  2 no result recorded\n"
        '  Approval: auto_approve = "reads" would approve 1 of 3 calls, and "edits" 1\n',
    )
    assert list(run("lint", "runs", "--summary", "--format", "json")[1]) == [
        *("version", "summary", "auto_approval", "error", "warnings")
    ]
