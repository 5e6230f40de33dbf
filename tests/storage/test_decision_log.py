"""The log of flagged calls, and `permgate log`."""

import json
import os
import pwd
import resource
import subprocess
import sys

import pytest

import permgate
from permgate.hook.event import Event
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
        "ran": False,
        "call": None,
        "user": pwd.getpwuid(os.getuid()).pw_name,
        "host": os.uname().nodename,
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


def answer(user, command, call="a", client="claude", **changes):
    event = Event(client)
    payload = user.payload(command, client, **{"session_id": "s", "tool_use_id": call} | changes)
    event.answer(payload.encode())
    event.record()


def ran(user, call="a", **changes):
    answer(user, ESCAPE, call, hook_event_name="PostToolUse", **changes)


def shown(user, *keys):
    calls = json.loads(user.command("log", "--format", "json").stdout)["calls"]
    return [tuple(map(call.get, keys)) for call in calls]


@pytest.mark.parametrize("settings", ["", "remember = false", 'mode = "audit"', 'log_file = "~/team.jsonl"'])
def test_only_the_call_that_ran_is_marked(user, settings):
    user.configure(settings)
    for call in "abc":
        answer(user, ESCAPE, call)
    ran(user, "b"), ran(user, "b"), ran(user, "c", session_id="another"), ran(user, "a", is_interrupt=True)
    assert shown(user, "call", "ran") == [("a", False), ("b", True), ("c", False)]


def test_a_yes_and_a_no_read_differently_and_an_older_record_claims_neither(user):
    old = {"version": 1, "time": "2026-01-31T12:00:00Z", "client": "claude", "decision": "ask"}
    user.write(user.log, json.dumps(old) + "\n")
    answer(user, ESCAPE, "a"), answer(user, ESCAPE, "b"), ran(user, "b")
    headings = [line.split("  ")[1] for line in user.command("log").stdout.splitlines() if line[:1] == "2"]
    assert headings == ["ask", "ask (not run)", "ask (ran)"]
    assert decision_log.read()[0][0] == old


def test_a_call_that_ran_in_audit_mode_approves_nothing(user):
    user.configure('mode = "audit"')
    answer(user, ESCAPE, "a"), ran(user, "a"), answer(user, ESCAPE, "b")
    assert shown(user, "ran") == [(True,), (False,)]


def test_a_call_is_marked_after_the_log_has_rotated(user):
    user.write(user.log, "\n" * (1 << 20))
    answer(user, ESCAPE), ran(user)
    assert (user.log.exists(), shown(user, "ran")) == (False, [(True,)])


@pytest.mark.parametrize(
    ("client", "key"), [("claude", "tool_use_id"), ("gemini", "timestamp"), ("cursor", "generation_id")]
)
def test_two_entries_log_a_call_once_but_a_repeat_is_logged_again(user, client, key):
    for stamp in "aab":
        answer(user, ESCAPE, client=client, **{"tool_use_id": None, key: stamp})
    assert shown(user, "call") == [("a",), ("b",)]


@pytest.mark.programs
def test_entries_that_run_at_once_log_a_call_once(user):
    payload = user.write("payload", user.payload(ESCAPE, session_id="s", tool_use_id="a"))
    script = f'for _ in 1 2 3 4; do "$0" -m permgate hook claude <{payload} & done; wait'
    run = subprocess.run(["sh", "-c", script, sys.executable], capture_output=True, text=True)
    assert (run.stdout.count('"ask"'), shown(user, "call")) == (4, [("a",)])


@pytest.mark.parametrize(
    "command",
    [
        "curl -H 'Authorization: Bearer s3cr3tv4lue' -o ../a https://example.com",
        "TOKEN=s3cr3tv4lue; cat /srv/$TOKEN/a",
        "cat /srv/ghp_s3cr3tv4lue0123456789",
        f"cat ../a; : {'x' * 3965} https://ann:s3cr3tv4lue0123@example.com",  # across the cut
    ],
    ids=["command", "only the command shows it", "path", "cut"],
)
def test_a_secret_is_not_stored(user, command):
    answer(user, command)
    assert ("s3cr3t" in user.log.read_text(), "******" in user.logged()[0]["command"]) == (False, True)


def test_a_named_file_gets_the_records_keeps_its_mode_and_is_protected(user):
    answer(user, ESCAPE, "a")
    file = user.write("src/app/calls.jsonl", "\n" * (1 << 20))
    file.chmod(0o640)
    user.configure(f'log_file = "{file}"')
    answer(user, ESCAPE, "b")
    assert (json.loads(file.read_text())["call"], file.stat().st_mode & 0o777) == ("b", 0o640)
    assert (len(user.logged()), shown(user, "call")) == (1, [("a",), ("b",)])
    assert user.actions("cat calls.jsonl", "rm calls.jsonl", ": > calls.jsonl") == ["pass", "ask", "ask"]


def test_a_named_file_that_cannot_be_written_loses_nothing(user):
    user.write("logs")
    user.configure('log_file = "~/logs/calls.jsonl"')
    answer(user, ESCAPE), ran(user)
    assert shown(user, "ran") == [(True,)]
    assert f"calls.jsonl can't be written, so calls are logged in {user.log}" in user.command("doctor").stdout


def test_the_log_opens_while_the_settings_are_invalid(user):
    answer(user, ESCAPE)
    user.configure("mode = ")
    run = user.command("log")
    assert (run.returncode, ESCAPE in run.stdout, "settings are invalid" in run.stderr) == (0, True, True)


def test_lint_reads_the_logs_file_tools_and_outcomes(user):
    answer(user, "", "a", tool_name="Read", tool_input={"file_path": "/srv/a"}), ran(user, "a")
    answer(user, "", "b", tool_name="Write", tool_input={"file_path": "/srv/b"})
    [read, write] = user.logged()
    for record in (read, write):  # as release 0.2 wrote them
        del record["kind"], record["opens"], record["ran"]
    old = user.write("old.jsonl", f"{json.dumps(read)}\n{json.dumps(write)}\n")
    for file, outcomes in ((user.log, ["ran", "refused"]), (old, ["unknown", "unknown"])):
        calls = permgate.lint(file).file_calls
        uses = [(call.tool, each.kind, each.paths) for call in calls for each in call.flagged]
        assert uses == [("Read", "read", ("/srv/a",)), ("Write", "write", ("/srv/b",))]
        assert [call.outcome for call in calls] == outcomes
