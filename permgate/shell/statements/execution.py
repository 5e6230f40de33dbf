"""One run of a builtin, a function or a program."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from permgate.shell.state.frames import NOTHING_OPENED
from permgate.shell.state.world import Flow, Value, World, may_fail
from permgate.shell.walk import Walk
from permgate.syntax.nodes import Span
from permgate.values import UNKNOWN_STREAM, Arg, Stream, is_known

if TYPE_CHECKING:
    from permgate.shell.state.variables import Binding


class Execution:
    def __init__(self, walk: Walk, world: World, argv: list[Arg]) -> None:
        self.walk = walk
        self.world = world
        self.argv = argv
        self.declared: tuple[Binding, ...] = ()
        """The assignments among the arguments of `export` and its like."""
        self.prefix: tuple[Binding, ...] = ()
        """The assignments before the command. `world` already holds them."""
        self.hidden: Mapping[str, Value] = {}
        """The values that those assignments hide while it runs."""
        self.opened = NOTHING_OPENED
        self.has_exact_arguments = True
        """If not, some argument stands for any number of them."""
        self.processes: Mapping[Span, Stream] = {}
        """The output of each `<( )` among the arguments."""

    @property
    def span(self) -> Span:
        return self.argv[0].span[0], max(self.argv[0].span[1], self.argv[-1].span[1])

    def running(self, argv: list[Arg]) -> "Execution":
        """Give the execution of the command that this one hands on to, as `command` and `exec` do."""
        nested = Execution(self.walk, self.world, argv)
        nested.declared = self.declared
        nested.prefix = self.prefix
        nested.opened = self.opened
        nested.processes = self.processes
        nested.has_exact_arguments = self.has_exact_arguments
        return nested

    def exporting_prefix(self) -> World:
        return self.world.exporting([binding.name for binding in self.prefix]) if self.prefix else self.world

    def doubt(self, word: Arg, reason: str) -> None:
        self.walk.doubt(word.span, reason)

    def doubt_all(self, reason: str) -> None:
        """Like `doubt`, where no one word is the cause."""
        self.walk.doubt(self.span, reason)

    def with_unknown_output(self) -> Flow:
        """Give the flow of a command that may fail and may print anything, but changes nothing."""
        return may_fail(self.world.writing(UNKNOWN_STREAM))

    def options(self, with_value: str = "") -> tuple[dict[str, str], list[Arg]]:
        """Split the arguments as builtins do: options come first, and those in `with_value` take one."""
        options = {}
        index = 1
        argv = self.argv
        while index < len(argv) and argv[index].value[:1] == "-" and len(cluster := argv[index].value) > 1:
            if not is_known(cluster[:2]):
                break
            index += 1
            if cluster == "--":
                break
            for position, letter in enumerate(cluster[1:], 2):
                options[letter] = cluster[position:] if letter in with_value else ""
                if letter in with_value:
                    if position == len(cluster) and index < len(argv):
                        options[letter] = argv[index].value
                        index += 1
                    break
        return options, argv[index:]
