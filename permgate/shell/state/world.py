"""The state of the shell on one way through the command, and the ways that leave a statement."""

from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple, TypeAlias

from permgate.shell.state.changes import NO_SIDE_EFFECTS, UNCHANGED, Changes, SideEffects
from permgate.syntax import Dialect
from permgate.syntax.nodes import Node, Span
from permgate.values import ANY, BELOW, TOKEN, UNKNOWN_STREAM, Arg, Stream

DECIMAL = r"0|-?[1-9][0-9]{0,17}"
"""A number that bash reads as it is written: not octal, and too short to wrap around."""

OPTIONS_LEFT = "getopts letters"
"""The special parameter for what `getopts` has yet to read of a word such as `-abc`."""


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


class Attribute(StrEnum):
    """Of a variable. The value is its letter in `declare`, if it has one."""

    EXPORTED = "x"
    READONLY = "r"
    INTEGER = "i"
    LOWERCASE = "l"
    UPPERCASE = "u"
    ASSOCIATIVE = "A"
    MAYBE_EXPORTED = "exported on only some of the ways that were joined"


EXPORTS = frozenset({Attribute.EXPORTED, Attribute.MAYBE_EXPORTED})


def function_key(name: str) -> str:
    """Give the name under which a function's attributes are kept, which no variable can have."""
    return f"{name}()"


class World:
    """A world is never changed once it is handed on, so ways that part can share their mappings."""

    def __init__(
        self,
        cwd: str,
        logical_cwd: str,
        variables: Mapping[str, Value],
        attributes: frozenset[tuple[str, Attribute]],
        is_zsh: bool = False,
        options: frozenset[str] = frozenset(),
        shadowed: tuple[Mapping[str, Value], ...] = (),
        functions: Mapping[str, tuple[Node | None, ...]] = {},
        traps: Mapping[str, Arg] = {},
        stack: tuple[str, ...] | None = (),
        changes: Changes = UNCHANGED,
        side_effects: SideEffects = NO_SIDE_EFFECTS,
        output: Stream | None = None,
        status: str = TOKEN,
        cd_spans: tuple[Span, ...] = (),
    ) -> None:
        self.cwd = cwd
        """Free of symlinks. `ANY` if unknown."""
        self.logical_cwd = logical_cwd
        """As the shell spells it, which `cd ..` goes by."""
        self.variables = variables
        """A name that isn't here is unknown. `@` holds the positional parameters."""
        self.attributes = attributes
        self.is_zsh = is_zsh
        self.options = options
        """Those of `set -o` and `shopt` that differ from a fresh bash's."""
        self.shadowed = shadowed
        """For each running function, the values that its locals hide."""
        self.functions = functions
        """The bodies that each name may have. None means that it may be no function."""
        self.traps = traps
        self.stack = stack
        """What `pushd` saved, newest first. None if unknown."""
        self.changes = changes
        self.side_effects = side_effects
        self.output = output
        """What has been written so far, if a pipe or a substitution captures it."""
        self.status = status
        """`$?`"""
        self.cd_spans = cd_spans
        """The `cd`s that led here, for reports."""

    def _copy(self) -> "World":
        return World(
            self.cwd, self.logical_cwd, self.variables, self.attributes, self.is_zsh, self.options,
            self.shadowed, self.functions, self.traps, self.stack, self.changes, self.side_effects,
            self.output, self.status, self.cd_spans,
        )  # fmt: skip

    def is_like(self, other: "World") -> bool:
        """Say whether they can be `merged`: they differ at most in status, side effects and `cd_spans`."""
        return other is self or (
            self.cwd == other.cwd
            and self.logical_cwd == other.logical_cwd
            and self.output == other.output
            and (self.variables is other.variables or self.variables == other.variables)
            and (self.attributes, self.changes, self.options, self.stack, self.is_zsh)
            == (other.attributes, other.changes, other.options, other.stack, other.is_zsh)
            and (self.shadowed, self.functions, self.traps) == (other.shadowed, other.functions, other.traps)
        )

    def merged(self, other: "World") -> "World":
        """Give this world with the status and the side effects of `other` as possibilities too."""
        world = self if self.status == other.status else self.with_status(TOKEN)
        return world.with_side_effects(self.side_effects.joined(other.side_effects))

    def but(
        self,
        *,
        cwd: str | None = None,
        logical_cwd: str | None = None,
        variables: Mapping[str, Value] | None = None,
        attributes: frozenset[tuple[str, Attribute]] | None = None,
        options: frozenset[str] | None = None,
        shadowed: tuple[Mapping[str, Value], ...] | None = None,
        functions: Mapping[str, tuple[Node | None, ...]] | None = None,
        traps: Mapping[str, Arg] | None = None,
        changes: Changes | None = None,
        cd_spans: tuple[Span, ...] | None = None,
    ) -> "World":
        """Give a copy with the fields that are named."""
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
            self.side_effects,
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

    def with_output(self, output: Stream | None) -> "World":
        if output is self.output:
            return self
        world = self._copy()
        world.output = output
        return world

    def with_side_effects(self, side_effects: SideEffects) -> "World":
        if side_effects is self.side_effects:
            return self
        world = self._copy()
        world.side_effects = side_effects
        return world

    def adding(self, side_effects: SideEffects) -> "World":
        return self.with_side_effects(self.side_effects.joined(side_effects))

    def having_written(self) -> "World":
        """Give this world after something that may have changed any file."""
        return self if self.side_effects.may_have_written else self.adding(_WRITTEN)

    @property
    def dialect(self) -> Dialect:
        return Dialect.ZSH if self.is_zsh else Dialect.BASH

    def size(self) -> int:
        """Estimate the work of comparing this world with another."""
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

    def has(self, name: str, attribute: Attribute) -> bool:
        return (name, attribute) in self.attributes

    def exporting(self, names: Iterable[str]) -> "World":
        return self.but(attributes=self.attributes.union((name, Attribute.EXPORTED) for name in names))

    def exported_names(self) -> set[str]:
        """Give the names that a program may find in its environment."""
        return {name for name, attribute in self.attributes if attribute in EXPORTS}

    def attributes_without_exports(self) -> frozenset[tuple[str, Attribute]]:
        return frozenset((name, each) for name, each in self.attributes if each not in EXPORTS)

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
            return self.with_output(UNKNOWN_STREAM)  # its last line runs on into one that isn't known
        lines = unique(before.lines() + stream.lines())
        return self.with_output(Stream(records=lines, is_filled=before.has_lines() or stream.has_lines()))

    def below(self, directory: str) -> "World":
        """Give this world somewhere under `directory`."""
        somewhere = f"{directory.rstrip('/')}/{BELOW}"
        return self.setting("PWD", somewhere).but(cwd=somewhere, logical_cwd=somewhere)

    def with_unknown_cwd(self) -> "World":
        variables = {**self.variables, "PWD": ANY, "OLDPWD": ANY}
        return self.but(cwd=ANY, logical_cwd=ANY, variables=variables)


