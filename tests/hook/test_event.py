"""What one event costs, and what it reads from the disk."""

import json

import pytest

from permgate.clients.table import client_named
from permgate.hook.event import Event
from permgate.policy import Policy


@pytest.fixture
def added(user):
    """Add a directory in Claude Code's settings."""
    settings = {"permissions": {"additionalDirectories": [str(user.home / "src/other")]}}
    user.write(".claude/settings.json", json.dumps(settings))


def action(user, command):
    reply = Event("claude").answer(user.payload(command, session_id="s", tool_use_id="t").encode())
    return json.loads(reply.output)["hookSpecificOutput"]["permissionDecision"] if reply.output else "pass"


@pytest.mark.parametrize(
    ("settings", "command", "expected"),
    [
        ("", "ls", "pass"),
        ("", "cat ../other/notes.txt", "pass"),
        ("", "cat ../other/notes.txt ../third/a", "ask"),
        ("[defaults]\nadded_directories = false", "cat ../other/notes.txt", "ask"),
        ('deny = [".env"]', "cat .env", "deny"),
        ('mode = "audit"', "cat ../third/a", "pass"),
    ],
)
def test_a_call_loads_the_policy_once(user, added, monkeypatch, settings, command, expected):
    user.configure(settings)
    roots, load = [], Policy.load
    monkeypatch.setattr(Policy, "load", lambda root, **options: roots.append(root) or load(root, **options))
    assert (action(user, command), roots) == (expected, [str(user.root)])


def test_added_directories_are_looked_up_only_for_a_call_that_leaves_the_root(user, monkeypatch):
    roots = []
    monkeypatch.setattr(client_named("claude"), "added_directories", lambda _, root: roots.append(root))
    assert (action(user, "ls"), roots) == ("pass", [])
    assert (action(user, "cat ../other/notes.txt"), roots) == ("ask", [str(user.root)])
