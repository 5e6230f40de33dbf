"""What the specs can't show: spans, odd text and very long scripts."""

import random
import shlex

import pytest

import permgate
from permgate.programs import builtin_catalog
from tests.programs.examples import EXAMPLES
from tests.programs.test_specs import CASES

# Each takes code, and the last text makes it write outside.
READERS = {
    "sed -n": "\nw ../x",
    "awk": '\n{ print > "../x" }',
    "python3 -c": "\nopen('../x', 'w')",
    "node -e": "\nfs.writeFileSync('../x', '')",
    "perl -e": ";\nunlink '../x'",
    "ruby -e": "\nFile.write('../x', '')",
    "pwsh -c": "\nRemove-Item ../x",
    "psql -c": "\ncopy t to '../x'",
    "sqlite3 a.db": "\n.output ../x",
    "apply_patch": "\n*** Add File: ../x",
}


def analyze(command):
    return permgate.analyze(command, root="/home/dev/project", env={"HOME": "/home/dev"}, filesystem=False)


@pytest.mark.parametrize(
    ("command", "word"),
    [
        ("sed -n '1p;w ../x' a", "../x"),
        ("""awk '{ print > "../x" }' a""", '"../x"'),
        ("""python3 -c 'print("é"); open("../x")'""", '"../x"'),
        ("python3 - <<END\nimport os\np = '../x'\nos.remove(p)\nEND", "p"),
        ("""node -e 'fs.rmSync("../x")'""", '"../x"'),
        ("apply_patch <<END\n*** Begin Patch\n*** Add File: ../x\nEND", "../x"),
    ],
)
def test_a_finding_points_into_the_script(command, word):
    (access,) = [access for access in analyze(command).accesses if access.verdict == "escape"]
    assert (access.word, access.paths) == (word, ("/home/dev/x",))


@pytest.mark.parametrize(
    ("program", "filler"),
    [
        ("sed -n", "s/[w]/e/;"),
        ("awk", "{ print $1 }\n"),
        ("python3 -c", "text = 'a long line of an edit that is made with Python' + name\n"),
        ("node -e", 'console.log("a");\n'),
        ("perl -e", "s/a/b/;\n"),
        ("ruby -e", 'puts "a"\n'),
        ("pwsh -c", "Write-Host a\n"),
        ("psql -c", "insert into t values ('a/b');\n"),
        ("sqlite3 a.db", "select 1;\n"),
        ("apply_patch", "+a line\n"),
    ],
)
def test_a_path_at_the_end_of_a_long_script_is_found(program, filler):
    script = filler * (200_000 // len(filler)) + READERS[program]
    assert analyze(f"{program} {shlex.quote(script)}").external_paths == ("/home/dev/x",)


def test_python_that_would_take_too_long_to_follow_is_unknown():
    functions = "".join(f"def f{n}(p): f{n + 1}(p); f{n + 1}(p)\n" for n in range(40))
    (access,) = analyze(f"python3 -c 'import os\n{functions}f0(1)'").accesses
    assert (access.verdict, "too long" in access.reason) == ("unknown", True)


def test_a_warning_about_the_inline_code_is_not_shown(recwarn):
    assert analyze(r"""python3 -c 'open("../\d")'""").external_paths == ("/home/dev/\\d",)
    assert list(recwarn) == []


def test_no_damaged_argument_makes_a_handler_raise():
    """Each argument of each case is cut, spliced or given a run-time value."""
    chance = random.Random(1)
    commands = [case.command for case in CASES] + [str(example) for example in EXAMPLES]
    argvs = [command.argv for text in commands for command in analyze(text).commands]
    handled = 0
    for program, *words in argvs * 3:
        if not words or builtin_catalog().find_program(program) is None:
            continue
        spelled = [shlex.quote(word) for word in words]
        at = chance.randrange(len(words))
        start, end = (chance.randrange(len(words[at]) + 1) for _ in range(2))
        middle = chance.choice(["", '"$X"', "'['", "'\\'", "'\"'", "'('", "$$", " "])
        spelled[at] = shlex.quote(words[at][:start]) + middle + shlex.quote(words[at][end:])
        analysis = analyze(" ".join([program, *spelled[: chance.choice([at + 1, len(words)])]]))
        assert [access.reason for access in analysis.accesses if "internal" in access.reason] == []
        handled += 1
    assert handled > 2_000
