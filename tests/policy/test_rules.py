"""What the settings' keys mean, and what a decision says."""

import pickle
import shlex

import pytest

import permgate
from permgate.limits import SIZE
from permgate.programs import Catalog

READ, WRITE, UNKNOWN = "cat ../other/notes.txt", "rm ../other/notes.txt", 'cat "$F"'


def test_with_no_settings_an_escape_or_an_unknown_is_asked_about(user):
    assert user.actions("cat lib/main.py", READ, WRITE, UNKNOWN) == ["pass", "ask", "ask", "ask"]


@pytest.mark.parametrize("action", ["pass", "deny"])
@pytest.mark.parametrize(
    ("key", "covered"),
    [
        ("outside_read", {READ, "cd ../other"}),
        ("outside_write", {WRITE, "../other/run.sh", "frob ../other"}),
        ("unknown", {UNKNOWN}),
    ],
)
def test_each_action_covers_its_own_kinds(user, key, covered, action):
    user.configure(f'{key} = "{action}"')
    commands = (READ, "cd ../other", WRITE, "../other/run.sh", "frob ../other", UNKNOWN)
    assert {command for command in commands if user.decide(command).action == action} == covered


def test_the_strictest_access_decides(user):
    user.configure('outside_write = "deny"')
    decision = user.decide(f"{READ}; {UNKNOWN}; rm ../x")
    assert decision.action == "deny"
    assert [access.word for access in decision.flagged] == ["../x", "../other/notes.txt", '"$F"']


def test_allow_read_opens_reading_only_and_allow_write_both(user):
    user.configure('allow_read = ["~/reference"]\nallow_write = ["~/scratch"]')
    assert set(user.actions("cat ~/reference/a", "cat ~/scratch/a", "rm ~/scratch/a", "~/scratch/a")) == {
        "pass"
    }
    assert set(user.actions("rm ~/reference/a", "cat ~/reference-old/a", "cat ~/reference/../a")) == {"ask"}


def test_allowances_are_matched_after_resolving_symlinks(user):
    user.write("real/docs/a")
    (user.home / "alias").symlink_to("real/docs")
    (user.home / "real/docs/out").symlink_to(user.home / "src/other")
    user.configure('allow_read = ["~/alias"]')
    assert user.actions("cat ~/real/docs/a", "cat ~/alias/a", "cat ~/alias/out/x") == ["pass", "pass", "ask"]


def test_an_allowance_says_nothing_about_a_suffix_known_only_at_run_time(user):
    user.configure('allow_read = ["~/reference"]')
    assert user.actions('cat ~/reference/"$F"', "cat ~/reference/$$.txt") == ["ask", "pass"]


def test_a_project_table_holds_only_there_and_is_relative_to_its_root(user):
    user.configure('[projects."~/src/app"]\nallow_write = ["../app-docs"]\nunknown = "pass"')
    assert user.actions("rm ../app-docs/a", UNKNOWN) == ["pass", "pass"]
    assert user.actions("rm ../app-docs/a", UNKNOWN, root=user.home / "src/other") == ["ask", "ask"]


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("cat ~/vault/key", "deny"),
        ("cat ~/VAULT/key", "deny"),
        ("cat ~/cafe\u0301/key", "deny"),
        ("cd ~/vault", "deny"),
        ("cat ~/v*/key", "deny"),
        ("ln -s ~/vault v && cat v/key", "deny"),
        ("grep -r key ~", "deny"),
        ("cat .env", "deny"),
        ("rm -rf .", "deny"),
        ('cat ~/"$F"', "ask"),
        ("ls ~", "pass"),
        ("echo ~/*.txt", "pass"),
        ("grep -r key .", "pass"),
        ("cat ~/vault-old/key", "pass"),
    ],
)
def test_deny_wins_over_every_allowance(user, command, action):
    user.write("vault/key")
    user.configure(
        'allow_write = ["~", "~/vault"]\noutside_read = "pass"\ndeny = ["~/vault", "~/café", ".env"]'
    )
    assert user.decide(command).action == action


def test_an_allowance_opens_credentials_only_by_naming_them(user):
    user.write(".ssh/id")
    user.configure('allow_read = ["~"]')
    assert user.actions("cat ~/a", "ls ~", "cat ~/.ssh/id", "grep -r x ~") == ["pass", "pass", "ask", "ask"]
    user.configure('allow_read = ["~/.ssh"]')
    assert user.actions("cat ~/.ssh/id") == ["pass"]


def test_a_shallow_command_excuses_only_its_own_operands(user):
    user.write(".ssh/id")
    user.configure('allow_read = ["~"]')
    assert user.actions("ls $(grep -rl x ~)/..", "ls -R ~") == ["ask", "ask"]
    assert [each.span.start for each in user.decide("ls ~; grep -r x ~; ls ~").flagged] == [16]


