"""What a program is taken to print covers what it really prints.

Each command in outputs.txt is harmless, and is run in `tests.world`, made a git repository. After `$`
its output must be bounded, and after `?` it must be left unknown.
"""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from permgate.programs import interpreter
from permgate.programs.tool import Tool
from permgate.programs.tools import tool_for
from permgate.values import ANY, BELOW, NAME, TOKEN, UNKNOWN_STREAM
from tests.programs.tracing import environment
from tests.world import World

CASES = re.findall(r"(?m)^([$?]) (.+)", Path(__file__).with_name("outputs.txt").read_text())
HOLES = {ANY: "(?s:.*)", NAME: "[^/\n]*", BELOW: "[^\n]*", TOKEN: "[^/\n]*"}
PREPARE = "git init -qb feature/x && git add . && git commit -qm one && git tag v1 && echo more >> README.md"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("world").resolve())
    subprocess.run(["sh", "-c", PREPARE], cwd=world.root, env=environment(world.home), check=True)
    return world


@pytest.fixture
def modelled(repository, monkeypatch):
    """Give what a program is told of its input, after `command |`."""
    streams = []

    def listen(invocation, host):
        streams.append(host.stdin)
        return UNKNOWN_STREAM

    def model(command):
        analysis = repository.analyze(f"{command} | dd")
        return streams[-1], {each.argv[0] for each in analysis.commands} - {"dd", "cd"}

    monkeypatch.setattr(
        interpreter, "tool_for", lambda title: Tool(listen) if title == "dd" else tool_for(title)
    )
    return model


def fits(real, model):
    """No hole but ANY may stand for a `..`, or for the `/` that starts a path."""
    parts = re.split(f"([{''.join(HOLES)}])", model)
    found = re.fullmatch(
        "".join(f"({HOLES[part]})" if part in HOLES else re.escape(part) for part in parts), real
    )
    if found is None:
        return False
    bounded = [text for hole, text in zip(parts[1::2], found.groups(), strict=True) if hole != ANY]
    return not any(".." in text.split("/") or text.startswith("/") for text in bounded)


@pytest.mark.programs
@pytest.mark.parametrize("command", [command for mark, command in CASES if mark == "$"])
def test_the_real_output_is_within_the_model(command, repository, modelled):
    stream, programs = modelled(command)
    assert ANY not in stream.lines()
    if not all(map(shutil.which, programs)):
        pytest.skip(f"needs {' '.join(programs)}")

    real = subprocess.run(
        ["bash", "-c", command],
        cwd=repository.root,
        env=environment(repository.home),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
    ).stdout

    assert real
    if stream.text is not None:
        assert fits(real, stream.text), (real, stream.text)
    else:
        lines = re.split("[\n\0]", real.rstrip("\n\0"))
        assert [line for line in lines if not any(fits(line, each) for each in stream.records)] == []


@pytest.mark.programs
@pytest.mark.parametrize("command", [command for mark, command in CASES if mark == "?"])
def test_output_that_could_be_anything_is_left_unknown(command, modelled):
    assert ANY in modelled(command)[0].lines()


@pytest.mark.parametrize(("real", "model"), [("../a", BELOW), ("/a", BELOW), ("a/b", NAME), ("b", "a")])
def test_the_comparison_can_fail(real, model):
    assert not fits(real, model)
