"""Bringing ways together may lose precision, and never a possibility."""

import inspect

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from permgate.paths import Resolver, within
from permgate.shell.state.changes import Changes, Content, Copy, SideEffects
from permgate.shell.state.joining import distinct, widen, with_changes, with_fewer_directories
from permgate.shell.state.world import Array, Attribute, World, possibilities
from permgate.syntax import nodes
from permgate.values import ANY, BELOW, NONZERO, TOKEN, Arg, Stream

SEEDED = settings(max_examples=40, derandomize=True, deadline=None, database=None)
BODIES = [nodes.Block([]), nodes.Subshell(nodes.Block([]))]
PATH = st.sampled_from(["/p/a", "/p/b", "/q"])
PATHS = st.frozensets(PATH, max_size=2)
NAME = st.sampled_from("xyz")
ARRAY = st.builds(Array, st.lists(st.sampled_from("ab"), max_size=2).map(tuple))
VARIABLES = st.dictionaries(NAME, st.sampled_from([None, "", "a", "b", "..", "1"]) | ARRAY, max_size=3)
CONTENTS = st.frozensets(st.builds(Content, st.just(""), st.sampled_from("ab")), min_size=1)
TARGETS = st.dictionaries(PATH, st.frozensets(PATH, min_size=1), max_size=2)
COPIES = st.lists(st.builds(Copy, PATH, PATH), max_size=2, unique=True).map(tuple)
SIDE_EFFECTS = st.builds(
    SideEffects, st.booleans(), TARGETS, COPIES, PATHS, PATHS, PATHS, PATHS, TARGETS, PATHS
)
CHANGES = st.builds(Changes, PATHS, PATHS, PATHS, PATHS, st.dictionaries(PATH, CONTENTS, max_size=2))
# Two values for each field of a world.
FIELDS = {
    "cwd": ("/p", "/p/a"),
    "logical_cwd": ("/p", "/link"),
    "variables": ({}, {"x": "a"}),
    "attributes": (frozenset(), frozenset({("x", Attribute.READONLY)})),
    "is_zsh": (False, True),
    "options": (frozenset(), frozenset({"errexit"})),
    "shadowed": (({"x": "a"},), ({"y": "a"},)),
    "functions": ({"f": (BODIES[0],)}, {"f": (BODIES[1],)}),
    "traps": ({}, {"EXIT": Arg("cd ..", (0, 5))}),
    "stack": ((), ("/q",)),
    "changes": (Changes(), Changes(gone=frozenset({"/p/a"}))),
    "side_effects": (SideEffects(), SideEffects(may_have_written=True)),
    "output": (Stream("a\n"), Stream("b\n")),
    "status": ("0", NONZERO),
    "cd_spans": ((), ((0, 2),)),
}
MERGED = {"side_effects", "status", "cd_spans"}
SHAPE = ("cwd", "logical_cwd", "options", "stack", "traps")


def plain(**fields):
    return World(**{name: values[0] for name, values in FIELDS.items()} | fields)


WORLD = st.builds(
    plain,
    variables=VARIABLES,
    attributes=st.frozensets(st.tuples(NAME, st.just(Attribute.EXPORTED)), max_size=2),
    shadowed=st.tuples(st.fixed_dictionaries({"x": st.sampled_from("ab")})),
    functions=st.dictionaries(NAME, st.tuples(st.sampled_from(BODIES)), max_size=2),
    changes=CHANGES,
    side_effects=SIDE_EFFECTS,
    output=st.sampled_from(FIELDS["output"]),
    status=st.sampled_from(FIELDS["status"]),
)


def covers_value(wide, value):
    def covers(option, one):
        if isinstance(option, Array) and isinstance(one, Array) and not option.exact:
            return ANY in option.items or set(option.items) >= set(one.items)
        return option in (one, ANY) or (option == TOKEN and str(one).isdigit())

    return all(any(covers(option, one) for option in possibilities(wide)) for one in possibilities(value))


