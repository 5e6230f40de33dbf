"""The cases in `specs/`: `$ command`, `> more lines`, then the verdict and the outside paths."""

import re
import shutil
from pathlib import Path

import pytest

from permgate.paths import within
from tests.differential.oracle import Oracle

CASES = [
    pytest.param(
        command.replace("\n> ", "\n"),
        expected.split(),
        "zsh" if file.stem == "zsh" else "bash",
        id=f"{file.stem}: {command}",
    )
    for file in sorted(Path(__file__).with_name("specs").glob("*.txt"))
    for command, expected in re.findall(r"(?m)^\$ (.*(?:\n> .*)*)\n  (.+)", file.read_text())
]


@pytest.fixture(scope="module")
def oracles(tmp_path_factory):
    return {shell: Oracle(tmp_path_factory.mktemp(shell).resolve(), shell) for shell in ("bash", "zsh")}


@pytest.mark.parametrize(("command", "expected", "shell"), CASES)
def test_permgate_gives_the_verdict_and_the_paths(command, expected, shell, oracles):
    oracle = oracles[shell]
    analysis = oracle.world.analyze(command, shell=shell)
    assert [analysis.verdict, *sorted(map(oracle.world.short, analysis.external_paths))] == expected


@pytest.mark.programs
@pytest.mark.parametrize(
    ("command", "expected", "shell"), [case for case in CASES if case.values[1] != ["unknown"]]
)
def test_the_real_shell_agrees(command, expected, shell, oracles):
    if shutil.which(shell) is None:
        pytest.skip(f"needs {shell}")
    oracle = oracles[shell]
    used = oracle.explore(command)
    paths = {path for _, path in used.reads} | used.writes | used.directories
    outside = [path for path in paths if not within(str(oracle.world.root), path)]
    assert sorted(map(oracle.world.short, outside)) == expected[1:]
