"""A shell that lasts from one command to the next."""

from collections.abc import Mapping, Sequence

from permgate import validation
from permgate.analyzer import first_worlds
from permgate.paths import FileSystem, Resolver
from permgate.programs import Catalog, builtin_catalog
from permgate.results import Analysis
from permgate.shell.command_line import Ending, analysis_of, follow_command
from permgate.shell.record.ledger import Ledger
from permgate.shell.record.sources import SourceTexts
from permgate.shell.semantics import handler_for
from permgate.shell.state.changes import UNCHANGED, SideEffects
from permgate.shell.state.joining import distinct
from permgate.shell.state.world import World, with_status
from permgate.shell.walk import Walk
from permgate.syntax import Dialect
from permgate.validation import PathLike
from permgate.values import NONZERO, TOKEN, is_known

_MOST_AWAITED = 16
_MOST_WAYS = 32
_CUT_SHORT = (124, 130, 137, 143)
"""The statuses of a time-out, an interrupt and a kill, which may come anywhere in the command."""


class Session:
    """One lasting shell: its directory, variables and functions carry over from each command that `ran`.

    The arguments are those of `analyze`. Use a session from one thread at a time.
    """

    def __init__(
        self,
        root: PathLike,
        cwd: PathLike | None = None,
        env: Mapping[str, str] | None = None,
        filesystem: bool | FileSystem = True,
        shell: str = "bash",
        *,
        programs: str | None = None,
    ) -> None:
        top, start = validation.root_and_cwd(root, cwd)
        self._begin(
            top,
            start,
            env,
            validation.resolver_for(filesystem, top),
            shell,
            validation.catalog_with(programs),
        )

    @classmethod
    def over(
        cls,
        root: str,
        cwd: str,
        env: Mapping[str, str],
        resolver: Resolver,
        *,
        shell: str = "bash",
        catalog: Catalog | None = None,
    ) -> "Session":
        """For permgate's own use: a session over any resolver."""
        session = cls.__new__(cls)
        session._begin(root, cwd, env, resolver, shell, catalog)
        return session

    def _begin(
        self,
        root: str,
        cwd: str,
        env: Mapping[str, str] | None,
        resolver: Resolver,
        shell: str,
        catalog: Catalog | None,
    ) -> None:
        self._root, self._resolver = resolver.resolve(root), resolver
        self._catalog = catalog or builtin_catalog()
        self._first = first_worlds(
            self._root, cwd, validation.variables(env), validation.dialect_named(shell), resolver
        )
        self._worlds = self._first
        self._sources: SourceTexts | None = None

        self._awaited: dict[str, tuple[Walk, Ending]] = {}
        """What each command that was analysed would leave, worked out before it changed the disk."""

    def analyze(self, command: str | Sequence[str]) -> Analysis:
        """Analyse `command` as the shell's next. The session stays as it is."""
        text = validation.command_text(command)
        if len(self._awaited) >= _MOST_AWAITED:
            del self._awaited[next(iter(self._awaited))]
        walk, ending = self._awaited[text] = self._follow(text)
        start = next((world for world in self._worlds if is_known(world.cwd)), self._worlds[0])
        return analysis_of(walk, start, ending.final)

    def ran(self, analysis: Analysis, exit_code: int | None = None, cwd: PathLike | None = None) -> None:
        """Go on from where the analysed command left the shell.

        A harness that knows may give the command's `exit_code`, and the shell's real `cwd` after it.
        """
        if not isinstance(analysis, Analysis):
            raise TypeError(f"ran takes what analyze returned, not {type(analysis).__name__}")
        if not isinstance(exit_code, int | None):
            raise TypeError(f"exit_code must be an int or None, not {type(exit_code).__name__}")
        directory = None if cwd is None else validation.root_and_cwd(self._root, cwd)[1]
        walk, ending = self._awaited.get(analysis.command) or self._follow(analysis.command)
        self._awaited.clear()
        before = self._worlds
        self._worlds = self._settled(self._ways(ending, walk.aborted, exit_code), exit_code)
        if directory:
            self._worlds = self._moved_to(directory)
        if any(world.functions is not before[0].functions or world.traps for world in self._worlds):
            self._sources = walk.ledger.sources

    def _moved_to(self, directory: str) -> list[World]:
        """Keep the ways that may have led there. If none did, put them all there."""
        starts = first_worlds(self._root, directory, (), Dialect.BASH, self._resolver.afresh())
        possible = [world for world in self._worlds if world.cwd == starts[0].cwd or not is_known(world.cwd)]
        return distinct([
            world if world.cwd == start.cwd else _put_in(world, start)
            for world in possible or self._worlds
            for start in starts
        ])  # fmt: skip

    def _follow(self, command: str) -> tuple[Walk, Ending]:
        ledger = Ledger(SourceTexts(command, self._sources), self._root, self._resolver.afresh())
        walk = Walk(handler_for, self._catalog, ledger, self._first[0])

        return walk, follow_command(walk, self._worlds)

    def _ways(self, ending: Ending, aborted: list[World], exit_code: int | None) -> list[World]:
        # A harness replaces a shell that has exited with a new one.
        succeeded = ending.lasting.succeeded + (self._first if ending.exited.succeeded else [])
        has_exited = any(world not in aborted for world in ending.exited.failed)
        failed = ending.lasting.failed + aborted + (self._first if has_exited else [])
        if exit_code is None:
            return succeeded + failed
        if exit_code == 0:
            return succeeded or failed
        if exit_code < 0 or exit_code in _CUT_SHORT:
            return failed + succeeded + self._worlds
        # Without a disk every `cd` was taken to succeed, and a lone one that failed has changed nothing.
        return failed or (self._worlds if len(ending.final) == 1 else succeeded + self._worlds)

    def _settled(self, worlds: list[World], exit_code: int | None) -> list[World]:
        """Give the worlds at the next prompt. The disk now shows which directories the shell can't be in."""
        disk = self._resolver.afresh()
        if disk.is_current:
            worlds = [w for w in worlds if not is_known(w.cwd) or disk.is_directory(w.cwd)] or worlds
        status = TOKEN if exit_code is None else NONZERO if exit_code else "0"
        worlds = [_at_the_prompt(world) for world in with_status(worlds or self._worlds, status)]
        kept = distinct(worlds[: 4 * _MOST_WAYS])
        is_whole = len(kept) < _MOST_WAYS and len(worlds) <= 4 * _MOST_WAYS
        return kept if is_whole else [*kept[: _MOST_WAYS // 2], worlds[-1].with_unknown_cwd()]


def _at_the_prompt(world: World) -> World:
    # The trap for the end was reported with the command that set it.
    traps = {signal: code for signal, code in world.traps.items() if signal != "EXIT"}
    variables = {name: value for name, value in world.variables.items() if name != "_"}
    # The disk now shows what the command did to it.
    world = world.with_side_effects(SideEffects(aliases=world.side_effects.aliases))
    return world.but(changes=UNCHANGED, cd_spans=(), traps=traps, variables=variables)


def _put_in(world: World, other: World) -> World:
    """Give `world` in the directory of `other`. How it got there isn't known, so neither is `OLDPWD`."""
    return (
        world.with_unknown_cwd()
        .setting("PWD", other.logical_cwd)
        .but(cwd=other.cwd, logical_cwd=other.logical_cwd)
    )
