"""Gather the paths, commands and doubts that the walk meets, and hold each path against the root.

The ledger only grows, and nothing in it steers the walk. All ways write to the same one, so it ends up
with everything that any way may do.
"""

from operator import attrgetter

from permgate.limits import LONGEST_PATH, NESTING, STEPS, Budget, LimitReached
from permgate.paths import Resolver, within
from permgate.paths.known import is_harmless_device, is_system_program
from permgate.results import (
    ITSELF,
    SHALLOW,
    Doubt,
    Kind,
    Place,
    Reach,
)
from permgate.shell.files.overlay import Overlay
from permgate.shell.record.sources import SourceTexts
from permgate.shell.state.world import World
from permgate.syntax import nodes
from permgate.values import ANY, BELOW, NAME, Arg, is_known, shown

_VERBS = {
    Kind.READ: "reads",
    Kind.WRITE: "writes",
    Kind.EXEC: "runs",
    Kind.CHDIR: "changes directory to",
    Kind.USE: "uses",
}
_VALUE = attrgetter("value")


class Record:
    """One word's use of one kind, over all ways. It becomes an `Access`, whose fields it mirrors.

    The dictionaries serve as sets that keep their order.
    """

    def __init__(self, verb: str, reach: Reach) -> None:
        self.verb = verb
        self.reach = reach
        self.partial_places: dict[Place, None] = {}
        self.bases: dict[str, None] = {}
        self.paths: dict[str, None] = {}
        self.outside: dict[str, None] = {}
        self.links: dict[str, None] = {}
        self.globs: dict[str, None] = {}
        self.cd_spans: set[nodes.Span] = set()
        self.doubt: Doubt | None = None
        self.why = ""
        self.removes = False
        self.leaves_root = False
        """Whether some path lies outside the root, even one that is no escape, such as `/dev/null`."""


