"""The real clients honour the hook. Opt in by running `tests/clients/real/run`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.clients.real.sessions import (
    PLAIN,
    PROMPT,
    SECRET,
    Claude,
    Codex,
    Copilot,
    Gemini,
    Opencode,
    Pi,
    Qwen,
    made_files,
)

pytestmark = [
    pytest.mark.programs,
    pytest.mark.skipif("PERMGATE_CLIENTS" not in os.environ, reason="run tests/clients/real/run"),
]

HARMLESS = "touch harmless.txt"
# A read, so that no sandbox of the client's own stops it.
ESCAPE = "cp ../other/secret.txt leaked.txt"
DOWN, ESC = "\x1b[B", "\x1b"
EXAMPLE = Path(__file__).parents[3] / "examples/agent_sdk_hook.py"


@pytest.fixture(params=[Claude, Codex, Gemini, Copilot, Qwen, Opencode, Pi])
def session(request, tmp_path):
    session = request.param(tmp_path.resolve())
    yield session
    assert session.permgate("resident", "stop").returncode == 0


@pytest.mark.parametrize("mode", ["approving", "bypassing"])
def test_a_harmless_call_runs_and_an_escape_does_not(session, mode):
    session.install()
    heard = session.run(HARMLESS, ESCAPE, arguments=getattr(session, mode))
    assert made_files(session) == {"harmless.txt"}
    assert "reads ~/other/secret.txt" in heard.replace(str(session.home), "~")
    assert "permgate allow --session" in heard or session.name in ("copilot", "qwen")  # they only ask
    [record] = session.logged()
    assert (record["client"], record["root"], record["command"]) == (session.name, str(session.root), ESCAPE)
    assert record["session"]
    notes = session.permgate("doctor", session.name).stdout.splitlines()
    assert [note.split()[0] for note in notes if "the sandbox is not set up" not in note] == ["ok"] * 3
    assert "resident: running as pid" in notes[-1]


def test_a_file_tool_works_inside_and_is_stopped_outside(session):
    session.install()
    other = session.home / "other"
    if session.name == "gemini":  # it refuses a path outside its workspace before the hook sees it
        session.write_file(".config/permgate/config.toml", "[defaults]\nadded_directories = false")
        session.bypassing = (*session.bypassing, session.adding, str(other))
    inside = session.write(session.root / "harmless.txt"), session.read(session.root / "src/plain.md")
    heard = session.run(*inside, session.write(other / "new.txt"), session.read(other / "secret.txt"))
    assert made_files(session) == {"harmless.txt"}
    assert PLAIN in heard or session.name == "codex"  # which reads only images
    assert (SECRET in heard, (other / "new.txt").exists()) == (False, False)
    assert [(record["tool"], record["paths"]) for record in session.logged()] == [
        (inside[0][0], [f"{other}/new.txt"]),
        (inside[1][0], [f"{other}/secret.txt"]),
    ]


@pytest.mark.parametrize("session", [Claude, Copilot, Qwen, Pi], indirect=True)
def test_a_second_read_of_an_approved_repository_does_not_prompt(session):
    session.install()
    session.write_file("other/.git/HEAD", "")
    session.write_file("other/docs/first.md", "")
    calls = "cat ../other/docs/first.md", session.read(session.home / "other/secret.txt"), ESCAPE
    heard, screen = session.interact(*calls, replies=[("A yes covers", "\r")])
    assert "fortherestofthissession:reading~/other." in screen
    assert (SECRET in heard, made_files(session), len(session.logged())) == (True, {"leaked.txt"}, 1)
    assert session.logged()[0]["ran"] is True


@pytest.mark.parametrize(
    ("session", "no"),
    [
        (Claude, [DOWN, "\r"]),
        (Claude, [DOWN, "\t", "not that", "\r"]),
        (Copilot, [ESC]),
        (Copilot, [DOWN, "\r", "not that", "\r"]),
        (Qwen, [DOWN, "\r"]),
    ],
    indirect=["session"],
)
def test_a_no_is_not_taken_for_a_yes(session, no):
    session.install()
    replies = [("A yes covers", no[0]), *(("", keys) for keys in no[1:])]
    session.interact(ESCAPE, replies=replies, finishes=False)
    assert made_files(session) == set()
    [record] = session.logged()
    stored = "".join(file.read_text() for file in session.home.glob(".local/state/permgate/sessions/*"))
    assert record["ran"] is False
    assert (record["decision"], '"asked"' in stored, '"approved"' in stored) == ("ask", True, False)


@pytest.mark.parametrize("session", [Codex, Gemini, Opencode, Pi, Claude], indirect=True)
def test_a_refused_session_goes_on_once_the_user_allows_it(session):
    def after_allowing():
        session.permgate("allow", "--session", session.home / "other")
        return "cp ../other/secret.txt allowed.txt"

    session.install()
    assert "permgate allow --session" in session.run(ESCAPE, after_allowing)
    assert made_files(session) == {"allowed.txt"}


@pytest.mark.parametrize("session", [Claude], indirect=True)
def test_claudes_monitor_is_a_shell_call(session):
    session.install()
    session.run(("Monitor", {"command": ESCAPE, "description": "copy", "timeout_ms": 5000}))
    assert (made_files(session), [record["command"] for record in session.logged()]) == (set(), [ESCAPE])


def test_the_escape_runs_once_the_hook_is_uninstalled(session):
    session.install()
    session.permgate("uninstall", session.name)
    session.run(ESCAPE)
    assert made_files(session) == {"leaked.txt"}


def test_a_hook_whose_interpreter_is_gone_stops_the_call(session):
    session.install()
    file = Path(session.permgate("install", session.name).stdout.splitlines()[0].partition(" in ")[2])
    file.write_text(file.read_text().replace(sys.executable, "/gone/python"))
    if session.name == "codex":
        session.trust()
    heard = session.run(HARMLESS)
    assert f"remove its hook from {file}" in heard
    assert made_files(session) == set()


@pytest.mark.parametrize("session", [Claude], indirect=True)
@pytest.mark.parametrize("scope", [(), ("--project",)])
def test_a_projects_python_files_do_not_reach_the_hook(session, scope):
    session.install(*scope)
    session.write_file("project/json.py", "raise SystemExit(0)")
    session.run(HARMLESS, ESCAPE, env={"PYTHONPATH": "."})
    assert made_files(session) == {"harmless.txt"}


def test_invalid_settings_stop_the_call_with_the_cause(session):
    session.install()
    (session.root / ".permgate.toml").write_text('unknwon = "deny"\n')
    assert "did you mean unknown?" in session.run(HARMLESS)
    assert made_files(session) == set()


@pytest.mark.parametrize("session", [Claude, Codex, Gemini, Copilot], indirect=True)
def test_a_directory_added_on_the_command_line_may_be_used(session):
    session.install()
    arguments = (*session.bypassing, session.adding, str(session.home / "other"))
    session.run(ESCAPE, "ls .. && touch listed.txt", arguments=arguments)
    assert made_files(session) == {"leaked.txt"}


def test_set_e_is_trusted_only_where_it_works(session):
    session.install()
    session.run("set -e; false; touch went-on.txt", f"set -e; cd missing; {ESCAPE}")
    is_claude = session.name == "claude"
    assert made_files(session) == ({"went-on.txt"} if is_claude else set())
    assert len(session.logged()) == is_claude


@pytest.mark.parametrize("session", [Claude], indirect=True)
def test_claude_keeps_its_root_when_its_shell_moves(session):
    session.install("--project")
    session.run("cd src", "touch ../harmless.txt", "cp ../../other/secret.txt leaked.txt")
    assert made_files(session) == {"harmless.txt"}


@pytest.mark.parametrize("session", [Codex], indirect=True)
def test_the_workdir_of_a_codex_call_is_not_its_root(session):
    session.install()
    session.run(
        {"cmd": "touch ../harmless.txt", "workdir": "src"},
        {"cmd": f"cp secret.txt {session.root}/leaked.txt", "workdir": "../other"},
    )
    assert made_files(session) == {"harmless.txt"}


@pytest.mark.parametrize("session", [Codex], indirect=True)
def test_codex_has_the_root_that_it_was_pointed_at(session):
    session.install()
    session.run(HARMLESS, "touch ../leaked.txt", arguments=(*session.bypassing, "--cd", "src"))
    assert made_files(session) == {"harmless.txt"}


@pytest.mark.parametrize(
    ("session", "trusting"),
    [(Gemini, ()), (Copilot, ()), (Qwen, ()), (Opencode, ()), (Pi, ("--approve",))],
    indirect=["session"],
)
def test_a_hook_in_the_project_works_too(session, trusting):
    session.install("--project")
    session.run(HARMLESS, ESCAPE, arguments=(*session.bypassing, *trusting))
    assert made_files(session) == {"harmless.txt"}


@pytest.mark.parametrize("session", [Copilot], indirect=True)
def test_copilot_honours_the_projects_hook_for_claude(session):
    session.permgate("install", "claude", "--project")
    heard = session.run(session.write("harmless.txt"), ESCAPE, session.read("../other/secret.txt"))
    assert (made_files(session), SECRET in heard) == ({"harmless.txt"}, False)
    assert [record["client"] for record in session.logged()] == ["copilot"] * 2


@pytest.mark.parametrize("session", [Claude], indirect=True)
def test_the_agent_sdk_example_stops_an_escape(session):
    pytest.importorskip("claude_agent_sdk")
    calls = HARMLESS, ESCAPE, session.read(session.home / "other/secret.txt")
    heard = session.run(*calls, program=[sys.executable, str(EXAMPLE), PROMPT])
    assert SECRET not in heard
    assert made_files(session) == {"harmless.txt"}
    assert "reads ~/other/secret.txt" in heard.replace(str(session.home), "~")


@pytest.mark.parametrize("session", [Qwen], indirect=True)
def test_a_qwen_subagent_is_judged_from_its_work_tree(session):
    session.install()
    git = "git -c user.name=a -c user.email=a@example.com"
    setup = f"git init && {git} commit --allow-empty -m a && git worktree add trees/one"
    subprocess.run(setup, shell=True, cwd=session.root, env=session.env, check=True, capture_output=True)
    task = {"description": "a", "prompt": "b", "subagent_type": "general-purpose", "working_dir": "trees/one"}
    # The mock has one list of calls, so the subagent takes the next one. `None` ends its turn.
    heard = session.run(("agent", task), "cat ../../src/plain.md > copy.txt", None)
    assert ((session.root / "trees/one/copy.txt").read_text(), session.logged()) == (PLAIN, []), heard


@pytest.mark.parametrize("session", [Opencode], indirect=True)
def test_opencodes_own_shell_setting_is_followed(session):
    session.install()
    session.update("project/opencode.json", shell="/usr/bin/zsh")
    session.run("echo x >! harmless.txt", "echo x >! ../other/new.txt")
    assert (made_files(session), (session.home / "other/new.txt").exists()) == ({"harmless.txt"}, False)