def test_strict_drops_every_allowance_and_keeps_denials(user):
    user.configure('allow_read = ["~/reference"]\nunknown = "pass"\ndeny = ["~/vault"]')
    commands = ("cat ~/reference/a", "cat /usr/share/a", UNKNOWN, "cat ~/vault/a", "ls")
    assert user.actions(*commands, strict=True) == ["ask", "ask", "ask", "deny", "pass"]


def test_a_command_past_a_limit_is_asked_about_even_where_unknown_passes(user):
    user.configure('unknown = "pass"')
    assert user.actions(UNKNOWN, "echo " + "a" * SIZE.most) == ["pass", "ask"]


def test_an_internal_error_is_denied_even_where_unknown_passes(user, monkeypatch):
    user.configure('unknown = "pass"')
    monkeypatch.setattr(Catalog, "find_program", lambda *_: 1 / 0)
    decision = user.decide("ls")
    assert (decision.action, "ZeroDivisionError" in decision.reason) == ("deny", True)


def test_a_reason_gives_the_path_the_use_and_the_remedy(user):
    path = user.home / "src/other/notes.txt"
    remedy = f"To allow it, the user can run: permgate allow {path.parent}"
    assert user.decide(READ).reason == f"reads {path}, outside {user.root}\n{remedy}"
    assert user.decide(WRITE).reason == f"deletes {path}, outside {user.root}\n{remedy} --write"


@pytest.mark.parametrize(
    "command",
    [
        READ,
        "cp ../a ../b/c",
        "cd ../other && ls",
        'touch ../"it\'s a; b"',
        "../other/run.sh",
    ],
)
def test_the_suggested_command_settles_the_call(user, command):
    for step in user.decide(command).reason.partition("can run: ")[2].split(" && "):
        assert user.command(*shlex.split(step)[1:]).returncode == 0
    assert user.decide(command).action == "pass"


def test_a_reason_stays_two_short_printable_lines(user):
    reason = user.decide("cat $'../\\e[2J\\n'" + "x" * 2000 + " ../{1..500}").reason
    assert [line.isprintable() and len(line) < 600 for line in reason.split("\n")] == [True, True]
    assert "\\x1b[2J\\n" in reason


def test_a_policy_and_its_decision_can_be_pickled(user):
    user.configure('deny = ["../other"]')
    policy = pickle.loads(pickle.dumps(permgate.Policy.load(user.root)))
    assert pickle.loads(pickle.dumps(policy.decide(permgate.analyze(READ, user.root)))).action == "deny"


def test_credentials_that_link_into_the_root_are_still_credentials(user):
    (user.home / ".ssh").symlink_to(user.write("src/app/ssh/id").parent)
    assert user.actions("cat ~/.ssh/id", "cat ssh/id", "cat lib/main.py") == ["ask", "ask", "pass"]


def test_a_policy_that_is_kept_sees_files_made_since(user):
    user.configure('deny = ["**/.env"]')
    policy, analysis = permgate.Policy.load(user.root), permgate.analyze("grep -r a .", user.root)
    assert policy.decide(analysis).action == "pass"
    user.write("src/app/new/.env")
    assert policy.decide(analysis).action == "ask"


def test_a_script_reaches_a_denied_file_by_searching_but_not_by_a_computed_name(user):
    user.configure('deny = ["**/.env"]')
    user.write("src/app/lib/.env")
    user.write("src/app/one.py", "import os, sys\nopen(os.path.join('lib', sys.stdin.read()))")
    user.write("src/app/all.sh", "find lib -type f -exec cat {} +")
    assert user.actions("python3 one.py", "sh all.sh") == ["pass", "ask"]


def test_a_projects_clean_up_is_not_taken_to_remove_everything(user):
    user.write("src/app/.claude/settings.json", "{}")
    user.write("src/app/clean.sh", "find . -type l -delete")
    user.write("src/app/clean.py", "import os, shutil\nshutil.rmtree(os.path.join(os.getcwd(), input()))")
    user.write("src/app/wipe.sh", 'rm -rf "$PWD"')
    user.write("src/app/aimed.sh", "find . -name '*.json' -delete")
    assert user.actions("sh clean.sh", "python3 clean.py") == ["pass", "pass"]
    rewritten = "echo 'find . -delete' > clean.sh; sh clean.sh"
    assert user.actions(rewritten, "sh wipe.sh", "sh aimed.sh") == ["ask", "ask", "ask"]
    user.configure('deny = ["**/.env"]')
    user.write("src/app/lib/.env")
    user.write("src/app/folder.sh", "find lib -type f -delete")
    assert user.actions("sh folder.sh") == ["ask"]


def test_deleting_all_that_a_search_of_the_root_finds_is_removing_the_root(user):
    commands = ("find . -delete", "find . -type f -delete", "find . -name '*.o' -delete", "find lib -delete")
    assert user.actions(*commands, "rm -rf ./*") == ["ask", "ask", "pass", "pass", "ask"]
