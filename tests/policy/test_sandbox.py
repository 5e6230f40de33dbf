"""`Policy.sandbox`: the policy as three lists of paths."""

import os

import pytest

import permgate


def access(user, *names, policy=None):
    """Say what a sandbox with the lists would let a command do with each path, from the home directory."""
    sandbox = (policy or permgate.Policy.load(user.root)).sandbox()

    def is_in(tops, name):
        return any((user.home / name).is_relative_to(top) for top in tops)

    lists = {"none": sandbox.unreadable, "read": sandbox.read_only, "write": sandbox.writable}
    return [next((word for word, tops in lists.items() if is_in(tops, name)), "read") for name in names]


def notes(user):
    return "\n".join(permgate.Policy.load(user.root).sandbox().notes)


def link_work_tree(user):
    user.write("src/app/.git/worktrees/side/gitdir", f"{user.home}/src/side/.git\n")
    user.write("src/app/.git/worktrees/side/commondir", "../..\n")
    return user.write("src/side/.git", f"gitdir: {user.root}/.git/worktrees/side\n").parent


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *(
            (name, "write")
            for name in ("src/app/a", "src/app/.claude/skills/a", "src/app/.github/workflows/a")
        ),
        *((name, "write") for name in (".npm/_cacache/a", ".cache/pip/a", ".cargo/registry/a", "/var/tmp/a")),
        *((name, "read") for name in ("a", "src/other/a", ".bashrc", ".gitconfig", "/etc/hosts", ".cache/a")),
        *((name, "read") for name in (".local/bin/a", ".cargo/bin/a", ".npm/_npx/a", ".nvm/a", "go/bin/a")),
        *(
            (f"src/app/{name}", "read")
            for name in (".permgate.toml", ".permgate/programs/a", ".codex/hooks.json")
        ),
        *(
            (name, "none")
            for name in (".ssh/id_rsa", ".aws/config", ".netrc", ".codex/auth.json", "/etc/shadow")
        ),
    ],
)
def test_with_no_settings(user, name, expected):
    assert access(user, name) == [expected]


def test_the_lists_hold_only_plain_absolute_paths(user):
    user.configure('deny = ["**/.env", "{a,b}.key"]\ndeny_write = ["*.lock"]\nallow_write = ["~/out/*"]')
    *lists, _ = permgate.Policy.load(user.root).sandbox()
    paths = [path for each in lists for path in each]
    assert [path for path in paths if path != os.path.abspath(path) or set(path) & set("*{")] == []
    assert f"{user.home}/.docker/config.json" not in lists[2]  # it lies in another
    assert access(user, "src/app/a.key", "src/app/b.key") == ["none", "none"]


def test_a_stricter_list_wins(user):
    user.configure(
        'allow_write = ["~/out", "~/kept/a", "~/hid/a"]\ndeny_write = ["~/kept"]\ndeny = ["~/hid"]'
    )
    assert access(user, "out/a", "kept/a", "hid/a") == ["write", "read", "none"]
    writable = permgate.Policy.load(user.root).sandbox().writable
    assert not {f"{user.home}/kept/a", f"{user.home}/hid/a"} & set(writable)
    assert "can't create ~/out" in notes(user)


def test_a_wide_allowance_opens_no_credential_and_none_of_permgates_files(user):
    user.configure('allow_write = ["~"]')
    names = (
        "a",
        ".ssh/config",
        ".config/permgate/config.toml",
        ".local/state/permgate/a",
        ".claude/settings.json",
    )
    assert access(user, *names) == ["write", "none", "read", "read", "read"]


def test_an_allowance_opens_the_credential_that_it_names(user):
    user.write(".ssh/known_hosts"), user.write(".ssh/id_rsa")
    user.configure('allow_read = ["~/.aws", "~/.ssh/known_hosts"]\nallow_write = ["~", "~/.kube"]')
    names = ".aws/config", ".ssh/known_hosts", ".ssh/id_rsa", ".ssh/authorized_keys", ".kube/config"
    assert access(user, *names) == ["read", "read", "none", "read", "write"]


def test_a_pattern_covers_the_files_that_exist_less_its_exceptions(user):
    names = [
        f"src/app/{name}" for name in (".env", "a/b/.ENV.local", ".env.example", "keys/a", "keys/README")
    ]
    for name in names:
        user.write(name)
    user.configure('deny = ["**/.env*", "!**/.env.example", "keys", "!keys/README"]')
    assert access(user, *names) == ["none", "none", "write", "none", "write"]
    assert "covers only the files that exist now: **/.env*" in notes(user)
    assert "~/src/app/keys holds an exception" in notes(user)


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("**/*.[ch]", "a/b.c"),
        ("*/[id]", "a/[id]"),
        ("**/Caf\u00e9?", "cafe\u0301s"),
        ("*/keys/**", "a/keys/b"),
    ],
)
def test_the_search_finds_what_the_hook_would_refuse(user, pattern, name):
    user.write(f"src/app/{name}")
    user.configure(f'deny = ["{pattern}"]')
    assert access(user, f"src/app/{name}", "src/app/lib/main.py") == ["none", "write"]


