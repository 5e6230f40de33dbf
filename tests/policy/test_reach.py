"""Rules in work trees and nested repositories, and the isolation of subagents."""

import json

import pytest

import permgate
from tests.policy.test_sessions import add_work_tree


@pytest.fixture
def work_tree(user):
    user.write("src/app/.git/HEAD")
    add_work_tree(user.root, user.home / "src/app-feat")
    add_work_tree(user.root, inner := user.root / ".claude/worktrees/fix")
    return inner


def test_git_init_in_a_subfolder_keeps_the_rules_but_not_the_allowances(user, work_tree):
    user.write("src/app/.permgate.toml", 'deny = ["**/.env"]')
    user.configure('[projects."~/src/app"]\nask = ["lib/a"]\nallow_read = ["../other"]')
    commands, root = ("cat .env", "cat a", "cat ../../other/notes.txt"), user.root / "lib"
    assert user.actions(*commands, root=root) == ["deny", "ask", "pass"]
    user.write("src/app/lib/.git/HEAD")
    assert user.actions(*commands, root=root) == ["deny", "ask", "ask"]


def test_scripts_and_tasks_are_followed_in_a_work_tree_but_not_in_another_repository(user, work_tree):
    user.write("src/other/.git/HEAD")
    user.write("src/forged/.git", f"gitdir: {user.root}/.git/worktrees/app-feat")
    for folder in ("app-feat", "other", "forged"):
        user.write(f"src/{folder}/wipe.sh", "rm /srv/a\n")
        user.write(f"src/{folder}/Makefile", "wipe:\n\trm /srv/b\n")
        user.write(f"src/{folder}/package.json", '{"scripts": {"wipe": "rm /srv/c"}}')
        analysis = permgate.analyze(f"cd ../{folder} && bash wipe.sh && make wipe && npm run wipe", user.root)
        found = [path for path in analysis.external_paths if path.startswith("/srv")]
        assert found == (["/srv/a", "/srv/b", "/srv/c"] if folder == "app-feat" else [])


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("echo x > ../../../README.md", "ask"),
        ("cd ../../.. && git checkout -b topic", "ask"),
        ("cd ../../.. && sed -i s/a/b/ lib/main.py", "ask"),
        ("git -C ../../.. reset --hard", "ask"),
        ("cat ../../../lib/main.py && git -C ../../.. log && cp ../../../lib/main.py .", "pass"),
        ("echo x > a && git add -A && git commit -m a && rm /var/tmp/a", "pass"),
    ],
)
def test_a_subagent_in_a_work_tree_asks_before_it_changes_the_main_checkout(user, work_tree, command, action):
    user.configure('outside_write = "pass"')
    policy = permgate.Policy.load(user.root)
    for cwd in (work_tree, user.home / "src/app-feat"):
        analysis = permgate.analyze(command.replace("../../..", str(user.root)), user.root, cwd)
        assert policy.decide(analysis, is_subagent=True).action == action
        assert policy.decide(analysis).action == "pass"


@pytest.mark.programs
def test_the_hook_tells_a_subagent_by_its_id(user, work_tree):
    options = {"cwd": str(work_tree), "env": {"CLAUDE_PROJECT_DIR": str(user.root)}}
    assert user.hook("touch ../../../a", **options) is None
    answer = user.hook("touch ../../../a", agent_id="a1", **options)
    assert answer["hookSpecificOutput"]["permissionDecision"] == "ask"


@pytest.mark.programs
def test_what_is_flagged_only_for_a_subagent_is_not_auto_approved(user, work_tree):
    user.configure('auto_approve = "edits"')
    options = {"cwd": str(work_tree), "env": {"CLAUDE_PROJECT_DIR": str(user.root)}}
    answers = [user.hook("touch ../../../a", agent_id=each, **options) for each in (None, "a1")]
    assert [each["hookSpecificOutput"]["permissionDecision"] for each in answers] == ["allow", "ask"]


def test_lint_tells_a_subagent_by_its_records(user, work_tree):
    def record(call_id, cwd, command, **more):
        use = {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}
        message = {"role": "assistant", "content": [use]}
        return json.dumps(
            {"type": "assistant", "sessionId": "s", "cwd": str(cwd), "message": message, **more}
        )

    touch = f"touch {user.root}/a"
    file = user.write("logs/s.jsonl", f"{record('1', user.root, 'ls')}\n{record('2', work_tree, touch)}\n")
    user.write("logs/s/subagents/agent-a.jsonl", record("3", work_tree, touch, isSidechain=True, agentId="a"))
    assert [(call.subagent, call.command) for call in permgate.lint([file]).calls] == [("a", touch)]


def test_with_no_disk_only_a_name_or_the_root_is_taken_to_match():
    policy = permgate.Policy.from_settings({"deny": ["**/.env*", "**/*.pem"]}, "/srv/app")
    answers = {
        "cat /tmp/a/.env.local": "deny",
        "grep -r x .": "ask",
        "grep -r x . --include='*.pem'": "ask",
        "grep -r x . --include='*.py'": "pass",
        "T=$(mktemp -d); cp -r src $T; rm -rf $T": "pass",
    }
    decisions = {
        each: policy.decide(permgate.analyze(each, "/srv/app", filesystem=False)) for each in answers
    }
    assert {each: decision.action for each, decision in decisions.items()} == answers


def test_lint_passes_the_temp_folder_of_any_background_job(user):
    commands = ['pytest > "$CLAUDE_JOB_DIR/tmp/a"', "cat ~/.claude/jobs/1a/tmp/a", 'rm "$CLAUDE_JOB_DIR/a"']
    uses = [{"type": "tool_use", "id": each, "name": "Bash", "input": {"command": each}} for each in commands]
    message = {"role": "assistant", "content": uses}
    record = {"type": "assistant", "sessionId": "s", "cwd": str(user.root), "message": message}
    file = user.write("logs/s.jsonl", json.dumps(record))
    assert [call.command for call in permgate.lint([file]).calls] == commands[2:]
