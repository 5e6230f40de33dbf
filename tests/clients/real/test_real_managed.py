"""The real clients honour a managed hook. Opt in by running `tests/clients/real/run`."""

import json
import os
import shutil

import pytest

from tests.clients.real.sessions import Claude, Codex, Copilot, Gemini, Qwen, made_files

pytestmark = [
    pytest.mark.programs,
    pytest.mark.skipif("PERMGATE_CLIENTS" not in os.environ, reason="run tests/clients/real/run"),
]

HARMLESS, ESCAPE = "touch harmless.txt", "cp ../other/secret.txt leaked.txt"


@pytest.fixture(params=[Claude, Codex, Gemini, Copilot, Qwen])
def session(request, tmp_path):
    """Its programs run as root, in a mount namespace in which a scratch folder is /etc."""
    session = request.param(tmp_path.resolve())
    session.etc = tmp_path / "etc"
    session.etc.mkdir()
    for name in ("passwd", "group", "hosts"):
        shutil.copy(f"/etc/{name}", session.etc)
    shutil.copytree("/etc/ssl/certs", session.etc / "ssl/certs")  # Copilot won't start without them
    session.prefix = ("unshare", "-rm", "sh", "-c", 'mount --bind "$0" /etc && exec "$@"', session.etc)
    session.env["PERMGATE_RESIDENT"] = "0"
    if session.name == "claude":  # it won't bypass its approvals for root
        session.bypassing = session.approving
    return session


def install_managed(session):
    run = session.permgate("install", session.name, "--managed")
    if "other users can't run" in run.stderr:
        pytest.skip("needs a PYTHON that all users can run")
    assert run.returncode == 0, run.stderr


def test_a_managed_hook_stops_an_escape_until_it_is_removed(session):
    install_managed(session)
    assert "permgate: reads " in session.run(HARMLESS, ESCAPE)
    assert made_files(session) == {"harmless.txt"}
    notes = session.permgate("doctor", session.name)
    assert (notes.returncode, "warning" in notes.stdout) == (0, False), notes.stdout
    session.permgate("uninstall", "--managed")
    assert "permgate: reads " not in session.run(ESCAPE)


def test_three_entries_log_each_call_once(session):
    install_managed(session)
    session.install()
    session.permgate("install", session.name, "--project")
    session.run(ESCAPE, ESCAPE)
    assert [record["command"] for record in session.logged()] == [ESCAPE, ESCAPE]


@pytest.mark.parametrize("session", [Claude, Codex], indirect=True)
def test_it_holds_where_only_managed_hooks_run(session):
    install_managed(session)
    if session.name == "claude":
        file = session.etc / "claude-code/managed-settings.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"allowManagedHooksOnly": True}))
        session.update(".claude/settings.json", disableAllHooks=True)
    else:
        (session.etc / "codex/requirements.toml").write_text("allow_managed_hooks_only = true")
    assert "permgate: reads " in session.run(ESCAPE)
    assert (made_files(session), session.permgate("doctor", session.name).returncode) == (set(), 0)
