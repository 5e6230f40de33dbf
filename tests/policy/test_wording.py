"""Reasons and warnings that tell two close cases apart."""

import permgate


def test_a_removal_says_whether_it_is_the_root_or_holds_it(user):
    assert f"{user.root}, the project root" in user.decide("rm -rf ../app").reason
    assert f"which holds the project root {user.root}" in user.decide("rm -rf ~/src").reason


def test_an_allowed_path_with_an_unknown_end_is_said_to_be_partly_unknown(user):
    user.configure('allow_read = ["/srv/logs"]')
    assert "which is partly known only at run time" in user.decide('cat "/srv/logs/$NAME"').reason


def test_a_table_for_another_project_in_a_projects_file_is_ignored_and_reported(user):
    file = user.write("src/app/.permgate.toml", '[projects."~/src/app"]\nallow_read = ["/srv/a"]')
    [warning] = permgate.Policy.load(user.root).warnings
    assert warning.startswith(f"{file}: projects is ignored")
    assert user.actions("cat /srv/a") == ["ask"]


def test_a_file_that_was_never_trusted_is_not_said_to_have_changed(user):
    user.write("src/app/.permgate.toml", 'allow_read = ["/srv/a"]')
    [warning] = permgate.Policy.load(user.root).warnings
    assert "settings are not trusted" in warning


def test_emptying_a_temp_directory_is_called_that(user, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(user.home / "src/other"))
    assert "all that is in a temp directory" in user.decide("rm -r ../other/*").reason
