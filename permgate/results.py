"""What an analysis returns. Everything here is immutable and can be pickled."""

from collections.abc import Callable
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from permgate.values import ANY, INSTALLED


class Verdict(StrEnum):
    INSIDE = "inside"
    UNKNOWN = "unknown"
    ESCAPE = "escape"


class Kind(StrEnum):
    READ = "read"
    WRITE = "write"
    EXEC = "exec"
    CHDIR = "chdir"
    USE = "use"  # by a program that may read or write it


class Span(NamedTuple):
    """Character offsets in the command: `command[start:end]`."""

    start: int
    end: int


class Doubt(StrEnum):
    """Why an access may lead somewhere that isn't listed."""

    PATH = "path"  # known only at run time
    CODE = "code"  # known only at run time, or unreadable
    LIMIT = "limit"
    FAULT = "fault"  # in permgate itself


class Reach(NamedTuple):
    """How much of a path a use takes in. The default is all of it."""

    opens: bool = True
    """Whether it reads or changes what files hold, and not only their names and attributes."""
    descends: bool = True
    """Whether it goes on into all that a directory holds."""
    only: tuple[str, ...] = ()
    """If any, the patterns that a file found in a directory must match to be used."""
    skips: tuple[str, ...] = ()
    """The patterns of the files and directories that it leaves out."""
    skips_hidden: bool = False
    skips_ignored: bool = False
    """Whether it leaves out what git ignores."""
    follows_links: bool = False
    """Whether it follows the symlinks that it finds in a directory."""
    lists: bool = True
    """Whether it learns the names in a directory. A test that the directory exists doesn't."""

    def joined(self, other: "Reach") -> "Reach":
        """Give a reach that takes in both."""
        if self.descends != other.descends:
            # What is left out of a search matters only to the side that searches.
            deep = self if self.descends else other
            return deep._replace(opens=self.opens or other.opens, lists=self.lists or other.lists)
        return Reach(
            self.opens or other.opens,
            self.descends,
            tuple(dict.fromkeys(self.only + other.only)) if self.only and other.only else (),
            tuple(pattern for pattern in self.skips if pattern in other.skips),
            self.skips_hidden and other.skips_hidden,
            self.skips_ignored and other.skips_ignored,
            self.follows_links or other.follows_links,
            self.lists or other.lists,
        )


class Untracked(Reach):
    """A reach that takes in only the files that git doesn't track, as `git clean` does."""

    __slots__ = ()


WHOLE = Reach()
ITSELF = Reach(descends=False)
SHALLOW = Reach(opens=False, descends=False)
ATTRIBUTES = Reach(opens=False, descends=False, lists=False)


class Place(NamedTuple):
    """One of an access's `paths`, with what its spelling leaves out."""

    path: str
    pattern: str
    """With its holes (see `permgate.values`), and with the names that a directory stands for in `path`."""
    is_outside: bool
    is_removed: bool
    """Whether what `pattern` names is deleted or moved away."""

    @property
    def is_installed(self) -> bool:
        """Whether it lies where a look-up such as `$(which uv)` says that a tool is installed."""
        return self.pattern.startswith(INSTALLED)


class Step(NamedTuple):
    """A line in a file that the command runs."""

    file: str
    line: int


class PathUse(NamedTuple):
    """What a file tool does with one path, which is literal: `~` and `*` are plain characters."""

    path: str
    kind: Kind
    removes: bool = False
    reach: Reach = WHOLE


