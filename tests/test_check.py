"""`permgate check`, and what all the subcommands share."""

import io
import json
import os
import shutil
import subprocess
import sys

import pytest

import permgate
from permgate.cli import check, main
from permgate.cli.dispatch import SUBCOMMANDS


@pytest.fixture
def run(world, monkeypatch, capsys):
    monkeypatch.chdir(world.root)

    def run(*arguments):
        status = main(list(arguments))
        out, err = capsys.readouterr()
        return status, out.replace(str(world.home), "~"), err.replace(str(world.home), "~")

    return run


def test_a_finding_shows_the_word_where_it_resolves_and_the_cds(run):
    status, out, _ = run("check", "cd src/lib && cd .. && cat ../../notes.txt")
    assert status == 1
    assert out.splitlines()[:3] == [
        "escape: reads ~/notes.txt, outside ~/proj",
        "  cd src/lib && cd .. && cat ../../notes.txt",
        "  ----------    -----        ^^^^^^^^^^^^^^^ resolved from ~/proj/src",
    ]


def test_a_finding_in_a_script_shows_numbered_lines(run):
    assert run("check", "cd src\nls\necho 日本 > ../../x")[1].splitlines()[1:5] == [
        "  1 | cd src",
        "      ------",
        "  3 | echo 日本 > ../../x",
        "                  ^^^^^^^ resolved from ~/proj/src",
    ]


def test_a_long_line_keeps_what_is_near_the_marks(run):
    text, marks = run("check", f"echo {'a' * 300}; cat ../x; echo {'b' * 300}")[1].splitlines()[1:3]
    assert text == f"  …{'a' * 18}; cat ../x; echo {'b' * 17}…"
    assert marks.index("^") == text.index("../x")


HARMLESS = 'inside: no path leaves ~/proj\nwould be auto-approved with auto_approve = "reads"\n'


def test_a_harmless_command_gets_status_0(run):
    assert run("check", "cd src && cat ../README.md") == (0, HARMLESS, "")


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("ls", "auto-approved: it is proven harmless"),
        ("ls > a", 'not auto-approved: it changes files, which needs `auto_approve = "edits"`'),
        ("'st\x1bep'", "not auto-approved: `st\\x1bep` is not a program that is known to be harmless"),
    ],
)
def test_it_says_whether_the_given_settings_auto_approve_the_command(command, line, run, tmp_path):
    (tmp_path / "team.toml").write_text('auto_approve = "reads"')
    assert run("check", "--config", str(tmp_path / "team.toml"), command)[1].splitlines()[-1] == line


def test_an_allowed_escape_passes_unless_strict(run):
    status, out, _ = run("check", "cat /usr/share/x")
    assert (status, out.splitlines()[-2][:5]) == (0, "pass:")
    assert run("check", "--strict", "cat /usr/share/x")[0] == 1


def test_json_has_the_contract_s_fields(run):
    status, out, _ = run("check", "--format", "json", "cd src; cat ../../x")
    document = json.loads(out)
    assert (status, document["version"], document["verdict"], document["decision"]) == (1, 1, "escape", "ask")
    access = document["accesses"][1]
    assert {name: access[name] for name in ("word", "span", "kind", "bases", "paths", "cd_spans")} == {
        "word": "../../x",
        "span": [12, 19],
        "kind": "read",
        "bases": ["~/proj/src"],
        "paths": ["~/x"],
        "cd_spans": [[0, 6]],
    }


def test_the_root_is_the_enclosing_work_tree_and_the_start_is_here(run, world, monkeypatch):
    monkeypatch.chdir(world.root / "src")
    assert run("check", "cat ../README.md")[:2] == (0, HARMLESS)
    assert run("check", "--root", ".", "touch ../README.md")[0] == 1
    assert run("check", "--root", "..", "--cwd", "lib", "cat ../../README.md")[0] == 0


def test_a_dash_reads_standard_input_whatever_its_bytes(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"cat ../\xff\n")))
    assert run("check", "-")[1].splitlines()[0] == r"escape: reads ~/\udcff, outside ~/proj"


def test_text_from_the_command_cannot_act_on_the_terminal(run):
    out = run("check", "cat '../\x1b[2J\u202e'")[1]
    assert out.splitlines()[1] == r"  cat '../\x1b[2J\u202e'"
    assert not {"\x1b", "\u202e"} & set(out)