def covers_changes(wide, changes):
    return (
        wide.made <= changes.made
        and wide.linked <= changes.linked
        and wide.unlinked <= changes.unlinked
        and wide.gone >= changes.gone
        and all(
            wide.contents(path) >= changes.contents(path) or Content("", ANY) in wide.contents(path)
            for path in ("/p/a", "/p/b", "/q")
        )
    )


def covers_side_effects(wide, effects):
    def covers(more, less):
        if isinstance(less, dict):
            return all(more.get(key, set()) >= values for key, values in less.items())
        return more >= less if isinstance(less, bool) else set(more) >= set(less)

    return all(map(covers, wide, effects))


def covers_exports(wide, world, name):
    if wide.has(name, Attribute.EXPORTED):
        return world.has(name, Attribute.EXPORTED)
    return wide.has(name, Attribute.MAYBE_EXPORTED) or not world.has(name, Attribute.EXPORTED)


def covers(wide, world):
    return (
        all(covers_value(wide.value(name), world.value(name)) for name in "xyz")
        and all(covers_exports(wide, world, name) for name in "xyz")
        and all(
            body in wide.functions.get(name, (None,))
            for name in "xyz"
            for body in world.functions.get(name, (None,))
        )
        and covers_value(wide.shadowed[0]["x"], world.shadowed[0]["x"])
        and covers_changes(wide.changes, world.changes)
        and covers_side_effects(wide.side_effects, world.side_effects)
        and set(wide.output.lines()) >= set(world.output.lines())
        and wide.status in (world.status, TOKEN)
    )


@pytest.mark.skipif(not inspect.isfunction(World.is_like), reason="a compiled class hides its signature")
def test_the_table_of_fields_has_them_all():
    assert list(FIELDS) == list(inspect.signature(World).parameters)


@pytest.mark.parametrize("field", FIELDS)
def test_is_like_tells_every_field_apart_but_those_that_merge(field):
    one, other = (plain(**{field: value}) for value in FIELDS[field])
    assert one.is_like(plain())
    assert (one.is_like(other), other.is_like(one)) == (field in MERGED, field in MERGED)


@pytest.mark.parametrize("field", FIELDS)
def test_a_copy_keeps_every_field(field):
    world = plain(**{field: FIELDS[field][1]})
    for copy in (world.but(), world.with_status(world.status)):
        assert getattr(copy, field) == FIELDS[field][1]


@pytest.mark.parametrize("field", [*SHAPE, "attributes", "shadowed"])
def test_worlds_of_different_shapes_are_never_joined(field):
    worlds = [plain(variables={"x": str(n)}, **{field: value}) for value in FIELDS[field] for n in range(5)]
    assert [getattr(world, field) for world in distinct(worlds)] == list(FIELDS[field])


@SEEDED
@given(st.lists(WORLD, min_size=5, max_size=7))
def test_a_join_covers_each_of_its_inputs(worlds):
    joined = distinct(worlds)
    assert len(joined) <= 4
    assert all(any(covers(wide, world) for wide in joined) for world in worlds)


@SEEDED
@given(SIDE_EFFECTS, SIDE_EFFECTS)
def test_worlds_that_are_alike_become_one_with_the_side_effects_and_statuses_of_both(one, other):
    [merged] = distinct([plain(side_effects=one, status="0"), plain(side_effects=other, status=NONZERO)])
    assert merged.status == TOKEN
    assert covers_side_effects(merged.side_effects, one)
    assert covers_side_effects(merged.side_effects, other)
    assert one.joined(other) == other.joined(one)


@SEEDED
@given(st.lists(WORLD, min_size=1, max_size=3))
def test_a_subshell_hands_on_its_changes_and_not_its_variables(inner):
    after = with_changes(plain(), inner)
    assert after.variables == {}
    assert all(covers_changes(after.changes, world.changes) for world in inner)
    assert all(covers_side_effects(after.side_effects, world.side_effects) for world in inner)


@SEEDED
@given(WORLD, st.lists(WORLD, min_size=1, max_size=3), st.integers(1, 5))
def test_a_widened_world_covers_the_world(world, seen, rounds):
    assert covers(widen(world, seen, rounds), world)


