"""Reading the settings: the user's file, a project's file, their errors, the cache and the schema."""

import json
import os
import tomllib
from importlib import resources

import jsonschema
import pytest

import permgate
from permgate.policy.settings.schema import json_schema

READ = "cat ../other/notes.txt"
ALLOWING = 'allow_read = ["../other"]\n'


def error_for(user):
    with pytest.raises(ValueError) as caught:
        permgate.Policy.load(user.root)
    return str(caught.value)


def test_xdg_config_home_moves_the_file_unless_it_is_relative(user, monkeypatch):
    user.write("src/app/moved/permgate/config.toml", ALLOWING)
    monkeypatch.chdir(user.root)
    for folder, action in ((user.root / "moved", "pass"), ("moved", "ask")):
        monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
        assert user.decide(READ).action == action


def test_a_bom_and_crlf_are_read(user):
    user.configure('\ufeff# mine\r\nunknown = "deny"\r\nallow_read = [\r\n  "../other",\r\n]\r\n')
    user.write("src/app/.permgate.toml", '\ufeffdeny = [".env"]\r\n')
    assert user.actions(READ, "cat $F", "cat .env") == ["pass", "deny", "deny"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('outside_raed = "ask"', "outside_raed: is not a setting; did you mean outside_read?"),
        ('unknown = "allow"', 'unknown: "allow" is not an action; use "pass", "ask" or "deny" (did you'),
        ('allow_read = "~/a"', 'allow_read: must be a list of paths; write allow_read = ["~/a"]'),
        ("deny = [1]", "deny: 1 is not a path; put each path in quotes"),
        ('deny = ["$PWD/a"]', "deny: '$PWD/a' has a variable that is not expanded"),
        ('deny = ["/srv/${TEAM}"]', "deny: '/srv/${TEAM}' has a variable that is not expanded"),
        ('deny = ["**.pem"]', "deny: '**.pem' has ** inside a name"),
        ('deny = ["!.env.example", ".env*"]', "deny: '!.env.example' is an exception to no earlier entry"),
        ('[projects."~/a"]\nask_write = ["!**/a"]', "projects.\"~/a\".ask_write: '!**/a' is an exception"),
        ('deny = ["*.pem", "!"]', "deny: '!' names no path"),
        ('deny = ["*.pem", "!**.pem"]', "deny: '**.pem' has ** inside a name"),
        ('allow_read = ["~/a", "!~/a/b"]', "allow_read: '!~/a/b' starts with \"!\", but an allowance"),
        ("auto_approve = true", 'auto_approve: true is not a level; write "reads", "edits" or "off"'),
        ('log_file = "log.jsonl"', "log_file: 'log.jsonl' is not the whole path of a file"),
        ('allow = ["pytest"]', "allow: is not a setting; for commands, move it under a line [commands]"),
        ('[commands]\ndeny = "git push"', 'commands.deny: must be a list of commands; write deny = ["git'),
        ('[commands]\ndeny = ["Bash(git push:*)"]', "commands.deny: 'Bash(git push:*)' is spelled as in a"),
        ('[commands]\ndeny = ["git push:*"]', "commands.deny: 'git push:*' ends in :*"),
        ('[commands]\nask = ["curl | sh"]', "commands.ask: 'curl | sh' has shell syntax"),
        ('[commands]\nask = ["--force"]', "commands.ask: '--force' must start with a program's name"),
        ('[commands]\nask = [" "]', "commands.ask: ' ' names no command"),
        ('[commands]\nask = ["a \'b"]', "commands.ask: \"a 'b\" has a quote that isn't closed"),
        ('[commands]\nauto_approve = "reads"', "commands.auto_approve: is not a setting; move it above"),
        ('[tools."*__a"]\nread = ["b"]\nignore = true', 'tools."*__a": needs just one of these'),
        ('[tools."*__a"]', 'tools."*__a": needs just one of these'),
        ('[tools.a]\ncwd = "b"', "tools.a: has cwd without command"),
        ('[tools.a]\nraed = ["b"]', "tools.a.raed: is not a setting; did you mean read?"),
        ('[tools.a]\nread = ["b, c"]', "tools.a.read: 'b, c' is not one name"),
        ('[tools.a]\ncommand = ["b"]', 'tools.a.command: ["b"] is not a name; put one name in quotes'),
        ('[tools]\nread = ["b"]', 'tools.read: must be a table; put its keys under a line [tools."NAME"]'),
        ('deny = ["*/../a"]', "deny: '*/../a' goes up with .. after a wildcard"),
        ('deny = ["~.ssh"]', "deny: '~.ssh' names no user's home"),
        ('deny = ["{1..9999}"]', "deny: '{1..9999}' has too many alternatives"),
        ("deny = ['C:\\keys']", "deny: 'C:\\\\keys' is not a Unix path"),
        ('mode = "dry"', 'mode: "dry" is not a mode; use "enforce" or "audit"'),
        ('[projects."~/a"]\nresident = false', 'projects."~/a".resident: is not a setting; it holds for all'),
        ('deny = [""]', "deny: '' is not a path"),
        ("temp = false", "temp: is not a setting; move it under a line [defaults]"),
        ('[defaults]\ntemp = "no"', 'defaults.temp: "no" is not a switch; write true or false'),
        ('[defaults]\nunknown = "ask"', "defaults.unknown: is not a setting; move it above the [defaults]"),
        ('[projects."~/a"]\ndenny = []', 'projects."~/a".denny: is not a setting; did you mean deny?'),
        ("[projects.app]", "projects.app: a project is named by its whole path"),
        ("version = 2", "version: this permgate reads version 1, not 2"),
        ("\nunknown = ask", "is not valid TOML: Invalid value (at line 2, column 11) in `unknown = ask`"),
        ('unknown = "ask"'.encode("utf-16"), "is not UTF-8 text; save it as UTF-8"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_fix(user, text, message):
    user.configure(text)
    assert error_for(user).startswith(f"{user.settings}: {message}")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (os.mkfifo, "is not a regular file"),
        (os.mkdir, "is not a regular file"),
        (lambda file: file.symlink_to("gone"), "is a symlink to a missing file"),
        (lambda file: file.symlink_to(file), "can't be read"),
        (lambda file: file.write_text("#" * 2_000_000), "is larger than 1 MB"),
    ],
)
def test_a_file_that_cannot_be_read_is_an_error(user, make, message):
    make(user.root / ".permgate.toml")
    assert error_for(user).startswith(f"{user.root}/.permgate.toml: {message}")