class Access(NamedTuple):
    """One use of a path, over all the ways through the command.

    Code that can't be read (bad syntax, text known only at run time, a limit) is an `exec` access
    with no paths and the verdict `unknown`.
    """

    word: str
    """As written. Empty for the starting directory."""
    span: Span
    kind: Kind
    bases: tuple[str, ...]
    """The known directories that the word may be resolved from."""
    paths: tuple[str, ...]
    """Absolute and resolved, one for each possibility. `*` stands for part of a name that isn't known."""
    verdict: Verdict
    reason: str
    cd_spans: tuple[Span, ...] = ()
    """The `cd`s that led to the bases."""
    outside_paths: tuple[str, ...] = ()
    """Those of `paths` that are escapes."""
    open_ended: bool = False
    """Whether it may also lead somewhere that `paths` doesn't list, as `/tmp/$NAME` may."""
    removes: bool = False
    """Whether the path itself is deleted or moved away, with all that it holds."""
    via: tuple[Step, ...] = ()
    """For an access in a file that the command runs, the lines that lead to it, outermost first."""
    doubt: Doubt | None = None
    """Why it is `open_ended`."""
    reach: Reach = ITSELF
    partial_places: tuple[Place, ...] = ()
    """Those of `places` whose pattern has holes."""
    links: tuple[str, ...] = ()
    """Where the word's own last name lies, if that is a symlink which was followed."""
    globs: tuple[str, ...] = ()
    """The resolved patterns, with holes, of the globs that found `paths` on the disk."""

    @property
    def places(self) -> tuple[Place, ...]:
        """Each of `paths`, once for each pattern that it stands for."""
        partial = {place.path for place in self.partial_places}
        outside = set(self.outside_paths)
        exact = [
            Place(path, path, path in outside, self.removes) for path in self.paths if path not in partial
        ]
        return (*exact, *self.partial_places)


class Command(NamedTuple):
    """One simple command, as it may run."""

    argv: tuple[str, ...]
    """Expanded. A word known only at run time stands as written."""
    span: Span
    cwds: tuple[str, ...]
    """The known directories that it may run in. Empty, with `cwd_unknown` false, if it never runs."""
    cwd_unknown: bool = False


class Run(NamedTuple):
    """A simple command as the policy's rules need it: unlike a `Command`, it keeps what is unknown apart."""

    words: tuple[str, ...]
    """With their holes (see `permgate.values`)."""
    spans: tuple[Span, ...]
    """Of each word."""
    cwd: str
    via: tuple[Step, ...] = ()
    is_from_disk: bool = False


class Evidence(NamedTuple):
    """What command rules and auto-approval need to know of a call, beyond its paths."""

    runs: tuple[Run, ...] = ()
    doubt: str = ""
    """The first reason, if any, why the call may do more than `runs` and the accesses show."""
    assigned: frozenset[str] = frozenset()
    """The variables that it sets only in the shell."""
    exported: frozenset[str] = frozenset()
    """Each `NAME=value` that it may put in a program's environment."""
    search_path: str | None = None
    """`PATH`, if it was given."""
    unreached: "Analysis | None" = None
    """The commands that no way reaches, each analysed as if it stood alone."""


class _AnalysisFields(NamedTuple):
    command: str
    root: str
    """Resolved."""
    cwd: str
    """Resolved."""
    verdict: Verdict
    accesses: tuple[Access, ...]
    """In source order."""
    external_paths: tuple[str, ...]
    commands: tuple[Command, ...]
    final_cwds: tuple[str, ...]
    """The known directories where the shell may be afterwards."""
    final_cwd_unknown: bool = False
    home: str | None = None
    """The `HOME` that it was given."""
    files: tuple[str, ...] = ()
    """The files that it runs and that were followed."""


class Analysis(_AnalysisFields):
    """A released tuple keeps its length, so `evidence` is only an attribute. `_replace` drops it."""

    gather_evidence: Callable[[], Evidence] | None = None

    @cached_property
    def evidence(self) -> Evidence:
        """Most calls never need it, so it is worked out on first use."""
        gather, self.gather_evidence = self.gather_evidence, None
        if gather:
            return gather()
        runs = tuple(Run(command.argv, (command.span,), ANY) for command in self.commands)
        return Evidence(runs, "the analysis was changed after it was made")

    def __getstate__(self) -> dict[str, Evidence]:
        return {"evidence": self.evidence}
