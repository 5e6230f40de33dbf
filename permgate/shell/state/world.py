"""The state of the shell on one way through the command."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from permgate.syntax import Dialect
from permgate.syntax.nodes import Node, Span
from permgate.values import ANY, TOKEN, Arg, Stream

DECIMAL = r"0|-?[1-9][0-9]{0,17}"
"""A number that bash reads as it is written: not octal, and too short to wrap around."""


class Array(NamedTuple):
    """If not `exact`, it has any number of elements in any order, and each is one of `items`."""

    items: tuple[str, ...]
    exact: bool = True
    keys: tuple[str, ...] = ()
    """Each item's subscript, or if not `exact` what each may be. None are given if they count from 0."""
    is_associative: bool = False


class Choice(NamedTuple):
    """A variable that holds one of several values."""

    options: tuple["str | Array | None", ...]


Value: TypeAlias = str | Array | Choice | None
"""None is unset."""

UNKNOWN_ARRAY = Array((ANY,), exact=False, keys=(ANY,))


class Content(NamedTuple):
    """What the disk has at the resolved path `base`, if any, and then `text`."""

    base: str
    text: str


UNKNOWN_CONTENT = frozenset({Content("", ANY)})


class Changes(NamedTuple):
    """What the command has done to the file system. Paths are resolved."""

    made: frozenset[str] = frozenset()
    """Directories known to exist, whatever the disk says."""
    linked: frozenset[str] = frozenset()
    """The command's own links that are sure to be there."""
    unlinked: frozenset[str] = frozenset()
    """Links on the disk that are sure to be gone."""
    gone: frozenset[str] = frozenset()
    """Paths that may have been removed, with all that they hold. They may have holes."""
    files: Mapping[str, frozenset[Content]] = {}
    """What each file that was written may hold. `ANY` stands for every other file."""

    def contents(self, resolved: str) -> frozenset[Content]:
        return self.files.get(resolved) or self.files.get(ANY) or frozenset({Content(resolved, "")})

    def joined(self, other: "Changes") -> "Changes":
        """Give what holds after either."""
        if other is self:
            return self
        sure = self.made & other.made, self.linked & other.linked, self.unlinked & other.unlinked
        files = self.files
        if other.files is not files:
            files = {
                resolved: self.contents(resolved) | other.contents(resolved)
                for resolved in {**files, **other.files}
            }
        return Changes(*sure, self.gone | other.gone, files)


UNCHANGED = Changes()


