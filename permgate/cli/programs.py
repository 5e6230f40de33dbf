"""`permgate programs`: check the user's own catalog entries, and put their examples through the analyzer."""

import argparse

from permgate.analyzer import analyze_in
from permgate.cli.output import say
from permgate.cli.policy import add_root_option, load_policy
from permgate.errors import PermgateError
from permgate.paths import Resolver
from permgate.policy.settings.programs import catalog_of
from permgate.programs import Catalog
from permgate.programs.catalog.examples import differences, examples_in
from permgate.programs.catalog.tables import Table
from permgate.storage import read_file, settings_file

EXAMPLES = """\
permgate programs
permgate programs .permgate/programs/deploy.txt"""

_ROOT, _OUTSIDE, _HOME = "/home/user/project", "/home/user/outside", "/home/user"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="a table of entries (default: those that the hook uses)"
    )
    add_root_option(parser)


def run(options: argparse.Namespace) -> int:
    if options.files:
        catalog = catalog_of({file: _content(file) for file in options.files})
    else:
        catalog = load_policy(options.root).catalog
    if catalog is None:
        folder = settings_file().rpartition("/")[0]
        raise PermgateError(f"there are no entries in {folder}/programs/*.txt, nor in a trusted project")
    own = [table for table in reversed(catalog.tables) if table.text is not None]
    return int(sum(_check(table, catalog) for table in own) > 0)


def _content(file: str) -> bytes:
    content = read_file(file)
    if content is None:
        raise PermgateError(f"{file}: no such file")
    return content


def _check(table: Table, catalog: Catalog) -> int:
    """Report on one table, and give the number of its examples that fail. Nothing is executed."""
    examples, failures = list(examples_in(table)), 0
    for example in examples:
        command, placeholders = example.filled(_OUTSIDE)
        analysis = analyze_in(command, _ROOT, _ROOT, {"HOME": _HOME}, Resolver(), catalog=catalog)
        if faults := differences(placeholders, analysis):
            failures += 1
            say(f"{table.name}, line {example.line}: {command}", *(f"  {fault}" for fault in faults))
    entries = len(set(table.stanzas.values()))
    counts = (
        f"{entries} {'entry' if entries == 1 else 'entries'}, {len(examples) - failures} of {len(examples)}"
    )
    say(f"{table.name}: {counts} examples hold")
    return failures
