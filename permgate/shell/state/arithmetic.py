"""Work out arithmetic whose operands are all known. What this can't do is left as an unknown number."""

import operator
import re
from collections.abc import Callable

from permgate.shell.state.world import DECIMAL, Attribute, World
from permgate.values import NONZERO

_TOKENS = r"\w+|\+\+|--|&&|\|\||[-+*/%<>=!]=?|\S"
_INVALID = (
    r"[/%]=?\s*0+\b|\*\*\s*-"  # a division by zero, or a negative power
    r"|\b0\d*[89]|\b\d+(?!x)[A-Za-z_#]|[.'@$;{\\]"  # a bad number or character
    r"|\w\s+\w|[*/%=<>&|^!~?:,(]\s*$|(?<![-+])[-+]\s*$|^\s*[*/%=<>&|^?:,)]"  # a missing operator or operand
)
_LONGEST = 200
_LARGEST = 2**62


def _quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "||": (1, lambda left, right: bool(left or right)),
    "&&": (2, lambda left, right: bool(left and right)),
    "==": (3, operator.eq),
    "!=": (3, operator.ne),
    "<": (4, operator.lt),
    "<=": (4, operator.le),
    ">": (4, operator.gt),
    ">=": (4, operator.ge),
    "+": (5, operator.add),
    "-": (5, operator.sub),
    "*": (6, operator.mul),
    "/": (6, _quotient),
    "%": (6, lambda left, right: left - right * _quotient(left, right)),
}
_ASSIGNING = ("=", "+=", "-=", "*=", "/=", "%=")


class _Unknown(Exception):
    pass


def evaluate(world: World, text: str) -> tuple[int, dict[str, int]] | None:
    """Give the value of `text`, and what it assigns."""
    if len(text) > _LONGEST:
        return None
    if (test := re.fullmatch(r"(\S+?)\s*(==|!=|>)\s*0", text)) and NONZERO in (test[1], world.value(test[1])):
        return int(test[2] != "=="), {}
    reader = _Reader(world, re.findall(_TOKENS, text))
    try:
        value = reader.expression() if reader.tokens else 0
    except (_Unknown, ZeroDivisionError):
        return None
    # Both sides of `&&` and `||` were worked out, which bash may not do.
    skips = reader.assigned and ("&&" in text or "||" in text)
    return None if reader.tokens or skips else (value, reader.assigned)


def may_be_invalid(world: World, text: str) -> bool:
    """Say whether what is known of an expression may make the shell give up on it."""
    known = re.sub(r"[A-Za-z_]\w*", lambda name: world.text(name[0]) or "0", text[:_LONGEST])
    return re.search(_INVALID, known) is not None


class _Reader:
    def __init__(self, world: World, tokens: list[str]) -> None:
        self.world = world
        self.tokens = tokens
        self.assigned: dict[str, int] = {}

    def _take(self, *expected: str) -> str:
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in expected else ""

    def _next(self) -> str:
        if not self.tokens:
            raise _Unknown
        return self.tokens.pop(0)

    def _value(self, word: str) -> int:
        if word in self.assigned:
            return self.assigned[word]
        value = self.world.value(word) if word.isidentifier() else word
        if not isinstance(value, str) or not re.fullmatch(DECIMAL, value):
            raise _Unknown
        return int(value)

    def _assign(self, name: str, value: int) -> int:
        if not (name.isascii() and name.isidentifier()) or self.world.has(name, Attribute.READONLY):
            raise _Unknown
        self.assigned[name] = value
        return value

    def expression(self) -> int:
        if len(self.tokens) > 1 and self.tokens[1] in _ASSIGNING:
            name, symbol = self._next(), self._next()[:-1]
            before = self._value(name) if symbol else 0
            value = self._binary(1)
            value = self._assign(name, _applied(symbol, before, value) if symbol else value)
        else:
            value = self._binary(1)
        return self.expression() if self._take(",") else value

    def _binary(self, loosest: int) -> int:
        value = self._unary()
        while self.tokens and self.tokens[0] in _BINARY and _BINARY[self.tokens[0]][0] >= loosest:
            symbol = self._next()
            value = _applied(symbol, value, self._binary(_BINARY[symbol][0] + 1))
        return value

    def _unary(self) -> int:
        word = self._next()
        if word in ("++", "--"):
            name = self._next()
            return self._assign(name, _applied(word[0], self._value(name), 1))
        if word in ("-", "!"):
            return -self._unary() if word == "-" else int(not self._unary())
        if word == "(":
            value = self.expression()
            if not self._take(")"):
                raise _Unknown
            return value
        value = self._value(word)
        if step := self._take("++", "--"):
            self._assign(word, _applied(step[0], value, 1))
        return value


def _applied(symbol: str, left: int, right: int) -> int:
    value = int(_BINARY[symbol][1](left, right))
    if abs(value) > _LARGEST:
        raise _Unknown  # bash would wrap around
    return value
