"""`install --managed`. A scratch folder stands in for each client's folder in /etc."""

import json
import os
import sys
from pathlib import Path

import pytest

from permgate.cli import install
from permgate.clients.table import CLIENT_FILES, client_named

MANAGED = ("claude", "codex", "gemini", "cursor", "copilot", "qwen")
CLAUDE = "etc/claude/managed-settings.json"


@pytest.fixture(autouse=True)
def etc(user, monkeypatch):
    for name in MANAGED:
        moved = f"{user.home}/etc/{name}/{os.path.basename(CLIENT_FILES[name].managed_file)}"
        monkeypatch.setattr(client_named(name), "files", CLIENT_FILES[name]._replace(managed_file=moved))

    # The scratch home is private, and so may be the tests' own Python. Only what is under the home counts.
    def closed_to_others(path, real=install._closed_to_others):
        with monkeypatch.context() as patch:
            patch.chdir(user.home)
            patch.setattr(Path, "resolve", lambda path: path)
            return real(os.path.relpath(path)) if Path(path).is_relative_to(user.home) else None

    user.home.chmod(0o755)
    monkeypatch.setattr(install, "_closed_to_others", closed_to_others)
    before = os.umask(0o077)
    yield
    os.umask(before)


@pytest.mark.programs
@pytest.mark.parametrize("client", MANAGED)
def test_all_users_can_read_the_entry_and_doctor_finds_it(user, client):
    file = Path(client_named(client).files.managed_file)
    assert user.run("install", client, "--managed").returncode == 0
    assert [path.stat().st_mode & 0o777 for path in (file, *file.parents[:2])] == [0o644, 0o755, 0o755]
    assert f"remove its hook from {file}" in file.read_text()
    notes = user.run("doctor", client).stdout
    assert {line.split()[0] for line in notes.splitlines()} == {"ok"}
    assert f"{file}: passes a harmless call and stops an escape" in notes
    assert "try --project or --managed" in user.run("uninstall", client).stdout
    assert f"removed the hook from {file}" in user.run("uninstall", "--managed").stdout
    assert user.run("doctor", client).returncode == 1


@pytest.mark.programs
def test_only_the_administrator_can_turn_off_claudes_managed_hook(user):
    os.umask(0o022)
    file = user.write(CLAUDE, '{"allowManagedHooksOnly": true}')
    user.write(".claude/settings.json", '{"disableAllHooks": true}')
    user.run("install", "claude", "--managed")
    assert (user.run("doctor").returncode, json.loads(file.read_text())["allowManagedHooksOnly"]) == (0, True)
    user.write("etc/claude/managed-settings.d/off.json", '{"disableAllHooks": true}')
    assert "off.json sets disableAllHooks" in user.run("doctor").stdout


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize("client", ["pi", "opencode"])
def test_a_client_with_no_managed_hooks_is_refused(user, command, client):
    run = user.run(command, client, "--managed")
    assert (run.returncode, f"{client} has no managed settings for hooks" in run.stderr) == (2, True)


def test_an_installation_that_others_cannot_run_gets_a_warning(user, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(user.write("private/bin/python")))
    run = user.run("install", "claude", "--managed")
    assert (run.returncode, "because private is closed to them" in run.stderr) == (0, True)


def test_a_private_file_is_not_opened_to_all_unasked(user):
    os.umask(0o022)
    file = user.write(CLAUDE, "{}")
    file.chmod(0o600)
    run = user.run("install", "claude", "--managed")
    assert (run.returncode, f"chmod o+rX {CLAUDE}" in run.stderr, file.read_text()) == (2, True, "{}")


def test_an_agent_is_asked_about_changing_the_managed_file(user):
    user.configure('outside_write = "pass"')
    file = CLIENT_FILES["claude"].managed_file
    assert user.actions(f"echo >'{file}'", f"echo >'{file}.bak'") == ["ask", "pass"]
