"""What is auto-approved, at which level, and why not. No command is run."""

import pickle
import re
from pathlib import Path

import pytest

import permgate
from permgate import Policy

CASES = re.findall(
    r"(?m)^(?:(reads|edits)  |no: (.+?)    )(.+)", Path(__file__).with_name("auto_approval.txt").read_text()
)


@pytest.fixture
def project(world, monkeypatch):
    """It has secrets, another repository, a bare one, odd names, and a folder of its own on `PATH`."""
    root = world.root
    for name in (
        ".env",
        ".env.example",
        "tests/.git",
        "build/HEAD",
        "build/a b.o",
        "bin/nl",
        "app/[id]/page.tsx",
        ".venv/bin/pytest",
    ):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("line\n")
        (root / name).chmod(0o755)
    (root / "link-out").unlink()
    (root / "link-out").symlink_to("../other/notes.txt")
    (root / "src/settings").symlink_to("../.env")
    (root / "docs/outside.txt").symlink_to(world.home / "notes.txt")
    monkeypatch.setenv("HOME", str(world.home))
    monkeypatch.setenv("PATH", f"{root}/bin:{root}/.venv/bin:/usr/bin:/bin")
    return world


def policy_with(world, settings):
    file = world.top / "settings.toml"
    file.write_text(settings)
    return Policy.load(world.root, config=file)


def why_not(world, command, settings='auto_approve = "edits"', **options):
    analysis = world.analyze(command, env={"HOME": str(world.home), "API_KEY": "k"}, **options)
    return policy_with(world, settings).why_not_auto_approved(analysis)


@pytest.mark.parametrize(("level", "reason", "command"), CASES, ids=[case[2] for case in CASES])
def test_a_command_is_approved_at_its_level_or_not_for_its_reason(level, reason, command, project):
    at_reads, at_edits = (
        why_not(project, command, f'auto_approve = "{each}"') for each in ("reads", "edits")
    )
    if level:
        assert (at_reads, at_edits) == (
            (level == "edits" and 'it changes files, which needs `auto_approve = "edits"`') or None,
            None,
        )
    else:
        assert reason in (at_edits or "approved")
        assert at_reads == at_edits


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("< README.md", "zsh runs a program"),
        ("echo ${(e)PWD}", "not followed"),
        ("ls *(e:step:)", "not followed"),
    ],
)
def test_what_only_zsh_runs_is_not_approved(command, reason, project):
    assert reason in why_not(project, command, shell="zsh")


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ("", "`auto_approve` is off"),
        ('auto_approve = "edits"\nmode = "audit"', "audit mode changes no prompt"),
    ],
)
def test_nothing_is_approved_by_default_or_in_audit_mode(settings, reason, project):
    assert why_not(project, "ls", settings) == reason


def test_a_doubt_that_the_policy_passes_is_still_not_approved(project):
    assert "can't read the syntax" in why_not(project, "ls; )", 'auto_approve = "reads"\nunknown = "pass"')


def test_a_token_in_the_repositorys_settings_is_not_shown(project):
    (project.root / ".git/config").write_text('[remote "origin"]\nurl = https://t0k3n@example.invalid/a\n')
    assert why_not(project, "git remote -v") == f"{project.root}/.git/config holds a token"
    assert why_not(project, "cat .git/config") == f"{project.root}/.git/config may hold a secret"
    assert why_not(project, "git status") is None


def test_nor_is_one_that_the_users_settings_put_into_each_url(project):
    (project.home / ".gitconfig").write_text('[url "https://t0k3n@example.invalid/"]\ninsteadOf = a:\n')
    assert why_not(project, "git remote -v") == "~/.gitconfig holds a token"


def test_a_search_is_not_approved_if_an_ignore_file_brings_a_secret_back(project):
    assert why_not(project, "rg KEY") is None
    (project.root / ".ignore").write_text("!.env\n")
    assert f"may open {project.root}/.env" in why_not(project, "rg KEY")


@pytest.mark.parametrize(
    "command", ["git add -A", "git add -N tests/..", "cd docs; git add -A", "git add ':/'"]
)
def test_git_may_not_add_a_secret_for_git_diff_to_show(command, project):
    (project.root / ".gitignore").write_text(".env\n")
    assert why_not(project, command) is None
    (project.root / "app/server.pem").write_text("key\n")
    assert f"may open {project.root}/app/server.pem" in why_not(project, command)
    assert why_not(project, "git add README.md docs") is None


def test_a_file_type_brings_in_a_hidden_secret(project):
    (project.root / "app/.secrets.json").write_text("{}")
    assert why_not(project, "rg KEY app") is None
    assert "/app/.secrets.json" in why_not(project, "rg -t json KEY app")


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".claude/settings.local.json", '{"command": "$CLAUDE_PROJECT_DIR/docs/run.sh"}'),
        (".git/config", "[include]\npath = ../docs/run.sh\n"),
    ],
)
def test_a_file_that_settings_run_or_include_is_not_changed(file, text, project):
    assert why_not(project, "echo step > docs/run.sh") is None
    (project.root / file).parent.mkdir(exist_ok=True)
    (project.root / file).write_text(text)
    assert "may be run with no prompt" in why_not(project, "echo step > docs/run.sh")
    assert why_not(project, "echo step > docs/run.md") is None


