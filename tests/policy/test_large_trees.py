"""What a `deny` pattern costs in a tree that is too large to look through. The limit is lowered to 300."""

import pytest

from permgate.paths import Mounted


@pytest.fixture
def large(user, monkeypatch):
    monkeypatch.setattr("permgate.policy.tree_scan.MOST_ENTRIES", 300)
    user.write("src/app/.git/HEAD")
    user.write("src/app/.gitignore", "node_modules\ndist\n")
    for number in range(600):
        user.write(f"src/app/node_modules/p{number // 10}/{number}.js")
    user.configure('deny = ["**/.env"]')
    return user


def test_nothing_is_listed_if_the_filter_cannot_match(large, monkeypatch):
    listed, entries = [], Mounted.entries
    monkeypatch.setattr(Mounted, "entries", lambda self, path: listed.append(path) or entries(self, path))
    commands = (
        "find . -name '*.pyc' -delete",
        "grep -rn foo . --include='*.js'",
        "grep -rn foo . --exclude=.env",
        "find . -name '*.js' -exec wc -l {} +",
        "find . -path ./node_modules -prune -o -type f -exec cat {} +",
        "find . -type f -not -path '*/node_modules/*' | xargs grep foo",
    )
    assert set(large.actions(*commands)) == {"pass"}
    assert [path for path in listed if "node_modules" in path] == []


@pytest.mark.parametrize("entry", ["**/.env", "**/.env*", "**/secrets"])
def test_an_ignored_folder_is_no_reason_to_ask(large, entry):
    large.configure(f'deny = ["{entry}"]')
    commands = (
        "rm -rf node_modules lib",
        "rm -rf node_modules/*",
        "git clean -fdx",
        "grep -rn foo . --include='*.js'",
        "find . -name __pycache__ -exec rm -rf {} +",
        "find . -name node_modules -prune -exec rm -rf {} +",
    )
    assert large.actions(*commands) == ["pass"] * len(commands)


def test_what_is_found_before_the_limit_counts(large):
    large.write("src/app/dist/a/.env")
    assert large.actions("rm -rf node_modules", "rm -rf node_modules dist") == ["pass", "deny"]
    large.write("src/app/node_modules/p1/.env")
    assert large.actions("rm -rf node_modules") == ["deny"]


@pytest.mark.parametrize("command", ["grep -r foo .", "cp -r . /var/tmp/c", "find . -name '.e*' -delete"])
def test_the_first_line_names_the_limit(large, command):
    decision = large.decide(command)
    assert decision.action == "ask"
    assert "has too many files to check (over 100,000)" in decision.reason.splitlines()[0]


def test_removing_a_large_folder_that_git_does_not_ignore_asks(large):
    large.write("src/app/.gitignore")
    assert large.actions("rm -rf node_modules") == ["ask"]


def test_installed_packages_are_only_skimmed(large, monkeypatch):
    for number in range(600):
        large.write(f"src/app/node_modules/q{number}/index.js")
    listed, entries = [], Mounted.entries
    monkeypatch.setattr(Mounted, "entries", lambda self, path: listed.append(path) or entries(self, path))
    assert large.actions("rm -rf node_modules") == ["pass"]
    assert [path for path in listed if "node_modules" in path] == [f"{large.root}/node_modules"]
    large.write("src/app/node_modules/.env")
    assert large.actions("rm -rf node_modules") == ["deny"]


def test_installed_packages_do_not_use_up_the_limit_of_other_folders(large):
    large.write("src/app/dist/a/b/c/.env")
    assert large.actions("git clean -fdx") == ["ask"]