def test_colour_needs_a_terminal_and_no_no_color(run, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(check.sys.stdout, "isatty", lambda: True)
    assert run("check", "cat ../x")[1].startswith("\x1b[1;31mescape\x1b[0m")
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in run("check", "cat ../x")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "--root", "nowhere", "ls"], "--root 'nowhere' does not exist"),
        (["check", "--cwd", "README.md", "ls"], "--cwd 'README.md' is not a directory"),
        (["check", "--colour", "ls"], "unrecognized arguments: --colour"),
        (["check"], "give one COMMAND"),
        (["chekc", "ls"], "invalid choice: 'chekc'"),
    ],
)
def test_wrong_usage_gets_one_line_and_status_2(run, arguments, message):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_a_deleted_working_directory_gets_a_clear_line(run, world, monkeypatch):
    monkeypatch.chdir(world.root / "build")
    (world.root / "build").rmdir()
    assert run("check", "ls")[::2] == (
        2,
        "permgate: the current directory no longer exists: give an absolute --root\n",
    )
    assert run("check", "--root", str(world.root), "ls")[0] == 0


def permgate_process(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "permgate", *arguments], text=True, **options)


@pytest.mark.programs
def test_version():
    assert permgate_process("--version", capture_output=True).stdout == f"permgate {permgate.__version__}\n"


@pytest.mark.parametrize("name", SUBCOMMANDS)
def test_help_has_examples(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert f"permgate {name}" in capsys.readouterr().out.partition("examples:")[2]


@pytest.mark.programs
def test_a_closed_pipe_is_a_quiet_exit(world):
    reader, writer = os.pipe()
    os.close(reader)
    done = permgate_process("check", "--root", world.root, "cat ../x", stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_ctrl_c_is_a_quiet_exit(run, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(check, "check_call", interrupt)
    assert run("check", "ls") == (130, "", "")


@pytest.mark.programs
@pytest.mark.skipif(shutil.which("bash") is None, reason="needs bash")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [("ch", "check"), ("check --st", "--strict"), ("check --format j", "json"), ("completion z", "zsh")],
)
def test_bash_completes_commands_flags_and_choices(run, typed, offered):
    ask = (
        f'COMP_WORDS=(permgate {typed}); COMP_CWORD={len(typed.split())}; _permgate; echo "${{COMPREPLY[*]}}"'
    )
    script = f"{run('completion', 'bash')[1]}\n{ask}"
    assert subprocess.check_output(["bash", "--norc", "-c", script], text=True) == f"{offered}\n"


def escapes(out):
    return [
        (access["paths"], access["via"])
        for access in json.loads(out)["accesses"]
        if access["verdict"] != "inside"
    ]


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_script_is_checked_with_its_arguments_and_its_unknowns(run, world, encode):
    script = '#!/usr/bin/env bash\ncat "$F"\nif [ "$1" = --env ]; then\n  cp a ~/b\nfi\n'
    (world.home / "other/s").write_bytes(encode(script))
    env = ("--env", f"HOME={world.home}")
    status, out, _ = run("check", *env, "--file", "../other/s", "--format", "json", "--", "--env")
    at = [[{"file": "~/other/s", "line": line}] for line in range(5)]
    assert (status, escapes(out)) == (1, [([], at[2]), (["~/b"], at[4])])
    assert run("check", "--env", "F=a", "--file", "../other/s", "-q")[:2] == (
        0,
        "inside: no path leaves ~/proj\n",
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("ls".encode("utf-16"), "UTF-16"),
        (b"#!/usr/bin/awk -f\n", "this is for awk -f"),
    ],
)
def test_a_script_that_is_not_read_is_an_error(run, world, content, cause):
    if content:
        (world.root / "s").write_bytes(content)
    status, out, err = run("check", "--file", "s")
    assert (status, out) == (2, "")
    assert cause in err


def test_the_shell_can_be_zsh(run):
    assert run("check", "echo x >! ../out")[0] == 0
    assert escapes(run("check", "--shell", "zsh", "--format", "json", "echo x >! ../out")[1]) == [
        (["~/out"], [])
    ]
