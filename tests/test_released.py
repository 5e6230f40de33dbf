"""Programs written against the release keep working, and what it stored opens whole."""

import json
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import permgate
from permgate.clients.table import client_named
from tests.released import surface

RELEASED = Path(__file__).with_name("released")
LOG = ".local/state/permgate/decisions.jsonl"
HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "copilot": ".copilot/hooks/permgate.json",
    "pi": ".pi/agent/extensions/permgate.js",
}


@pytest.fixture
def home(scratch_home, monkeypatch):
    """The released files, moved to this home directory and this installation."""
    shutil.copytree(RELEASED / "home", scratch_home, dirs_exist_ok=True)
    for file in filter(Path.is_file, scratch_home.rglob("*")):
        text = file.read_text().replace("/home/dev", str(scratch_home))
        file.write_text(text.replace("/opt/venv/bin", f"'{sysconfig.get_path('scripts')}'"))
    (scratch_home / "src/app/.git").mkdir(parents=True)
    monkeypatch.chdir(scratch_home / "src/app")
    return scratch_home


def hook_commands(file):
    strings = re.findall(r'(?:"command":|"bash":|COMMAND =) (".*")', file.read_text())
    return {json.loads(string) for string in strings if "permgate" in string}


@pytest.mark.programs
def test_every_released_name_argument_flag_and_json_field_is_still_there(scratch_home):
    released = (RELEASED / "surface.txt").read_text().splitlines()
    today = set(surface.statements(scratch_home))
    assert [statement for statement in released if statement not in today] == []


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("Span", "start end"),
        ("Command", "argv span cwds cwd_unknown"),
        ("Access", "word span kind bases paths verdict reason cd_spans outside_paths open_ended removes"),
        (
            "Analysis",
            "command root cwd verdict accesses external_paths commands final_cwds final_cwd_unknown",
        ),
    ],
)
def test_a_result_is_built_from_the_released_fields_in_their_order(name, fields):
    result = getattr(permgate, name)(*fields.split())
    assert [getattr(result, field) for field in fields.split()] == fields.split()


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("cat ~/reference/a", "pass"),
        ("touch ../docs/a", "pass"),
        ("cat ../other/a", "ask"),
        ("touch ~/reference/a", "deny"),
        ("cat .env", "deny"),
        ("cat ~/.ssh/id_rsa", "deny"),
    ],
)
def test_released_settings_mean_what_they_meant(home, command, action):
    policy = permgate.Policy.load(".")
    assert (policy.decide(permgate.analyze(command, ".")).action, policy.warnings) == (action, ())


def test_allow_adds_to_released_settings_and_loses_nothing(home):
    file = home / ".config/permgate/config.toml"
    before = file.read_text()
    surface.printed("allow", "--global", str(home / "more"))
    assert file.read_text() == before.replace('["~/reference"]', '["~/reference", "~/more"]')


def test_a_released_log_opens_whole(home):
    written = [json.loads(line) for line in (home / LOG).read_text().splitlines()]
    shown = json.loads(surface.printed("log", "--format=json"))["calls"]
    assert len(written) == 4
    assert [{key: new[key] for key in old} for old, new in zip(written, shown, strict=True)] == written
    assert "$ echo é > ../out.txt" in surface.printed("log")


@pytest.mark.programs
@pytest.mark.parametrize("client", HOOK_FILES)
def test_a_released_entry_still_stops_an_escape(home, client):
    [command] = hook_commands(home / HOOK_FILES[client])
    payload = client_named(client).sample_payload("touch /srv/a", str(home / "src/app"))
    run = subprocess.run(command, shell=True, input=json.dumps(payload), capture_output=True, text=True)
    assert (run.returncode, '"deny"' in run.stdout, "writes /srv/a" in run.stdout) == (0, True, True)


@pytest.mark.parametrize("client", HOOK_FILES)
def test_install_leaves_one_command_in_a_released_file_and_uninstall_none(home, client):
    file = home / HOOK_FILES[client]
    surface.printed("install", client)
    assert len(hook_commands(file)) == 1
    surface.printed("uninstall", client)
    assert not (file.exists() and hook_commands(file))


def test_uninstall_takes_only_its_own_entry_from_a_released_file(home):
    surface.printed("uninstall", "claude")
    others = [{"matcher": "Edit", "hooks": [{"type": "command", "command": "true"}]}]
    assert json.loads((home / HOOK_FILES["claude"]).read_text()) == {
        "model": "opus",
        "hooks": {"PreToolUse": others},
    }
