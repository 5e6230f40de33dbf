"""Which sessions and calls a run covers."""

import io
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta

import pytest

import permgate
from permgate.linting.since import earliest_time
from tests.transcripts import sessions
from tests.transcripts.sessions import ROOT, SESSIONS, Claude, calls_in, lines, write


@pytest.fixture
def app(repository, record, scratch_home, monkeypatch):
    """Every client has a session in `my-app`, the current project, and one in `my/app`."""
    for name in ("my-app", "my/app"):
        root, key = repository(name), name.replace("/", "_")
        record(root, key, f"echo claude {name}")
        codex = sessions.codex_session(f"echo codex {name}", root=root, session=key)
        write(scratch_home / f".codex/sessions/2026/03/01/rollout-{key}.jsonl", codex)
        gemini = sessions.gemini_session(f"echo gemini {name}", root=root, session=key)
        write(scratch_home / f".gemini/tmp/{key}/chats/session-1.jsonl", gemini)
        (scratch_home / f".gemini/tmp/{key}/.project_root").write_text(str(root))
        pi = sessions.pi_session(f"echo pi {name}", root=root, session=key)
        write(scratch_home / f".pi/agent/sessions/--my-app--/{key}.jsonl", pi)
    (scratch_home / "my-app/src").mkdir()
    monkeypatch.chdir(scratch_home / "my-app/src")
    return scratch_home / "my-app"


def test_with_no_path_it_lints_this_project_from_every_client(app):
    assert calls_in(None, "command") == [
        f"echo {name} my-app" for name in ("claude", "codex", "gemini", "pi")
    ]


def test_everywhere_client_and_root_choose_the_sessions(app, scratch_home):
    assert permgate.lint(everywhere=True).summary[:4] == (8, 8, 2, 8)
    assert calls_in(None, "command", everywhere=True, client="pi") == ["echo pi my-app", "echo pi my/app"]
    assert calls_in(None, "command", client="codex", root=scratch_home / "my/app") == ["echo codex my/app"]


def test_the_clients_variables_move_their_folders(app, tmp_path, monkeypatch):
    write(tmp_path / "c/projects/p/s.jsonl", Claude().running("echo moved"))
    write(tmp_path / "x/archived_sessions/rollout-1.jsonl", sessions.codex_session("echo archived"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "c"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "x"))
    found = calls_in(None, "client", "command", everywhere=True)
    assert [command for client, command in found if client in ("claude", "codex")] == [
        "echo moved",
        "echo archived",
    ]


def test_a_project_holds_its_other_spellings_subdirectories_and_worktrees(repository, record, monkeypatch):
    root = repository("app")
    root.with_name("link").symlink_to(root)
    tree = root.with_name("tree")
    write(root / ".git/worktrees/tree/gitdir", []).write_text(f"{tree}/.git")
    write(tree / ".git", []).write_text(f"gitdir: {root}/.git/worktrees/tree")
    roots = {"link": root.with_name("link"), "sub": root / "gone", "tree": tree}
    roots |= {"nested": repository("app/vendor/lib"), "sibling": repository("app-old")}
    for session, directory in roots.items():
        record(directory, session, "ls")
    monkeypatch.chdir(root)
    assert sorted(calls_in(None, "session")) == ["link", "sub", "tree"]


def test_a_moved_session_is_found_from_its_worktree_despite_a_placeholder(repository, record, monkeypatch):
    root, tree = repository("app"), repository("fix")
    claude = Claude(root)
    moved = [{"type": "relocated", "relocatedCwd": str(tree)}, claude.call("c1", "ls", cwd=str(tree))]
    record(tree, "s1", records=[*claude.running(), *moved])
    record(root, "s1", records=[claude.record("system")])
    for here in (root, tree):
        monkeypatch.chdir(here)
        assert calls_in(None, "root", "decision") == [(str(tree), "pass")]


def test_a_session_with_no_root_in_this_project_s_folder_asks_for_one(repository, record, monkeypatch):
    root = repository("app")
    record(root, "s1", records=[{**each, "cwd": None} for each in Claude().running("ls")])
    monkeypatch.chdir(root)
    assert "give it with --root" in permgate.lint().error
    assert calls_in(None, "root", root=root) == [str(root)]


def test_root_overrides_the_recorded_one_for_named_files(tmp_path):
    file = write(tmp_path / "s.jsonl", Claude().running("cat ../x"))
    assert calls_in(file, "root", "cwd", "verdict", root="/home/ann") == [("/home/ann", ROOT, "inside")]


@pytest.mark.parametrize(
    "since", ["7d", "2 weeks ago", timedelta(days=3), date(2021, 1, 1), "2021-01-01T09:00Z"]
)
def test_since_keeps_later_calls_and_those_with_no_time(tmp_path, since):
    times = {"old": "2020-06-01T00:00:00Z", "new": datetime.now(UTC).isoformat(), "undated": None}
    records = [{"command": name, "root": ROOT, "timestamp": time} for name, time in times.items()]
    assert calls_in(write(tmp_path / "s.jsonl", records), "command", since=since) == ["new", "undated"]


def test_standard_input_may_hold_several_sessions(monkeypatch):
    data = b"".join(lines(build("ls", root=f"/srv/{client}")) for client, build in SESSIONS.items())
    data = lines(Claude("/srv/first", "s0").running("ls")) + data
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert calls_in("-", "client", "root") == [
        ("claude", "/srv/first"),
        *((client, f"/srv/{client}") for client in SESSIONS),
    ]


@pytest.mark.programs
def test_a_pipe_can_be_named():
    argv = [sys.executable, "-m", "permgate", "lint", "/dev/stdin"]
    done = subprocess.run(argv, input=lines(Claude().running("cat ../x")), capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (1, b"")
    assert b"/dev/stdin:3" in done.stdout


def test_nothing_in_the_history_changes(app, scratch_home, run):
    def snapshot():
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in scratch_home.rglob("*")}

    before = snapshot()
    assert [
        run(*words)[0] for words in (["lint", "--everywhere", "--suggest"], ["projects", "--duplicates"])
    ] == [0, 0]
    assert snapshot() == before


def test_on_standard_input_a_new_id_starts_a_session_unless_its_record_follows_on(monkeypatch):
    first, cleared, other = Claude(session="s1"), Claude(f"{ROOT}/src", "s2"), Claude("/srv/other", "s3")
    records = [first.user(uuid="u"), cleared.call("a", "ls", parentUuid="u"), other.call("b", "ls")]
    monkeypatch.setattr(sys, "stdin", io.StringIO(lines(records).decode()))
    assert calls_in("-", "root") == [ROOT, "/srv/other"]


@pytest.mark.parametrize(
    ("since", "days_ago"), [("today", 0), ("Yesterday", 1), ("%Y/%m/%d", 5), ("%Y.%m.%d 00:00", 5)]
)
def test_a_day_starts_at_local_midnight(since, days_ago):
    midnight = datetime.combine(date.today() - timedelta(days=days_ago), datetime.min.time())
    assert earliest_time(midnight.strftime(since)) == midnight.timestamp()
