"""Bounds on the work done for one command. Past one, the verdict is `unknown` and names it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Limit(NamedTuple):
    name: str
    most: int

    def reason(self) -> str:
        return f"not analysed in full: past the {self.name} limit of {self.most:,}"


SIZE = Limit("size", 4_000_000)
TOKENS = Limit("token", 100_000)
NESTING = Limit("nesting", 64)
PIPELINE_STAGES = Limit("pipeline stages", 256)
BRACE_EXPANSION = Limit("brace expansion", 4_096)
GLOB_EXPANSION = Limit("glob expansion", 100_000)
VALUE_LENGTH = Limit("value length", 4_000_000)
POSSIBLE_DIRECTORIES = Limit("possible directories", 256)
STEPS = Limit("steps", 250_000)
AFTER_STEPS = Limit("later steps", 60_000)
"""For the commands that the walk didn't reach before it stopped."""
FILE_STEPS = Limit("file steps", 120_000)
"""For all the files from the disk that a command runs."""
FILE_SIZE = Limit("file size", 262_144)

CODE_STEPS = 200_000
"""For evaluating one piece of Python or JavaScript. Half of what that takes also counts as steps."""

SEARCHED_NAMES = 20_000
"""How far a search of a tree is followed, for the symlinks that it meets."""

LONGEST_PATH = 8_192
"""Twice what the kernel takes. Nothing can be opened by a longer name."""


class LimitReached(Exception):
    def __init__(self, limit: Limit) -> None:
        self.limit = limit


class Budget:
    """A limit that is used up bit by bit."""

    def __init__(self, limit: Limit) -> None:
        self.limit = limit
        self.left = limit.most

    def spend(self, amount: int = 1) -> None:
        self.left -= amount
        if self.left < 0:
            raise LimitReached(self.limit)

    @contextmanager
    def borrowing(self, reserve: "Budget") -> Iterator[None]:
        """For the length of the block, spend from `reserve` instead, and at most half of it."""
        own, share = self.left, reserve.left // 2
        self.left, reserve.left = share, reserve.left - share
        try:
            yield
        finally:
            self.left, reserve.left = own, reserve.left + max(self.left, 0)