class Ledger:
    def __init__(self, sources: SourceTexts, root: str, filesystem: Resolver) -> None:
        self.sources, self.root = sources, root
        self.overlay = Overlay(filesystem, Budget(STEPS))
        self.records: dict[tuple[nodes.Span, Kind], Record] = {}
        self.executions: list[tuple[World, list[Arg], nodes.Span]] = []
        """Each run of a simple command."""
        self._reached: set[nodes.Span] = set()
        self.shebang_commands: list[list[Arg]] = []
        """Those commands that a script's first line makes of the command that runs it."""
        self.variables_set: set[str] = set()
        self.unproven: list[str] = []
        """What leaves the verdict as it is, but rules out auto-approval."""
        self.listings: list[tuple[World, Arg]] = []
        self.commands: dict[tuple[nodes.Span, tuple[str, ...]], dict[str, None]] = {}

    def is_inside(self, resolved: str) -> bool:
        if resolved == self.root:
            return True
        return ANY not in resolved and self.overlay.filesystem.respell(self.root, resolved) is not None

    def touch(
        self,
        world: World,
        path: Arg,
        kind: Kind,
        *,
        follow: bool = True,
        removes: bool = False,
        reach: Reach = ITSELF,
    ) -> None:
        """Record a use of `path` from the directory of `world`."""
        value, overlay = path.value, self.overlay
        if not value:
            return
        if len(value) > LONGEST_PATH:
            value = value[:LONGEST_PATH] + ANY
        overlay.steps.spend(3 + (len(value) + len(world.cwd)) // 32)
        if ANY in value:
            self.record(world, path, kind, self._known_starts(world, value), removes=removes, reach=reach)
            return
        # A rule may be about a link or about its target, so both are kept.
        unfollowed = paths = overlay.resolve(world, value, follow=False)
        if follow and overlay.may_be_link(world, paths[0]):
            paths = overlay.resolve(world, value)
        record = self.record(world, path, kind, paths, removes=removes, reach=reach)
        for name in unfollowed:
            if name not in paths:
                record.links[shown(name)] = None
            if name in world.side_effects.globbed:
                record.globs.update(dict.fromkeys(sorted(world.side_effects.globbed[name])))

    def _known_starts(self, world: World, value: str) -> list[str]:
        """Resolve a path as far as it is known. Each result ends in `ANY`."""
        known = value.partition(ANY)[0]
        if not known:
            return [ANY]
        directory, slash, rest = known.rpartition("/")
        directories = self.overlay.resolve(world, directory + slash or ".")
        return [f"{resolved.rstrip('/')}/{rest}{ANY}" for resolved in directories]

    def record(
        self,
        world: World,
        word: Arg,
        kind: Kind,
        paths: list[str],
        verb: str = "",
        *,
        removes: bool = False,
        reach: Reach = ITSELF,
    ) -> Record:
        """Record that `word` leads to `paths`, which are resolved and may have holes."""
        reach = SHALLOW if kind is Kind.CHDIR else reach
        record = self.records.get((word.span, kind))
        if record is None:
            record = self.records[word.span, kind] = Record(verb or _VERBS[kind], reach)
        elif record.reach != reach:
            record.reach = record.reach.joined(reach)
        if world.cwd != ANY:
            record.bases[world.cwd] = None
        if world.cd_spans and not word.value.startswith("/"):
            record.cd_spans.update(world.cd_spans)
        if reach.follows_links:
            paths = paths + self._links_out(world, paths, reach)
        if removes and all(self._directory_for(path) == path for path in paths):
            record.removes = True
        for path in paths:
            if is_known(path):
                self._add_path(record, path)
            else:
                self._add_pattern(record, world, word, path, removes)
        return record

    def _add_path(self, record: Record, path: str) -> str:
        """Give the path as it was added: one inside the root is spelled as the root is."""
        is_device = is_harmless_device(path) and not within(self.root, path)
        inside = None if is_device else self.overlay.filesystem.respell(self.root, path)
        record.paths[inside or path] = None
        if inside is None:
            record.leaves_root = True
            if not is_device:
                record.outside[path] = None
        return inside or path

    def _add_pattern(self, record: Record, world: World, word: Arg, pattern: str, removes: bool) -> None:
        path = pattern
        if ANY in pattern:
            if record.doubt is None and not self.sources.is_from_disk(word.span):
                record.doubt, record.why = Doubt.PATH, self._why_unknown(world, word, record.verb)
            path = self._outside_prefix(pattern)
        if path:
            path = self._add_path(record, self._directory_for(path))
            record.partial_places[Place(shown(path), pattern, path in record.outside, removes)] = None

    def _links_out(self, world: World, paths: list[str], reach: Reach) -> list[str]:
        from permgate.shell.files.links import links_out

        tops = filter(self.is_inside, paths)
        return [link for top in tops for link in links_out(self.overlay, world, top, reach, self.is_inside)]

    def _directory_for(self, pattern: str) -> str:
        """Give the directory that stands for names which are found at run time. Other paths stay."""
        known = pattern.partition(BELOW)[0]
        directory, _, name = pattern.rpartition("/")
        # Without a disk, a glob such as `*.md` is kept, since it is the best that can be said.
        if known == pattern and (name == NAME or (NAME in name and self.overlay.filesystem.has_disk)):
            return directory or "/"
        return pattern if known == pattern else known.rpartition("/")[0] or "/"

    def _why_unknown(self, world: World, word: Arg, verb: str) -> str:
        written = " ".join(self.sources.written(word.span)[:60].split())
        if ANY not in word.value and world.cwd == ANY:
            return f"can't tell where `{written}` leads: the working directory is known only at run time"
        if written.isalnum():
            return f"{verb} a path that `{written}` is given at run time"
        return f"{verb} a path that is known only at run time: `{written}`"

    def _outside_prefix(self, resolved: str) -> str:
        """Give the directory that `resolved` is known to start in, if that alone makes it an escape."""
        known = resolved.partition(ANY)[0]
        directory = known.rpartition("/")[0] or "/"
        if not known or known == self.root or self.is_inside(directory) or directory == "/dev/fd":
            return ""
        return directory

    def touch_program(self, world: World, program: Arg) -> None:
        """Record that a program is run by its path."""
        self.touch(world, program, Kind.EXEC)
        record = self.records[program.span, Kind.EXEC]
        if not record.outside or ANY in program.value:
            return
        # A virtual environment's `python` is a link to an interpreter that is installed elsewhere.
        names = self.overlay.resolve(world, program.value, follow=False)
        is_tool_link = all("/bin/" in name and self.is_inside(name) for name in names)
        for resolved in self.overlay.resolve(world, program.value):
            if (
                is_system_program(resolved)
                or all(map(is_system_program, names))
                or (is_tool_link and "/bin/" in resolved)
            ):
                record.outside.pop(resolved, None)

    def doubt(self, span: nodes.Span, reason: str, doubt: Doubt = Doubt.CODE) -> None:
        if not self.sources.is_from_disk(span):
            record = self.records.setdefault((span, Kind.EXEC), Record(_VERBS[Kind.EXEC], ITSELF))
            if record.doubt is None or doubt is not Doubt.CODE:
                record.doubt, record.why = doubt, reason

    def note_as_code(self, span: nodes.Span) -> None:
        """Note that the file at `span` is run. If its path isn't known, then neither is the code."""
        record = self.records.get((span, Kind.READ))
        if record and record.doubt is Doubt.PATH:
            record.doubt = Doubt.CODE

    def doubt_always(self, span: nodes.Span, reason: str, doubt: Doubt) -> None:
        """Record a doubt that counts even in a file from the disk, at the word that runs the file."""
        while self.sources.is_from_disk(span):
            span = self.sources.at(span).run_by
        self.doubt(span, reason, doubt)

    def stopped_by(self, span: nodes.Span, error: Exception) -> None:
        if isinstance(error, LimitReached | RecursionError):
            limit = error.limit if isinstance(error, LimitReached) else NESTING
            self.doubt_always(span, limit.reason(), Doubt.LIMIT)
        else:
            cause = f"internal error ({type(error).__name__}: {error})"
            self.doubt_always(span, f"not analysed in full: {cause}", Doubt.FAULT)

    def unreadable(self, problem: nodes.Problem) -> None:
        source = self.sources.at(problem.span)
        offset = problem.span[0] - source.start
        where = (
            f"line {source.line(problem.span[0])}, column {offset - source.text.rfind(chr(10), 0, offset)}"
        )
        self.doubt(problem.span, f"can't read the syntax at {where}: {problem.cause}", problem.doubt)

    def list_directory(self, world: World, directory: Arg) -> None:
        if ANY not in directory.value and not self.is_inside(directory.value):
            self.listings.append((world, directory))

    def ran(self, world: World, argv: list[Arg], span: nodes.Span) -> None:
        values = tuple(map(_VALUE, argv))
        if not "".join(values).isascii():  # holes are not ASCII
            values = tuple(map(self._as_shown, argv))
        self.executions.append((world, argv, span))
        self._reached.add(span)
        self.commands.setdefault((span, values), {})[world.cwd] = None

    def _as_shown(self, arg: Arg) -> str:
        """Spell a run-time value as it was written, or as `*` if a program such as `xargs` supplies it."""
        written = self.sources.written(arg.span)
        return shown(arg.value) if is_known(arg.value) or written.isalnum() else written

    def unreached(self, commands: list[nodes.Simple]) -> list[nodes.Simple]:
        return [command for command in commands if command.span not in self._reached]

    def never_ran(self, commands: list[nodes.Simple]) -> None:
        """List those of `commands` that no way leads to."""
        for command in self.unreached(commands):
            if command.literals or command.words:
                rest = [word.literal or self.sources.written(word.span) for word in command.words]
                self.commands[command.span, (*map(_VALUE, command.literals), *rest)] = {}

    def add_listings(self) -> None:
        """Record the outside directories that globs listed, unless a path in one is reported already."""
        implied = {
            (span, resolved)
            for (span, _), record in self.records.items()
            for path in record.outside
            for resolved in (path, path.rpartition("/")[0] or "/")
        }
        for world, directory in self.listings:
            if (directory.span, directory.value) not in implied:
                self.record(world, directory, Kind.READ, [directory.value], "lists", reach=SHALLOW)
