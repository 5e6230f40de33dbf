"""What passes with no settings, and how each part of that is turned off."""

import pickle
import re
import subprocess

import pytest

import permgate
from permgate.paths import Disk, Resolver
from permgate.paths.git import Checkout, find_checkout
from permgate.policy.rules.credentials import credentials_of


def elsewhere(command, root="/home/dev/app"):
    """Decide by names alone, since the tests' own roots lie in a temp directory."""
    analysis = permgate.analyze(command, root, env={"HOME": "/home/dev"}, filesystem=False)
    return permgate.Policy.load(root, home="/home/dev", filesystem=Resolver()).decide(analysis).action


@pytest.mark.parametrize(
    ("default", "command"),
    [
        ("temp", "make > /tmp/log; cd /var/tmp && rm -r x"),
        ("temp", 'dir=$(mktemp -d); cp a "$dir"; rm -rf "$dir"'),
        ("system", "grep -r x /usr/include /opt/tool"),
        ("dependencies", "cat ~/.cargo/registry/src/a.rs ~/go/pkg/mod/a.go"),
        ("client_files", "cat ~/.claude/skills/a/SKILL.md ~/.codex/plugins/a"),
        ("client_files", "ls ~/.claude/projects/-home-dev-app/memory"),
    ],
)
def test_everyday_work_passes_until_its_default_is_turned_off(user, default, command):
    assert elsewhere(command) == "pass"
    user.configure(f"[defaults]\n{default} = false")
    assert elsewhere(command) == "ask"


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf /tmp",
        "cat /tmp/../etc/passwd",
        'cat "/tmp/$NAME"',
        "touch /usr/local/x",
        "cd /usr/lib && touch x",
        "cat /etc/passwd",
        "cat ~/.cargo/credentials.toml",
        "rm ~/.cargo/registry/a",
        "touch ~/.claude/skills/a",
        "cat ~/.claude/.credentials.json",
        "cat ~/.claude/skills/../.credentials.json",
        "cat ~/.codex/auth.json",
        "cat ~/.gemini/oauth_creds.json",
        "cat ~/.gemini/extensions/a/.env",
        "grep -r token ~/.claude",
        "cat ~/.claude/projects/-home-dev-app-old/a.jsonl",
    ],
)
def test_the_defaults_go_no_further(command):
    assert elsewhere(command) == "ask"


def test_a_temp_directory_that_holds_the_root_is_not_allowed():
    commands = ("cat /tmp/a", "cat ../other/a", "cat /var/tmp/a", 'rm "$(mktemp)"')
    assert [elsewhere(each, "/tmp/work/app") for each in commands] == ["ask", "ask", "pass", "pass"]


def test_tmpdir_is_a_temp_directory_unless_it_holds_the_root(user, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(user.home / "src/other"))
    assert user.actions("touch ../other/a") == ["pass"]
    monkeypatch.setenv("TMPDIR", str(user.home / "src"))
    assert user.actions("touch ../other/a") == ["ask"]


def test_a_link_in_an_allowed_directory_does_not_open_its_target(user):
    skill = user.write(".claude/skills/a/SKILL.md")
    (skill.parent / "token").symlink_to(user.write(".claude/.credentials.json"))
    assert user.actions(f"cat {skill}", f"cat {skill.parent}/token") == ["pass", "ask"]


def test_a_client_reads_only_its_own_files_for_this_project(user):
    user.write(".gemini/tmp/app/.project_root", str(user.root))
    user.write(".gemini/tmp/other/.project_root", str(user.home / "src/other"))
    claude = "cat ~/.claude/projects/" + re.sub("[^A-Za-z0-9]", "-", str(user.root))
    commands = (claude, "ls ~/.gemini/tmp/app", "ls ~/.gemini/tmp/other")
    assert user.actions(*commands, client="claude") == ["pass", "ask", "ask"]
    assert user.actions(*commands, client="gemini") == ["ask", "pass", "ask"]


