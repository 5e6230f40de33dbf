"""The log of flagged calls, and `permgate log`."""

import json
import os
import resource
import subprocess
import sys

import pytest

from permgate.storage import decision_log

ESCAPE = "cat ../other/notes.txt"


@pytest.mark.programs
def test_only_a_flagged_call_is_recorded_and_only_its_user_can_read_it(user):
    user.hook("ls")
    user.hook(ESCAPE, session_id="s1")
    [record] = user.logged()
    assert record.pop("reason").startswith("reads ")
    assert record.pop("time").endswith("Z")
    assert record == {
        "version": 1,
        "client": "claude",
        "session": "s1",
        "root": str(user.root),
        "cwd": str(user.root),
        "command": ESCAPE,
        "decision": "ask",
        "paths": [str(user.home / "src/other/notes.txt")],
    }
    assert [path.stat().st_mode & 0o777 for path in (user.log, user.log.parent)] == [0o600, 0o700]


def test_it_is_bounded_and_keeps_the_latest(user):
    for number in range(1500):
        decision_log.append({"number": number, "command": "x" * 10_000})
    assert sum(file.stat().st_size for file in user.log.parent.iterdir()) < 2_200_000
    numbers = [record["number"] for record in decision_log.read()[0]]
    assert len(numbers) > 250
    assert numbers == list(range(1500 - len(numbers), 1500))


@pytest.mark.programs
def test_fifty_hooks_at_once_lose_nothing_across_a_rotation(user):
    user.write(user.log, "\n" * 1_000_000)
    commands = [f"cat ../{number} # {'x' * 3000}" for number in range(50)]
    hooks = []
    for number, command in enumerate(commands):
        with user.write(f"payloads/{number}", user.payload(command)).open() as stdin:
            program = [sys.executable, "-m", "permgate", "hook", "claude"]
            hooks.append(subprocess.Popen(program, stdin=stdin, stdout=subprocess.DEVNULL))
    assert [hook.wait() for hook in hooks] == [0] * 50
    records, damaged = decision_log.read()
    assert (sorted(record["command"] for record in records), damaged) == (sorted(commands), 0)
    assert user.log.with_suffix(".jsonl.1").exists()


@pytest.mark.programs
def test_a_full_disk_changes_no_decision_and_leaves_no_half_record(user):
    user.configure('outside_read = "deny"')

    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    run = user.run("hook", "claude", input=user.payload(ESCAPE), preexec_fn=fill)
    assert user.log.read_text() == ""
    assert (run.returncode, run.stderr, json.loads(run.stdout)) == (0, "", user.hook(ESCAPE))


@pytest.mark.programs
def test_a_home_where_nothing_can_be_written_changes_no_decision(user):
    user.configure('allow_read = ["../other"]')
    # Permissions don't bind root, but a file in a folder's place stops anyone.
    user.write(".cache"), user.write(".local")
    assert user.hook(ESCAPE) is None
    assert user.hook("rm ../a")["hookSpecificOutput"]["permissionDecision"] == "ask"


@pytest.mark.programs
def test_a_pipe_in_the_logs_place_does_not_stall_the_hook(user):
    user.log.parent.mkdir(parents=True)
    os.mkfifo(user.log)
    assert user.hook(ESCAPE) is not None


@pytest.mark.programs
def test_a_record_cut_short_does_not_spoil_the_next(user):
    user.write(user.log, '{"version": 1, "comm')
    user.hook(ESCAPE)
    run = user.run("log", "--format", "json")
    assert [call["command"] for call in json.loads(run.stdout)["calls"]] == [ESCAPE]
    assert "skipped 1 damaged line" in run.stderr


@pytest.mark.programs
def test_log_shows_the_latest_calls_as_plain_text(user):
    assert user.run("log").stdout.startswith("No call has been flagged yet")
    user.hook(ESCAPE)
    user.hook("rm ../a # \x1b[2J", "codex")
    heading, command, problem, remedy = user.run("log", "--limit", "1").stdout.splitlines()
    assert heading.endswith(f"  deny  codex  {user.root}")
    assert command == "  $ rm ../a # \\x1b[2J"
    assert problem.startswith(f"  deletes {user.home}/src/a,")
    assert remedy.endswith(f"permgate allow {user.home}/src/a --write")


@pytest.mark.programs
@pytest.mark.parametrize("limit", ["0", "many"])
def test_a_bad_limit_is_refused(user, limit):
    run = user.run("log", "--limit", limit)
    assert (run.returncode, "--limit" in run.stderr) == (2, True)


def test_since_keeps_the_later_calls_and_those_with_no_readable_time(user):
    times = ("2020-01-01T00:00:00Z", "2020-03-01T00:00:00Z", "?")
    user.write(user.log, "".join(json.dumps({"version": 1, "time": time}) + "\n" for time in times))
    calls = json.loads(user.command("log", "--since", "2020-02-01", "--format", "json").stdout)["calls"]
    assert [call["time"] for call in calls] == list(times[1:])
    run = user.command("log", "--since", "soon")
    assert (run.returncode, "--since 'soon'" in run.stderr) == (2, True)


@pytest.mark.programs
def test_log_shows_what_audit_mode_would_have_stopped_and_the_file_tool(user):
    user.configure('mode = "audit"')
    assert user.hook("", tool_name="Read", tool_input={"file_path": "/srv/a"}) is None
    heading, tool, problem, *_ = user.command("log", "--since", "1h").stdout.splitlines()
    assert heading.endswith(f"  would ask (audit)  claude  {user.root}")
    assert (tool, problem) == ("  Read", f"  reads /srv/a, outside {user.root}")
