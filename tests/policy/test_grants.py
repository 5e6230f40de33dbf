"""What a yes covers where there is no disk, and what it never covers."""

import inspect
import os

import pytest

import permgate
from permgate.paths import Resolver
from permgate.policy.names import folded
from tests.released.v0_2.surface import answered

HOME = "/home/dev"
ROOT = f"{HOME}/src/app"


def analysis_of(command):
    return permgate.analyze(command, ROOT, env={"HOME": HOME}, filesystem=False)


def policy_with(**settings):
    return permgate.Policy.from_settings(settings, ROOT, HOME)


@pytest.mark.parametrize(
    ("settings", "command"),
    [
        ({"outside_read": "deny"}, "cat ../lib/a.txt"),
        ({"outside_write": "deny"}, "touch ../lib/a.txt"),
        ({"deny": ["../lib/a.txt"]}, "cat ../lib/a.txt"),
    ],
)
def test_a_yes_from_before_the_settings_were_tightened_lifts_no_deny(settings, command):
    analysis = analysis_of(command)
    grants = policy_with().decide(analysis).grants
    assert policy_with().approving(grants).decide(analysis).action == "pass"

    tightened = policy_with(**settings)
    assert tightened.approving(grants).decide(analysis).action == "deny"
    assert not tightened.approving(grants).lifts(tightened.decide(analysis))


@pytest.mark.parametrize("file", ["~/.config/permgate/config.toml", "~/.copilot/hooks/permgate.json"])
def test_a_yes_to_changing_a_protected_file_covers_nothing(file):
    decision = policy_with().decide(analysis_of(f"echo > {file}"))
    assert (decision.action, decision.grants) == ("ask", ())


def test_an_allowance_does_lift_the_action_for_outside_paths():
    policy = policy_with(outside_write="deny").allowing(write=["../lib"])
    assert policy.decide(analysis_of("touch ../lib/a.txt")).action == "pass"


@pytest.mark.parametrize(
    ("command", "covered"),
    [
        ("cat ../lib/deep/a.txt", f"{HOME}/src/lib"),
        ("cat ../notes.txt", f"{HOME}/src/notes.txt"),
        ("cat /srv/projects/one/deep/a.txt", "/srv/projects/one/deep"),
        ("ls /srv/projects/one", "/srv/projects/one"),
        ("cd /srv/projects/v1.2", "/srv/projects/v1.2"),
    ],
)
def test_by_names_alone_a_yes_covers_a_folder_beside_the_root_else_the_directory(command, covered):
    assert [grant.path for grant in policy_with().decide(analysis_of(command)).grants] == [covered]


def test_allow_goes_to_the_session_that_was_refused_in_this_project(user, monkeypatch):
    def is_refused(project):
        monkeypatch.chdir(user.home / "src" / project)  # Codex starts its hook in the root
        payload = user.payload("cat /srv/data/a", "codex", session_id=project, cwd=os.getcwd())
        return "reads /srv/data/a" in answered(payload, "hook", "codex")

    assert [is_refused("app"), is_refused("other")] == [True, True]
    assert user.command("allow", "--session", "/srv/data").returncode == 0
    assert [is_refused("app"), is_refused("other")] == [False, True]


class CaseInsensitive(Resolver):
    def respell(self, top, path):
        names = path.split("/")
        depth = top.count("/") + 1
        return "/".join([top, *names[depth:]]) if folded("/".join(names[:depth])) == folded(top) else None


@pytest.mark.skipif(not inspect.isfunction(Resolver.respell), reason="a compiled class can't be subclassed")
@pytest.mark.parametrize("path", ["~/shared/a", "~/cafe\u0301/a", "~/NOTES/a.md"])
def test_an_allowance_holds_in_another_spelling_only_where_the_disk_agrees(user, path):
    user.configure('allow_read = ["~/Shared", "~/caf\u00e9", "~/Notes/*.md"]')
    assert user.actions(f"cat {path}", f"touch {path}", filesystem=CaseInsensitive()) == ["pass", "ask"]
    assert user.actions(f"cat {path}", filesystem=Resolver()) == ["ask"]


def test_a_yes_to_a_script_that_reads_run_time_paths_ends_when_it_reads_elsewhere(user):
    script = user.write("src/app/a.sh", 'cat "$HOME/reference/$(step)"')
    policy = permgate.Policy.load(user.root).approving(user.decide("sh a.sh").grants)
    assert policy.decide(permgate.analyze("sh a.sh", user.root)).action == "pass"
    script.write_text('cat "$HOME/Documents/$(step)"')
    assert policy.decide(permgate.analyze("sh a.sh", user.root)).action == "ask"
