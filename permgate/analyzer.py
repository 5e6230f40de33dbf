"""From a command's text, or a file tool's paths, to an analysis."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from permgate import validation
from permgate.paths import FileSystem, Resolver
from permgate.programs import Catalog, builtin_catalog
from permgate.results import SHALLOW, WHOLE, Analysis, Evidence, Kind, PathUse
from permgate.shell.files.operands import paths_in
from permgate.shell.record.ledger import Ledger
from permgate.shell.record.sources import SourceTexts
from permgate.shell.record.summary import summarise
from permgate.shell.state.changes import Changes, Content
from permgate.shell.state.startup import fresh_world
from permgate.shell.state.world import World
from permgate.syntax import Dialect
from permgate.validation import NAMES_ALONE, PathLike, inherited_variables
from permgate.values import ANY, HOLE, Arg

__all__ = [
    "analyze",
    "analyze_in",
    "analyze_paths",
    "analyze_uses",
    "first_worlds",
    "inherited_variables",
    "path_uses",
]


def analyze(
    command: str | Sequence[str],
    root: PathLike,
    cwd: PathLike | None = None,
    env: Mapping[str, str] | None = None,
    filesystem: bool | FileSystem = True,
    *,
    shell: str = "bash",
    programs: str | None = None,
) -> Analysis:
    """Say whether the paths that `command` names leave `root`. Nothing is run.

    `command` is the text for `shell`, bash or zsh, or a list of words that are taken as they are.
    `cwd` is where it starts: `root` by default, and taken from `root` if relative.
    `env` holds the variables known to be set; None takes HOME, TMPDIR and their like from this process.
    With `filesystem=False` no disk is touched: each `cd` succeeds and there are no symlinks.
    `programs` describes more programs, in the catalog's format.

    Raises TypeError or ValueError for a wrong argument, and never because of the command's text.
    """
    text, catalog = validation.command_text(command), validation.catalog_with(programs)
    top, start = validation.root_and_cwd(root, cwd)
    return analyze_in(
        text, top, start, env, validation.resolver_for(filesystem, top), shell=shell, catalog=catalog
    )


def analyze_paths(
    root: PathLike,
    cwd: PathLike | None = None,
    *,
    read: Iterable[PathLike] = (),
    write: Iterable[PathLike] = (),
    listed: Iterable[PathLike] = (),
    searched: Iterable[PathLike] = (),
    filesystem: bool | FileSystem = True,
) -> Analysis:
    """Say whether the paths of a file tool's call leave `root`. In them, `~`, `$` and `*` are plain text.

    Of a `listed` directory the tool sees only the names. Of a `searched` one it reads all that is under it.
    """
    uses = path_uses(read=read, write=write, listed=listed, searched=searched)
    top, start = validation.root_and_cwd(root, cwd)
    return analyze_uses(uses, top, start, validation.resolver_for(filesystem, top))


def path_uses(**lists: Iterable[PathLike]) -> tuple[PathUse, ...]:
    """Check the lists of paths that `analyze_paths` takes, and say what is done with each path."""
    uses = []
    for name, paths in lists.items():
        if isinstance(paths, str):
            raise TypeError(f"{name} takes a list of paths, not one string")
        kind, reach = Kind.WRITE if name == "write" else Kind.READ, SHALLOW if name == "listed" else WHOLE
        uses += [PathUse(validation.path_text(f"each of {name}", path), kind, reach=reach) for path in paths]
    return tuple(uses)


def analyze_in(
    command: str,
    root: str,
    cwd: str,
    env: Mapping[str, str] | None,
    filesystem: Resolver,
    *,
    errexit_applies: bool = True,
    shell: str = "bash",
    catalog: Catalog | None = None,
    written: Mapping[str, str] | None = None,
) -> Analysis:
    """Analyse over any resolver. `root` and `cwd` are absolute.

    The shell ignores `set -e` in a command whose status is tested, as by `eval '...' && next`. For a
    client that runs commands so, `errexit_applies` is false. `written` has the texts of files, by resolved
    path, that count as if the command had written them.
    """
    from permgate.shell.command_line import analyze_command  # a file tool's call needs no walk

    top = filesystem.resolve(root)
    worlds = first_worlds(top, cwd, validation.variables(env), validation.dialect_named(shell), filesystem)
    if written:
        files = {path: frozenset({Content("", HOLE.sub(ANY, text))}) for path, text in written.items()}
        worlds = [world.but(changes=Changes(files=files)) for world in worlds]
    ledger = Ledger(SourceTexts(command), top, filesystem)
    return analyze_command(ledger, catalog or builtin_catalog(), worlds, errexit_applies=errexit_applies)


def analyze_uses(uses: Sequence[PathUse], root: str, cwd: str, filesystem: Resolver) -> Analysis:
    """Analyse a file tool's call. The result's `command` is the paths, one on each line.

    A `use` is a guess, and counts only if it looks like a path, as an unfamiliar program's operand does.
    """
    top = filesystem.resolve(root)
    world = first_worlds(top, cwd, (), Dialect.BASH, filesystem)[0]
    ledger = Ledger(SourceTexts("\n".join(use.path for use in uses)), top, filesystem)
    span = (0, -1)
    try:
        for path, kind, removes, reach in uses:
            span = (span[1] + 1, span[1] + 1 + len(path))
            word = Arg(HOLE.sub(ANY, path).replace("\0", ANY), span)
            for found in paths_in(ledger, world, word) if kind is Kind.USE else [word.value]:
                ledger.touch(
                    world, word.having(found), kind, follow=not removes, removes=removes, reach=reach
                )
    except Exception as error:
        ledger.stopped_by(span, error)
    analysis = summarise(ledger, world, [world])
    analysis.evidence = Evidence()
    return analysis


def first_worlds(
    root: str, cwd: str, env: tuple[tuple[str, str], ...], dialect: Dialect, filesystem: Resolver
) -> list[World]:
    """Give the states that the shell may start in. `root` is resolved."""
    physical = root if cwd == root else filesystem.resolve(cwd)
    start = filesystem.respell(root, physical) or physical
    world = _fresh(start, env, dialect)
    # A shell that was started through a symlink may or may not know so.
    logical = start if cwd == start else NAMES_ALONE.resolve(cwd)
    if logical != start and filesystem.resolve(logical) == physical:
        return [world, world.setting("PWD", logical).but(logical_cwd=logical)]
    return [world]


@lru_cache(maxsize=64)
def _fresh(cwd: str, env: tuple[tuple[str, str], ...], dialect: Dialect) -> World:
    return fresh_world(cwd, dict(env), dialect)
