"""The expressions of `test` and `[[ ]]`: the files that they look at, and which way they can go."""

import operator
import re
from itertools import pairwise

from permgate.paths import patterns
from permgate.results import ATTRIBUTES, Kind
from permgate.shell.files.overlay import with_directory
from permgate.shell.state.joining import distinct, gathered
from permgate.shell.state.variables import after_arithmetic
from permgate.shell.state.world import (
    DECIMAL,
    UNKNOWN_ARRAY,
    Array,
    Flow,
    World,
    ends_as,
    fails,
    may_fail,
    succeeds,
)
from permgate.shell.walk import Walk
from permgate.values import ANY, HOLE, NONZERO, Arg, is_known

_PLAIN_REGEX = r"(?a)(?:(?:[\w ./:=,@#%-]|\[\^?[\w ./:-]+\])[*+?]?|\)\??|[(|^$]){1,80}"
_ON_A_FILE = frozenset(f"-{letter}" for letter in "abcdefghkprsuwxGLNOS")
_UNARY = _ON_A_FILE | {"-n", "-o", "-t", "-v", "-z", "-R"}
_ON_FILES = ("-ef", "-nt", "-ot")
_ON_NUMBERS = {f"-{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_BINARY = frozenset({"=", "==", "!=", "=~", "<", ">", *_ON_FILES, *_ON_NUMBERS})


def run_test(walk: Walk, world: World, args: list[Arg], operators: list[bool] | None) -> Flow:
    """Follow an expression. For `[[ ]]`, `operators` says which words are able to be operators."""
    if not args:
        return fails(world)
    if operators is None and len(args) == 4 and args[0].value == "!":
        return run_test(walk, world, args[1:], None).negated()  # here `!` covers `-a` and `-o` too
    test = _Test(walk, world, args, operators)
    flow = test.disjunction([world])
    if test.position == len(args) and not test.is_malformed:
        return flow
    for before, arg in pairwise(args):
        if before.value in _ON_A_FILE:
            walk.ledger.touch(world, arg, Kind.READ, reach=ATTRIBUTES)
    return may_fail(world)


class _Test:
    def __init__(self, walk: Walk, world: World, args: list[Arg], operators: list[bool] | None) -> None:
        self.walk = walk
        self.world = world
        self.args = args
        self.is_bracketed = operators is not None
        self.words = [arg.value if operators is None or operators[i] else "" for i, arg in enumerate(args)]
        self.position = 0
        self.is_malformed = False

    def _take(self, word: str) -> bool:
        found = self.words[self.position : self.position + 1] == [word]
        self.position += found
        return found

    def disjunction(self, worlds: list[World]) -> Flow:
        succeeded, failed = self._conjunction(worlds)
        while self._take("||" if self.is_bracketed else "-o"):
            also, failed = self._conjunction(failed)
            succeeded = distinct(succeeded + also)
        return Flow(succeeded, failed)

    def _conjunction(self, worlds: list[World]) -> Flow:
        succeeded, failed = self._term(worlds)
        while self._take("&&" if self.is_bracketed else "-a"):
            succeeded, also = self._term(succeeded)
            failed = distinct(failed + also)
        return Flow(succeeded, failed)

    def _term(self, worlds: list[World]) -> Flow:
        self.walk.steps.spend(2 + len(worlds))
        words = self.words[self.position : self.position + 3]
        args = self.args[self.position : self.position + 3]
        if len(words) == 3 and words[1] in _BINARY:
            self.position += 3
            for arg in args[::2] if words[1] in _ON_FILES else ():
                self.walk.ledger.touch(self.world, arg, Kind.READ, reach=ATTRIBUTES)
            return gathered([self._binary(world, args[0], words[1], args[2]) for world in worlds])
        if len(words) > 1 and self._take("!"):
            with self.walk.deeper():
                return self._term(worlds).negated()
        if len(words) > 1 and self._take("("):
            with self.walk.deeper():
                flow = self.disjunction(worlds)
            self.is_malformed |= not self._take(")")
            return flow
        if len(words) > 1 and words[0] in _UNARY:
            self.position += 2
            if words[0] in _ON_A_FILE:
                self.walk.ledger.touch(
                    self.world, args[1], Kind.READ, follow=words[0] not in ("-L", "-h"), reach=ATTRIBUTES
                )
            return gathered([self._unary(world, words[0], args[1]) for world in worlds])
        self.is_malformed |= not words
        self.position += bool(words)
        return gathered([self._unary(world, "-n", arg) for world in worlds for arg in args[:1]])

    def _unary(self, world: World, test: str, operand: Arg) -> Flow:
        value = operand.value
        if test in ("-n", "-z"):
            may_be_empty = value and not HOLE.sub("", value)
            return ends_as(world, None if may_be_empty else bool(value) == (test == "-n"))
        if test in _ON_A_FILE and not value:
            return fails(world)
        if test in ("-v", "-t"):  # zsh takes the descriptor for arithmetic
            after_arithmetic(self.walk, world, operand)
        if test in ("-d", "-e", "-f") and self.walk.overlay.filesystem.is_current and ANY not in value:
            return self._exists(world, test, value)
        return may_fail(world)

    def _exists(self, world: World, test: str, path: str) -> Flow:
        """What is missing now may be made by then, so only what is there decides a test."""
        walk, overlay = self.walk, self.walk.overlay
        resolved, *others = overlay.resolve(world, path)
        if others or not overlay.is_passable(world, path):
            return may_fail(world)
        if test != "-f" and overlay.is_directory(world, resolved):
            return succeeds(world)
        if test == "-d":
            return Flow([with_directory(world, resolved)], [world])
        is_as_on_disk = not (world.side_effects.may_have_written or walk.frame.open_loops)
        if is_as_on_disk and overlay.is_file(world, resolved) and path[-1] != "/":
            return ends_as(world, True if walk.ledger.is_inside(resolved) else None)
        return Flow([world], [world])

    def _binary(self, world: World, left: Arg, test: str, right: Arg) -> Flow:
        one, other = left.value, right.value
        if test == "=~":
            return _searched(world, one, other)
        if (one, other) == (NONZERO, "0") and test in ("=", "==", "-eq", "!=", "-ne", "-gt"):
            return ends_as(world, test in ("!=", "-ne", "-gt"))
        if test in _ON_NUMBERS:
            if all(re.fullmatch(DECIMAL, number) for number in (one, other)):
                return ends_as(world, _ON_NUMBERS[test](int(one), int(other)))
            for operand in (left, right) if self.is_bracketed else ():
                world, _ = after_arithmetic(self.walk, world, operand)
        if test not in ("=", "==", "!="):
            return may_fail(world)
        equal = (
            matches(world, one, other)
            if self.is_bracketed
            else one == other
            if is_known(one + other)
            else None
        )
        return ends_as(world, None if equal is None else equal != (test == "!="))


def _searched(world: World, text: str, expression: str) -> Flow:
    """Follow `=~`. It is decided only for a short expression that means the same to Python's `re`."""
    for name in ("MATCH", "match") if world.is_zsh else ("BASH_REMATCH",):
        world = world.setting(name, UNKNOWN_ARRAY)
    is_plain = re.fullmatch(_PLAIN_REGEX, expression) and sum(map(expression.count, "*+?")) <= 3
    if not (is_plain and re.fullmatch(r"[ -~]{0,80}", text)) or "nocasematch" in world.options:
        return may_fail(world)
    try:
        found = re.search(expression, text)
    except re.error:
        return may_fail(world)
    # Of alternatives, bash takes the longest and Python the first.
    if found and "|" not in expression and not world.is_zsh:
        world = world.setting("BASH_REMATCH", Array((found[0], *found.groups(""))))
    return ends_as(world, found is not None)


def matches(world: World, text: str, pattern: str) -> bool | None:
    """Say whether `text` matches `pattern`, or None if that can't be told."""
    if pattern == "*":
        return True
    if not (len(text) < 2_000 and is_known(text) and patterns.is_exact(pattern)):
        return None
    return patterns.matcher(pattern, ignore_case="nocasematch" in world.options).fullmatch(text) is not None
