"""The store of a session's approvals, and `permgate allow --session`."""

import multiprocessing
import os
import re
import shlex
import time

import pytest

from permgate.policy.approvals.store import LIFETIME_SECONDS, Approvals
from permgate.policy.decision import READING, WRITING, Extent, Grant

LIB, NOTES = Grant("/srv/lib", WRITING), Grant("/srv/é\n\udcff", READING, Extent.ITSELF)
READ = "cat ../other/notes.txt"


def approve(session, call, *grants):
    approvals = Approvals("claude", session)
    approvals.note_asked(call, grants)
    approvals.note_ran(call)
    return approvals


def stored_file(user):
    [file] = (user.log.parent / "sessions").iterdir()
    return file


def test_an_ask_counts_only_once_that_very_call_has_run():
    approvals = Approvals("claude", "s")
    approvals.note_asked("a", [LIB, NOTES])
    approvals.note_ran("b")
    Approvals("claude", "other").note_ran("a")
    assert approvals.grants() == ()
    approvals.note_ran("a")
    assert approvals.grants() == (LIB, NOTES)
    assert Approvals("claude", "other").grants() == Approvals("codex", "s").grants() == ()


def test_a_later_ask_with_the_same_id_voids_the_earlier():
    Approvals("claude", "s").note_asked("a", [LIB])
    assert approve("s", "a").grants() == ()


def test_a_call_that_was_not_asked_about_stores_nothing(user):
    Approvals("claude", "s").note_asked("a", ())
    Approvals("claude", "s").note_ran("a")
    assert not user.log.parent.exists()


def test_any_session_id_stays_in_a_private_file_of_the_store(user):
    assert approve("../../" + "x" * 5000, "a", LIB).grants() == (LIB,)
    file = stored_file(user)
    assert [path.stat().st_mode & 0o777 for path in (file, file.parent)] == [0o600, 0o700]


@pytest.mark.programs
def test_fifty_processes_at_once_lose_no_approval():
    grants = [Grant(f"/srv/{number}", READING) for number in range(50)]
    start = multiprocessing.get_context("fork").Process
    processes = [start(target=approve, args=("s", grant.path, grant)) for grant in grants]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert set(Approvals("claude", "s").grants()) == set(grants)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-30],
        lambda text: b"\0\xff[" * 1000,
        lambda text: text.replace(b'"/srv/lib"', b"null"),
        lambda text: text.replace(b'"/srv/lib"', b'""'),
        lambda text: text.replace(b'"tree"', b"3"),
        lambda text: text.replace(b'"time": ', b'"time": 9'),
        lambda text: re.sub(rb'(?<="time": )[\d.]+', b"9" * 400, text),
        lambda text: text.replace(b'"version": 1', b'"version": 2'),
    ],
)
def test_damage_only_means_asking_again(user, damage):
    approvals = approve("s", "a", LIB)
    file = stored_file(user)
    file.write_bytes(damage(file.read_bytes()))
    assert approvals.grants() == ()
    assert approve("s", "b", NOTES).grants() == (NOTES,)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_so_does_a_store_that_cannot_be_written(user, make):
    approve("s", "a", LIB)
    file = stored_file(user)
    file.unlink()
    make(file)
    assert approve("s", "a", LIB).grants() == ()


def test_old_approvals_expire_and_their_files_go(user, monkeypatch):
    approvals, now = approve("old", "a", LIB), time.time()
    old_file = stored_file(user)
    monkeypatch.setattr(time, "time", lambda: now + LIFETIME_SECONDS - 60)
    assert approvals.grants() == (LIB,)
    monkeypatch.setattr(time, "time", lambda: now + LIFETIME_SECONDS + 60)
    assert approvals.grants() == ()
    Approvals("claude", "new").note_refused("/")
    assert not old_file.exists()


def test_a_prompt_says_what_a_yes_covers(user):
    user.write("src/other/.git/HEAD")
    covers = [
        user.decide(command).prompt.split("\n")[1]
        for command in (
            "touch ../other/a/b; cat ../other/c",
            "ls ~",
            "frob ../other/a",
            "cat $F",
            "cat $F > $G",
        )
    ]
    assert covers == [
        "A yes covers, for the rest of this session: reading and writing ~/src/other.",
        "A yes covers, for the rest of this session: reading ~ itself.",
        "A yes covers, for the rest of this session: "
        "reading ~/src/other (also with programs that may change it).",
        "A yes covers, for the rest of this session: this same call.",
        "A yes covers only this call.",
    ]


@pytest.mark.programs
def test_the_command_in_a_refusal_settles_it_for_the_session_last_refused(user):
    user.write("src/app/.git/HEAD")
    user.hook(READ, "codex", session_id="earlier")
    refusal = user.hook(READ, "codex", session_id="last")["hookSpecificOutput"]["permissionDecisionReason"]
    Approvals("codex", "elsewhere").note_refused(str(user.home / "src/other"))
    command = shlex.split(refusal.partition("can run: ")[2])
    assert command == ["permgate", "allow", "--session", str(user.home / "src/other")]

    assert user.command(*command[1:], cwd=user.root / "lib").stdout.endswith("for the codex session last\n")
    assert user.hook(READ, "codex", session_id="last") is None
    assert user.hook(READ, "codex", session_id="earlier") is not None
    assert not user.settings.exists()


@pytest.mark.programs
def test_with_no_path_it_allows_the_refused_call_if_that_only_reads_a_run_time_path(user):
    command = "gh pr diff --name-only | xargs wc -l"
    refusal = user.hook(command, "codex", session_id="s")["hookSpecificOutput"]["permissionDecisionReason"]
    assert refusal.endswith("the user can run: permgate allow --session")
    assert user.command("allow", "--session").returncode == 0
    assert user.hook(command, "codex", session_id="s") is None
    # Release 0.2 takes every stored grant whose path is absolute.
    assert '"path": "/' not in stored_file(user).read_text()

    for other in ('rm "$(step)"', READ):
        assert user.hook(other, "codex", session_id="s") is not None
        run = user.command("allow", "--session")
        assert (run.returncode, "give a PATH" in run.stderr) == (2, True)


@pytest.mark.parametrize(
    ("settings", "arguments", "cause"),
    [
        ("", ["../other"], "no session was refused in"),
        ("remember = false", ["../other"], "`remember` is off"),
        ("", ["../other", "--global"], "doesn't go with --global"),
        ("", ["../*"], "is a pattern"),
    ],
)
def test_allowing_for_a_session_says_why_it_cannot(user, settings, arguments, cause):
    user.configure(settings)
    run = user.command("allow", "--session", *arguments)
    assert (run.returncode, cause in run.stderr) == (2, True)
