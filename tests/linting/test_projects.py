"""`permgate projects`."""

import os
import re

import pytest

from permgate.transcripts import loading, noise, survey
from tests.transcripts import sessions
from tests.transcripts.sessions import Claude, write


@pytest.fixture
def listed(run):
    return lambda *options: run("projects", "--format", "json", *options)[1]


def counts(document):
    return [(os.path.basename(each["path"]), each["session_count"]) for each in document["projects"]]


def rootless():
    return [{**record, "cwd": None} for record in Claude().running("ls")]


def test_projects_are_ranked_by_sessions_and_then_recency(listed, repository, record, scratch_home):
    old, new, busy = repository("old"), repository("new"), repository("busy")
    for day, root in enumerate([busy, old, new], 2):
        records = Claude(root, "s", f"2026-03-0{day}T08:00:00Z").running("ls")
        # Syncing or copying gives files other dates.
        os.utime(record(root, "s", records=records), (0, 1_800_000_000 - day))
    for name, header in {"a": {}, "b": {"parent_thread_id": "a"}}.items():
        records = sessions.codex_session(root=busy, session=name, **header)
        os.utime(write(scratch_home / f".codex/sessions/2026/rollout-{name}.jsonl", records), (0, 1))
    record(busy, "agent-1")
    document = listed()
    assert counts(document) == [("busy", 2), ("new", 1), ("old", 1)]
    first = document["projects"][0]
    assert (first["path"], first["spellings"], first["clients"]) == (
        str(busy),
        [str(busy)],
        ["claude", "codex"],
    )
    assert (first["git"], first["last_activity"]) == (True, "2026-03-02T08:00:00+00:00")


def test_only_the_openings_of_the_newest_few_are_read(listed, repository, record, monkeypatch):
    root = repository("app")
    for number in range(20):
        claude = Claude(root, f"s{number}", f"2026-03-01T08:00:{number:02}Z")
        record(root, f"s{number}", records=claude.running(*["ls"] * 50))
    opened = []

    def spy(source, **options):
        opened.append(loading.read(source, **options))
        return opened[-1]

    monkeypatch.setattr(survey, "read", spy)
    assert counts(listed()) == [("app", 20)]
    assert [(each.session, len(each.calls)) for [each] in opened] == [
        (f"s{number}", 0) for number in range(19, 14, -1)
    ]


def test_sessions_that_disagree_are_noted_and_counted_apart(listed, repository, record):
    dashed, nested = repository("my-app"), repository("my/app")
    for number in range(8):
        os.utime(record(nested if number in (0, 7) else dashed, f"s{number}"), (0, number))
    document = listed()
    assert counts(document) == [("my-app", 6), ("app", 2)]
    assert document["projects"][0]["notes"][0].endswith(f"disagree: others recorded {nested}")


def test_spellings_of_one_directory_are_one_project_and_are_audited(listed, run, repository, record):
    root, link = repository("app"), repository("other").with_name("link")
    link.symlink_to(root)
    files = [record(root, "s1"), record(root, "s2"), record(link, "s3")]
    record(root.with_name("other"), "s4")
    assert counts(listed()) == [("app", 3), ("other", 1)]
    [split] = listed("--duplicates")["duplicates"]
    assert split["spellings"] == [str(root), str(link)]
    assert [(each["folder"], each["session_count"]) for each in split["folders"]] == [
        (str(files[0].parent), 2),
        (str(files[2].parent), 1),
    ]
    assert f"recorded as {link}\n\n1 project with a split history." in run("projects", "--duplicates")[1]


def test_letter_case_variants_are_one_project_where_the_disk_ignores_case(
    listed, repository, record, monkeypatch
):
    root = repository("App")
    record(root.with_name("app"), "s1"), record(root.with_name("app"), "s2"), record(root, "s3")
    assert counts(listed()) == [("App", 1)] or root.with_name("app").exists()

    def ignoring_case(function):
        return lambda path, **options: function(re.sub("(?i)/app(?=/|$)", "/App", os.fspath(path)), **options)

    for name in ("stat", "lstat"):
        monkeypatch.setattr(os, name, ignoring_case(getattr(os, name)))
    assert counts(listed()) == [("App", 3)]
    monkeypatch.chdir(root)
    record(root.with_name("app"), "s1", "ls")
    assert sessions.calls_in(None, "session") == ["s1"]


def test_a_folder_with_no_cwd_keeps_its_encoded_name_until_the_audit(listed, run, repository, record):
    root = repository("my.app")
    name = record(root, "s1", records=rootless()).parent.name
    record(root / "removed", "s2", records=rootless())
    document = listed()
    assert (document["projects"], document["excluded"]["no_recorded_directory"]) == ([], 2)
    assert {(each["path"], each["path_source"]) for each in document["unrecorded"]} == {
        (name, "encoded_name"),
        (f"{name}-removed", "encoded_name"),
    }
    assert f"{name} (encoded name)\n" in run("projects")[1]
    audit = run("projects", "--duplicates")[1]
    assert f"it matches {root}\n" in audit
    assert f"a partial match: only its start fits {root}\n" in audit


def test_each_rule_counts_what_it_left_out(
    listed, run, repository, record, scratch_home, tmp_path, monkeypatch
):
    # pytest's own folder is a temp directory, so another stands in for those.
    monkeypatch.setattr(noise, "TEMP_FOLDERS", (str(tmp_path / "temp"),))
    monkeypatch.delenv("TMPDIR", raising=False)
    monkeypatch.setattr(noise, "_SYSTEM", ("/usr",))
    plain, away, temp = scratch_home / "plain", tmp_path / "away", tmp_path / "temp/x"
    for path in (plain, away / ".git", temp, scratch_home / ".git"):
        path.mkdir(parents=True)
    roots = [scratch_home / "gone", "/usr/bin", temp, repository(".claude/x"), scratch_home, away, plain]
    for root in roots:
        record(root, "s1")
    record("/unrecorded", "s1", records=rootless())
    idle = Claude(repository("idle"))
    record(idle.root, "s1", records=[idle.user("<command-name>/exit</command-name>")])
    assert (listed()["projects"], listed()["excluded"]) == ([], dict.fromkeys(noise.RULES, 1))
    assert counts(listed("--include-non-git")) == [("plain", 1)]
    assert counts(listed("--include-outside-home")) == [("away", 1)]
    assert sorted(each["excluded_by"] for each in listed("--all")["projects"]) == sorted(noise.RULES)
    status, out, _ = run("projects")
    assert (status, out.splitlines()[0]) == (0, "No projects to list.")
    assert "       1  not a git repository (--include-non-git lists them)\n" in out


def test_a_path_stays_text_on_the_terminal(run, repository, record):
    record(repository("a\x1b[2Jb"), "s1")
    assert run("projects")[1].splitlines()[1].endswith("/a\\x1b[2Jb")


def test_a_session_that_starts_in_a_worktree_is_listed_there(listed, repository, record):
    root, tree = repository("app"), repository("fix")
    launched = Claude(root).record("system")
    entered = {"type": "worktree-state", "worktreeSession": {"worktreePath": str(tree)}}
    record(root, "s1", records=[launched])
    record(tree, "s1", records=[launched, entered, *Claude(tree).running("ls")])
    document = listed()
    assert (counts(document), document["excluded"]["no_real_session"]) == ([("fix", 1)], 1)