def test_a_project_file_tightens(user):
    user.configure('unknown = "pass"\n' + ALLOWING)
    user.write("src/app/.permgate.toml", 'unknown = "ask"\ndeny = ["../other"]\n[defaults]\nsystem = false')
    assert user.actions("cat $F", READ, "ls /usr") == ["ask", "deny", "ask"]
    assert permgate.Policy.load(user.root).warnings == ()


@pytest.mark.programs
@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("allow_read", 'allow_read = ["/"]'),
        ("allow_write", 'allow_write = ["/"]'),
        ("outside_read", 'outside_read = "ask"'),
        ("defaults.system", "[defaults]\nsystem = true"),
        ("projects", '[projects."~/src/app"]\nallow_read = ["/"]'),
    ],
)
def test_a_widening_key_in_a_project_file_is_ignored_and_reported(user, key, text):
    user.configure('outside_read = "deny"\n[defaults]\nsystem = false')
    file = user.write("src/app/.permgate.toml", f'deny = [".env"]\n{text}')
    assert user.actions("ls /usr", "cat .env") == ["deny", "deny"]
    assert f"{file}: {key} is ignored" in user.command("check", "ls").stderr
    assert f"{file}: {key} is ignored" in user.run("doctor").stdout


def test_the_file_at_the_top_of_the_work_tree_holds_in_a_subdirectory(user):
    user.write("src/app/.git/HEAD")
    user.write("src/app/.permgate.toml", 'deny = ["lib/key"]')
    assert user.actions("cat key", root=user.root / "lib") == ["deny"]


def test_an_edit_counts_at_once_though_size_and_time_are_unchanged(user):
    before = user.configure('outside_read = "pass"').stat()
    assert user.decide(READ).action == "pass"
    os.utime(user.configure('outside_read = "deny"'), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert user.decide(READ).action == "deny"


@pytest.mark.parametrize("damage", [lambda text: text[:40], lambda text: text.replace('"deny"}', '"pass"}')])
def test_a_damaged_cache_is_not_believed(user, damage):
    user.configure('outside_read = "deny"')
    user.decide(READ)
    [entry] = (user.home / ".cache/permgate").iterdir()
    whole = entry.read_text()
    entry.write_text(damage(whole))
    assert entry.read_text() != whole
    assert (user.decide(READ).action, entry.read_text()) == ("deny", whole)


def published_schema():
    return json.loads(resources.files("permgate.policy").joinpath("config.schema.json").read_text())


def test_the_published_schema_is_current():
    renewal = "python -m permgate.policy.settings.schema > permgate/policy/config.schema.json"
    assert published_schema() == json_schema(), f"run: {renewal}"


def test_the_published_schema_tells_good_settings_from_bad():
    validator = jsonschema.Draft202012Validator(published_schema())
    texts = ('[projects."~/a"]\nallow_write = ["../b"]', 'unknown = "allow"', "alow_read = []", 'deny = "~"')
    assert [validator.is_valid(tomllib.loads(text)) for text in texts] == [True, False, False, False]


def test_policy_shows_another_file_in_place_of_the_users(user):
    user.configure('deny = ["mine"]')
    shown = user.command("policy", "--config", user.write("team.toml", 'deny = ["theirs"]')).stdout
    assert ("theirs" in shown, "mine" in shown) == (True, False)


def test_policy_shows_each_rule_with_its_source(user):
    user.configure('unknown = "pass"\nmode = "audit"')
    file = user.write(
        "src/app/.permgate.toml", 'outside_write = "deny"\nask = ["infra"]\nallow_read = ["/a"]'
    )
    run = user.command("policy")
    rows = {key: rest for key, *rest in (line.split(None, 2) for line in run.stdout.splitlines()[2:])}
    assert rows["outside_read"] == ["ask", "built in"]
    assert rows["unknown_read"] == ["pass", "~/.config/permgate/config.toml"]
    assert rows["outside_write"] == ["deny", "~/src/app/.permgate.toml"]
    assert rows["ask"] == ["infra", "~/src/app/.permgate.toml"]
    assert ("allow_read" in rows, "run `permgate trust`" in run.stderr) == (False, True)
    settings = json.loads(user.command("policy", "--format", "json").stdout)["settings"]
    assert settings["mode"] == {"value": "audit", "source": str(user.settings)}
    assert settings["ask"] == [{"text": "infra", "source": str(file), "base": str(user.root)}]


@pytest.mark.parametrize("name", ["$RECYCLE.BIN", "blank ", "{a,b}", "what?", "[id]", "100%AB%"])
def test_an_odd_name_that_the_release_allowed_still_counts(user, name):
    user.write(f"odd/{name}/a")
    user.configure(f'[projects."~/src/app"]\nallow_read = ["~/odd/{name}"]\n')
    assert user.actions(f"cat ~/odd/'{name}'/a", "cat ~/odd/other") == ["pass", "ask"]
