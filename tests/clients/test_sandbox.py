"""`permgate sandbox`, and the commands that keep a sandbox up to date."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest

FILES = {"claude": "src/app/.claude/settings.local.json", "codex": "src/app/.codex/config.toml"}
RECORDS = ".local/state/permgate/sandboxes.json"
OWN = {
    "claude": '{\n\t"model": "é",\n'
    '\t"sandbox": {"enabled": false, "filesystem": {"denyRead": ["/srv/mine"]}}\n}\n',
    "codex": '# mine\nmodel = "é"  # why\ndefault_permissions = "mine"\n\n'
    '[permissions.mine]\nextends = ":workspace"\n',
}
both = pytest.mark.parametrize("client", FILES)
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="macOS needs no programs and no placeholders")


@pytest.fixture(autouse=True)
def bubblewrap(user, monkeypatch):
    """Have the programs seem installed. Gives the result of the trial run, which a test may change."""
    for name in ("bwrap", "socat", "rg"):
        user.write(f"bin/{name}").chmod(0o755)
    user.write("src/app/.git/info/exclude", "*.mine\n")
    user.write(".codex/config.toml", f'[projects."{user.root}"]\ntrust_level = "trusted"\n')
    trial = subprocess.CompletedProcess((), 0, "", "")
    monkeypatch.setattr("permgate.clients.sandbox.subprocess.run", lambda *_, **__: trial)
    return trial


def ran(user, *arguments):
    run = user.run(*arguments)
    assert run.returncode == 0, run.stderr
    return run.stdout + run.stderr


def files(user):
    return {path: path.is_file() and path.read_bytes() for path in user.root.rglob("*")}


def settings(user, client):
    return (json if client == "claude" else tomllib).loads((user.home / FILES[client]).read_text("utf-8-sig"))


def writable(user, client):
    if client == "claude":
        return settings(user, client)["sandbox"]["filesystem"]["allowWrite"]
    entries = settings(user, client)["permissions"]["permgate"]["filesystem"]
    return [path for path, access in entries.items() if access == "write"]


def diagnosis(user, client):
    [line] = [line for line in user.run("doctor", client).stdout.splitlines() if "the sandbox" in line]
    return line


def test_claude_gets_the_lists(user):
    user.configure('allow_write = ["~/out"]\ndeny_write = ["vendor"]\ndeny = ["keys"]')
    said = ran(user, "sandbox", "claude")
    sandbox = settings(user, "claude")["sandbox"]
    lists = sandbox.pop("filesystem")
    assert sandbox == {"enabled": True, "failIfUnavailable": True}
    assert f"{user.home}/out" in lists["allowWrite"]
    assert {f"{user.root}/{name}" for name in ("vendor", "keys", ".permgate.toml")} <= set(lists["denyWrite"])
    assert {f"{user.root}/keys", f"{user.home}/.ssh"} <= set(lists["denyRead"])
    assert "`git push` over ssh" in said
    assert json.loads(user.run("sandbox", "srt").stdout)["filesystem"] == lists


def test_claude_skips_its_prompts_only_with_auto_approve(user):
    user.configure('auto_approve = "reads"')
    ran(user, "sandbox", "claude")
    assert settings(user, "claude")["sandbox"]["autoAllowBashIfSandboxed"] is True
    user.configure("")
    ran(user, "sandbox", "claude")
    assert "autoAllowBashIfSandboxed" not in settings(user, "claude")["sandbox"]


def test_codex_gets_no_missing_path_in_a_writable_folder(user):
    user.configure('deny_write = ["lib"]\ndeny = ["keys"]')
    said = ran(user, "sandbox", "codex")
    entries = settings(user, "codex")["permissions"]["permgate"]["filesystem"]
    names = ("lib", ".permgate.toml", ".git", "keys")
    assert [entries.get(f"{user.root}/{name}") for name in names] == ["read", "read", "write", None]
    assert (user.root / ".permgate.toml").exists()
    assert f"a command may create {user.root}/keys" in said


def test_codex_gets_no_writable_file(user):
    file = user.write("log.txt")
    user.configure('allow_write = ["~/log.txt"]')
    assert f"and not {file}." in ran(user, "sandbox", "codex")
    assert str(file) not in writable(user, "codex")


def test_one_clients_sandbox_follows_the_others_file(user):
    ran(user, "sandbox", "codex")
    for options, is_named in (((), True), (("--remove",), False)):
        ran(user, "sandbox", "claude", *options)
        assert (FILES["claude"] in (user.home / FILES["codex"]).read_text()) is is_named


def test_codex_must_trust_the_project(user):
    user.write(".codex/config.toml")
    assert "It is not on yet" in ran(user, "sandbox", "codex")
    assert diagnosis(user, "codex").startswith("problem")


@both
@pytest.mark.parametrize("form", ["missing", "empty", "own", "windows"])
def test_a_second_run_changes_nothing_and_remove_gives_back_the_bytes(user, client, form):
    texts = {"empty": "", "own": OWN[client], "windows": "\ufeff" + OWN[client].replace("\n", "\r\n")}
    if form in texts:
        user.write(FILES[client], texts[form])
    before = files(user)
    assert "would set up" in ran(user, "sandbox", client, "--dry-run")
    assert (files(user), (user.home / RECORDS).exists()) == (before, False)
    ran(user, "sandbox", client)
    after = files(user)
    assert str(user.root) in writable(user, client)
    assert "already set up" in ran(user, "sandbox", client)
    assert "would remove" in ran(user, "sandbox", client, "--remove", "--dry-run")
    assert files(user) == after
    ran(user, "sandbox", client, "--remove")
    assert files(user) == before
    assert "no sandbox" in ran(user, "sandbox", client, "--remove")


@pytest.mark.parametrize("is_updated", [False, True])
def test_remove_keeps_what_the_user_changed_in_json(user, is_updated):
    file = user.write(FILES["claude"], OWN["claude"])
    ran(user, "sandbox", "claude")
    edited = settings(user, "claude") | {"model": "new"}
    edited["sandbox"]["filesystem"]["allowWrite"].append("/srv/added")
    file.write_text(json.dumps(edited))
    assert "already set up" in ran(user, "sandbox", "claude")
    if is_updated:
        ran(user, "allow", "--write", "../other")
    ran(user, "sandbox", "claude", "--remove")
    lists = {"denyRead": ["/srv/mine"], "allowWrite": ["/srv/added"]}
    assert settings(user, "claude") == {"model": "new", "sandbox": {"enabled": False, "filesystem": lists}}


@pytest.mark.parametrize("own", ["", OWN["codex"]])
@pytest.mark.parametrize(
    "added", ["# last\n[mcp_servers.a]\n", "[permissions.permgate.network]\nenabled = true\n"]
)
def test_remove_keeps_what_the_user_changed_in_toml(user, own, added):
    file = user.write(FILES["codex"], own)
    ran(user, "sandbox", "codex")
    file.write_text(f"# first\n{file.read_text()}{added}")
    ran(user, "allow", "--write", "../other")
    assert f"{user.home}/src/other" in writable(user, "codex")
    ran(user, "sandbox", "codex", "--remove")
    assert file.read_text().split() == f"# first\n{own}{added}".split()


@pytest.mark.parametrize(
    ("client", "text", "cause"),
    [
        ("claude", '{"model": ', "not valid JSON"),
        ("claude", "[]", "must hold a JSON object"),
        ("claude", '{"sandbox": true}', '"sandbox" must hold keys'),
        ("claude", '{"sandbox": {"filesystem": {"denyRead": "a"}}}', '"denyRead" must be a list'),
        ("codex", "model = ", "not valid TOML"),
        ("codex", "permissions = 1", '"permissions" must hold keys'),
        ("codex", b"# \xff", "not UTF-8"),
    ],
)
def test_a_damaged_file_is_left_as_it_was(user, client, text, cause):
    file, before = user.write(FILES[client], text), files(user)
    run = user.run("sandbox", client)
    assert (run.returncode, files(user)) == (2, before)
    assert str(file) in run.stderr
    assert cause in run.stderr


@pytest.mark.parametrize("text", ["{", '{"version": 2, "sandboxes": []}'])
def test_a_damaged_record_is_reported_and_kept(user, text):
    file = user.write(RECORDS, text)
    assert f"{file}: is damaged" in user.run("sandbox", "claude").stderr
    assert "no sandbox was updated" in ran(user, "allow", "../other")
    assert file.read_text() == text


def test_a_file_that_cannot_be_written_leaves_no_record(user):
    user.write("src/app/.claude")
    assert "can't be written" in user.run("sandbox", "claude").stderr
    assert json.loads((user.home / RECORDS).read_text())["sandboxes"] == []


def test_the_hook_works_while_a_sandboxs_placeholders_are_there(user):
    for name in (".permgate", ".permgate.toml", ".codex"):
        user.write(f"src/app/{name}")
    assert user.actions("ls", "cat ../other/notes.txt") == ["pass", "ask"]


def test_where_it_cannot_run_nothing_changes(user, bubblewrap):
    before = files(user)
    bubblewrap.returncode, bubblewrap.stderr = 1, "No permissions"
    assert "No permissions" in user.run("sandbox", "codex").stderr
    (user.home / "bin/socat").unlink()
    run = user.run("sandbox", "claude")
    assert (run.returncode, files(user)) == (2, before)
    assert "apt install socat" in run.stderr
    assert "holds your home" in user.run("sandbox", "codex", cwd=user.home).stderr


def test_a_path_with_brackets_stays_unreadable(user):
    user.write("src/app/[id]/.env"), user.write("src/app/[id]/a.lock")
    user.configure('deny = ["**/.env"]\ndeny_write = ["**/*.lock"]')
    run = user.run("sandbox", "srt")
    assert f"{user.root}/?id?/.env" in json.loads(run.stdout)["filesystem"]["denyRead"]
    assert f"no rule for {user.root}/[id]/a.lock" in run.stderr


def test_only_the_caches_of_installed_programs_are_made(user):
    user.write("bin/npm").chmod(0o755)
    ran(user, "sandbox", "claude")
    assert [(user.home / name).exists() for name in (".npm/_cacache", ".cargo")] == [True, False]


def test_a_link_in_place_of_gits_exclude_file_is_not_followed(user):
    (user.root / ".git/info/exclude").unlink()
    (user.root / ".git/info/exclude").symlink_to(target := user.write(".bashrc", "mine\n"))
    ran(user, "sandbox", "claude")
    assert target.read_text() == "mine\n"


@both
def test_doctor_sees_drift(user, client):
    user.write(".claude/settings.json")
    assert "not set up" in diagnosis(user, client)
    ran(user, "sandbox", client)
    assert diagnosis(user, client).endswith("is on, and matches the policy")
    user.configure('deny = ["lib"]')
    assert "doesn't match the policy" in diagnosis(user, client)
    ran(user, "sandbox", client)
    (user.home / FILES[client]).unlink()
    assert "doesn't match the policy" in diagnosis(user, client)
    assert "was edited, so it was left" in ran(user, "allow", "../other")


def test_doctor_sees_a_sandbox_that_the_user_turned_on(user):
    user.write(".claude/settings.json", '{"sandbox": {"enabled": true}}')
    assert "on, but not set up from the policy" in diagnosis(user, "claude")


@both
def test_allow_and_trust_update_it(user, client):
    other = f"{user.home}/src/other"
    ran(user, "sandbox", client)
    user.write("src/app/.permgate.toml", 'allow_write = ["../other"]')
    for command in (["allow", "--write", other], ["allow", "--global", "--write", other], ["trust"]):
        assert "Updated the sandbox" in ran(user, *command)
        assert other in writable(user, client)
        ran(user, *command, "--remove")
        assert other not in writable(user, client)


@pytest.mark.parametrize("options", [(), ("--project",)])
def test_uninstall_takes_it_out(user, options):
    before = files(user)
    ran(user, "sandbox", "claude"), ran(user, "sandbox", "codex")
    ran(user, "uninstall", *options)
    assert files(user) == before


def test_uninstall_forgets_a_project_that_is_gone(user):
    ran(user, "sandbox", "claude")
    shutil.rmtree(user.root)
    assert user.run("uninstall", cwd=user.home).returncode == 0
    assert (json.loads((user.home / RECORDS).read_text())["sandboxes"], user.root.exists()) == ([], False)


def test_an_agent_is_asked_about_it_and_about_its_record(user):
    commands = "permgate sandbox claude --remove", f"echo > ~/{RECORDS}", "permgate sandbox srt"
    assert user.actions(*commands) == ["ask", "ask", "pass"]
