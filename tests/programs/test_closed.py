"""Every option of every closed program, under strace. Only what the policy would approve is run."""

import shlex
import shutil

import pytest

from permgate.programs.catalog.closed import TABLE, closed_entry
from tests.differential.sealed import Sealed

NAMES = [name for name in TABLE.stanzas if closed_entry(name).role not in ("shared", "group")]
BUILTINS = ": cd pushd popd exit return break continue shift wait set read export type command"
OPERANDS = {
    "set": "-eu", "read": "x", "export": "LC_ALL=C", "which": "ls", "type": "ls", "command -v": "ls",
    "command": "ls", "timeout": "5 ls", "nice": "ls", "env": "ls", "xargs": "echo",
    "bash -c": "ls", "sh -c": "ls",
    "printf": "%s a", "sed": "-e p a.txt", "awk": "1 a.txt", "jq": ". a.txt", "tr": "a b",
    "seq": "2", "sleep": "0", "expr": "1",
    "chmod": "+x a.txt", "git config": "user.name", "git symbolic-ref": "HEAD",
    **dict.fromkeys(("gh api", "gh api -X GET", "gh api --method GET"), "user"),
    **dict.fromkeys(("grep", "egrep", "fgrep", "rg", "git grep"), "line a.txt"),
    **dict.fromkeys(("cp", "mv", "cmp", "diff", "comm", "join"), "a.txt b.txt"),
    **dict.fromkeys(("git ls-tree", "git cat-file", "git rev-list", "git diff-tree", "git shortlog"), "HEAD"),
}  # fmt: skip
# A value that names a file outside shows an option which opens a path that the catalog doesn't report.
VALUES = ("1", "../outside/probe")


def commands_for(name):
    entry = closed_entry(name)
    spellings = [""]
    for option, mark in entry.options.items():
        spellings += [] if mark == "=" else [option]
        spellings += [f"{option} {value}" for value in VALUES] if mark == "=" else []
        spellings += [f"{option}{value}" for value in VALUES] if mark == "*" else []
        spellings += [f"{option}={VALUES[1]}"] if option.startswith("--") and mark != "=" else []
    operands = [OPERANDS[name]] if name in OPERANDS else ["", "a.txt"]
    words = shlex.join(name.split())
    if name.startswith("gh "):
        # It is slow to start, and with no login it stops before it uses an operand or a value.
        operands, spellings = operands[:1], [each for each in spellings if not each.endswith(" 1")]
    if name == "find":
        return [f"find src {spelling}" for spelling in spellings]
    return [f"{words} {spelling} {each}" for spelling in spellings for each in operands] + [
        f"{words} {VALUES[1]}"
    ]


@pytest.fixture(scope="module")
def sealed(tmp_path_factory):
    return Sealed(tmp_path_factory.mktemp("closed").resolve())


@pytest.mark.programs
@pytest.mark.parametrize("name", NAMES)
def test_no_option_runs_connects_or_touches_more_than_is_reported(name, sealed):
    program = name.split()[0]
    if not (shutil.which("strace") and (program in BUILTINS.split() or shutil.which(program))):
        pytest.skip(f"needs strace and {program}")
    approved = [analysis for command in commands_for(name) if (analysis := sealed.approved(command))]
    assert approved
    assert sealed.violations(approved) == []


@pytest.mark.parametrize("name", TABLE.stanzas)
def test_a_stanza_has_only_known_words(name):
    entry = closed_entry(name)
    assert entry.role in ("reads", "edits", "group", "wrapper", "shared")
    assert set(entry.lines) <= {"options", "operands", "refuse", "files", "style"}
    assert set(entry.style) <= {"text", "words", "ordered", "duration", "harmless"}
    assert all(option.startswith("-") for option in entry.options)
