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
