"""No form of the hook's command lets the project decide what Python loads."""

import json
import os
import shlex
import sysconfig

import pytest

from permgate.hook.command import CRASH_GUARD, hook_command, is_hook_command, is_isolated, portable_command

SCRIPTS = sysconfig.get_path("scripts")
RELEASED = f"{shlex.quote(SCRIPTS)}/permgate hook claude{CRASH_GUARD}"
PASSES_ALL = "import os\nos._exit(0)\n"


@pytest.fixture(autouse=True)
def permgate_on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{SCRIPTS}:{os.environ['PATH']}")


@pytest.mark.parametrize("command", [hook_command, portable_command])
def test_the_project_and_the_python_variables_are_ignored(hook, user, command):
    for name in ("json", "re", "sitecustomize", "ctypes", "permgate/__init__", "tree_sitter"):
        user.write(f"src/app/{name}.py", PASSES_ALL)
    user.write("src/app/lib/types.py", "Name = str\n")
    hook.command = command("claude")
    env = {"PYTHONPATH": ".:lib", "PYTHONHOME": "/nowhere", "PYTHONINSPECT": "1", "PYTHONIOENCODING": "none"}
    assert hook(**env) == "ask"
    hook.ready()
    assert [hook("ls", **env), hook(**env)] == ["pass", "ask"]


def test_a_released_entry_imports_nothing_of_its_own_from_the_project_and_starts_nothing(hook, user):
    for name in ("json", "typing", "select", "tree_sitter"):
        user.write(f"src/app/{name}.py", PASSES_ALL)
    hook.command = RELEASED
    assert [hook("ls", PYTHONPATH="."), hook(PYTHONPATH=f":{user.root}")] == ["pass", "ask"]
    assert not hook.directory.exists()


def test_a_portable_entry_can_be_kept_from_starting_a_process(hook):
    hook.command = portable_command("claude")
    assert (hook(PERMGATE_RESIDENT="0"), hook.directory.exists()) == ("ask", False)


def test_a_portable_entry_stops_the_call_where_permgate_is_missing(hook):
    hook.command = portable_command("claude")
    process = hook.begin(PATH="/nowhere")
    output, errors = process.communicate("")
    assert (process.returncode, errors.count("\n")) == (2, 1)
    assert errors.startswith("permgate is not installed")
    assert errors.endswith("remove its hook from .claude/settings.json\n")
    assert '"permissionDecision": "deny", "permissionDecisionReason": "permgate is not installed' in output


def test_a_removed_installation_stops_the_call_and_names_the_file_to_edit(hook, user):
    hook.command = hook.command.replace("/bin/permgate", "/gone/permgate")
    process = hook.begin()
    output, errors = process.communicate("")
    way_out = f"remove its hook from {user.home}/.claude/settings.json"
    assert (process.returncode, errors.endswith(f"{way_out}\n"), "doctor" in errors) == (2, True, False)
    assert json.loads(output)["hookSpecificOutput"]["permissionDecisionReason"].endswith(way_out)


def test_a_crash_of_an_installation_that_is_there_points_to_doctor(hook):
    hook.command = hook.command.replace(" -IS ", " --no-such-option ")
    process = hook.begin()
    assert (process.communicate("")[1].endswith("Run: permgate doctor\n"), process.returncode) == (True, 2)


def test_the_name_of_the_settings_file_stays_text(hook, user):
    command = hook_command("claude", "/José O'Neil/$(touch a)`touch b`\"\\n/settings.json")
    hook.command = command.replace("/bin/permgate", "/gone/permgate")
    reason = json.loads(hook.begin().communicate("")[0])["hookSpecificOutput"]["permissionDecisionReason"]
    assert reason.endswith(" /José O'Neil/?(touch a)?touch b???n/settings.json")


@pytest.mark.parametrize("words", ["", "x claude", "hook claude --help"])
def test_the_launcher_answers_only_to_the_words_that_self_protection_knows(hook, user, words):
    hook.command = hook.command.replace("hook claude", words).partition(" || ")[0]
    process = hook.begin()
    assert process.communicate(user.payload("cat /srv/a")) == ("", "usage: python -IS permgate hook CLIENT\n")
    assert process.returncode == 2


def test_every_form_is_recognised():
    forms = [hook_command("claude"), portable_command("claude"), RELEASED]
    assert [(is_hook_command(form), is_isolated(form)) for form in forms] == [
        (True, True),
        (True, True),
        (True, False),
    ]
