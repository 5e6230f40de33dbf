"""`git clean` and `git stash -u` are flagged only where they would take away a guarded file."""

import subprocess

import pytest

pytestmark = pytest.mark.programs

TAKING = ("git clean -fd", "git stash -u", "cd lib && git stash push --include-untracked -m a")
TAKING_IGNORED = ("git clean -fdx", "git stash --all")


def git(user, *steps):
    for step in steps:
        arguments = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *step.split()]
        subprocess.run(arguments, cwd=user.root, check=True, capture_output=True)


@pytest.fixture(autouse=True)
def _repository(user):
    git(user, "init", "add .", "commit -m start")


@pytest.mark.parametrize("name", [".permgate.toml", ".claude/settings.json", ".permgate/programs/a.txt"])
def test_a_settings_file_counts_until_it_is_tracked(user, name):
    assert set(user.actions(*TAKING, *TAKING_IGNORED)) == {"pass"}
    user.write(user.root / name)
    user.write(user.root / "lib" / name)
    git(user, "add lib")
    assert set(user.actions(*TAKING, *TAKING_IGNORED)) == {"ask"}
    assert user.decide(TAKING[0]).reason.startswith(
        f"may take away {user.root}/{name.split('/programs')[0]},"
    )
    git(user, f"add {name}")
    assert set(user.actions(*TAKING, *TAKING_IGNORED)) == {"pass"}


def test_what_leaves_the_file_out_passes(user):
    user.write("src/app/.permgate.toml")
    sparing = ("clean -fd lib", "clean -nd", "clean -fd -e .permgate.toml", "stash", "stash -u -- lib")
    assert set(user.actions(*(f"git {each}" for each in (*sparing, "stash show -u")))) == {"pass"}


@pytest.mark.parametrize("ignore_file", ["src/app/.gitignore", ".config/git/ignore"])
def test_an_ignored_file_counts_only_where_those_are_taken(user, ignore_file):
    user.write("src/app/.claude/settings.local.json")
    user.write(ignore_file, "**/.claude/settings.local.json\n")
    assert user.actions(*TAKING, *TAKING_IGNORED) == ["pass"] * 3 + ["ask"] * 2


def test_a_linked_work_tree_has_its_own_files(user):
    user.write("src/app/.permgate.toml", 'deny = ["**/*.pem"]')
    user.write("src/app/a.pem")
    git(user, "add .", "commit -m settings", "worktree add trees/a")
    commands = ("git clean -fd", "git -C trees/a clean -fd")
    assert user.actions(*commands, "git clean -ffd") == ["pass", "pass", "ask"]
    user.write("src/app/trees/a/.codex/hooks.json")
    assert user.actions(*commands) == ["pass", "ask"]


def test_stashing_from_a_root_below_the_top_is_no_escape(user):
    commands, root = ("git stash -u", "git clean -fd ..", "git -C ../../other stash -u"), user.root / "lib"
    assert user.actions(*commands, root=root) == ["pass", "ask", "ask"]
    user.write("src/app/.permgate.toml")
    assert user.actions(commands[0], root=root) == ["ask"]
