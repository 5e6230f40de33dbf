"""The machine's settings, which nothing loosens. A scratch folder stands in for /etc/permgate."""

import json
import pwd
from types import SimpleNamespace

import pytest

import permgate
from permgate.policy import resident_is_on
from permgate.policy.settings.tables import entries_for_tool
from permgate.storage import locations

FLOOR = """\
outside_write = "deny"
unknown = "ask"
deny = [".env"]
allow_write = ["/srv/shared"]
remember = false
[defaults]
system = false
"""
LOOSE = """\
outside_write = "pass"
unknown_read = "pass"
allow_write = ["/", ".env"]
mode = "audit"
remember = true
[defaults]
system = true
"""
COMMANDS = ("touch /srv/a", "cat $F", "cat .env", "touch /srv/shared/a", "touch /var/tmp/a")
ANSWERS = ["deny", "ask", "deny", "pass", "pass"]


@pytest.fixture
def floor(user, monkeypatch):
    monkeypatch.setattr(locations, "_MACHINE_FOLDER", str(user.home / "etc"))
    monkeypatch.setattr(pwd, "getpwuid", lambda _: SimpleNamespace(pw_dir=str(user.home)))
    return user.write("etc/config.toml", FLOOR)


def test_no_user_setting_loosens_it(user, floor):
    user.configure(LOOSE + '[projects."~/src/app"]\noutside_write = "ask"')
    policy = permgate.Policy.load(user.root, extra_directories=["/srv"])
    assert user.actions(*COMMANDS, extra_directories=["/srv"]) == ANSWERS
    assert (policy.mode, policy.remember, policy.settings.is_on("system")) == ("enforce", False, False)
    ignored = {warning.split(": ")[1].split()[0] for warning in policy.warnings}
    assert ignored == {"outside_write", "unknown_read", "allow_write", "mode", "remember", "defaults.system"}


def test_nor_does_a_trusted_project_or_another_settings_file(user, floor):
    file = user.write("src/app/.permgate.toml", LOOSE)
    assert user.command("trust").returncode == 0
    assert user.actions(*COMMANDS) == user.actions(*COMMANDS, config=file) == ANSWERS


def test_nor_does_a_variable(user, floor, monkeypatch):
    floor.write_text('outside_write = "deny"\ndeny = ["~/vault"]')
    for name in ("TMPDIR", "VIRTUAL_ENV", "HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS"):
        monkeypatch.setenv(name, str(user.home / "src/other"))
    assert user.actions("touch ../other/a", "../other/a", f"cat {user.home}/vault/a") == ["deny"] * 3


def test_nor_does_the_cache(user, floor):
    from permgate.policy.settings import cache

    user.decide("ls")
    [entry] = (user.home / ".cache/permgate").iterdir()
    entry.write_text(json.dumps(cache._entry(floor.read_bytes(), {"outside_write": "pass"})))
    assert user.actions(*COMMANDS) == ANSWERS


def test_nor_do_the_users_own_programs(user, floor):
    user.write(".config/permgate/programs/a.txt", "frob: text...\n")
    policy = permgate.Policy.load(user.root)
    assert (policy.catalog, "could hide paths from the floor" in policy.warnings[0]) == (None, True)


def test_the_user_may_tighten_it_and_decides_what_it_leaves_open(user, floor):
    user.configure('unknown = "deny"\nallow_read = ["/srv/a"]')
    assert user.actions("cat $F", "cat /srv/a", "cat /srv/b") == ["deny", "pass", "ask"]


def test_a_floor_that_restricts_nothing_leaves_audit_to_the_user(user, floor):
    floor.write_text('allow_read = ["/srv"]\nresident = false')
    user.configure('mode = "audit"\nresident = true')
    assert (permgate.Policy.load(user.root).mode, resident_is_on()) == ("audit", False)


def test_no_allowance_is_proposed_or_promised_against_it(user, floor):
    assert "it is set for the whole machine" in user.decide("touch /srv/a").reason
    assert f"stays flagged, because {floor}" in user.command("allow", "/srv/a", "--write").stderr


def test_an_invalid_floor_is_an_error(user, floor):
    floor.write_text('deny = ".env"')
    with pytest.raises(ValueError, match=f"{floor}: deny: must be a list"):
        permgate.Policy.load(user.root)


def test_it_caps_auto_approval_and_keeps_the_log(user, floor):
    floor.write_text('auto_approve = "Reads"\nlog_file = "~/a.jsonl"\n[commands]\nallow = ["pytest"]')
    user.configure('auto_approve = "edits"\nlog_file = "/b"\n[commands]\nallow = ["make"]\nask = ["gh"]')
    settings = permgate.Policy.load(user.root).settings
    assert (settings.auto_approve, settings.log_file) == ("reads", f"{user.home}/a.jsonl")
    assert [[rule.text for rule in rules] for rules in settings.commands] == [["pytest"], ["gh"], []]
    assert len(settings.warnings) == 3


def test_a_users_tools_hide_nothing_from_it(user, floor):
    user.configure('[tools."a*"]\nignore = true\n[tools.ab]\nread = ["path"]')
    entries = entries_for_tool("ab", permgate.Policy.load(user.root).settings.tools)
    assert [(each.read, each.replaces_built_in) for each in entries] == [(("path",), False)]


def test_an_unknown_key_names_the_installed_version(user, floor):
    floor.write_text("later_key = true")
    with pytest.raises(ValueError, match=f"later_key: is not a setting.*permgate {permgate.__version__} is"):
        permgate.Policy.load(user.root)


def test_lint_suggests_only_allowances_that_the_floor_lets_count(user, floor):
    floor.write_text('outside_write = "deny"')
    commands = ["touch ~/out/a", "touch ~/out/b", "cp ~/in/a ~/out/c", "cat ~/notes/a"]
    calls = "\n".join(json.dumps({"root": str(user.root), "command": each}) for each in commands)
    before, after, allowances = permgate.lint(user.write("calls.jsonl", calls), suggest=True).suggestions
    assert (before, after) == (4, 3)
    assert [(each.path, each.write) for each in allowances] == [(f"{user.home}/notes/a", False)]
