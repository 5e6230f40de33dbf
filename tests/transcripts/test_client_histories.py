"""File tools, shells and work trees in the clients' histories, and where those histories lie."""

import json
import sqlite3
from contextlib import closing

import pytest

import permgate
from permgate.transcripts.survey import list_projects
from tests.transcripts import sessions
from tests.transcripts.sessions import (
    RECORDINGS,
    ROOT,
    SAMPLES,
    Claude,
    calls_in,
    document,
    found_in,
    outline,
    skips_in,
    write,
)

PROJECT = "/home/dev/proj"


def test_codex_s_patches_and_views_count_once_whether_direct_scripted_or_blocked():
    assert outline(RECORDINGS / "codex/file-tools", "outcome")[5:] == [
        (f"apply_patch -{PROJECT}/a.txt /home/dev/outside/moved.txt -{PROJECT}/sub/n.ipynb", "ran"),
        (f"apply_patch {PROJECT}/indented.txt", "ran"),
        (f"apply_patch {PROJECT}/DENYME2.txt", "refused"),
        (
            "cd sub && apply_patch <<'EOF'\n"
            "*** Begin Patch\n*** Add File: fromshell.txt\n+x\n*** End Patch\nEOF",
            "ran",
        ),
        ("view_image /home/dev/outside/p.png", "ran"),
        (f"view_image {PROJECT}/~/outside/p.png", "failed"),
        (f"view_image {PROJECT}/DENYME.png", "refused"),
        (f"view_image {PROJECT}/sub/p.png", "ran"),
        (f"apply_patch {PROJECT}/script.txt", "ran"),
    ]


def test_pi_s_file_tools_are_read_as_pi_spells_paths():
    calls = outline(RECORDINGS / "pi/tools", "outcome")
    assert [calls[index] for index in (2, 5, 11)] == [
        ("read /home/ann/outside/a.txt", "ran"),
        ("read outside/a.txt", "failed"),
        ("read DENYME.txt", "refused"),
    ]


def test_copilot_s_calls_count_once_with_their_subagent_and_added_directories():
    assert outline(RECORDINGS / "copilot/apply-patch", "cwd", "outcome", "parent_call") == [
        ("apply_patch ../outside/new.txt", PROJECT, "ran", ""),
        ("rg sub", PROJECT, "ran", ""),
        ("echo DENYME", PROJECT, "refused", "call_07af74712014"),
    ]
    assert outline(RECORDINGS / "copilot/add-dir", "directories") == [
        ("echo x > ../outside/new.txt", ("/home/dev/outside",))
    ]


def test_qwen_s_calls_have_their_directory_and_outcome():
    assert outline(RECORDINGS / "qwen/tools", "cwd", "outcome", "exit_code")[2:9] == [
        ("pwd", f"{PROJECT}/sub", "ran", 0),
        ("pwd", f"{PROJECT}/sub", "failed", None),
        ("pwd", "/home/dev/outside", "refused", None),
        ("set -e; false; echo after", PROJECT, "failed", 1),
        ("read_file a.txt", PROJECT, "failed", None),
        ("read_file /home/ann/outside/a.txt", PROJECT, "failed", None),
        ("read_file /home/dev/outside/a.txt", PROJECT, "ran", None),
    ]


def opencode_database(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.execute("PRAGMA journal_mode = WAL")
    database.executescript(f"BEGIN; {(RECORDINGS / 'opencode/tools.sql').read_text()} COMMIT;")
    return database


def test_opencode_s_database_is_read_and_nothing_is_left_beside_it(tmp_path):
    opencode_database(file := tmp_path / "what?#%41" / "opencode.db").close()
    before = file.read_bytes()
    calls = outline(file.parent, "cwd", "outcome", "parent_call")
    assert (len(calls), calls[2], calls[5], calls[-2]) == (
        20,
        ("pwd", f"{PROJECT}/sub", "ran", ""),
        ("read ~/outside/a.txt", PROJECT, "failed", ""),
        ("echo sub DENYME", PROJECT, "refused", "call_919db8bbcaa8"),
    )
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], before)


def test_opencode_s_database_is_read_while_it_is_being_written(tmp_path):
    with closing(opencode_database(tmp_path / "opencode.db")) as database:
        database.executescript("BEGIN IMMEDIATE; DELETE FROM part;")
        assert (len(outline(tmp_path)), skips_in(tmp_path)) == (20, [])


