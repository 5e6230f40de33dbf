"""What lint says that auto-approval would gain."""

import json
import pickle
import textwrap

import pytest

import permgate
from permgate.linting.auto_approval import suggestible_rules
from permgate.policy.tree_scan import TreeScan
from tests.transcripts.sessions import ROOT, Claude, codex_session, plain_session, write

CALLS = ["ls", "ls", "git status", "mkdir a", "cat ../x", "cat .env", "python3 -c 1"]


def rules_for(tmp_path, *commands, **options):
    file = write(tmp_path / "s.jsonl", plain_session(*commands))
    return list(permgate.lint(file, suggest=True, **options).auto_approval.rules)


@pytest.mark.parametrize("setting", ["off", "reads", "edits"])
def test_each_level_s_count_is_given_whatever_the_setting(tmp_path, run, setting):
    (config := tmp_path / "config.toml").write_text(f'auto_approve = "{setting}"')
    arguments = ("lint", write(tmp_path / "s.jsonl", Claude().running(*CALLS)), "--config", config)
    assert run(*arguments, "--format", "json")[1]["auto_approval"] == {"reads": 3, "edits": 4, "rules": []}
    sentence = 'auto_approve = "reads" would approve 3 of 7 calls, and "edits" 4'
    assert sentence in run(*arguments)[1]
    assert json.dumps(sentence) in run(*arguments, "--format", "html")[1]


def test_only_calls_that_the_hook_could_approve_count(tmp_path):
    claude = Claude()
    records = [*claude.running(), claude.call("a", "ls"), claude.call("b", "", tool="Read")]
    records[-2]["message"]["content"][0]["input"]["dangerouslyDisableSandbox"] = True
    records[-1]["message"]["content"][0]["input"] = {"file_path": f"{ROOT}/a.py"}
    report = permgate.lint(
        [write(tmp_path / "a.jsonl", records), write(tmp_path / "b.jsonl", codex_session("ls"))]
    )
    assert (len(report), report.summary.calls, report.auto_approval) == (9, 2, (1, 1, ()))
    assert pickle.loads(pickle.dumps(report)).auto_approval == (1, 1, ())


def test_this_machine_s_path_does_not_count_for_a_session_from_elsewhere(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "/tmp/tools:/usr/bin")
    records = plain_session("ls", "mkdir a", root="/testbed")
    assert permgate.lint(write(tmp_path / "s.jsonl", records)).auto_approval == (1, 2, ())


def test_a_harness_s_call_that_asks_for_more_does_not_count(tmp_path):
    inputs = [{"command": "ls", "dangerouslyDisableSandbox": each} for each in (True, False)]
    content = [{"type": "tool_use", "name": "Bash", "input": each} for each in inputs]
    file = write(
        tmp_path / "a.jsonl", [{"cwd": ROOT, "messages": [{"role": "assistant", "content": content}]}]
    )
    report = permgate.lint(file)
    assert (report.summary.calls, report.auto_approval.reads) == (2, 1)


def test_each_rule_gains_the_calls_that_it_promises(tmp_path):
    commands = [*["pytest -q | tail"] * 4, "uv run pytest", "go vet ./... && go test ./...", "go test > log"]
    commands += ["cd web && npm run build", "npm test; curl x", "pytest ../other", "ls"]
    rules = rules_for(tmp_path, *commands)
    assert rules == [("pytest", 4), ("go test", 1), ("go vet", 1), ("npm run build", 1), ("uv run pytest", 1)]
    approved = 1
    for count, (_, gains) in enumerate(rules, 1):
        (config := tmp_path / "config.toml").write_text(
            f"commands.allow = {[rule for rule, _ in rules[:count]]}"
        )
        approved += gains
        assert permgate.lint(tmp_path / "s.jsonl", config=config).auto_approval.edits == approved
    assert rules_for(tmp_path, *commands, config=config) == []


def test_the_printed_rules_are_valid_settings_that_give_the_printed_count(tmp_path, run):
    file = write(tmp_path / "s.jsonl", plain_session("mise run lint && mise run test", "cargo check", "ls"))
    text = run("lint", file, "--suggest")[1]
    assert '"edits" approves 1 call before, 3 after' in text
    (config := tmp_path / "config.toml").write_text(textwrap.dedent(text[text.index("    [commands]") :]))
    assert permgate.lint(file, config=config).auto_approval.edits == 3


@pytest.mark.parametrize(
    "command",
    [
        *(
            "python3 a.py",
            "python -m pytest",
            "node a.js",
            "bash run.sh",
            "go run .",
            "uv run a.py",
            "npx tsc",
        ),
        *(
            "curl x",
            "npm install",
            "npm publish",
            "npm run deploy",
            "git push",
            "cargo publish",
            "rm -r build",
        ),
        *("make", "make clean", "just", "mise run release", "mise run test:deploy", "docker build ."),
        *("npm test && git push", "pytest $X", "PYTHONPATH=lib pytest", "sudo pytest", "pytest; cat .env"),
    ],
)
def test_no_rule_is_proposed_for_anything_else(tmp_path, command):
    assert rules_for(tmp_path, *[command] * 5) == []


def test_no_rule_is_proposed_where_it_would_count_for_nothing(tmp_path):
    (config := tmp_path / "config.toml").write_text('commands.ask = ["pytest"]')
    assert rules_for(tmp_path, "pytest", config=config) == rules_for(tmp_path, "pytest", strict=True) == []


def test_each_listed_rule_approves_its_own_command(tmp_path):
    rules = [" ".join(words) for each in suggestible_rules().values() for words in each]
    assert [rule for rule in rules if rules_for(tmp_path, rule) != [(rule, 1)]] == []


def test_a_tree_is_looked_through_once_for_many_searches(tmp_path, repository, monkeypatch):
    root, scans, find_where = repository("app"), [], TreeScan.find_where
    for name in ("src/a.py", "config/.env"):
        write(root / name, [])
    monkeypatch.setattr(TreeScan, "find_where", lambda *each: scans.append(1) or find_where(*each))
    commands = [f"grep -r {word} {folder}" for word in "abc" for folder in ("src", "config")]
    report = permgate.lint(write(tmp_path / "s.jsonl", plain_session(*commands, root=root)), jobs=1)
    assert (report.auto_approval.reads, len(scans)) == (3, 2)
