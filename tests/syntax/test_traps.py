"""Snippets that tree-sitter-bash misreads, each run in real bash and compared."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import permgate

TRAPS = json.loads(Path(__file__).with_name("traps.json").read_text())
GIVEN_UP = {
    "for i in a; { cd a; }",
    "f() for i in 1; do cd a; done",
    "cat (a)",
    "cat a;; cat",
    "cat; }",
    "fi",
    "{ }",
    "cat | ! cat",
    "cat >#a\ncd a",
}
# Here a redirect or an expansion fails, or there are no arguments to loop over.
NEVER_CALLED = {"cat > a/$u/$v.txt", 'cat "${a.b}"', "cat $((10#$u+1))", "for i do cat; done"}
# Each call goes to a file of its own, since the stages of a pipeline run at once.
HARNESS = r"""
cat() { printf '%s\0' "$PWD" "$@" >"$LOG/$BASHPID-$((++calls))"; [[ $OUTCOME == succeed ]]; }
trap 'wait; printf %s "$PWD" >"$LOG/../final"' EXIT
"""
VARIABLES = {"u": "U", "v": "V", "w": "W", "a": "0", "b": "1"}


def run_in_bash(snippet, top, env):
    calls, final = set(), set()
    for outcome in ("succeed", "fail"):
        log = top / outcome
        log.mkdir()
        settings = {**env, "PATH": os.environ["PATH"], "LOG": str(log), "OUTCOME": outcome}
        command = ["bash", "--norc", "-c", HARNESS + snippet]
        subprocess.run(
            command, cwd=top / "tree/p", env=settings, stdin=subprocess.DEVNULL, capture_output=True
        )
        calls |= {tuple(file.read_bytes().decode().split("\0")[:-1]) for file in log.iterdir()}
        final.add((top / "final").read_text())
    return calls, final


def fits(call, command, snippet):
    """A word that permgate can't know stands as written, and may be any number of words."""
    cwd, *operands = call
    known = [word for word in command.argv[1:] if not (word in snippet and set(word) & set("$`("))]
    is_whole = len(known) == len(command.argv) - 1
    same_words = operands == list(command.argv[1:]) or (not is_whole and set(known) <= set(operands))
    return cwd in command.cwds and same_words


@pytest.mark.programs
@pytest.mark.skipif(shutil.which("bash") is None, reason="needs bash")
@pytest.mark.parametrize("snippet", TRAPS, ids=ascii)
def test_a_trap_is_read_as_bash_reads_it_or_is_unknown(snippet, tmp_path):
    top = tmp_path.resolve()
    tree = top / "tree"
    for directory in ("p/a/b", "p/b"):
        (tree / directory).mkdir(parents=True)
    for file in ("f", "p/f"):
        (tree / file).touch()
    before = set(tree.rglob("*"))
    env = {**VARIABLES, "HOME": str(tree)}
    analysis = permgate.analyze(snippet, tree, cwd=tree / "p", env=env)
    is_given_up = any("can't read the syntax" in access.reason for access in analysis.accesses)
    assert is_given_up == (snippet in GIVEN_UP)
    if is_given_up:
        assert analysis.verdict == "unknown"
        return

    calls, final = run_in_bash(snippet, top, env)
    cats = [command for command in analysis.commands if command.argv[0] == "cat" and command.cwds]
    assert [call for call in calls if not any(fits(call, command, snippet) for command in cats)] == []
    assert final <= set(analysis.final_cwds)
    written = {path for access in analysis.accesses if access.kind == "write" for path in access.paths}
    assert {str(path) for path in set(tree.rglob("*")) - before} <= written
    if "${u:-" not in snippet and snippet not in NEVER_CALLED:  # `u` is set, so bash skips its default
        assert [command for command in cats if not any(fits(call, command, snippet) for call in calls)] == []