def test_a_damaged_database_is_named_and_another_program_s_is_passed_over(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE session (id)")
    opencode_database(file := tmp_path / "opencode.db").close()
    file.write_bytes(file.read_bytes()[:5000])
    assert skips_in(tmp_path) == [("can't be read: database disk image is malformed", "file", 1)]


def tool_use(claude, call_id, tool, **arguments):
    record = claude.call(call_id, "", tool=tool)
    record["message"]["content"][0]["input"] = arguments
    return record


def test_claude_s_file_tools_start_where_the_shell_is_and_monitor_is_a_shell_call(tmp_path):
    claude = Claude()
    records = [
        claude.user(),
        *(tool_use(claude, "a", "Read", file_path="~/.ssh/id"), claude.result("a")),
        *(
            {**tool_use(claude, "b", "Grep", pattern="x"), "cwd": f"{ROOT}/src"},
            claude.result("b", "no", error=True),
        ),
        *(
            tool_use(claude, "c", "Monitor", command="tail ../log"),
            tool_use(claude, "d", "WebSearch", query="/etc"),
        ),
        tool_use(claude, "e", "Write", content="no path"),
    ]
    assert outline(file := write(tmp_path / "s.jsonl", records), "cwd", "outcome") == [
        ("Read /home/ann/.ssh/id", ROOT, "ran"),
        ("Grep .", f"{ROOT}/src", "failed"),
        ("tail ../log", ROOT, "unknown"),
    ]
    assert skips_in(file) == [("no path recorded", "call", 1)]


def test_each_call_has_the_shell_that_the_records_name(tmp_path):
    claude = Claude()
    snapshot = {"additionalWorkingDirectories": [], "shell": "zsh (login shell: fish)"}
    attached = claude.record("attachment", attachment={"type": "environment", "snapshot": snapshot})
    write(tmp_path / "a.jsonl", [*claude.running("a"), attached, claude.call("c2", "b")])
    state = {"environments": {"environments": {"local": {"shell": "zsh"}}}}
    calls = [sessions.codex_call("c", cmd="c"), sessions.codex_call("d", cmd="d", shell="/bin/bash")]
    write(
        tmp_path / "b.jsonl",
        [*sessions.codex_session(), sessions.codex_record("world_state", state=state), *calls],
    )
    assert outline(tmp_path, "shell") == [("a", "bash"), ("b", "zsh"), ("c", "zsh"), ("d", "bash")]


@pytest.mark.parametrize(("shell", "dialect"), [("/bin/zsh", "zsh"), ("/opt/zsh/bin/bash", "bash")])
def test_the_user_s_own_history_is_in_the_user_s_shell_if_it_names_none(
    tmp_path, scratch_home, monkeypatch, shell, dialect
):
    monkeypatch.setenv("SHELL", shell)
    own, other = scratch_home / ".claude/projects/p/s.jsonl", tmp_path / "s.jsonl"
    assert [outline(write(file, Claude().running("a")), "shell") for file in (own, other)] == [
        [("a", dialect)],
        [("a", "bash")],
    ]


HEAD = "HEAD " + "a1" * 20


@pytest.mark.parametrize(
    ("output", "checkouts"),
    [
        (
            "/a/main      1a2b3c4 [main]\n/a/my fix  1a2b3c4 (detached HEAD) prunable\n",
            [("/a/main", "/a/my fix")],
        ),
        (
            f"worktree /a.git\nbare\n\nworktree /b\n{HEAD}\nbranch refs/heads/b\n\nworktree /c\n{HEAD}\n",
            [("/a.git", "/b", "/c")],
        ),
        (
            "ok\n/a  1a2b3c4 [x]\n/b  1a2b3c4 [y]\n--\n/c  (bare)\n/d  1a2b3c4 [z]",
            [("/a", "/b"), ("/c", "/d")],
        ),
        ("/a/main\n/etc/passwd 1a2b3c4\n/b [x]\n", []),
    ],
)
def test_work_trees_are_learned_from_what_git_lists(tmp_path, output, checkouts):
    claude = Claude()
    write(tmp_path / "a.jsonl", [claude.call("a", "git worktree list"), claude.result("a", output)])
    write(
        tmp_path / "b.jsonl",
        [*sessions.gemini_session(), sessions.gemini_call("a", "wt", output=f"Output: {output}")],
    )
    answer = sessions.codex_output("a", json.dumps({"output": output}))
    write(tmp_path / "c.jsonl", [*sessions.codex_session(), sessions.codex_call("a", cmd="wt"), answer])
    assert [each.work_trees for each in found_in(tmp_path)[1]] == [checkouts] * 3


@pytest.mark.parametrize(
    "mention", ["Wrote /Users/ann/My App/docs/a.md.", "see /etc/x and file:///Users/ann/My App: done"]
)
def test_an_old_gemini_root_is_recovered_from_any_path_in_the_file(tmp_path, mention):
    header, *messages = sessions.gemini_session("ls", root="/Users/ann/My App")
    messages.append(sessions.gemini_call("b", "make", output=mention, dir_path="src"))
    assert outline(document(tmp_path / "session-1.json", {**header, "messages": messages}), "cwd") == [
        ("ls", "/Users/ann/My App"),
        ("make", "/Users/ann/My App/src"),
    ]


DESKTOP = "Claude/local-agent-mode-sessions/account/org/local_1/.claude/projects/p/s.jsonl"
PLACES = {
    ".config/claude/projects/p/s.jsonl": ("claude", next((RECORDINGS / "claude/parallel").iterdir())),
    f"Library/Application Support/{DESKTOP}": ("claude", next((RECORDINGS / "claude/parallel").iterdir())),
    f".config/{DESKTOP}": ("claude", next((RECORDINGS / "claude/parallel").iterdir())),
    ".copilot/session-state/id/events.jsonl": ("copilot", SAMPLES / "copilot-cli/events.jsonl"),
    ".qwen/projects/p/chats/s.jsonl": ("qwen", RECORDINGS / "qwen/tools/session.jsonl"),
    ".factory/sessions/p/s.jsonl": ("droid", SAMPLES / "droid/session.jsonl"),
    ".local/share/opencode/opencode.db": ("opencode", None),
}


@pytest.mark.parametrize("place", PLACES)
def test_each_history_is_found_where_it_lies(tmp_path, monkeypatch, place):
    monkeypatch.setenv("HOME", str(home := tmp_path / "odd [home]"))
    client, sample = PLACES[place]
    document((home / place).with_name("notes.json"), {"the client's own": 1})
    if sample is None:
        opencode_database(home / place).close()
    else:
        (home / place).write_bytes(sample.read_bytes())
    report = permgate.lint(everywhere=True, all_calls=True, jobs=1)
    assert ({call.client for call in report.calls}, report.skipped) == ({client}, ())
    assert calls_in(None, "id", root=report.calls[0].root, jobs=1) == [call.id for call in report.calls]
    [project] = list_projects().directories
    assert (project.path, project.clients, project.session_count) == (report.calls[0].root, [client], 1)
    assert project.last_activity == pytest.approx(report.calls[-1].time.timestamp(), abs=60)


def test_cursor_s_sessions_take_their_root_from_the_project_that_they_are_filed_under(scratch_home):
    folder = scratch_home / ".cursor/projects/srv-my-app"
    for name in ("id/id.jsonl", "id/subagents/kid.jsonl"):
        (file := folder / "agent-transcripts" / name).parent.mkdir(parents=True)
        file.write_bytes((SAMPLES / "cursor/transcript.jsonl").read_bytes())
    expected = [("/srv/my-app", "id", None)] * 2 + [("/srv/my-app", "id", "kid")] * 2
    assert calls_in(None, "root", "session", "subagent", root="/srv/my-app") == expected
    assert "give it with --root" in permgate.lint(everywhere=True).error
    document(folder / ".workspace-trusted", {"workspacePath": "/srv/my-app"})
    assert calls_in(folder / "agent-transcripts/id/id.jsonl", "root", "session", "subagent") == expected


def test_calls_that_a_client_s_reader_cannot_judge_are_named(tmp_path):
    claude = Claude()
    foreign = {"type": "tool_call", "subtype": "started", "tool_call": {"shellToolCall": sessions.PADDING}}
    others = [
        claude.call("a", "rm ../x", tool="mcp__box__bash"),
        claude.call("b", "/review", tool="SlashCommand"),
    ]
    assert skips_in(write(tmp_path / "s.jsonl", [*claude.running("ls"), *others, foreign])) == [
        ("'mcp__box__bash' has a command, but isn't a shell tool that permgate knows", "call", 1),
        ("another program's record, in a stream that starts like Claude Code's", "call", 1),
    ]


def test_pi_s_json_mode_gives_each_call_once(tmp_path):
    events = [
        {**sessions.pi_call("a", "ls"), "type": kind}
        for kind in ("message_update", "message_end", "turn_end")
    ]
    assert outline(write(tmp_path / "s.jsonl", [*sessions.pi_session(), *events])) == [("ls",)]
