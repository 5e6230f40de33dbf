"""Programs written against release 0.2 keep working, and what it stored opens whole."""

import inspect
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import pytest

import permgate
import permgate.paths
from tests.released.surface import printed
from tests.released.v0_2 import surface

RELEASED = Path(__file__).parent
# For the user, then for the project.
HOOK_FILES = {
    "claude": (".claude/settings.json", ".claude/settings.json"),
    "codex": (".codex/hooks.json", ".codex/hooks.json"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json"),
    "cursor": (".cursor/hooks.json", ".cursor/hooks.json"),
    "copilot": (".copilot/hooks/permgate.json", ".github/hooks/permgate.json"),
    "qwen": (".qwen/settings.json", ".qwen/settings.json"),
    "pi": (".pi/agent/extensions/permgate.js", ".pi/extensions/permgate.js"),
    "opencode": (".config/opencode/plugins/permgate.js", ".opencode/plugins/permgate.js"),
}
# Each loads a plugin as its client does, and prints why a call that reads `.env` is stopped.
PLUGIN_HOSTS = {
    "opencode": """
        const hooks = await plugin.Permgate({ directory: process.cwd() });
        const before = hooks["tool.execute.before"];
        await before({ tool: "bash", sessionID: "s" }, { args: { command: "ls" } });
        await before({ tool: "bash", sessionID: "s" }, { args: { command: "cat .env" } })
            .catch((error) => console.log(error.message));
    """,
    "pi": """
        let handler;
        plugin.default({ on: (name, given) => (handler = given) });
        for (const command of ["ls", "cat .env"]) {
            const answer = await handler({ toolName: "bash", input: { command } }, { cwd: process.cwd() });
            if (answer?.block) console.log(answer.reason);
        }
    """,
}


@pytest.fixture
def home(scratch_home, monkeypatch):
    """The released files, moved to this home directory, this installation and this moment."""
    moved = {
        "/home/dev": str(scratch_home),
        "/opt/venv/bin/python": f"'{sys.executable}'",
        "/opt/venv/lib/permgate": f"'{Path(permgate.__file__).parent}'",
    }
    for file in filter(Path.is_file, (RELEASED / "home").rglob("*")):
        text = re.sub("|".join(moved), lambda path: moved[path[0]], file.read_text())
        copy = scratch_home / file.relative_to(RELEASED / "home")
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(re.sub(r'"time": [\d.]+', f'"time": {time.time()}', text))
    for folder in ("src/app/.git", "src/lib/.git", "Downloads", "Documents"):
        (scratch_home / folder).mkdir(parents=True)
    monkeypatch.chdir(scratch_home / "src/app")
    return scratch_home


def hook_file(home, client, scope):
    for_user, for_project = HOOK_FILES[client]
    return home / "src/app" / for_project if scope else home / for_user


def hook_commands(file):
    strings = re.findall(r'(?:"command":|"bash":|COMMAND =) ("(?:\\.|[^"\\])*")', file.read_text())
    return {json.loads(string) for string in strings if "permgate" in string}


def payload(home, client):
    return json.loads((home / "payloads.json").read_text())[client]


def hook(home, command, client="claude", **changes):
    """Give the hook's decision, for a client that answers as Claude Code does."""
    event = payload(home, client) | {"session_id": "s", "tool_input": {"command": command}} | changes
    answer = surface.answered(json.dumps(event), "hook", client)
    return json.loads(answer)["hookSpecificOutput"]["permissionDecision"] if answer else "pass"


def check(command, *options):
    return json.loads(printed("check", "--format=json", *options, command))


def test_every_released_name_argument_flag_tuple_and_json_field_is_still_there(scratch_home):
    released = (RELEASED / "surface.txt").read_text().splitlines()
    if not inspect.isfunction(permgate.paths.within):  # compiled functions don't show their arguments
        arguments = re.compile(r"permgate\.(paths|FileSystem)\.\S+ (takes|needs) ")
        released = [statement for statement in released if not arguments.match(statement)]
    today = set(surface.statements(scratch_home))
    assert [statement for statement in released if statement not in today] == []


def test_results_can_be_pickled_hashed_and_rebuilt_from_their_fields(home):
    analysis = permgate.analyze("cd src && cat /srv/a /srv/logs/$NAME", ".")
    decision = permgate.Policy.load(".").decide(analysis)
    report = permgate.lint(["runs"], suggest=True, jobs=1)
    for result in (analysis, *analysis.accesses, *analysis.commands, decision, report, *report.listed):
        copies = {pickle.loads(pickle.dumps(result)), type(result)(*result), result._replace()}
        assert copies == {result}


@pytest.mark.parametrize(
    ("command", "action"),
    [
        ("cat ~/reference/a ../other/README.md ~/charts/a $FILE", "pass"),
        ("~/tools/release.sh", "pass"),
        ("touch ../docs/a", "pass"),
        ("touch ~/reference/a", "ask"),
        ("touch ~/tools/release.sh", "ask"),
        ("cat ../other/a", "ask"),
        ("touch $FILE", "ask"),
        ("cat infra/main.tf", "ask"),
        ("cat /usr/include/stdio.h", "ask"),
        ("cat lib/key.pem", "deny"),
        ('eval "$CODE"', "deny"),
    ],
)
def test_released_settings_mean_what_they_meant(home, command, action):
    policy = permgate.Policy.load(".")
    assert (policy.decide(permgate.analyze(command, ".")).action, policy.warnings) == (action, ())


def test_a_released_table_for_one_project_holds_there_alone(home):
    (home / "src/blog").mkdir()
    assert [check("cat /srv/a", f"--root={root}")["decision"] for root in ("../blog", ".")] == ["deny", "ask"]


def test_settings_that_turned_every_default_off_get_no_later_one(home):
    settings = json.loads(printed("policy", "--format=json"))["settings"]
    assert {each["value"] for key, each in settings.items() if key.startswith("defaults.")} == {False}


def test_allow_adds_to_released_settings_and_loses_nothing(home):
    file = home / ".config/permgate/config.toml"
    before = file.read_text()
    printed("allow", "--global", str(home / "more"))
    assert file.read_text() == before.replace('"~/reference"]', '"~/reference", "~/more"]') != before


@pytest.mark.parametrize(
    ("command", "uses"),
    [
        ("frob -q -m /srv/m /srv/text /srv/a", [("read", "/srv/a")]),
        ("frobnicate -C /srv -i text a", [("write", "/srv/a")]),
        ("frob --output /srv/a text", [("write", "/srv/a")]),
        ("FROB_OUTPUT=/srv/a frob text", [("write", "/srv/a")]),
    ],
)
def test_a_released_catalog_file_means_what_it_meant(home, command, uses):
    accesses = [each for each in check(command)["accesses"] if each["paths"] != ["/srv"]]
    assert [(each["kind"], path) for each in accesses for path in each["outside_paths"]] == uses


def test_released_trust_holds_until_a_file_changes(home):
    commands = ("cat ../design/a", "deploy /srv/a")
    assert [check(command)["decision"] for command in commands] == ["pass", "pass"]
    (home / "src/app/.permgate/programs/team.txt").write_text("deploy|cat: text...\n")
    assert [check(command)["decision"] for command in commands] == ["ask", "ask"]


def test_trusting_another_project_keeps_released_trust(home):
    (home / "src/lib/.permgate.toml").write_text('allow_read = ["/srv/a"]')
    printed("trust", "--root=../lib")
    assert check("cat /srv/a", "--root=../lib")["decision"] == check("cat ../design/a")["decision"] == "pass"


@pytest.mark.parametrize(
    ("covered", "beyond"),
    [
        ("touch ../lib/deep/a", "../lib/run.sh"),
        ("ls ~/Downloads", "grep -r key ~/Downloads"),
        ("grep -r other ~/Documents", "cat ~/Documents/a"),
    ],
)
def test_a_released_approval_covers_what_it_covered(home, covered, beyond):
    assert [hook(home, covered), hook(home, beyond)] == ["pass", "ask"]
    assert hook(home, covered, session_id="another") == "ask"


def test_a_released_prompt_becomes_an_approval_when_its_call_runs(home):
    assert hook(home, "cat /srv/in/b") == "ask"
    hook(home, "", hook_event_name="PostToolUse", tool_use_id="unanswered")
    assert hook(home, "cat /srv/in/b") == "pass"


def test_a_released_refusal_names_the_session_for_allow(home):
    printed("allow", "--session", "/srv/data")
    assert [hook(home, "cat /srv/data/b", "codex", session_id=each) for each in "tu"] == ["pass", "deny"]


def test_a_released_baseline_accepts_all_that_it_accepted(home):
    def counts(**options):
        summary = permgate.lint(["runs"], config="ci.toml", jobs=1, **options).summary
        return summary.flagged + summary.file_calls_flagged, summary.accepted

    before = json.loads(Path("accepted.json").read_text())["findings"]
    assert [counts(), counts(baseline="accepted.json")] == [(8, 0), (0, 8)]
    counts(baseline="accepted.json", update_baseline=True)
    after = json.loads(Path("accepted.json").read_text())["findings"]
    assert [{key: new[key] for key in old} for old, new in zip(before, after, strict=True)] == before


def test_a_released_log_opens_whole_and_takes_more(home):
    lines = (home / ".local/state/permgate/decisions.jsonl").read_text().splitlines()
    written = [json.loads(line) for line in lines]
    hook(home, "cat /srv/new")
    *shown, latest = json.loads(printed("log", "--format=json"))["calls"]
    assert (len(written), latest["command"]) == (6, "cat /srv/new")
    assert [{key: new[key] for key in old} for old, new in zip(written, shown, strict=True)] == written
    assert "$ touch ../lib/é.txt" in printed("log")


@pytest.mark.programs
@pytest.mark.parametrize("scope", [(), ("--project",)], ids=["user", "project"])
@pytest.mark.parametrize("client", HOOK_FILES)
def test_a_released_entry_still_stops_a_call(home, monkeypatch, client, scope):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    [command] = hook_commands(hook_file(home, client, scope))
    event = json.dumps(payload(home, client))
    run = subprocess.run(command, shell=True, input=event, capture_output=True, text=True)
    assert (run.returncode, '"deny"' in run.stdout, f"reads {home}/src/app/.env" in run.stdout) == (
        0,
        True,
        True,
    )


@pytest.mark.programs
@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize("client", PLUGIN_HOSTS)
def test_a_released_plugin_still_stops_a_call(home, client):
    shutil.copy(hook_file(home, client, ()), "plugin.mjs")
    Path("host.mjs").write_text(f'import * as plugin from "./plugin.mjs";\n{PLUGIN_HOSTS[client]}')
    reasons = subprocess.check_output(["node", "host.mjs"], text=True)
    assert re.findall(r"reads (\S+),", reasons) == [f"{home}/src/app/.env"]


@pytest.mark.parametrize("scope", [(), ("--project",)], ids=["user", "project"])
@pytest.mark.parametrize("client", HOOK_FILES)
def test_install_leaves_one_command_in_a_released_file_and_uninstall_none(home, client, scope):
    file = hook_file(home, client, scope)
    printed("install", client, *scope)
    assert len(hook_commands(file)) == 1
    printed("uninstall", client, *scope)
    assert not (file.exists() and hook_commands(file))


def test_uninstall_takes_only_its_own_entries_from_a_released_file(home):
    printed("uninstall", "claude")
    others = [{"matcher": "Edit", "hooks": [{"type": "command", "command": "true"}]}]
    settings = json.loads((home / ".claude/settings.json").read_text())
    assert settings == {"model": "opus", "hooks": {"PreToolUse": others}}