def test_added_directories_may_be_written_until_that_is_turned_off(user):
    assert user.actions("touch ../other/a", extra_directories=["../other"]) == ["pass"]
    user.configure("[defaults]\nadded_directories = false")
    assert user.actions("touch ../other/a", extra_directories=["../other"]) == ["ask"]


@pytest.fixture
def linked(user):
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for step in ("init", "commit --allow-empty -m start", "worktree add ../one", "worktree add ../two"):
        subprocess.run([*git, *step.split()], cwd=user.root, check=True, capture_output=True)
    return user.home / "src/one"


@pytest.mark.programs
def test_work_trees_read_one_another_and_only_the_main_one_writes(user, linked):
    assert user.actions("cat ../one/a", "touch ../one/a", "cat ../other/a") == ["pass", "pass", "ask"]
    assert user.actions("cat ../app/a", "cat ../two/a", root=linked) == ["pass", "pass"]
    assert user.actions("touch ../app/a", "touch ../two/a", root=linked) == ["ask", "ask"]


@pytest.mark.programs
def test_a_setting_isolates_work_trees(user, linked):
    user.configure("[defaults]\nworktrees = false")
    assert user.actions("cat ../one/a") + user.actions("cat ../app/a", root=linked) == ["ask", "ask"]


@pytest.mark.programs
def test_a_work_tree_has_the_project_table_of_its_main_checkout(user, linked):
    user.configure('[projects."~/src/app"]\nallow_read = ["../other"]')
    assert user.actions("cat ../other/a", root=linked) == ["pass"]


def test_a_forged_pointer_makes_no_work_tree(user):
    user.write("src/other/.git/HEAD")
    user.write("src/app/.git/worktrees/x/gitdir", f"{user.home}/src/other/.git\n")
    user.write("src/forger/.git", f"gitdir: {user.home}/src/other/.git/worktrees/x\n")
    assert user.actions("cat ../other/a") == ["ask"]
    assert user.actions("cat ../other/a", root=user.home / "src/forger") == ["ask"]


@pytest.mark.programs
def test_a_home_directory_in_git_is_no_project_for_check_either(user):
    user.write(".git/HEAD")
    assert f"reads {user.home}/src/other/x, outside {user.root}" in user.run("check", "cat ../other/x").stdout


def test_projects_of_one_home_share_their_guards_but_not_their_roots(user):
    user.write(".aws/tools/a.txt")
    disk = Disk()
    roots = [user.root, user.home / ".aws/tools"]
    first, second = (permgate.Policy.load(root, filesystem=disk) for root in roots)
    assert credentials_of(first.context) is credentials_of(second.context)
    answers = [
        policy.decide(permgate.analyze("cat ~/.aws/tools/a.txt", root)).severity
        for policy, root in zip((first, second), roots, strict=True)
    ]
    assert answers == ["credentials", None]


def test_a_used_policy_can_be_sent_to_another_process(user):
    user.write("src/app/.git/HEAD")
    policy, analysis = permgate.Policy.load(user.root), permgate.analyze("touch ../a", user.root)
    decision = policy.decide(analysis)
    assert pickle.loads(pickle.dumps(policy)).decide(analysis) == decision


def test_the_folders_of_one_work_tree_have_an_equal_checkout(user):
    user.write("src/app/.git/HEAD")
    top = str(user.root)
    assert find_checkout(f"{top}/lib") == find_checkout(top) == Checkout(top, f"{top}/.git", main=top)


def test_a_script_in_a_background_jobs_folder_is_followed(user, monkeypatch):
    monkeypatch.setenv("CLAUDE_JOB_DIR", str(user.home / ".claude/jobs/1a"))
    harmless = user.write(".claude/jobs/1a/tmp/a.sh", "ls")
    escaping = user.write(".claude/jobs/1a/tmp/b.sh", "cat ~/notes.txt")
    assert user.actions(f"sh {harmless}", f"sh {escaping}") == ["pass", "ask"]
