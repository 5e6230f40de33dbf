"""The context that a recorded call is judged in."""

import pytest

import permgate
from tests.transcripts.sessions import SESSIONS, Claude, calls_in, plain_session, write


def outside(tmp_path, root, *commands):
    file = write(tmp_path / "s.jsonl", plain_session(*commands, root=root))
    return [
        [path for each in accesses for path in each.outside_paths] for accesses in calls_in(file, "accesses")
    ]


@pytest.mark.parametrize("home", ["/Users/bob", "/home/bob"])
def test_another_machine_has_its_own_home(tmp_path, home):
    assert outside(tmp_path, f"{home}/app", "cat ~/x", "cat $HOME/app/x") == [[f"{home}/x"], []]


@pytest.mark.parametrize("folder", [".claude", ".pi/agent", ".qwen", ".config/opencode", ".agents"])
def test_a_root_outside_any_home_takes_the_one_where_its_client_lives(tmp_path, folder):
    assert outside(tmp_path, "/no-such/app", "cat ~/x", f"cat /home/ci/{folder}/skills/a")[0] == [
        "/home/ci/x"
    ]


@pytest.mark.parametrize("root", ["/tmp/no-such-app", "/private/tmp/no-such-app"])
def test_macos_aliases_name_the_same_directory(tmp_path, root):
    assert outside(tmp_path, root, "cat /tmp/no-such-app/x /private/tmp/no-such-app/y") == [[]]


def test_paths_from_another_machine_stay_as_typed(tmp_path):
    assert outside(tmp_path, "/Users/bob/app", "cat /etc/hosts /private/var/x") == [["/etc/hosts", "/var/x"]]


def test_a_root_that_is_here_has_its_symlinks_followed_but_no_cd_fails(tmp_path, repository, scratch_home):
    root = repository("app")
    (root / "out").symlink_to(scratch_home / "notes")
    assert outside(tmp_path, root, "cat out/x", "cd removed-since; cat ../x") == [
        [f"{scratch_home}/notes/x"],
        [],
    ]


def test_set_e_does_not_stop_a_command_of_claude_code(tmp_path):
    for client in ("claude", "codex"):
        write(tmp_path / f"{client}.jsonl", SESSIONS[client]("set -e; false; cat ../x"))
    assert calls_in(tmp_path, "client", "verdict") == [("claude", "escape"), ("codex", "inside")]


def test_the_user_s_settings_apply_and_a_fault_in_them_stops_the_run(tmp_path, scratch_home):
    file = write(tmp_path / "s.jsonl", Claude().running("cat ~/docs/a", "cat ~/keys/a", "cat ~/b"))
    settings = write(scratch_home / ".config/permgate/config.toml", [])
    settings.write_text('allow_read = ["~/docs"]\ndeny = ["~/keys"]')
    assert calls_in(file, "decision") == ["pass", "deny", "ask"]
    settings.write_text("deny = 5")
    with pytest.raises(ValueError, match=r"config\.toml"):
        permgate.lint(file)


def test_a_fault_in_one_project_s_settings_skips_only_that_project(tmp_path, repository):
    broken, sound = repository("broken"), repository("sound")
    (broken / ".permgate.toml").write_text("deny = 5")
    file = write(tmp_path / "s.jsonl", plain_session("ls", root=broken) + plain_session("ls", root=sound))
    report = permgate.lint(file, all_calls=True)
    assert [call.root for call in report.calls] == [str(sound)]
    assert report.skipped[0].reason.startswith(f"{broken}/.permgate.toml")
