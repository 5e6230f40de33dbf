"""Lint flags what the hook would, and counts a prompt where the hook would ask."""

import json

import pytest

import permgate
from tests.transcripts.sessions import ROOT, Claude, codex_session, plain_session, write


def answers(tmp_path, records, **options):
    report = permgate.lint(write(tmp_path / "s.jsonl", records), all_calls=True, **options)
    return ["repeat" if call.repeat else call.decision for call in report.listed]


def file_call(claude, call_id, tool, path):
    record = claude.call(call_id, "", tool=tool)
    record["message"]["content"][0]["input"] = {"file_path": path}
    return [record, claude.result(call_id)]


def test_file_calls_are_listed_apart_and_share_approvals_with_the_shell(tmp_path, run):
    claude = Claude()
    records = claude.running("cat ../lib/a")
    for number, (tool, path) in enumerate([("Read", "~/lib/b"), ("Write", "../lib/$c *"), ("Read", "a")]):
        records += file_call(claude, f"f{number}", tool, path)
    status, document, _ = run("lint", write(tmp_path / "s.jsonl", records), "--format", "json")
    assert [(call["command"], call["repeat"], "tool" in call) for call in document["calls"]] == [
        ("cat ../lib/a", False, False)
    ]
    assert [
        (call["tool"], call["accesses"][0]["paths"], call["repeat"], "command" in call)
        for call in document["file_calls"]
    ] == [("Read", ["/home/ann/lib/b"], True, False), ("Write", ["/home/ann/lib/$c *"], False, False)]
    counts = {"calls": 1, "flagged": 1, "escapes": 1, "file_calls": 3, "file_calls_flagged": 2, "prompts": 2}
    assert (status, {key: document["summary"][key] for key in counts}) == (1, counts)


def test_a_flagged_file_call_alone_fails_the_run(tmp_path):
    claude = Claude()
    records = [*claude.running(), *file_call(claude, "f", "Read", "/home/ann/.ssh/id_rsa")]
    report = permgate.lint(write(tmp_path / "s.jsonl", records))
    assert (report.exit_status, report.summary.flagged, report.file_calls[0].severity) == (
        1,
        0,
        "credentials",
    )


@pytest.mark.parametrize(
    ("first", "second", "answer"),
    [
        ("cat ../lib/a", "cat ../lib/b", "repeat"),
        ("touch ../lib/a", "cat ../lib/b", "repeat"),
        ("cat ../lib/a", "touch ../lib/a", "ask"),
        ("cat ../lib/a", "cat ../other/a", "ask"),
        ("cat ~/.ssh/config", "cat ~/.ssh/id_rsa", "ask"),
        ("rm -r ../lib/a", "rm -r ../lib/a", "ask"),
        ('cat "$F"', 'cat "$F"', "repeat"),
        ('cat "$F"', 'cat "$G"', "ask"),
        ('rm "$F"', 'rm "$F"', "ask"),
    ],
)
def test_what_a_yes_covers(tmp_path, first, second, answer):
    assert answers(tmp_path, plain_session(first, second)) == ["ask", answer]


def test_a_repeat_names_the_prompt_that_completed_its_approvals(tmp_path):
    commands = ["cat ../a/x", "cat ../b/x", "cat ../c/x", "cat ../a/y ../b/y", "cat ../a/z"]
    report = permgate.lint(write(tmp_path / "s.jsonl", plain_session(*commands)))
    assert [call.repeat_of for call in report.calls] == [None, None, None, 2, 1]


def test_a_refusal_approves_nothing(tmp_path):
    claude = Claude()
    records = [claude.call("a", "cat ../lib/a"), claude.result("a", "User rejected", error=True)]
    assert answers(tmp_path, records + claude.running("cat ../lib/a", "cat ../lib/a")) == [
        "ask",
        "ask",
        "repeat",
    ]


def test_an_approval_ends_with_its_session_and_can_be_turned_off(tmp_path):
    records = [{"command": "cat ../lib/a", "root": ROOT, "session": session} for session in "aba"]
    assert answers(tmp_path, records) == ["ask", "ask", "repeat"]
    (config := tmp_path / "config.toml").write_text("remember = false")
    assert answers(tmp_path, records, config=config) == ["ask"] * 3


def test_a_work_tree_is_the_project_s_own_once_it_is_added(tmp_path):
    commands = [
        "cat ../fix/a",
        "git worktree add -b fix ../fix > ../log/a",
        "touch ../fix/a",
        "touch ../fix2/a",
    ]
    assert answers(tmp_path, plain_session(*commands)) == ["ask", "ask", "pass", "ask"]
    assert answers(tmp_path, plain_session(*commands), strict=True)[2] != "pass"