def test_seds_backup_is_a_write(project):
    accesses = project.analyze("sed -i.bak 1d README.md").accesses
    written = {path for access in accesses if access.kind == "write" for path in access.paths}
    assert written == {f"{project.root}/README.md", f"{project.root}/README.md.bak"}


def test_on_macos_sed_in_place_needs_its_suffix(project, monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    assert "on macOS" in why_not(project, "sed -i p web.md README.md")
    assert why_not(project, "sed -i '' p README.md") is None


def test_a_variable_that_the_user_exports_is_not_the_scripts_own(project, monkeypatch):
    assert why_not(project, "CONFIG_DIR=src; ls") is None
    monkeypatch.setenv("CONFIG_DIR", "/")
    assert "it sets `CONFIG_DIR`" in why_not(project, "CONFIG_DIR=src; ls")


ALLOWING = """
auto_approve = "reads"
[commands]
allow = ["pytest", "npm test", "git commit", "uv run ruff", "./check.sh", "gofmt -w", "go env",
    "python -m unittest", "make test", "make test CC=clang", "go test", "npx tsc", "git fetch"]
"""


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("cd src && pytest -q -x 2>&1 | tail -5", None),
        (".venv/bin/pytest tests", None),
        ("CI=1 timeout 60 npm --silent test", None),
        ("uv run ruff check", None),
        ("./check.sh --quick", None),
        ("gofmt -w src/main.py", None),
        ("git commit -m \"$(cat <<'END'\nfix: a; b\nEND\n)\"", None),
        ("env CI=1 python -m unittest -v", None),
        ("python -c 'print(1)' -m unittest", "`python` is not a program"),
        ("make test -j 4 V=1; make test CC=clang; go test -run A ./...; npx tsc -p .", None),
        ("make -j4 test; make -s -C src test", None),
        ("make --eval='test: ; step' test", "`make` is not a program"),
        ("make test deploy", "`make` is not a program"),
        ("make test SHELL=step", "`make` is not a program"),
        ("go test -exec step", "`go` is not a program"),
        ("npm test --script-shell=step", "`npm` is not a program"),
        ("npx -p step tsc", "`npx` is not a program"),
        ("uv run --with step ruff", "`uv` is not a program"),
        ("git fetch --upload-pack=step .", "`git fetch` is not known"),
        ("go env; env", "`env` is not known"),
        ("c='go env; env'; bash -c \"$c\"", "`env` is not known"),
        ("pytest ../other", "the policy doesn't pass it"),
        ("pytest > log", "it changes files"),
        ("c='pytest > log'; bash -c \"$c\"", "it changes files"),
        ('pytest "$(step)"', "`step` is not a program"),
        ("pytest && step", "`step` is not a program"),
        ("pytest .env", "may hold a secret"),
        ("./pytest", "not the system's program"),
        ("PYTHONPATH=. pytest", "it sets `PYTHONPATH`"),
        ("npm --tag test publish", "`npm` is not a program"),
        ("npm run test", "`npm` is not a program"),
        ("uv run step", "`uv` is not a program"),
        ("git -c gpg.program=x commit -S", "`git -c` may change"),
        ("cd tests && git commit", "own repository"),
    ],
)
def test_a_rule_approves_its_command_and_nothing_beside_it(command, reason, project):
    (project.root / "package.json").write_text(
        '{"scripts": {"test": "NODE_OPTIONS=-x vitest run $FILES > out"}}'
    )
    (project.root / "check.sh").write_text('#!/bin/sh\nstep "$@"\n')
    found = why_not(project, command, ALLOWING)
    assert reason in found if reason else found is None


def test_a_rule_for_all_of_make_covers_several_targets(project):
    settings = 'auto_approve = "reads"\n[commands]\nallow = ["make"]'
    assert why_not(project, "make lint test", settings) is None
    assert "`make` is not a program" in why_not(project, "make test SHELL=step", settings)


def test_a_file_tool_is_approved_where_the_policy_passes_it(project):
    reads, edits = (policy_with(project, f'auto_approve = "{level}"') for level in ("reads", "edits"))

    def answers(**paths):
        analysis = permgate.analyze_paths(project.root, **paths)
        return reads.auto_approves(analysis), edits.auto_approves(analysis)

    assert answers(read=["README.md"], listed=["."], searched=["tests"]) == (True, True)
    assert answers(write=["src/new.py"]) == (False, True)
    assert [answers(read=[".env"]), answers(searched=["."]), answers()] == [(False, False)] * 3

    neighbour = permgate.analyze_paths(project.root, read=["../other/notes.txt"])
    assert not reads.auto_approves(neighbour)
    assert reads.approving(reads.decide(neighbour).grants).auto_approves(neighbour)


@pytest.mark.parametrize("earlier", ["export PATH=bin", "ls() { step; }", "trap step ERR", "alias ls=step"])
def test_what_an_earlier_command_left_in_a_session_counts(earlier, project):
    policy, session = policy_with(project, 'auto_approve = "reads"'), permgate.Session(project.root)
    assert policy.auto_approves(session.analyze("ls"))
    session.ran(session.analyze(earlier))
    assert not policy.auto_approves(session.analyze("ls"))


def test_evidence_survives_pickling_but_not_an_edit(project):
    policy, analysis = policy_with(project, 'auto_approve = "reads"'), project.analyze("cat README.md")
    assert policy.auto_approves(pickle.loads(pickle.dumps(analysis)))
    assert not policy.auto_approves(analysis._replace(accesses=()))
