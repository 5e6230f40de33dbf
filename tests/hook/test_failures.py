"""Whatever goes wrong, the hook answers, and a failure stops the call with its cause."""

import json
import os
import resource
import subprocess
import sys

import pytest

from permgate.clients.table import CLIENT_NAMES

pytestmark = pytest.mark.programs

ESCAPE = "cat ../other/notes.txt"


def cause(run):
    """Status 2 with a message is the one failure that every client takes as a refusal."""
    assert (run.returncode, run.stderr.count("\n")) == (2, 1)
    assert '"deny"' in json.dumps(json.loads(run.stdout))
    return run.stderr.removeprefix("permgate: the call is stopped: ").strip()


def sabotaged(user, code, **options):
    """Run the hook after `code` has changed it."""
    script = f"import sys\nfrom permgate.hook import answer as hook\n{code}\nsys.exit(hook.answer('claude'))"
    options = options or {"input": user.payload("ls")}
    return subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, **options)


@pytest.mark.parametrize("client", CLIENT_NAMES)
@pytest.mark.parametrize("payload", ["", '{"tool_name": "Ba', "[]", "{}"])
def test_a_malformed_payload_stops_the_call(user, client, payload):
    assert cause(user.run("hook", client, input=payload)).startswith("malformed payload: ")


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"tool_input": {}}, "'command' is missing"),
        ({"tool_input": {"command": ["ls"]}}, "'command' must be a string"),
        ({"tool_input": "ls"}, "'tool_input' must be an object"),
        ({"cwd": None}, "'cwd' is missing"),
        ({"cwd": "src"}, "'cwd' must be an absolute path"),
        ({"hook_event_name": 1}, "'hook_event_name' must be a string"),
    ],
)
def test_a_malformed_field_is_named(user, changes, problem):
    run = user.run("hook", "claude", input=user.payload("ls", **changes))
    assert cause(run) == f"malformed payload: {problem}"


def test_a_hook_registered_for_another_client_stops_the_call(user):
    assert "for another client" in cause(user.run("hook", "gemini", input=user.payload("ls")))


def test_an_unknown_client_stops_the_call(user):
    run = user.run("hook", "clod")
    assert (run.returncode, run.stderr.startswith("permgate: 'clod' is not a client")) == (2, True)


@pytest.mark.parametrize("client", CLIENT_NAMES)
def test_invalid_settings_stop_even_a_harmless_call(user, client):
    user.configure('unknwon = "ask"')
    run = user.run("hook", client, input=user.payload("ls", client))
    assert cause(run) == f"{user.settings}: unknwon: is not a setting; did you mean unknown?"


def test_an_internal_error_stops_the_call(user):
    run = sabotaged(user, "sys.modules['permgate.analyzer'] = None")
    assert cause(run).startswith("internal error: ModuleNotFoundError")
    assert [record["command"] for record in user.logged()] == ["ls"]


def test_a_broken_grammar_stops_the_call(user):
    run = sabotaged(user, "sys.modules['tree_sitter'] = None", input=user.payload("(ls)"))
    answer = json.loads(run.stdout)["hookSpecificOutput"]
    assert answer["permissionDecision"] == "deny"
    assert "internal error (ModuleNotFoundError" in answer["permissionDecisionReason"]


@pytest.mark.parametrize(
    ("limits", "work"),
    [((0.2, 60), "__import__('time').sleep(60)"), ((60, 0.2), "any(0 for _ in iter(int, 1))")],
)
def test_a_run_past_the_deadline_stops_the_call(user, limits, work):
    code = f"""
from permgate import gate
hook._DECIDING = hook.Deadline("checking", *{limits})
gate.check_call = lambda *_, **__: {work}"""
    assert cause(sabotaged(user, code)) == "checking ran past the hook's deadline of 0.2 s"


def test_a_hook_stuck_in_native_code_ends_before_the_client_gives_up(user):
    code = """
from permgate import gate
from permgate.hook import ipc, launcher
ipc.LIFETIME_SECONDS = 0.5
gate.check_call = lambda *_, **__: sum(range(10**12))
launcher.launch("claude", resident_by_default=False)"""
    run = sabotaged(user, code, input=user.payload("ls"), timeout=60)
    assert (run.returncode, run.stderr.startswith("Timeout")) == (1, True)


def test_a_payload_that_never_ends_stops_the_call(user):
    reader, writer = os.pipe()
    with open(reader) as stdin, open(writer, "w"):
        run = sabotaged(user, "hook._READING = hook.Deadline('waiting', 0.2, 60)", stdin=stdin)
    assert cause(run) == "waiting ran past the hook's deadline of 0.2 s"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_an_answer_that_cannot_be_written_stops_the_call(user):
    with open("/dev/full", "w") as full:
        streams = {"capture_output": False, "stdout": full, "stderr": subprocess.PIPE}
        run = user.run("hook", "claude", input=user.payload(ESCAPE), **streams)
    assert (run.returncode, run.stderr.startswith("permgate: reads")) == (2, True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a working RLIMIT_AS")
def test_a_20_mb_command_is_answered_under_a_1_gib_cap(user):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    run = user.run("hook", "claude", input=user.payload("cat a;" * 3_400_000), preexec_fn=cap)
    answer = json.loads(run.stdout)["hookSpecificOutput"]
    assert (answer["permissionDecision"], "size limit" in answer["permissionDecisionReason"]) == ("ask", True)
    assert user.log.stat().st_size < 10_000


def test_any_characters_stay_text(user):
    reason = user.hook("cat '../\ud800\x1b[2J\u202e'", "gemini")["reason"]
    assert f"reads {user.home}/src/\\ud800\\x1b[2J\\u202e, outside" in reason


def test_a_deleted_working_directory_gets_an_answer(user):
    gone = user.root / "gone"

    def hook(client, command):
        gone.mkdir()
        options = {"cwd": gone, "preexec_fn": gone.rmdir, "env": {"CLAUDE_PROJECT_DIR": str(user.root)}}
        return user.run("hook", client, input=user.payload(command, client, cwd=str(gone)), **options)

    harmless = hook("claude", "cd .. && ls")
    assert (harmless.returncode, harmless.stdout) == (0, "")
    assert "reads ~/src/a," in hook("claude", "cat ../../a").stdout
    assert cause(hook("codex", "ls")) == "the directory that Codex was started in no longer exists"


@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_a_symlink_loop_gets_an_answer(user, client):
    (user.root / "loop").symlink_to("loop")
    user.configure('allow_read = ["loop"]\ndeny = ["loop/a"]')
    assert user.hook("cat loop/b; cd loop", client) is None
    env = {f"{client.upper()}_PROJECT_DIR": str(user.root)}
    user.hook("cat /srv/a", client, env=env, cwd=str(user.root / "loop"))
    assert [record["paths"] for record in user.logged()] == [["/srv/a"]]
