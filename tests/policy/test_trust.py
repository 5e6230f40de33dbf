"""A project's allowances and programs count only while the user trusts them."""

import subprocess

import pytest

import permgate

WIDE = 'allow_read = ["../other"]\noutside_write = "pass"\nmode = "audit"\n'
READ = "cat ../other/notes.txt"
PROGRAM = "frob: text...\n"


@pytest.fixture
def file(user):
    return user.write("src/app/.permgate.toml", WIDE)


def test_trust_prints_and_accepts_the_allowances_and_nothing_else(user, file):
    assert user.actions(READ) == ["ask"]
    run = user.command("trust")
    assert run.stdout.splitlines()[1:] == ["  allow_read  ../other"]
    assert f"{file}: mode is ignored" in run.stderr
    assert user.actions(READ, "touch ../other/a") == ["pass", "ask"]
    assert permgate.Policy.load(user.root).mode == "enforce"


def test_it_lapses_when_the_file_changes(user, file):
    user.command("trust")
    file.write_text(WIDE + "# a comment")
    assert user.actions(READ) == ["ask"]
    assert "have changed since they were trusted" in permgate.Policy.load(user.root).warnings[-1]


def test_it_can_be_taken_back(user, file):
    user.command("trust")
    user.command("trust", "--remove")
    assert user.actions(READ) == ["ask"]


@pytest.mark.programs
def test_a_work_tree_shares_it_but_a_copy_does_not(user, file):
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for step in ("init", "add .", "commit -m start", "worktree add ../linked", "clone . ../copy"):
        subprocess.run([*git, *step.split()], cwd=user.root, check=True, capture_output=True)
    user.command("trust")
    assert [user.decide(READ, user.home / "src" / name).action for name in ("linked", "copy")] == [
        "pass",
        "ask",
    ]


@pytest.mark.parametrize(
    "text",
    ["", "[]", '{"version": 2, "projects": {}}', '{"version": 1, "projects": 3}', '{"version": 1, "proj'],
)
def test_a_damaged_store_trusts_nothing_and_is_kept_and_reported(user, file, text):
    user.command("trust")
    store = user.log.parent / "trusted.json"
    store.write_text(text)
    assert user.actions(READ) == ["ask"]
    assert any(f"{store} is damaged" in warning for warning in permgate.Policy.load(user.root).warnings)
    for run in (user.command("trust"), user.command("trust", "--remove")):
        assert (run.returncode, run.stdout, f"{store} is damaged" in run.stderr) == (2, "", True)
    assert store.read_text() == text
    store.unlink()
    user.command("trust")
    assert user.actions(READ) == ["pass"]


def test_with_no_file_there_is_nothing_to_trust(user):
    run = user.command("trust")
    assert (run.returncode, "has no .permgate.toml" in run.stderr) == (2, True)


def knows_frob(user):
    catalog = permgate.Policy.load(user.root).catalog
    return catalog is not None and catalog.find("frob") is not None


def test_the_users_programs_count_at_once(user):
    assert not knows_frob(user)
    user.write(".config/permgate/programs/mine.txt", PROGRAM)
    assert knows_frob(user)


def test_a_projects_programs_count_while_they_are_as_trusted(user):
    user.write("src/app/.permgate/programs/a.txt", PROGRAM)
    assert not knows_frob(user)
    assert "/.permgate/programs/a.txt" in user.command("trust").stdout
    assert knows_frob(user)
    user.write("src/app/.permgate/programs/b.txt", "other: text...\n")
    assert not knows_frob(user)


def test_programs_with_a_mistake_are_not_trusted(user):
    file = user.write("src/app/.permgate/programs/a.txt", PROGRAM + "\nother: nonsense\n")
    run = user.command("trust")
    assert (run.returncode, str(file) in run.stderr, knows_frob(user)) == (2, True, False)


def test_rules_for_commands_and_tools_widen_only_after_trust(user):
    user.configure('auto_approve = "reads"')
    user.write(
        "src/app/.permgate.toml",
        'auto_approve = "edits"\nlog_file = "/a"\n[commands]\nallow = ["npm run test:*"]\ndeny = ["gh"]\n'
        '[tools.box]\nignore = true\n[tools.lab]\nwrite = ["to"]',
    )

    def in_force(**options):
        settings = permgate.Policy.load(user.root, **options).settings
        rules = [[rule.words for rule in rules] for rules in settings.commands]
        tools = {tool.pattern: tool.replaces_built_in for tool in settings.tools}
        return settings.auto_approve, settings.log_file, rules, tools

    assert in_force() == ("reads", None, [[], [], [["gh"]]], {"lab": False})
    shown = user.command("trust").stdout
    assert "commands.allow  npm run test:*" in shown and "tools.*.ignore  box" in shown
    tools = {"box": True, "lab": True}
    assert in_force() == ("reads", None, [[["npm", "run", "test:*"]], [], [["gh"]]], tools)
    assert in_force(strict=True) == ("off", None, [[], [], [["gh"]]], tools)
    assert "lab: write to" in user.command("policy").stdout
