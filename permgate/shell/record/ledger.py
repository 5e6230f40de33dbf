"""Gather what the walk meets, and judge each path against the root."""

from operator import attrgetter

from permgate.limits import LONGEST_PATH, STEPS, Budget
from permgate.paths import Resolver
from permgate.paths.known import is_harmless_device, is_system_program
from permgate.results import (
    ITSELF,
    SHALLOW,
    Doubt,
    Kind,
    Place,
    Reach,
)
from permgate.shell.files.overlay import Tree
from permgate.shell.record.sources import Texts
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
    """One word's use of one kind, over all ways. The dictionaries are ordered sets."""

    def __init__(self, verb: str, reach: Reach) -> None:
        self.verb = verb
        self.reach = reach
        self.partial: dict[Place, None] = {}
        self.bases: dict[str, None] = {}
        self.paths: dict[str, None] = {}
        self.outside: dict[str, None] = {}
        self.links: dict[str, None] = {}
        self.globs: dict[str, None] = {}
        self.trail: set[nodes.Span] = set()
        self.doubt: Doubt | None = None
        self.why = ""
        self.removes = False
        self.is_exempt = False
        """Whether some path is outside the root. It matters only if none is an escape."""


class Ledger:
    def __init__(self, texts: Texts, root: str, filesystem: Resolver) -> None:
        self.texts, self.root = texts, root
        self.tree = Tree(filesystem, Budget(STEPS))
        self.records: dict[tuple[nodes.Span, Kind], Record] = {}
        self._reached: set[nodes.Span] = set()
        self.listings: list[tuple[World, Arg]] = []
        self.commands: dict[tuple[nodes.Span, tuple[str, ...]], dict[str, None]] = {}

    def is_inside(self, place: str) -> bool:
        if place == self.root:
            return True
        return ANY not in place and self.tree.filesystem.respell(self.root, place) is not None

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
        value = path.value
        if not value:
            return
        tree = self.tree
        names: list[str] = []
        if len(value) > LONGEST_PATH:
            value = value[:LONGEST_PATH] + ANY
        tree.steps.spend(3 + (len(value) + len(world.cwd)) // 32)
        if ANY not in value:
            names = tree.resolve(world, value, follow=False)
            places = tree.resolve(world, value) if follow and tree.may_hold_link(names) else names
        elif known := value.partition(ANY)[0]:
            directory, slash, rest = known.rpartition("/")
            directories = self.tree.resolve(world, directory + slash or ".")
            places = [f"{place.rstrip('/')}/{rest}{ANY}" for place in directories]
        else:
            places = [ANY]
        record = self.record(world, path, kind, places, removes=removes, reach=reach)
        for name in names:
            if name not in places:
                record.links[shown(name)] = None
            if name in self.tree.globbed:
                record.globs[self.tree.globbed[name]] = None
        record.removes |= removes and all(self._standing_for(place) == place for place in places)

    def record(
        self,
        world: World,
        word: Arg,
        kind: Kind,
        places: list[str],
        verb: str = "",
        *,
        removes: bool = False,
        reach: Reach = ITSELF,
    ) -> Record:
        """Record that `word` leads to `places`, which are resolved."""
        reach = SHALLOW if kind is Kind.CHDIR else reach
        record = self.records.get((word.span, kind))
        if record is None:
            record = self.records[word.span, kind] = Record(verb or _VERBS[kind], reach)
        elif record.reach != reach:
            record.reach = record.reach.joined(reach)
        if kind != "read" and kind != "chdir" and not is_harmless_device(places[0]):
            self.tree.is_untouched = False
        relative = not word.value.startswith("/")
        if world.cwd != ANY:
            record.bases[world.cwd] = None
        if relative and world.trail:
            record.trail.update(world.trail)
        if reach.follows_links:
            places = places + self._links_out(world, places, reach)
        for pattern in places:
            place = pattern
            if not place.isascii():
                if ANY in place:
                    if record.doubt is None and not self.texts.is_old(word.span):
                        record.doubt, record.why = Doubt.PATH, self._why_unknown(world, word, record.verb)
                    place = self._outside_prefix(place)
                    if not place:
                        continue
                place = self._standing_for(place)
            inside = self.tree.filesystem.respell(self.root, place)
            record.paths[inside or place] = None
            if inside is None:
                record.is_exempt = True
                if not is_harmless_device(place):
                    record.outside[place] = None
            if not (pattern.isascii() or is_known(pattern)):
                record.partial[Place(shown(inside or place), pattern, place in record.outside, removes)] = (
                    None
                )
        return record

    def _links_out(self, world: World, places: list[str], reach: Reach) -> list[str]:
        from permgate.shell.files.links import links_out

        tops = [place for place in places if self.is_inside(place)]
        return [link for top in tops for link in links_out(self.tree, world, top, reach, self.is_inside)]

    def _standing_for(self, place: str) -> str:
        """Names that are found at run time may be any in their directory, so it stands for them."""
        known = place.partition(BELOW)[0]
        directory, _, name = place.rpartition("/")
        # Without a disk, a glob such as `*.md` is the best that can be said.
        if known == place and (name == NAME or (NAME in name and self.tree.filesystem.live)):
            return directory or "/"
        return place if known == place else known.rpartition("/")[0] or "/"

    def _why_unknown(self, world: World, word: Arg, verb: str) -> str:
        written = " ".join(self.texts.written(word.span)[:60].split())
        if ANY not in word.value and world.cwd == ANY:
            return f"can't tell where `{written}` leads: the working directory is known only at run time"
        if written.isalnum():
            return f"{verb} a path that `{written}` is given at run time"
        return f"{verb} a path that is known only at run time: `{written}`"

    def _outside_prefix(self, place: str) -> str:
        """Give the directory that `place` is known to start in, if that alone makes it an escape."""
        known = place.partition(ANY)[0]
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
        names = self.tree.resolve(world, program.value, follow=False)
        is_tool_link = all("/bin/" in name and self.is_inside(name) for name in names)
        for place in self.tree.resolve(world, program.value):
            if (
                is_system_program(place)
                or all(map(is_system_program, names))
                or (is_tool_link and "/bin/" in place)
            ):
                record.outside.pop(place, None)

    def doubt(self, span: nodes.Span, reason: str, doubt: Doubt = Doubt.CODE) -> None:
        if not self.texts.is_old(span):
            record = self.records.setdefault((span, Kind.EXEC), Record(_VERBS[Kind.EXEC], ITSELF))
            if record.doubt is None or doubt is not Doubt.CODE:
                record.doubt, record.why = doubt, reason

    def note_as_code(self, span: nodes.Span) -> None:
        """A run-time path to a file that is run leaves more in doubt than a read."""
        record = self.records.get((span, Kind.READ))
        if record and record.doubt is Doubt.PATH:
            record.doubt = Doubt.CODE

    def insist(self, span: nodes.Span, reason: str, doubt: Doubt) -> None:
        """Record a doubt that counts even in a file from the disk, at the word that runs the file."""
        while self.texts.is_old(span):
            span = self.texts.at(span).run_by
        self.doubt(span, reason, doubt)

    def unreadable(self, problem: nodes.Problem) -> None:
        source = self.texts.at(problem.span)
        offset = problem.span[0] - source.start
        where = (
            f"line {source.line(problem.span[0])}, column {offset - source.text.rfind(chr(10), 0, offset)}"
        )
        self.doubt(problem.span, f"can't read the syntax at {where}: {problem.cause}", problem.doubt)

    def list_directory(self, world: World, directory: Arg) -> None:
        if ANY not in directory.value and not self.is_inside(directory.value):
            self.listings.append((world, directory))

    def ran(self, world: World, argv: list[Arg], span: nodes.Span) -> None:
        values = tuple([arg.value for arg in argv])
        if not "".join(values).isascii():
            values = tuple(map(self._as_shown, argv))
        self._reached.add(span)
        self.commands.setdefault((span, values), {})[world.cwd] = None

    def _as_shown(self, arg: Arg) -> str:
        """A value that isn't known stands as written, unless a program such as `xargs` supplies it."""
        written = self.texts.written(arg.span)
        return shown(arg.value) if is_known(arg.value) or written.isalnum() else written

    def unreached(self, commands: list[nodes.Simple]) -> list[nodes.Simple]:
        return [command for command in commands if command.span not in self._reached]

    def never_ran(self, commands: list[nodes.Simple]) -> None:
        """List those of `commands` that no way leads to."""
        for command in self.unreached(commands):
            if command.literals or command.words:
                rest = [word.literal or self.texts.written(word.span) for word in command.words]
                self.commands[command.span, (*map(_VALUE, command.literals), *rest)] = {}

    def add_listings(self) -> None:
        """A pattern reads the directory that it looks in. That is no news if a path in it is reported."""
        implied = {
            (span, place)
            for (span, _), record in self.records.items()
            for path in record.outside
            for place in (path, path.rpartition("/")[0] or "/")
        }
        for world, directory in self.listings:
            if (directory.span, directory.value) not in implied:
                self.record(world, directory, Kind.READ, [directory.value], "lists", reach=SHALLOW)
