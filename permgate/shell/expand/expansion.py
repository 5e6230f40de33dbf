"""One pass over a command's words: the values chosen so far, and the world that they leave.

Parameters, globs and tildes are expanded against this class. `WordExpansion` completes it.
"""

import re
from collections.abc import Sequence
from typing import TypeVar

from permgate.paths import patterns
from permgate.shell.expand.enclosing_shell import EnclosingShell
from permgate.shell.expand.fields import Piece, as_pattern
from permgate.shell.state.arithmetic import may_be_invalid
from permgate.shell.state.variables import Binding, after_arithmetic, assign, bind, key_for
from permgate.shell.state.world import Array, Attribute, Choice, World
from permgate.syntax.nodes import Part, Span, Word
from permgate.values import ANY, Arg

T = TypeVar("T")

_MOST_COMBINATIONS = 512


class ExpansionError(Exception):
    """The expansion fails, and the shell with it, as `${v:?}` does for an empty `v`."""


class Fork:
    """A point with `size` values to choose from."""

    def __init__(self, size: int) -> None:
        self.size, self.taken = size, 0


class Expansion:
    def __init__(self, shell: EnclosingShell, world: World, forks: list[Fork]) -> None:
        self.shell = shell
        self.world = world
        self.span: Span = (0, 0)
        self.inexact = False
        """Whether some field stands for any number of them."""
        self.globbed: dict[str, frozenset[str]] = {}
        """What this pass adds to `SideEffects.globbed`."""
        self._forks = forks
        self._passed = 0
        self._combinations = 1
        self._picked: dict[str, str | Array | None] = {}

    def pieces(self, parts: Sequence[Part], assigned: bool = False) -> list[Piece]:
        raise NotImplementedError

    def choose(self, options: Sequence[T], otherwise: T) -> T:
        """Take one of `options`, or `otherwise` if there are too many combinations to follow."""
        if len(options) == 1:
            return options[0]
        if not options or (self._passed and self._combinations * len(options) > _MOST_COMBINATIONS):
            return otherwise
        if self._passed == len(self._forks):
            self._forks.append(Fork(len(options)))
        self._passed += 1
        self._combinations *= len(options)
        return options[self._forks[self._passed - 1].taken]

    def variable(self, name: str) -> str | Array | None:
        value = self.world.variables.get(name, ANY)
        if isinstance(value, Choice):
            if name not in self._picked:
                self._picked[name] = self.choose(value.options, ANY)
            value = self._picked[name]
        self.shell.note_read(self.span, name)
        # Even a part of such a value, or a test of it, could give a secret away.
        if ANY in ("".join(value.items) if isinstance(value, Array) else value or ""):
            self.shell.note_unproven(self.span, f"`${name}` is known only at run time")
        return value

    def assign(self, name: str, value: str | Array) -> None:
        self._picked.pop(name, None)
        self.world = assign(self.world, name, value)

    def bind(self, binding: Binding) -> None:
        self._picked.pop(binding.name, None)
        if self.world.has(binding.name, Attribute.READONLY) or self._may_be_no_element(binding):
            self.may_interrupt()
        self.world = bind(self.shell, self.world, binding)

    def _may_be_no_element(self, binding: Binding) -> bool:
        key, array = binding.subscript, self.world.value(binding.name)
        if key is None:
            return False
        if not key or not isinstance(binding.value, str):
            return True
        if not re.fullmatch("-[0-9]{1,9}", key):
            return key[:1] == "-"
        return not (isinstance(array, Array) and array.exact and -int(key) <= len(array.items))

    def may_interrupt(self) -> None:
        self.shell.interrupt(self.world)

    def string(self, word: Word, *, assigned: bool = False) -> str:
        """Expand without splitting or globs."""
        if word.literal is not None:
            return word.literal
        self.span = word.span
        return "".join([piece.text for piece in self.pieces(word.parts, assigned)])

    def pattern(self, word: Word) -> str:
        if not word.parts:
            return patterns.escape(word.literal or "")
        pattern = as_pattern(self.pieces(word.parts))
        return patterns.with_bash_groups(pattern) if self.world.is_zsh else pattern

    def arithmetic(self, word: Word) -> str:
        return self.evaluate(self.string(word), word.span)

    def key(self, name: str, subscript: str) -> str:
        if not subscript or (
            not self.world.has(name, Attribute.ASSOCIATIVE) and may_be_invalid(self.world, subscript)
        ):
            self.may_interrupt()
        self.world, key = key_for(self.shell, self.world, name, Arg(subscript, self.span))
        return key

    def narrowed(self) -> World:
        """Give the world in which each variable holds just the value that this pass took for it."""
        picked = {name: value for name, value in self._picked.items() if value != ANY}
        return self.world.but(variables={**self.world.variables, **picked}) if picked else self.world

    def evaluate(self, expression: str, span: Span) -> str:
        """Give the value of an arithmetic expression, and make the assignments in it."""
        if may_be_invalid(self.world, expression):
            self.may_interrupt()
        before = self.world
        self.world, value = after_arithmetic(self.shell, self.world, Arg(expression, span))
        self._picked = {
            name: each for name, each in self._picked.items() if self.world.value(name) is before.value(name)
        }
        return value