def test_a_work_tree_serves_other_sessions_and_those_that_run_in_it(tmp_path):
    write(tmp_path / "a.jsonl", codex_session("touch ../fix/a"))
    write(tmp_path / "b.jsonl", Claude().running("cd src && git -C .. worktree add ../fix"))
    write(tmp_path / "c.jsonl", plain_session("cat ../proj/a", root="/home/ann/fix"))
    write(tmp_path / "d.jsonl", plain_session("cat ../fix/a", root="/home/ann/unrelated"))
    assert [call.file[-7] for call in permgate.lint(tmp_path).calls] == ["b", "d"]


@pytest.mark.parametrize(
    "adding", ["git -C ../other worktree add ../fix", "echo git worktree add ../fix", "git worktree add ~"]
)
def test_what_adds_no_work_tree_of_this_project(tmp_path, adding):
    records = [{**record, "session": record["command"]} for record in plain_session(adding, "touch ../fix/a")]
    assert answers(tmp_path, records)[1] == "ask"


def test_a_work_tree_that_git_failed_to_add_is_none(tmp_path):
    failed = {"command": "git worktree add ../fix", "root": ROOT, "exit_code": 128, "session": "earlier"}
    assert answers(tmp_path, [failed, *plain_session("touch ../fix/a")]) == ["ask", "ask"]


def test_work_trees_that_git_listed_count(tmp_path):
    claude = Claude()
    listing = f"{ROOT}  1a2b3c4 [main]\n/srv/trees/fix  5d6e7f8 [fix]\n"
    records = [claude.call("a", "git worktree list"), claude.result("a", listing)]
    assert answers(tmp_path, records + claude.running("touch /srv/trees/fix/a")) == ["pass", "pass"]


@pytest.mark.parametrize(
    ("root", "command", "answer"),
    [
        (ROOT, "touch ../proj.worktrees/fix/a", "pass"),
        (ROOT, "touch ../proj__worktrees/fix/a", "pass"),
        (ROOT, "rm -r ../proj.worktrees/fix", "ask"),
        (ROOT, "cat ../other.worktrees/fix/a", "ask"),
        (ROOT, "cat ../proj-old/a", "ask"),
        (f"{ROOT}.worktrees/fix", "cat ../../proj/a", "pass"),
        (f"{ROOT}.worktrees/fix", "touch ../../proj/a", "ask"),
        (f"{ROOT}__worktrees/fix", "cat ../next/a", "pass"),
    ],
)
def test_the_usual_names_for_work_trees_give_the_hook_s_answers(tmp_path, root, command, answer):
    assert answers(tmp_path, plain_session(command, root=root)) == [answer]


def test_a_directory_that_is_here_is_a_work_tree_only_if_git_says_so(tmp_path, repository, scratch_home):
    (scratch_home / "app.worktrees/plain").mkdir(parents=True)
    commands = [f"touch ../app.worktrees/{name}/a" for name in ("plain", "removed-since")]
    assert answers(tmp_path, plain_session(*commands, root=repository("app"))) == ["ask", "pass"]


def test_today_s_scripts_do_not_count_but_one_that_the_command_writes_does(tmp_path, repository, run):
    root = repository("app")
    (root / "old.sh").write_text("cat ../secret\n")
    commands = [". ./old.sh", "printf 'true\\ncat ../secret\\n' > new.sh; . ./new.sh"]
    file = write(tmp_path / "s.jsonl", plain_session(*commands, root=root))
    [call] = run("lint", file, "--format", "json")[1]["calls"]
    assert [each["via"] for each in call["accesses"] if each["flagged"]] == [
        [{"file": f"{root}/new.sh", "line": 2}]
    ]
    for form in ("text", "sarif", "html"):
        assert "/new.sh:2)" in run("lint", file, "--format", form)[1]


@pytest.mark.programs
def test_a_shell_that_lasts_keeps_its_directory_and_variables_across_batches(tmp_path):
    commands = ["cd src && export OUT=../../out", *["true"] * 600, "cat ../a", 'touch "$OUT/b"']
    calls = [
        {
            "id": f"c{number}",
            "function": {"name": "execute_bash", "arguments": json.dumps({"command": command})},
        }
        for number, command in enumerate(commands)
    ]
    (file := tmp_path / "s.json").write_text(json.dumps([{"role": "assistant", "tool_calls": calls}]))
    [call] = permgate.lint(file, root=ROOT).calls
    assert (call.cwd, call.flagged[0].paths) == (f"{ROOT}/src", ("/home/ann/out/b",))


def test_each_session_is_read_in_its_own_shell(tmp_path):
    shells = {"bash": "pass", "zsh": "ask"}
    for shell, answer in shells.items():
        claude = Claude()
        attachment = {"type": "environment", "snapshot": {"shell": shell}}
        records = [claude.record("attachment", attachment=attachment), *claude.running("echo x >! ../out")]
        assert answers(tmp_path, records) == [answer]


def test_a_work_tree_does_not_excuse_changing_permgate(tmp_path):
    records = plain_session("cd ../proj.worktrees/fix && permgate allow /srv")
    assert answers(tmp_path, records) == ["ask"]