_WRITTEN = SideEffects(may_have_written=True)


class Flow(NamedTuple):
    """The worlds after a statement. If both fields are the same list, its status isn't known."""

    succeeded: list[World]
    failed: list[World]

    def negated(self) -> "Flow":
        return Flow(self.failed, self.succeeded)

    def mapped(self, change: Callable[[World], World]) -> "Flow":
        succeeded = [change(world) for world in self.succeeded]
        is_same = self.succeeded is self.failed
        return Flow(succeeded, succeeded if is_same else [change(world) for world in self.failed])


def succeeds(world: World) -> Flow:
    return Flow([world], [])


def fails(world: World) -> Flow:
    return Flow([], [world])


def may_fail(world: World) -> Flow:
    worlds = [world]
    return Flow(worlds, worlds)


def ends_as(world: World, success: bool | None) -> Flow:
    """None is an outcome that isn't known."""
    return may_fail(world) if success is None else succeeds(world) if success else fails(world)


def with_status(worlds: list[World], status: str) -> list[World]:
    for world in worlds:
        if world.status != status:
            return [each if each.status == status else each.with_status(status) for each in worlds]
    return worlds


def restore(world: World, values: Mapping[str, Value]) -> World:
    variables = {**world.variables, **values}
    for name, value in values.items():
        if value == ANY:
            del variables[name]  # unknown is spelled by absence, so that equal worlds compare equal
    return world.but(variables=variables)


def unique(items: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))


def possibilities(value: Value) -> tuple[str | Array | None, ...]:
    return value.options if isinstance(value, Choice) else (value,)


def one_of(values: "list[Value] | tuple[Value, ...]") -> Value:
    options = tuple(dict.fromkeys(option for value in values for option in possibilities(value)))
    return options[0] if len(options) == 1 else Choice(options)
