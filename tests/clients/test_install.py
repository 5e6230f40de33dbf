"""`permgate install` and `uninstall`."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from permgate.clients.table import CLIENT_NAMES, client_named
from permgate.hook.command import hook_command
from permgate.hook.registration import open_hook_file

FILES = {
    "claude": (".claude/settings.json", ".claude/settings.json"),
    "codex": (".codex/hooks.json", ".codex/hooks.json"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json"),
    "cursor": (".cursor/hooks.json", ".cursor/hooks.json"),
    "copilot": (".copilot/hooks/permgate.json", ".github/hooks/permgate.json"),
    "qwen": (".qwen/settings.json", ".qwen/settings.json"),
    "opencode": (".config/opencode/plugins/permgate.js", ".opencode/plugins/permgate.js"),
    "pi": (".pi/agent/extensions/permgate.js", ".pi/extensions/permgate.js"),
}
RELEASED = Path(__file__).parents[1] / "released/home"
OTHERS = {
    "model": "café",
    "hooks": {
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}],
        "Stop": [],
    },
    "env": {},
}


def commands_in(file, client="claude"):
    return [*{hook.command for hook in open_hook_file(client_named(client), str(file)).hooks()}]


def files_in(folder):
    return {file for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("client", CLIENT_NAMES)
@pytest.mark.parametrize("scope", [(), ("--project",)])
def test_it_registers_once_and_uninstall_undoes_it(user, client, scope):
    file = user.root / FILES[client][1] if scope else user.home / FILES[client][0]
    before = files_in(user.home)
    assert user.run("install", client, *scope).returncode == 0
    assert files_in(user.home) - before == {file}
    written = file.read_bytes()
    assert "already registered" in user.run("install", client, *scope).stdout
    assert file.read_bytes() == written
    [command] = commands_in(file, client)
    assert (sys.executable in command) == (not scope)
    assert str(file) in user.run("uninstall", *scope).stdout
    assert not file.exists() or "permgate" not in file.read_text()


def test_each_clients_entry_has_its_own_event_matcher_and_unit_of_time(user):
    def entry(client):
        user.run("install", client)
        file = user.home / FILES[client][0]
        return json.loads(file.read_text().replace(json.dumps(commands_in(file, client)[0]), '"C"'))

    def events(client):
        return {event: each for event, [each] in entry(client)["hooks"].items()}

    handler = {"type": "command", "command": "C", "timeout": 30}
    claude = events("claude")
    assert {event: each["hooks"] for event, each in claude.items()} == {
        "PreToolUse": [{**handler, "onFailure": "block"}],
        "PostToolUse": [handler],
        "PostToolUseFailure": [handler],
    }
    assert all(each["matcher"].startswith("Bash|Monitor|Read|Write|Edit|") for each in claude.values())
    assert list(events("qwen")) == list(claude)
    tools = "Bash|apply_patch|view_image|mcp__.*"
    assert events("codex") == {"PreToolUse": {"matcher": tools, "hooks": [handler]}}
    assert events("gemini")["BeforeTool"]["hooks"] == [{**handler, "name": "permgate", "timeout": 30_000}]
    assert events("cursor") == {
        "beforeShellExecution": {"command": "C", "timeout": 30},
        "preToolUse": {"command": "C", "timeout": 30, "matcher": "Read|Write|Delete|Grep|MCP:.*"},
    }
    tools = "bash|view|create|edit|apply_patch|grep|rg|glob|str_replace_editor|.*-.*"
    copilot = [{"type": "command", "matcher": tools, "bash": "C", "timeoutSec": 30}]
    hooks = dict.fromkeys(("preToolUse", "postToolUse", "postToolUseFailure"), copilot)
    assert entry("copilot") == {"version": 1, "hooks": hooks}


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "cursor", "copilot", "pi"])
def test_a_released_entry_is_upgraded_in_place(user, client):
    file = user.write(FILES[client][0], (RELEASED / FILES[client][0]).read_bytes())
    protocol = client_named(client)
    [old] = open_hook_file(protocol, str(file)).hooks()
    assert f"upgraded the hook in {file}" in user.run("install", client).stdout
    hooks = open_hook_file(protocol, str(file)).hooks()
    assert [hook.position for hook in hooks if hook.event == old.event] == [old.position]
    assert {hook.command for hook in hooks} == {hook_command(client)}
    assert {tool for hook in hooks for tool in protocol.seen_by(hook)} == set(protocol.tools.watched)


@pytest.mark.parametrize("client", ["gemini", "qwen"])
def test_comments_are_kept_where_the_client_takes_them(user, client):
    text = (
        '// mine\n{\n  /* why */\n  "url": "http://a/*b*/", // c\n  "hooks": {\n    "Stop": [] // d\n  }\n}\n'
    )
    file = user.write(FILES[client][0], text)
    assert user.run("install", client).returncode == 0
    assert len(commands_in(file, client)) == 1
    assert all(comment in file.read_text() for comment in ("// mine", "/* why */", ", // c", ", // d"))
    user.run("uninstall", client)
    assert file.read_text() == text


@pytest.mark.programs
@pytest.mark.parametrize("client", ["claude", "copilot"])
def test_a_projects_entry_says_so_where_permgate_is_missing(user, client):
    assert "It is not on yours" in user.run("install", client, "--project").stdout
    [command] = commands_in(user.root / FILES[client][1], client)
    run = subprocess.run(command, shell=True, env={"PATH": str(user.home)}, capture_output=True, text=True)
    assert run.returncode == 2
    assert "permgate is not installed" in run.stderr
    assert "permgate is not installed" in json.dumps(json.loads(run.stdout))


def test_with_no_name_it_finds_clients_by_folder_or_program(user):
    assert "found no client" in user.run("install").stderr
    (user.home / "moved").mkdir()
    user.write("bin/gemini").chmod(0o755)
    before = files_in(user.home)
    run = user.run("install", env={"CODEX_HOME": str(user.home / "moved")})
    assert files_in(user.home) - before == {user.home / "moved/hooks.json", user.home / FILES["gemini"][0]}
    assert "Codex silently skips a hook until you trust it" in run.stdout


def test_a_dry_run_changes_nothing(user):
    file = user.home / FILES["claude"][0]
    assert f"would register in {file}" in user.run("install", "claude", "--dry-run").stdout
    assert not file.parent.exists()
    user.run("install", "claude")
    assert "would remove" in user.run("uninstall", "--dry-run").stdout
    assert len(commands_in(file)) == 1


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(OTHERS, indent=2, ensure_ascii=False) + "\n",
        json.dumps(OTHERS, indent="\t", ensure_ascii=False),
        "\ufeff" + json.dumps(OTHERS, indent=4, ensure_ascii=False).replace("\n", "\r\n"),
    ],
)
def test_everything_else_in_the_file_is_kept(user, text):
    file = user.write(FILES["claude"][0], text)
    file.chmod(0o640)
    user.run("install", "claude")
    installed = json.loads(file.read_bytes())
    assert "permgate" in installed["hooks"]["PreToolUse"].pop()["hooks"][0]["command"]
    del installed["hooks"]["PostToolUse"], installed["hooks"]["PostToolUseFailure"]
    assert installed == OTHERS
    user.run("uninstall", "claude")
    assert (file.read_bytes().decode(), file.stat().st_mode & 0o777) == (text, 0o640)


def test_an_older_registration_is_replaced_in_place(user):
    handlers = [
        {"command": "/old/permgate hook claude"},
        {"command": "lint"},
        {"command": "permgate hook claude"},
    ]
    settings = {"hooks": {"PreToolUse": [{"matcher": "*", "hooks": handlers}]}}
    file = user.write(FILES["claude"][0], json.dumps(settings))
    user.run("install", "claude")
    [entry] = json.loads(file.read_text())["hooks"]["PreToolUse"]
    ours, theirs = entry["hooks"]
    assert ("exit 2" in ours["command"], theirs) == (True, {"command": "lint"})


def test_a_hook_that_shares_an_entry_with_ours_is_sent_no_more_tools(user):
    entry = {"matcher": "Bash", "hooks": [{"command": "permgate hook claude"}, {"command": "lint"}]}
    file = user.write(FILES["claude"][0], json.dumps({"hooks": {"PreToolUse": [entry]}}))
    user.run("install", "claude")
    theirs, ours = json.loads(file.read_text())["hooks"]["PreToolUse"]
    assert (theirs, "|Read|" in ours["matcher"]) == (
        {"matcher": "Bash", "hooks": [{"command": "lint"}]},
        True,
    )


def test_a_symlinked_file_is_followed(user):
    target, link = user.write("dotfiles/claude.json", "{}"), user.home / FILES["claude"][0]
    link.parent.mkdir()
    link.symlink_to(target)
    user.run("install", "claude")
    assert (link.is_symlink(), len(commands_in(target))) == (True, 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": 1,}', "it is not valid JSON"),
        ("// mine\n{}", "it has comments, which Claude Code doesn't accept"),
        ("[]", "it must hold a JSON object"),
        ('{"hooks": []}', '"hooks" must be an object'),
        ('{"hooks": {"PreToolUse": {}}}', '"hooks.PreToolUse" must be a list'),
        ('{"a": 1, "a": 2}', "the key 'a' is given twice"),
        ('{"a": NaN}', "it is not valid JSON"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_refused_and_other_clients_go_ahead(user, text, cause):
    file = user.write(FILES["claude"][0], text)
    (user.home / ".gemini").mkdir()
    run = user.run("install")
    assert (run.returncode, file.read_text()) == (2, text)
    assert run.stderr.startswith(f"permgate: {file}: ")
    assert cause in run.stderr
    assert len(commands_in(user.home / FILES["gemini"][0], "gemini")) == 1


@pytest.mark.programs
def test_a_failed_write_leaves_the_old_file_whole(user):
    file = user.write(FILES["claude"][0], "{}")
    run = user.run(
        "install",
        "claude",
        env={"PYTHONDONTWRITEBYTECODE": "1"},  # the limit would cut bytecode short, and break later tests
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)),
    )
    assert (run.returncode, "can't be written" in run.stderr) == (2, True)
    assert (files_in(file.parent), file.read_text()) == ({file}, "{}")


def test_someone_elses_extension_is_not_overwritten(user):
    file = user.write(FILES["pi"][0], "// mine")
    assert (user.run("install", "pi").returncode, user.run("uninstall", "pi").returncode) == (2, 0)
    assert file.read_text() == "// mine"


@pytest.mark.programs
@pytest.mark.parametrize("crash", ["os.kill(os.getpid(), 9)", "os._exit(1)"])
def test_a_crash_of_the_interpreter_blocks_the_call(user, crash):
    user.run("install", "claude")
    [command] = commands_in(user.home / FILES["claude"][0])
    command = command.replace(" -IS ", f" -c 'import os; {crash}' ")
    run = subprocess.run(command, shell=True, input=user.payload("ls"), capture_output=True, text=True)
    assert (run.returncode, run.stderr.endswith("Run: permgate doctor\n")) == (2, True)


@pytest.mark.programs
def test_a_deleted_current_directory_is_named(user):
    (user.root / "gone").mkdir()
    run = user.run(
        "install", "claude", "--project", cwd=user.root / "gone", preexec_fn=(user.root / "gone").rmdir
    )
    assert (run.returncode, "the current directory no longer exists" in run.stderr) == (2, True)
