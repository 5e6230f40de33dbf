"""A position in a text, and the state that one parse shares with its nested code."""

import re
from collections.abc import Callable

from permgate.limits import NESTING, Budget, LimitReached
from permgate.syntax.alignment import Placement, align
from permgate.syntax.lexicon import Dialect
from permgate.syntax.nodes import Node, Problem, Script

_MOST_PROBLEMS = 20


class TooManyProblems(Exception):
    """The text is so broken that reading on would tell nothing more."""


class ParseState:
    """What all the readers of one parse share."""

    def __init__(
        self,
        budget: Budget,
        read_script: "Callable[[Reader, int | None], Node]",
        dialect: Dialect = Dialect.BASH,
    ) -> None:
        self.is_zsh = dialect is Dialect.ZSH
        self.budget = budget
        self.read_script = read_script
        """Reads commands to the end of the text. With the offset of a `$(`, it stops at the matching `)`."""
        self.script = Script()
        self.depth = 0

    def descend(self) -> None:
        """Count one more level of nesting. The caller restores `depth`."""
        self.depth += 1
        if self.depth > NESTING.most:
            raise LimitReached(NESTING)


class Reader:
    def __init__(self, text: str, placement: Placement, state: ParseState) -> None:
        self.text = text
        self.span = placement
        """Gives where `text[start:end]` stands in the outermost command."""
        self.state, self.budget, self.is_zsh = state, state.budget, state.is_zsh
        self.position = 0

    def over(self, code: str, start: int, end: int) -> "Reader":
        """Give a reader of `code`, which was written at `text[start:end]`."""
        self.budget.spend(1 + len(code) // 1000)
        return Reader(code, align(code, self.text, (start, end), self.span), self.state)

    def skip(self, expected: str) -> bool:
        found = self.text.startswith(expected, self.position)
        if found:
            self.position += len(expected)
        return found

    def take(self, pattern: str) -> str:
        """Read what the regular expression matches here, which may be nothing."""
        found = re.compile(pattern, re.DOTALL).match(self.text, self.position)
        if found is None:
            return ""
        self.position = found.end()
        return found[0]

    def is_at(self, pattern: str) -> bool:
        return re.compile(pattern).match(self.text, self.position) is not None

    def report(self, start: int, end: int, cause: str) -> None:
        start = max(0, min(start, len(self.text) - 1))
        problems = self.state.script.problems
        problems.append(Problem(self.span(start, min(max(end, start + 1), len(self.text))), cause))
        if len(problems) >= _MOST_PROBLEMS:
            raise TooManyProblems