def test_a_widened_array_keeps_its_keys():
    earlier = plain(variables={"x": Array(("a",), exact=False, keys=("j",), is_associative=True)})
    world = plain(variables={"x": Array(("a",), keys=("k",), is_associative=True)})
    assert widen(world, [earlier], 2).value("x").keys == ("k",)
    assert widen(world, [earlier], 5).value("x").keys == (ANY,)


def test_fewer_directories_still_cover_each_one():
    directories = [f"/p/{name}/{number}" for name in "ab" for number in range(20)] + ["/q/r/s/t"]
    worlds = [plain(cwd=path, logical_cwd=path) for path in directories]
    kept = {world.cwd for world in with_fewer_directories(worlds, Resolver(), "/p")}
    assert len(kept) == 14
    assert {f"/p/{BELOW}", "/q/r/s/t"} <= kept
    assert all(path in kept or within("/p", path) for path in directories)


def cases(*branches):
    return "case $(step) in " + " ".join(f"{n}) {branch};;" for n, branch in enumerate(branches)) + " esac; "


HARMLESS = [f"n={number}" for number in range(5)]


@pytest.mark.parametrize("position", [0, 3, 5])
@pytest.mark.parametrize(
    ("before", "branch", "after", "paths"),
    [
        ("d=src; ", "d=..", "cat $d/notes.txt", ["~/notes.txt"]),
        ("f() { :; }; ", "f() { cat ../notes.txt; }", "f", ["~/notes.txt"]),
        ("", "export GIT_DIR=../other", "git log", ["~/other"]),
        ("f() { cat ../notes.txt; }; ", "export -f f", "bash -c f", ["~/notes.txt"]),
        ("echo : > s.sh; ", "echo 'cat ../notes.txt' > s.sh", "bash s.sh", []),
        ("", "rm -r docs", "cd docs; cat ../notes.txt", ["~/notes.txt"]),
        ("", "ln -s . docs/up", "cat docs/up/../../notes.txt", ["~/notes.txt"]),
    ],
)
def test_what_one_of_many_branches_does_is_not_lost(before, branch, after, paths, position, world):
    analysis = world.analyze(before + cases(*HARMLESS[:position], branch, *HARMLESS[position:]) + after)
    assert analysis.verdict == ("escape" if paths else "unknown")
    assert sorted(map(world.short, analysis.external_paths)) == paths


@pytest.mark.parametrize(
    ("change", "use"),
    [
        ("ln -s . docs/up", "cat docs/up/../../notes.txt"),
        ("cp -r link-in docs/copy", "cat docs/copy/../x"),
        ("chmod 0 docs", "cd docs; cat ../README.md"),
        ("touch docs/new.md", "cat docs/*.md"),
        ("rm README.md", "[ -f README.md ] || cat ../notes.txt"),
        ("echo x > a.txt", "cat *.txt"),
        ("ls docs/*", "rm docs/guide.md"),
        ("alias cat=ls", "cat README.md"),
    ],
)
def test_a_branch_never_sees_what_another_one_did(change, use, world):
    def seen(command):
        start = command.index(use)
        accesses = [
            each for each in world.analyze(command).accesses if start <= each.span.start < start + len(use)
        ]
        return [(each.word, each.verdict, each.paths, each.globs) for each in accesses]

    alone = seen(use)
    assert seen(f"{change}; {use}") != alone
    assert seen(f"if [ $RANDOM = 1 ]; then {change}; else {use}; fi") == alone
    assert seen(f"if [ $RANDOM = 1 ]; then {use}; else {change}; fi") == alone


@pytest.mark.parametrize(
    "command",
    [
        "while step; do (cd docs; cat ../notes.txt); chmod 0 docs; done",
        "cp -r src a; ln -s .. src/up; cp -r src b; cp -r b c; cp -r docs c; cat c/up/../notes.txt",
        "cat <(echo 'cat ../notes.txt' > s.sh); ln -s . here; cat here/../notes.txt",
    ],
)
def test_side_effects_reach_later_rounds_and_later_commands(command, world):
    assert "~/notes.txt" in map(world.short, world.analyze(command).external_paths)
