"""`permgate allow` edits the user's file, and loses nothing in it."""

import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

COMMENTED = """\
# my settings
unknown = "deny"  # no guessing

[projects."~/src/app"]  # the app
allow_read = [
    "~/reference",  # manuals
]
"""


def saved(user):
    return tomllib.loads(user.settings.read_text("utf-8-sig"))


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ((), {"projects": {"~/src/app": {"allow_read": ["~/src/other"]}}}),
        (("--write",), {"projects": {"~/src/app": {"allow_write": ["~/src/other"]}}}),
        (("--global",), {"allow_read": ["~/src/other"]}),
    ],
)
def test_it_adds_the_path_once(user, options, settings):
    assert user.command("allow", "../other", *options).stdout.startswith("Allowed: reading")
    assert user.command("allow", "~/src/other/", *options).stdout.startswith("Already allowed")
    assert saved(user) == settings


def test_from_a_subdirectory_the_project_is_the_work_tree(user):
    user.write("src/app/.git/HEAD")
    user.command("allow", "../../other", cwd=user.root / "lib")
    assert saved(user) == {"projects": {"~/src/app": {"allow_read": ["~/src/other"]}}}


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_comments_and_the_form_of_the_file_are_kept(user, start, newline):
    user.configure(start + COMMENTED.replace("\n", newline))
    user.command("allow", "../other")
    edited = COMMENTED.replace("manuals\n", 'manuals\n    "~/src/other",\n')
    assert user.settings.read_bytes().decode() == start + edited.replace("\n", newline)


@pytest.mark.parametrize("options", [(), ("--global",)])
@pytest.mark.parametrize(
    "text",
    [
        COMMENTED,
        "# only a comment",
        "[defaults]\ntemp = false",
        'projects = {"/a" = {unknown = "deny"}}',
        'projects = {"~/src/app" = {unknown = "deny"}}',
        'projects."~/src/app".unknown = "deny"\nprojects."/a".unknown = "deny"',
        'projects."/a".unknown = "deny"\nunknown = "ask"',
        '[projects."/a"]\n[defaults]\ntemp = false\n[projects."/b"]',
        '[projects."~/src/app".defaults]\ntemp = false',
    ],
)
def test_any_layout_gains_the_allowance_and_nothing_else(user, text, options):
    user.configure(text)
    wanted = tomllib.loads(text)
    table = wanted if options else wanted.setdefault("projects", {}).setdefault("~/src/app", {})
    table.setdefault("allow_write", []).append("~/src/other")
    assert user.command("allow", "../other", "--write", *options).stderr == ""
    assert saved(user) == wanted


def test_a_symlinked_file_stays_a_symlink(user):
    target = user.write("dotfiles/gate.toml", "# mine\n")
    user.settings.parent.mkdir(parents=True)
    user.settings.symlink_to(target)
    user.command("allow", "/srv/a", "--global")
    assert (user.settings.is_symlink(), target.read_text()) == (True, '# mine\nallow_read = ["/srv/a"]\n')


@pytest.mark.parametrize(
    ("text", "path", "cause"),
    [
        ("unknown = ", "/a", "is not valid TOML"),
        ("", "/a/$NAME", "has a variable"),
        ("", "", "is not a path"),
    ],
)
def test_a_bad_file_or_path_is_refused(user, text, path, cause):
    user.configure(text)
    run = user.command("allow", path)
    assert (run.returncode, run.stderr.count("\n"), user.settings.read_text()) == (2, 1, text)
    assert cause in run.stderr


def test_it_warns_that_a_denial_still_wins(user):
    user.configure('deny = ["~/src/other"]')
    assert "is in `deny`, which wins" in user.command("allow", "../other/notes.txt").stderr


@pytest.mark.programs
def test_edits_at_the_same_time_all_arrive(user):
    paths = [f"/srv/{number}" for number in range(6)]
    with ThreadPoolExecutor(len(paths)) as pool:
        list(pool.map(lambda path: user.run("allow", path, "--global"), paths))
    assert sorted(saved(user)["allow_read"]) == paths


def test_exec_and_patterns_are_saved_and_listed_with_their_source(user):
    assert user.command("allow", "--list").stdout.startswith("No allowance holds in")
    user.command("allow", "../other/run.sh", "--exec")
    assert user.command("allow", "$HOME/src/*/README.md", "--global").stderr == ""
    assert [line.split(None, 2) for line in user.command("allow", "--list").stdout.splitlines()] == [
        ["allow_read", "~/src/*/README.md", "~/.config/permgate/config.toml"],
        ["allow_exec", "~/src/other/run.sh", "~/.config/permgate/config.toml, for this project"],
    ]
    commands = ("../other/run.sh", "cat ../other/README.md", "rm ../other/run.sh")
    assert user.actions(*commands) == ["pass", "pass", "ask"]


def test_removing_takes_out_only_that_entry_however_it_is_spelled(user):
    user.configure(
        COMMENTED.replace("manuals\n", 'manuals\n    "../other",\n') + 'allow_write = ["~/src/other"]'
    )
    user.command("allow", "--remove", "~/src/other", "--write")
    assert user.actions("cat ../other/a", "touch ../other/a") == ["pass", "ask"]
    assert user.command("allow", "--remove", "../other/").stdout.startswith("No longer allowed")
    assert user.settings.read_text().startswith(COMMENTED)


def test_removing_what_is_allowed_everywhere_takes_global(user):
    user.configure('allow_read = ["/srv/a"]')
    run = user.command("allow", "--remove", "/srv/a")
    assert (run.returncode, "add --global" in run.stderr) == (2, True)
    assert user.command("allow", "--remove", "/srv/a", "--global").returncode == 0
    assert saved(user) == {"allow_read": []}


@pytest.mark.parametrize("arguments", [(), ("--remove",), ("--list", "a"), ("--list", "--remove")])
def test_wrong_usage_is_refused(user, arguments):
    run = user.command("allow", *arguments)
    assert (run.returncode, "permgate allow --help" in run.stderr) == (2, True)