def test_entries_reach_work_trees_and_allowances(user):
    link_work_tree(user)
    user.write("src/side/a/.env"), user.write("src/other/.env")
    user.configure('deny = ["**/.env"]\ndeny_write = ["vendor"]\nallow_read = ["../other"]')
    names = "src/side/a/.env", "src/other/.env", "src/side/vendor/a", "src/side/a/b"
    assert access(user, *names) == ["none", "none", "read", "write"]


@pytest.mark.parametrize("is_linked", [False, True])
def test_git_can_commit_but_not_be_made_to_run_code(user, is_linked):
    side = link_work_tree(user)
    user.write("src/app/.git/modules/lib/config")
    policy = permgate.Policy.load(side if is_linked else user.root)
    opened = [f"src/app/.git/{name}" for name in ("objects/a", "worktrees/side/index")]
    closed = [f"src/app/.git/{name}" for name in ("hooks/a", "config", "worktrees/side/commondir")]
    closed += ["src/app/.git/modules/lib/config", "src/side/.git"]
    assert access(user, *opened, *closed, policy=policy) == ["write"] * 2 + ["read"] * 5
    assert access(user, "src/app/a", policy=policy) == ["read" if is_linked else "write"]


def test_a_planted_link_opens_nothing(user):
    user.write("src/app/.git/HEAD"), user.write("out/real/a")
    (user.root / ".git/worktrees").mkdir()
    (user.root / ".git/worktrees/forged").symlink_to(user.home)
    (user.home / "out/link").symlink_to(user.home / "src/other")
    user.configure('allow_write = ["~/out/*"]')
    writable = permgate.Policy.load(user.root).sandbox().writable
    assert [path for path in writable if "worktrees" in path or "/out/" in path or "other" in path] == [
        f"{user.home}/out/real"
    ]


def test_a_guarded_link_is_held_by_its_target(user):
    (user.root / ".env").symlink_to(user.write("vault/env"))
    user.configure('deny = ["**/.env"]')
    assert access(user, "vault/env") == ["none"]
    assert "replace the link ~/src/app/.env" in notes(user)


def test_the_temp_folder_is_writable_unless_it_holds_the_project(user, monkeypatch):
    for name, expected in (("scratch", "write"), ("src", "read")):
        monkeypatch.setenv("TMPDIR", str(user.write(f"{name}/a").parent))
        assert access(user, f"{name}/a") == [expected]


def test_strict_leaves_only_the_root(user):
    user.configure('allow_write = ["~/out"]')
    assert permgate.Policy.load(user.root, strict=True).sandbox().writable == (str(user.root),)


def test_an_untrusted_project_widens_nothing(user):
    user.write("src/app/.permgate.toml", 'allow_write = ["~/out", "~/.ssh"]\ndeny_write = ["lib"]')
    assert access(user, "out/a", ".ssh/a", "src/app/lib/a") == ["read", "none", "read"]


def test_allowing_counts_and_an_approval_does_not(user):
    policy = permgate.Policy.load(user.root).allowing(write=["~/out"])
    policy = policy.approving(policy.decide(permgate.analyze("cat ~/.netrc > ../other/a", user.root)).grants)
    assert access(user, "out/a", "src/other/a", ".netrc", policy=policy) == ["write", "read", "none"]


def test_the_notes_name_what_only_the_hook_holds(user):
    user.configure('ask = ["infra"]\nask_write = ["docs"]\nmode = "audit"')
    assert "`ask`: infra, docs." in notes(user)
    assert "let the hook pass them" in notes(user)


def test_a_search_that_is_cut_short_says_so(user, monkeypatch):
    monkeypatch.setattr("permgate.policy.sandbox.MOST_NAMES", 1)
    user.configure('deny = ["**/.env"]')
    assert "deep files may be missed" in notes(user)


def test_from_settings_looks_at_a_root_that_is_on_this_disk(user):
    user.write("src/app/a/.env")
    policy = permgate.Policy.from_settings({"deny": ["**/.env"], "allow_write": ["~/out"]}, user.root)
    assert access(user, "src/app/a/.env", "out/a", ".ssh/a", policy=policy) == ["none", "write", "none"]


def test_from_settings_for_another_machine():
    settings = {"deny": ["**/.env", "keys"], "deny_write": ["vendor"], "allow_write": ["~/out"]}
    sandbox = permgate.Policy.from_settings(settings, "/srv/no/app", home="/home/far").sandbox()
    assert {"/srv/no/app", "/home/far/out", "/tmp"} <= set(sandbox.writable)
    assert {"/srv/no/app/vendor", "/srv/no/app/.permgate.toml"} <= set(sandbox.read_only)
    assert {"/srv/no/app/keys", "/home/far/.ssh"} <= set(sandbox.unreadable)
    assert any("no disk to search: **/.env" in note for note in sandbox.notes)
