"""Users' own entries: `Catalog.extended` and `permgate programs`."""

import pickle
import textwrap

import pytest

from permgate.cli.dispatch import dispatch
from permgate.errors import PermgateError
from permgate.programs import builtin_catalog

FROB = "# Ours\n\nfrob: text read...\n    write -o\n    example -o WRITE TEXT READ\n\nfrob push: write\n"


def outside(world, command, programs):
    accesses = world.analyze(command, programs=programs).accesses
    return {f"{access.kind} {world.short(path)}" for access in accesses for path in access.outside_paths}


@pytest.mark.parametrize(
    "text",
    [
        FROB,
        "format 1\n" + FROB,
        "\ufeff" + FROB.replace("\n", "\r\n"),
        FROB.replace("\n", "\r"),
        FROB.replace("    ", "\t").replace("\n", "  \n"),
        FROB.replace("\n\n", "\n").rstrip(),
        FROB.replace("\n", "\n\n").replace(" ", "\xa0"),
        FROB.replace("    write -o", "# why\n    # and how\n    write  -o  # the result"),
        FROB.replace("Ours", "Ours \U0001f469\u200d\U0001f4bb").replace("-o\n", "-o # \U0001fae9\n"),
        textwrap.indent(FROB, "    "),
    ],
)
def test_an_entry_reads_the_same_however_it_is_saved(text, world):
    assert outside(world, "frob -o ../a ../b ../c; frob push ../d", text) == {
        "write ~/a",
        "read ~/c",
        "write ~/d",
    }


@pytest.mark.parametrize(
    ("programs", "command", "expected"),
    [
        ("git frob: write", "git frob ../a; git add ../b", {"write ~/a", "read ~/b"}),
        ("sed:\n    like sed\n    write --log", "sed --log ../a 'r ../b'", {"write ~/a", "read ~/b"}),
        ("git: args\n    like git", "git commit -F ../a -m ../b", {"read ~/a"}),
        ("find: text...", "find ../a -delete", set()),
        ("deploy.sh: text write", "./scripts/deploy.sh ../a ../b", {"write ~/b"}),
        ("frob:\n    changes ~/.frob if setup", "frob setup; frob run", {"write ~/.frob"}),
        ("frob:\n    reads ~/.frob unless --bare", "frob", {"read ~/.frob"}),
        ("frob: read...", "frob --log ../a", {"use ~/a"}),
        ("frob: read...\n    style complete", "frob --log ../a", {"read ~/a"}),
        ("frob:\n    prints ~/a/{token} if where", 'cat "$(frob where)"', {"read ~/a/*"}),
    ],
)
def test_an_entry_adds_to_the_catalog_or_replaces_a_part(programs, command, expected, world):
    assert outside(world, command, programs) == expected


@pytest.mark.parametrize(("style", "kind"), [("letters", "write"), ("separate", "read"), ("closed", "read")])
def test_a_subcommand_inherits_no_options_under_either_spelling_of_separate(style, kind, world):
    programs = f"frob:\n    style {style}\n    write -o\nfrob push: read...\n    style complete"
    assert outside(world, "frob push -o ../a", programs) == {f"{kind} ~/a"}


def test_the_built_in_catalog_is_left_as_it_was():
    extended = pickle.loads(pickle.dumps(builtin_catalog().extended(FROB + "git frob: read", "mine.txt")))
    assert (extended.find("frob").subcommands, "frob" in extended.find("git").subcommands) == ({"push"}, True)
    assert (builtin_catalog().find("frob"), "frob" in builtin_catalog().find("git").subcommands) == (
        None,
        False,
    )


@pytest.mark.parametrize(
    ("text", "line", "complaint"),
    [
        ("frob: raed...", 1, "no such role: 'raed'"),
        ("# a\n\nfrob: read\n\n    wirte -o", 5, "no such role: 'wirte'"),
        ("frob: read:nonsense", 1, "no such form"),
        ("frob: read... write...", 1, "only one role may repeat"),
        ("frob: read\n    style odd", 2, "no such style"),
        ("frob: read\n    works hard", 2, "no such kind"),
        ("frob: read\n    reach far", 2, "no such reach"),
        ("frob: read\n    prints {nothing}", 2, "no such field"),
        ("frob: read\n    write", 2, "needs something after it"),
        ("frob: read\n    write output", 2, "neither an option"),
        ("frob: read\n    write -o, --output", 2, "neither an option"),
        ("frob: read\n    write \u2013o", 2, "neither an option"),
        ("frob: read\n    with -i write", 2, "a colon"),
        ("frob: read\n    like nothing", 2, "no entry 'nothing'"),
        ("frob: read\n    like frob", 2, "circle"),
        ("a: read\n    like b\nb: read\n    like a", 4, "circle"),
        ("frob push: read", 1, "no entry 'frob'"),
        ("frob: read\nwrite -o", 2, "expected 'NAME: ROLES'"),
        ("frob:read", 1, "expected 'NAME: ROLES'"),
        (": read", 1, "expected 'NAME: ROLES'"),
        ("bin/frob: read", 1, "expected 'NAME: ROLES'"),
        ("    write -o\nfrob: read", 1, "is indented"),
        ("frob: read\nfrob: write", 2, "also on line 1"),
        ("frob: read\n    write -\u200bo", 2, "can't be seen"),
        ("format 2", 1, "expected 'format 1'"),
        ("a|b|c|d " * 20 + ": read", 1, "too many names"),
    ],
)
def test_a_mistake_names_its_line(text, line, complaint):
    with pytest.raises(PermgateError, match=f"^mine.txt, line {line}: .*{complaint}"):
        builtin_catalog().extended(text, "mine.txt")


def test_the_command_checks_the_entries_beside_the_settings(scratch_home, world, capsys):
    file = scratch_home / ".config/permgate/programs/frob.txt"
    assert dispatch(["programs", "--root", str(world.root)]) == 2
    assert str(file.parent) in capsys.readouterr().err
    file.parent.mkdir(parents=True)
    file.write_text(FROB + "    example READ\n")

    assert dispatch(["programs", "--root", str(world.root)]) == 1

    assert capsys.readouterr().out.splitlines() == [
        f"{file}, line 8: frob push /home/user/outside/read1x",
        "  /home/user/outside/read1x is WRITE, and should be READ",
        f"{file}: 2 entries, 1 of 2 examples hold",
    ]
