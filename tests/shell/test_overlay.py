"""What holds past the sizes at which the walk gives up precision, and in its blunter rules."""

import sys

import pytest

import permgate
from permgate.shell.state.changes import MOST_FILES

MANY = " ".join(f"f{number}" for number in range(MOST_FILES + 2))


def outside(world, command, **options):
    analysis = world.analyze(command, **options)
    return analysis.verdict, sorted(map(world.short, analysis.external_paths))


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        (
            f"rm {MANY} README.md; if [ -d README.md/x ]; then :; fi; cd README.md && cat ../../notes.txt",
            "escape",
        ),
        (f"touch {MANY} new; mkdir -p new; cd new; cat ../notes.txt", "escape"),
        ('while step; do echo -n ../; done | xargs -I% cat "docs/%x"', "unknown"),
        ('p="a .."; while step; do p="$p .."; done; cat ${p// //}', "escape"),
        ('p=a; while step; do p="x$p"; done; cat "$p"', "unknown"),
        ("while step; do pushd -n docs; done; dirs -c; cat README.md", "inside"),
    ],
    ids=lambda value: value[-50:],
)
def test_many_changes_or_rounds_lose_no_escape_and_reach_no_limit(command, verdict, world):
    analysis = world.analyze(command)
    assert (analysis.verdict, [each for each in analysis.accesses if each.doubt == "limit"]) == (verdict, [])


@pytest.mark.parametrize("kilobytes", [120, 250])
@pytest.mark.parametrize(
    ("command", "first", "rest"),
    [
        ("bash long.sh", "cat ../notes.txt", 'x="$a/b"; echo "$x"'),
        ("python3 long.py", 'open("../notes.txt")', 'x = len("hello") + 1'),
        ("node long.js", 'require("fs").readFileSync("../notes.txt")', 'x = f("hello") + 1'),
    ],
)
def test_the_harmless_rest_of_a_long_script_hides_no_escape(command, first, rest, kilobytes, world):
    (world.root / command.split()[1]).write_text(
        f"{first}\n" + f"{rest}\n" * (kilobytes * 1000 // (len(rest) + 1))
    )
    assert outside(world, command) == ("escape", ["~/notes.txt"])


def test_on_macos_a_glob_for_hidden_names_may_match_the_parent(world, monkeypatch):
    assert outside(world, "chmod -R u+x .*") == ("inside", [])
    monkeypatch.setattr(sys, "platform", "darwin")
    env = {"HOME": str(world.home), "FRESH": "so that no earlier start is reused"}
    assert outside(world, "chmod -R u+x .*", env=env) == ("escape", ["~"])
    assert outside(world, "bash -c 'chmod -R u+x .*'", env=env, shell="zsh") == ("escape", ["~"])
    assert outside(world, "chmod -R u+x .* .[!.]*", env=env, shell="zsh") == ("inside", [])


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ('G=$(go env GOPATH) && M=$G/pkg && ls "$M/a" || ls "$M"', ["/*/pkg/a", "/*/pkg"]),
        ('M=..; G=$(go env GOPATH) && M=$G/pkg && true || ls "$M"', ["~"]),
        ("G=$(go env GOPATH) && M=$G/pkg || cat ../notes.txt", ["~/notes.txt"]),
    ],
)
def test_a_look_up_holds_on_both_sides_of_a_fallback(command, result, world):
    analysis = world.analyze(command)
    assert [world.short(path) for path in analysis.external_paths] == result
    assert not any(access.open_ended for access in analysis.accesses)


def test_a_script_finds_itself_with_chained_modifiers_from_a_linked_directory(world):
    (world.root / "src/lib/run.zsh").write_text("cat ${0:A:h:h:h:h}/notes.txt\n")
    assert outside(world, "cd link-in && zsh run.zsh", shell="zsh")[1][0] == "~/notes.txt"


@pytest.mark.parametrize(
    ("command", "cwd", "expected"),
    [
        ('cd "$(step)"', "src/lib", "~/proj/src/x"),
        ("step && cd src || cd docs/..", "src", "~/proj/x"),
        ("step", "../other/sub", "~/other/x"),
    ],
)
def test_a_session_goes_on_from_the_directory_that_the_harness_gives(command, cwd, expected, world):
    session = permgate.Session(world.root)
    session.ran(session.analyze(f"f=x; {command}"), cwd=cwd)
    *_, access = session.analyze('cat "../$f"').accesses
    assert ([world.short(path) for path in access.paths], access.open_ended) == ([expected], False)
