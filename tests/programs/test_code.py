"""What code in other languages does, beyond the kinds and paths that specs/ pins."""

import pytest

import permgate

REMOVING_THE_ROOT = [
    """python3 -c 'import shutil; shutil.rmtree(".")'""",
    """node -e 'fs.rmSync(".", {recursive: true})'""",
    """ruby -e 'FileUtils.rm_rf(".")'""",
    """ruby -e 'FileUtils.mv(".", "build/gone")'""",
    """perl -MFile::Path=remove_tree -e 'remove_tree(".")'""",
]


@pytest.mark.parametrize("command", REMOVING_THE_ROOT)
def test_removing_the_root_asks_in_every_language(command, world, scratch_home):
    policy = permgate.Policy.load(world.root)
    assert policy.decide(world.analyze(command)).action == "ask"
    assert policy.decide(world.analyze(command.replace('"."', '"docs"'))).action == "pass"


def test_a_test_file_that_node_is_given_is_followed(world):
    (world.root / "tests/a.test.js").write_text("require('node:test')('a', () => fs.rmSync('../a'))")
    assert world.analyze("node --test tests/a.test.js").external_paths == (f"{world.home}/a",)


def test_an_unknown_function_does_not_use_the_paths_of_the_project(world):
    """`.env` may be in a list of names to skip, so it is not held against a `deny`."""
    accesses = world.analyze("""python3 -c 'import frob; frob.skip(".env", "src/main.py")'""").accesses
    assert [path for access in accesses for path in access.paths] == []


def test_a_windows_drive_that_holds_the_root_is_inside():
    def outside(path):
        command = f"cmd.exe /c 'del {path}'"
        return permgate.analyze(command, root="/mnt/d/app", filesystem=False).external_paths

    assert (outside(r"D:\app\a"), outside(r"D:\other")) == ((), ("/mnt/d/other",))