class World:
    """Never changed once it is handed on: ways that part share their mappings."""

    def __init__(
        self,
        cwd: str,
        logical_cwd: str,
        variables: Mapping[str, Value],
        attributes: frozenset[tuple[str, str]],
        is_zsh: bool = False,
        options: frozenset[str] = frozenset(),
        shadowed: tuple[Mapping[str, Value], ...] = (),
        functions: Mapping[str, tuple[Node | None, ...]] = {},
        traps: Mapping[str, Arg] = {},
        stack: tuple[str, ...] | None = (),
        changes: Changes = UNCHANGED,
        output: Stream | None = None,
        status: str = TOKEN,
        cd_spans: tuple[Span, ...] = (),
    ) -> None:
        self.cwd = cwd
        """Physical. `ANY` if unknown."""
        self.logical_cwd = logical_cwd
        self.variables = variables
        """A name that isn't here is unknown. `@` holds the positional parameters."""
        self.attributes = attributes
        """Pairs of a name and a letter of `declare`."""
        self.is_zsh = is_zsh
        self.options = options
        """Those of `set -o` and `shopt` that differ from a fresh bash's."""
        self.shadowed = shadowed
        """For each running function, the values that its locals hide."""
        self.functions = functions
        """The bodies that each may have. None is no function."""
        self.traps = traps
        self.stack = stack
        """What `pushd` saved, newest first. None if unknown."""
        self.changes = changes
        self.output = output
        """What has been written so far, if anything captures it."""
        self.status = status
        """`$?`"""
        self.cd_spans = cd_spans
        """The `cd`s that led here."""

    def _copy(self) -> "World":
        return World(
            self.cwd, self.logical_cwd, self.variables, self.attributes, self.is_zsh, self.options,
            self.shadowed, self.functions, self.traps, self.stack, self.changes, self.output, self.status,
            self.cd_spans,
        )  # fmt: skip

    def is_like(self, other: "World") -> bool:
        """Say whether they are one way, whatever their status and the `cd`s that led to them."""
        return other is self or (
            self.cwd == other.cwd
            and self.logical_cwd == other.logical_cwd
            and self.output == other.output
            and (self.variables is other.variables or self.variables == other.variables)
            and (self.attributes, self.changes, self.options, self.stack)
            == (other.attributes, other.changes, other.options, other.stack)
            and (self.shadowed, self.functions, self.traps) == (other.shadowed, other.functions, other.traps)
        )

    def but(
        self,
        *,
        cwd: str | None = None,
        logical_cwd: str | None = None,
        variables: Mapping[str, Value] | None = None,
        attributes: frozenset[tuple[str, str]] | None = None,
        options: frozenset[str] | None = None,
        shadowed: tuple[Mapping[str, Value], ...] | None = None,
        functions: Mapping[str, tuple[Node | None, ...]] | None = None,
        traps: Mapping[str, Arg] | None = None,
        changes: Changes | None = None,
        cd_spans: tuple[Span, ...] | None = None,
    ) -> "World":
        return World(
            cwd or self.cwd,
            logical_cwd or self.logical_cwd,
            self.variables if variables is None else variables,
            self.attributes if attributes is None else attributes,
            self.is_zsh,
            self.options if options is None else options,
            self.shadowed if shadowed is None else shadowed,
            self.functions if functions is None else functions,
            self.traps if traps is None else traps,
            self.stack,
            changes or self.changes,
            self.output,
            self.status,
            self.cd_spans if cd_spans is None else cd_spans,
        )

    def with_status(self, status: str) -> "World":
        world = self._copy()
        world.status = status
        return world

    def with_stack(self, stack: tuple[str, ...] | None) -> "World":
        world = self._copy()
        world.stack = stack
        return world

    @property
    def dialect(self) -> Dialect:
        return Dialect.ZSH if self.is_zsh else Dialect.BASH

    def size(self) -> int:
        changes = self.changes
        files = len(changes.files) * 4 + len(changes.made) + len(changes.gone)
        return len(self.variables) + len(self.attributes) + len(self.functions) * 4 + files

    def value(self, name: str) -> Value:
        return self.variables.get(name, ANY)

    def text(self, name: str) -> str | None:
        """Give a variable that has one plain value, else `ANY`."""
        value = self.variables.get(name, ANY)
        return value if value is None or type(value) is str else ANY

    def setting(self, name: str, value: Value) -> "World":
        return self.but(variables={**self.variables, name: value})

    def with_output(self, output: Stream | None) -> "World":
        world = self._copy()
        world.output = output
        return world

    def writing(self, stream: Stream) -> "World":
        """Add to the captured output."""
        before = self.output
        if before is None or stream.text == "":
            return self
        if before.text == "":
            return self.with_output(stream)
        if before.text is not None and stream.text is not None:
            return self.with_output(Stream(before.text + stream.text))
        if before.text is not None and not before.text.endswith(("\n", "\0")):
            return self.with_output(Stream(records=(ANY,)))
        return self.with_output(
            Stream(
                records=unique(before.lines() + stream.lines()),
                is_filled=before.has_lines() or stream.has_lines(),
            )
        )

    def below(self, directory: str) -> "World":
        """Give this world in a directory that ends in `BELOW`."""
        return self.setting("PWD", directory).but(cwd=directory, logical_cwd=directory)

    def with_unknown_cwd(self) -> "World":
        """Give this world with its directory unknown."""
        variables = {**self.variables, "PWD": ANY, "OLDPWD": ANY}
        return self.but(cwd=ANY, logical_cwd=ANY, variables=variables)


Flow: TypeAlias = tuple[list[World], list[World]]
"""The worlds in which a statement succeeded, and those in which it failed."""


def with_status(worlds: list[World], status: str) -> list[World]:
    for world in worlds:
        if world.status != status:
            return [each if each.status == status else each.with_status(status) for each in worlds]
    return worlds


def unique(items: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))


def possibilities(value: Value) -> tuple[str | Array | None, ...]:
    return value.options if isinstance(value, Choice) else (value,)


def one_of(values: "list[Value] | tuple[Value, ...]") -> Value:
    options = tuple(dict.fromkeys(option for value in values for option in possibilities(value)))
    return options[0] if len(options) == 1 else Choice(options)
