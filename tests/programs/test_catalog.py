"""Every entry compiles, and gives exactly the paths and kinds that its examples show."""

from collections import Counter
from importlib import import_module
from pkgutil import walk_packages

import pytest

import permgate
from permgate import programs
from permgate.programs import builtin_catalog
from permgate.programs.catalog.examples import differences, examples_in
from permgate.programs.tools import _TITLES_BY_MODULE, tool_for
from tests.programs.examples import EXAMPLES

TABLES = builtin_catalog().tables
NAMES = [name for table in TABLES for name in table.stanzas]


@pytest.mark.parametrize("example", EXAMPLES, ids=str)
def test_an_example_gives_exactly_its_paths_and_kinds(example):
    command, placeholders = example.filled("/home/dev/outside")
    analysis = permgate.analyze(command, "/home/dev/project", env={"HOME": "/home/dev"}, filesystem=False)
    assert differences(placeholders, analysis) == []


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_every_entry_has_an_example_with_a_placeholder(table):
    lines = {example.line for example in examples_in(table) if example.filled("")[1]}
    assert [
        name for name, stanza in table.stanzas.items() if lines.isdisjoint(n for n, *_ in stanza.lines())
    ] == []


def test_every_name_compiles_to_its_own_entry():
    assert [builtin_catalog().find(name).name for name in NAMES] == NAMES


def test_no_name_is_described_twice():
    counts = Counter(NAMES)
    assert [name for name, count in counts.items() if count > 1] == []


def test_every_tool_belongs_to_an_entry_and_is_loaded_for_it():
    for module in walk_packages(programs.__path__, f"{programs.__name__}."):
        for title, tool in getattr(import_module(module.name), "TOOLS", {}).items():
            assert (builtin_catalog().find(title).title, tool_for(title)) == (title, tool)


def test_every_listed_title_has_its_tool():
    for module, titles in _TITLES_BY_MODULE.items():
        assert set(titles.split(", ")) == set(import_module(f"permgate.programs.{module}").TOOLS)


def test_every_subcommand_can_be_reached_from_its_program():
    assert [name for name in NAMES if " " in name and name.rpartition(" ")[0] not in NAMES] == []


def test_the_catalog_knows_at_least_150_programs():
    assert len({name for name in NAMES if " " not in name and ":" not in name}) >= 150
