"""The Claude Agent SDK example, and the examples in docs/policy.md."""

import asyncio
import re
import runpy
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]


def sdk_answer(user, event):
    check = runpy.run_path(str(TOP / "examples/agent_sdk_hook.py"))["permgate_hook"](str(user.root))
    return asyncio.run(check({"cwd": str(user.root / "lib"), **event}, "id", None))


def documented(language):
    return re.findall(rf"```{language}\n(.*?)```", (TOP / "docs/policy.md").read_text(), re.DOTALL)


def test_the_sdk_hook_says_nothing_about_a_harmless_call(user):
    assert sdk_answer(user, {"tool_input": {"command": "cat '../a b' <<'END'\nit's\nEND"}}) == {}


@pytest.mark.parametrize("command", ["cat ../../other/a", "set -e; cd missing/x; cat ../../other/a"])
def test_the_sdk_hook_denies_an_escape(user, command):
    answer = sdk_answer(user, {"tool_input": {"command": command}})["hookSpecificOutput"]
    assert (answer["hookEventName"], answer["permissionDecision"]) == ("PreToolUse", "deny")
    assert answer["permissionDecisionReason"].startswith(f"permgate: reads {user.home}/src/other/a,")


def test_the_sdk_hook_denies_what_it_cannot_check(user):
    assert sdk_answer(user, {"tool_input": {}})["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_the_documented_settings_do_what_they_say(user):
    settings, project = documented("toml")
    user.configure(settings)
    user.write("src/app/.permgate.toml", project)
    commands = ("cat ~/reference/a", "rm ~/scratch/a ../app-docs/a", "cat ~/.ssh/id", "cat .env", "rm ../a")
    assert user.actions(*commands) == ["pass", "pass", "deny", "deny", "deny"]
    assert user.command("trust").stderr == ""
    assert user.actions("cat ../design-system/a") == ["pass"]


def test_the_documented_answers_for_a_denied_file_are_right(user):
    user.configure('deny = ["**/.env"]')
    for name, text in {".git/HEAD": "", ".gitignore": ".env", ".env": ""}.items():
        user.write(user.root / name, text)
    rows = re.findall(r"(?m)^\| (`.+`) \| (pass|ask|deny) \|$", (TOP / "docs/policy.md").read_text())
    answers = {command: answer for commands, answer in rows for command in re.findall("`(.+?)`", commands)}
    assert set(answers.values()) == {"pass", "ask", "deny"}
    assert {command: user.decide(command).action for command in answers} == answers
