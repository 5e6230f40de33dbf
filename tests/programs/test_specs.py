"""The cases in specs/, which start in the root of `tests.world`.

A case is a command, then `=` and all that it does outside the root: `inside`, `unknown`, or a list such
as `read ~/notes.txt, write ~/other`. A command after `$` is harmless, and is also run for real. One
after `%` is never run.
"""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

import permgate
from tests.programs.tracing import can_trace, trace

CASE = re.compile(r"(?ms)^([$%]) (.*?)\s+= (inside|unknown|(?:read|write|use|exec|chdir) .*?)$")
# Programs look for these in each directory above their own.
SETTINGS = ("~/.git", "~/.ignore", "~/.rgignore", "~/.jj", "~/package.json")


class Case(NamedTuple):
    command: str
    expected: frozenset
    runs: bool


def cases():
    for file in sorted(Path(__file__).with_name("specs").glob("*.txt")):
        text = file.read_text()
        found = list(CASE.finditer(text))
        assert len(found) == len(re.findall(r"(?m)^[$%] ", text)), f"a case in {file.name} has no result"
        for case in found:
            yield Case(case[2], frozenset(case[3].split(", ")) - {"inside"}, case[1] == "$")


CASES = list(cases())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.command)
def test_a_command_does_exactly_this_outside(case, unchanged_world):
    world = unchanged_world
    accesses = world.analyze(case.command).accesses
    found = {f"{access.kind} {world.short(path)}" for access in accesses for path in access.outside_paths}
    assert found | {"unknown" for access in accesses if access.open_ended} == case.expected


@pytest.mark.programs
@pytest.mark.parametrize("case", [case for case in CASES if case.runs], ids=lambda case: case.command)
def test_the_real_programs_agree(case, world, scratch_home):
    programs = {command.argv[0] for command in world.analyze(case.command).commands} - {"cd"}
    if not can_trace() or not all(map(shutil.which, programs)):
        pytest.skip(f"needs {' '.join(programs)} and a working strace")

    named, errors = trace(case.command, world.root, scratch_home, world.top / "log")

    resolved = [(world.short(os.path.realpath(path)), changes) for path, changes in named]
    outside = {
        (path, changes)
        for path, changes in resolved
        if path.startswith("~/") and not Path(path).is_relative_to("~/proj")
        if changes or not path.startswith(SETTINGS)
    }
    expected = [use.split(" ", 1) for use in case.expected]
    for kind, path in expected:
        uses = {changes for other, changes in outside if Path(other).is_relative_to(path)}
        assert uses, f"{path} is never touched: {errors!r}"
        if kind in ("read", "write"):
            assert any(uses) == (f"write {path}" in case.expected), errors
    # A program that writes may also make a backup or a temporary file, which the command doesn't name.
    if not any(kind == "write" for kind, _ in expected):
        reported = tuple(path for _, path in expected)
        assert {path for path, _ in outside if not path.startswith(reported)} == set()


def test_the_system_is_known_only_with_this_machines_disk(unchanged_world):
    world = unchanged_world
    command = f'case "$(uname -s)" in {os.uname().sysname}) cat ../a;; *) cat ../b;; esac'

    def outside(**options):
        accesses = world.analyze(command, **options).accesses
        return {world.short(path) for access in accesses for path in access.outside_paths}

    assert (outside(), outside(filesystem=False)) == ({"~/a"}, {"~/a", "~/b"})


def test_cargo_cleans_the_folder_that_the_shell_inherits(unchanged_world, monkeypatch):
    monkeypatch.setenv("CARGO_TARGET_DIR", "/srv/builds")

    def outside(command):
        accesses = permgate.analyze(command, unchanged_world.root).accesses
        return [(access.kind, *access.outside_paths) for access in accesses if access.outside_paths]

    assert (outside("cargo clean"), outside("cargo clean -n; cargo build")) == (
        [("write", "/srv/builds")],
        [],
    )
