import random
import shlex
import shutil
import subprocess

import pytest

import permgate
from tests.transcripts.sessions import ROOT, plain_session, write


def suggested(tmp_path, records):
    before, after, allowances = permgate.lint(write(tmp_path / "s.jsonl", records), suggest=True).suggestions
    return before, after, [allowance[:4] for allowance in allowances]


def test_allowances_are_as_narrow_as_the_calls_and_count_what_they_remove(tmp_path):
    reads = [f"cat ../lib/docs/{name}.md" for name in "abc"]
    records = plain_session(*reads, "touch ~/out/a", "cat ~/out/b", "cat ~/once/a", 'cat "$F"', "ls")
    assert suggested(tmp_path, records) == (
        7,
        2,
        [("/home/ann/lib/docs", False, ROOT, 3), ("/home/ann/out", True, ROOT, 2)],
    )


def test_a_place_that_several_projects_need_is_allowed_everywhere(tmp_path):
    records = plain_session("cat ~/notes/a") + plain_session("cat ~/notes/b", root="/home/ann/other")
    assert suggested(tmp_path, records) == (2, 0, [("/home/ann/notes", False, None, 2)])


def test_a_call_may_need_two_allowances(tmp_path):
    assert suggested(tmp_path, plain_session(*["cp ~/in/a ~/out/b"] * 3))[:2] == (3, 0)


@pytest.mark.parametrize(
    "command",
    [
        *("ls ~", "ls ..", "ls /", "ls /home", "cat ~/*", "ls ~/.config", "ls /etc", "ls /home/bob"),
        *(
            "cat ~/.ssh/config",
            "ls ~/.aws",
            "cat ~/.config/gh/hosts.yml",
            "grep -r x ~/.claude",
            "cat ~/.netrc",
        ),
        *("cat /home/bob/.kube/config", "cat ../other/.env", "cat /etc/shadow", "echo x >> ~/.bashrc"),
        "touch ~/.claude/settings.json",
        *("touch ~/n$(date +%s)", "cat '../a*b/c'", "ls /mnt/backup/.ssh"),
    ],
)
def test_the_home_directory_credentials_and_the_like_are_never_proposed(tmp_path, command):
    assert suggested(tmp_path, plain_session(*[command] * 5)) == (5, 5, [])


def test_files_beside_credentials_are_not_joined_into_their_folder(tmp_path):
    _, after, allowances = suggested(tmp_path, plain_session(*["cat ~/.cargo/a", "cat ~/.cargo/b"] * 2))
    assert (after, [each[0] for each in allowances]) == (0, ["/home/ann/.cargo/a", "/home/ann/.cargo/b"])


def test_running_the_proposed_commands_gives_the_promised_count(tmp_path, repository, run):
    commands = [
        "cat '../my docs/a'",
        "cat '../my docs/b'",
        "touch ../out/a",
        "touch ../out/b",
        "cat ~/.ssh/x",
    ]
    file = write(tmp_path / "s.jsonl", plain_session(*commands, root=repository("app")))
    suggestions = permgate.lint(file, suggest=True).suggestions
    for allowance in suggestions.allowances:
        assert run(*shlex.split(allowance.command)[1:])[0] == 0
    assert (suggestions.before, suggestions.after, permgate.lint(file).summary.flagged) == (5, 1, 1)


def test_a_place_is_marked_only_if_a_call_reached_its_credentials(tmp_path):
    records = plain_session(
        "cat ~/.config/git/ignore", "cat ~/.cargo/credentials", "ls ~", "cat ../site.io/a"
    )
    assert [
        (each.path, each.credentials) for each in permgate.lint(write(tmp_path / "s.jsonl", records)).places
    ] == [
        ("/home/ann", False),
        ("/home/ann/.cargo", True),
        ("/home/ann/.config/git", False),
        ("/home/ann/site.io", False),
    ]


def test_an_allowance_to_read_is_dropped_if_one_to_write_includes_it(tmp_path):
    records = plain_session(*["cat ~/out/a"] * 3, "touch ~/out/b", "touch ~/out/c")
    assert suggested(tmp_path, records) == (5, 0, [("/home/ann/out", True, ROOT, 5)])


def test_a_program_is_allowed_to_run_and_not_to_be_written(tmp_path):
    file = write(tmp_path / "s.jsonl", plain_session("../kit/bin/run", "cat ../kit/README.md"))
    [allowance] = permgate.lint(file, suggest=True).suggestions.allowances
    assert (allowance.command, allowance.removes) == (f"permgate allow /home/ann/kit --exec --root {ROOT}", 2)


def test_the_prompts_that_an_allowance_removes_are_those_that_go(tmp_path):
    commands = ["cat ../lib/a", "cat ../lib/b", "cat ../kit/a", "cat ../kit/b", "cat '../kit/a*b'"]
    records = [{**record, "session": session} for session in "ab" for record in plain_session(*commands)]
    report = permgate.lint(file := write(tmp_path / "s.jsonl", records), suggest=True)
    removed = {each.path: each.prompts for each in report.suggestions.allowances}
    (config := tmp_path / "config.toml").write_text(f"allow_read = {list(removed)}")
    assert (report.summary.prompts, removed) == (4, {"/home/ann/lib": 2})
    assert permgate.lint(file, config=config).summary.prompts == 2


@pytest.mark.programs
@pytest.mark.parametrize("shell", [["bash", "--norc"], ["zsh", "-f"]], ids=["bash", "zsh"])
def test_a_pasted_line_is_one_allowance(tmp_path, run, shell):
    if not shutil.which(shell[0]):
        pytest.skip(f"needs {shell[0]}")
    folder = "/home/ann/it's #1 !x; =y"
    file = write(tmp_path / "s.jsonl", plain_session(*(f"cat {shlex.quote(folder)}/{name}" for name in "ab")))
    line = run("lint", file, "--suggest")[1].splitlines()[-1]
    typed = f"permgate() {{ printf '%s\\n' \"$@\"; }}\n{line}\n"
    done = subprocess.run([*shell, "-i"], input=typed, capture_output=True, text=True, start_new_session=True)
    assert done.stdout.splitlines() == ["allow", folder, "--root", ROOT]


@pytest.mark.parametrize("seed", range(12))
def test_each_command_in_turn_removes_just_the_prompts_and_calls_that_it_promises(
    tmp_path, repository, run, seed
):
    choose, root = random.Random(seed).choice, repository("app")
    paths = [
        f"{top}{below}" for top in ("../lib", "../kit", "/srv/x") for below in ("", "/a", "/b/c", "/.env")
    ]
    forms = ["cat {}", "touch {}", "cp {} {}", "cd {} && ls", "cat {} $F", "rm {}", "{}/run"]
    records = [
        {"command": choose(forms).format(choose(paths), choose(paths)), "root": str(root), "session": session}
        for session in "ab" * 10
    ]
    report = permgate.lint(file := write(tmp_path / "s.jsonl", records), suggest=True)
    before = report.summary
    assert report.suggestions.allowances
    for allowance in report.suggestions.allowances:
        assert run(*shlex.split(allowance.command)[1:])[0] == 0
        after = permgate.lint(file).summary
        assert (before.prompts - after.prompts, before.flagged - after.flagged) == (
            allowance.prompts,
            allowance.removes,
        )
        before = after
    assert before.flagged == report.suggestions.after
