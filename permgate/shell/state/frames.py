"""What surrounds the statement being walked: its shell, functions, loops and input."""

from typing import NamedTuple

from permgate.results import Kind
from permgate.shell.state.world import Flow, World
from permgate.syntax.nodes import Node
from permgate.values import UNKNOWN_STREAM, Arg, Stream


class Input:
    """What a descriptor delivers. All ways share one, so it only ever becomes less certain."""

    def __init__(self, stream: Stream, word: Arg | None = None, *, is_file: bool = False) -> None:
        self.stream = stream
        self.word = word
        """The heredoc or here-string that it is."""
        self.is_file = is_file
        self.is_unread = True
        """Whether no command can have taken any of it."""
        self.open_loops = 0
        """How many open loops it was opened in. Inside one more, an earlier round may have read from it."""

    def forget(self) -> bool:
        """Allow for the descriptor being pointed elsewhere. Say whether anything was known of it."""
        was_known = self.stream != UNKNOWN_STREAM
        self.stream, self.word, self.is_file = UNKNOWN_STREAM, None, False
        return was_known


class Opened:
    """What a command's redirects come to."""

    def __init__(self) -> None:
        self.inputs: dict[str, Input] = {}
        """What each descriptor that was opened now delivers."""
        self.files: list[tuple[Arg, Kind]] = []
        self.diverts = False
        """Whether standard output goes elsewhere."""
        self.output_file: Arg | None = None
        """The file that gets standard output, if it gets nothing else."""
        self.appends = False
        self.leaks = False
        """Whether another descriptor now leads to standard output."""


NOTHING_OPENED = Opened()


class RunningFunction(NamedTuple):
    body: Node
    entry: World
    recursions: list[World]
    """The worlds in which it called itself with nothing changed since `entry`."""


class Loop(NamedTuple):
    broken: list[World]
    continued: list[World]


class Frame:
    """The walk enters a changed copy for the length of a `with` block, and then goes back to this one."""

    def __init__(
        self,
        exits: Flow,
        inputs: dict[str, Input],
        interrupted: list[World],
        returns: Flow | None = None,
        loops: tuple[Loop, ...] = (),
        inherits_loop: bool = False,
        open_loops: int = 0,
        unrolled: int = 1,
        functions: tuple[RunningFunction, ...] = (),
        assigned: tuple[str, ...] = (),
        tested: bool = False,
        depth: int = 0,
        has_fallback: bool = False,
    ) -> None:
        self.exits = exits
        """Where the ways go that leave the shell early."""
        self.inputs = inputs
        """By descriptor. `0` is always there."""
        self.returns = returns
        self.interrupted = interrupted
        """The worlds in which an error may have cut a line of the script short."""
        self.loops = loops
        self.inherits_loop = inherits_loop
        """Whether this is a subshell in a loop, which a `break` may end."""
        self.open_loops = open_loops
        """How many loops around this point are open: one walk of their body stands for many rounds."""
        self.unrolled = unrolled
        """The rounds of the unrolled loops around this point, multiplied."""
        self.functions = functions
        self.assigned = assigned
        """The names that are assigned only for the running commands, as in `NAME=value command`."""
        self.tested = tested
        """Whether a condition will test the status, so that `set -e` doesn't apply."""
        self.depth = depth
        self.has_fallback = has_fallback
        """Whether a failure leads to other commands that write to the same captured output."""

    def copy(self) -> "Frame":
        return Frame(
            self.exits, self.inputs, self.interrupted, self.returns, self.loops, self.inherits_loop,
            self.open_loops, self.unrolled, self.functions, self.assigned, self.tested, self.depth,
            self.has_fallback,
        )  # fmt: skip
