"""Whose home directory and environment a policy goes by."""

import pytest

import permgate
from permgate.paths import Resolver
from tests.policy.test_floor import floor

__all__ = ["floor"]


def action(policy, command, root, home):
    return policy.decide(permgate.analyze(command, root, env={"HOME": str(home)}, filesystem=False)).action


@pytest.mark.parametrize(
    ("variable", "command"),
    [("TMPDIR", "touch /srv/a/b"), ("VIRTUAL_ENV", "/srv/a/bin/tool"), ("PATH", "/srv/a/tool")],
)
def test_a_variable_opens_a_directory_but_not_under_a_floor(user, floor, monkeypatch, variable, command):
    monkeypatch.setenv(variable, "/srv/a")
    floor.write_text("")
    assert user.actions(command) == ["pass"]
    floor.write_text('outside_write = "deny"')
    assert user.actions(command) == ["deny"]


def test_the_environment_counts_only_for_this_user_on_this_machine(user, monkeypatch):
    monkeypatch.setenv("TMPDIR", "/srv/scratch")
    command = "touch /srv/scratch/a"
    assert user.actions(command) == user.actions(command, home=user.home) == ["pass"]
    assert user.actions(command, home="/home/ann") == ["ask"]
    assert user.actions(command, home=user.home, filesystem=Resolver()) == ["ask"]


@pytest.mark.parametrize(
    ("options", "allowed"), [({}, "account"), ({"home": "/home/ann", "filesystem": Resolver()}, "ann")]
)
def test_the_user_in_an_entry_is_named_by_the_environment_else_by_the_home(
    user, monkeypatch, options, allowed
):
    monkeypatch.setenv("USER", "account")
    user.configure('allow_read = ["/srv/$USER"]')
    names = ("account", "ann", user.home.name)
    assert [name for name in names if user.decide(f"cat /srv/{name}/a", **options).action == "pass"] == [
        allowed
    ]


@pytest.mark.parametrize(
    ("command", "expected"),
    [("touch /tmp/a", "pass"), ("cat /tmp/ann/notes", "ask"), ("cat /tmp/ann/.agents/skills/a", "pass")],
)
def test_a_home_in_a_temp_directory_is_still_private(command, expected):
    policy = permgate.Policy.from_settings({}, "/srv/app", "/tmp/ann")
    assert action(policy, command, "/srv/app", "/tmp/ann") == expected


def test_settings_for_a_linked_root_hold_for_its_resolved_name(user):
    link = user.home / "link"
    link.symlink_to(user.root)
    policy = permgate.Policy.from_settings({"deny": [".env"]}, link, user.home)
    assert policy.decide(permgate.analyze("cat .env", link)).action == "deny"


@pytest.mark.parametrize(
    ("client", "expected"), [("claude", "pass"), ("codex", "ask"), ("my-harness", "pass")]
)
def test_a_harness_that_is_no_known_client_may_read_the_skills_of_all(user, client, expected):
    assert user.actions("cat ~/.claude/skills/a/SKILL.md", client=client) == [expected]


def test_a_table_for_the_home_directory_holds_only_where_that_is_the_root(user):
    user.write(".git/HEAD")
    user.configure('[projects."~"]\nallow_read = ["/srv/a"]')
    assert [user.decide("cat /srv/a", root).action for root in (user.home, user.root)] == ["pass", "ask"]
