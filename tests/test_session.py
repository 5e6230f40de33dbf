"""The library for harnesses: a lasting shell, lists of words, file tools and other file systems."""

import pickle
import sys

import pytest

import permgate
from examples.remote_files import RemoteFiles


@pytest.fixture
def session(world):
    return permgate.Session(world.root, env={"HOME": str(world.home)})


def run(session, command, exit_code=0):
    analysis = session.analyze(command)
    session.ran(analysis, exit_code=exit_code)
    return analysis


def test_directory_variables_and_functions_carry_over_once_a_command_ran(session, world):
    first = session.analyze('export OUT=../..; cd src; show() { cat "$OUT/$1"; }')
    assert session.analyze("cat ../x").external_paths == (f"{world.home}/x",)
    session.ran(first, exit_code=0)
    assert run(session, "cat ../x").verdict == "inside"
    analysis = session.analyze("show y")
    assert (analysis.cwd, analysis.external_paths) == (f"{world.root}/src", (f"{world.home}/y",))
    assert [(access.word, access.span) for access in analysis.accesses] == [("show y", (0, 6))]


@pytest.mark.parametrize(
    ("command", "exit_code", "directories"),
    [
        ("step && cd src", 0, ["src"]),
        ("step && cd src", 1, [""]),
        ("step && cd src", None, ["", "src"]),
        ("cd src && step", 1, ["src"]),
        ("cd missing; ls", 0, [""]),
        ("cd src; step; cd lib", 130, ["", "src/lib"]),
        ("cd src; exit", 0, [""]),
        ("cd src; : ${N:?}", 1, ["src"]),
        ("trap 'cd docs' EXIT; cd src", 0, ["src"]),
    ],
)
def test_the_exit_code_and_the_disk_pick_the_way(command, exit_code, directories, session, world):
    run(session, command, exit_code)
    assert sorted(session.analyze("ls").commands[0].cwds) == [str(world.root / name) for name in directories]


def test_without_a_disk_a_failed_cd_leaves_the_shell_where_it_was():
    session = permgate.Session("/p", filesystem=False, env={})
    run(session, "cd a", 1)
    run(session, "cd b")
    assert session.analyze("cat x").accesses[0].paths == ("/p/b/x",)


def test_an_analysis_from_elsewhere_can_be_given_back(session, world):
    analysis = pickle.loads(pickle.dumps(world.analyze("cd docs")))
    session.ran(analysis, exit_code=0)
    assert session.analyze("ls").cwd == f"{world.root}/docs"


def test_a_directory_known_only_at_run_time_stays_unknown(session):
    run(session, 'cd "$D"')
    assert session.analyze("cat x").verdict == "unknown"
    run(session, "cd ~/proj")
    assert session.analyze("cat x").verdict == "inside"


def test_a_session_keeps_its_shell(world):
    session = permgate.Session(world.root, shell="zsh")
    run(session, "true | cd src")
    assert session.analyze("cat ../x").verdict == "inside"


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_words_are_taken_as_they_are(shell):
    def paths(*words):
        analysis = permgate.analyze(list(words), "/p", filesystem=False, shell=shell)
        assert analysis.commands[0].argv == words
        return [path for access in analysis.accesses for path in access.paths]

    assert paths("cat", "~/$a *", "=ls", "it's; ../b") == ["/p/~/$a *", "/p/=ls", "/p/it's; ../b"]
    assert paths("bash", "-c", "cat ../x") == ["/x"]
    assert paths("a=b", "cat", "x") == paths("if", "x") == []


def test_a_file_tools_paths_are_literal_and_resolved(world):
    analysis = permgate.analyze_paths(world.root, "src", read=["~/$(x)*"], write=[world.root / "link-out/a"])
    assert [
        (access.kind, *map(world.short, access.paths), access.verdict) for access in analysis.accesses
    ] == [
        ("read", "~/proj/src/~/$(x)*", "inside"),
        ("write", "~/other/a", "escape"),
    ]


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: permgate.analyze(["ls", 1], "/"), TypeError, "list of them"),
        (lambda: permgate.analyze("ls", "/", shell="fish"), ValueError, "'fish'"),
        (lambda: permgate.analyze("ls", "/", filesystem=object()), TypeError, "no `kind`"),
        (lambda: permgate.analyze_paths("/", read="a"), TypeError, "not one string"),
        (lambda: permgate.Session("/").ran("ls", 0), TypeError, "what analyze returned"),
    ],
)
def test_a_wrong_argument_names_its_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


@pytest.mark.programs
@pytest.mark.skipif(sys.platform != "linux", reason="the example uses GNU find")
@pytest.mark.parametrize(
    "command", ["cat link-*/notes.txt", "cd missing; cat ../x", "cd src; sh ../a.sh", "grep -R x ."]
)
def test_a_file_system_that_is_reached_by_commands_gives_what_the_disk_does(command, world):
    (world.root / "a.sh").write_text("cat ../../x\n")
    analysis = world.analyze(command, filesystem=RemoteFiles(["env"]))
    assert analysis.verdict == "escape"
    assert analysis == world.analyze(command)


@pytest.mark.programs
@pytest.mark.parametrize("command", ["cat a", "ls"])
def test_a_file_system_that_fails_gives_unknown(command):
    analysis = permgate.analyze(command, "/p", filesystem=RemoteFiles(["false"]))
    assert (analysis.verdict, analysis.accesses[0].doubt) == ("unknown", "fault")
