"""One run of a builtin, a function or a program."""

from collections.abc import Mapping
from typing import Any

from permgate.shell.state.frames import NOTHING_OPENED
from permgate.shell.state.variables import Binding
from permgate.shell.state.world import Flow, Value, World
from permgate.shell.walk import Walk
from permgate.syntax.nodes import Span
from permgate.values import Arg, Stream, is_known

_NONE: Mapping[Any, Any] = {}


class Execution:
    def __init__(self, walk: Walk, world: World, argv: list[Arg]) -> None:
        self.walk = walk
        self.world = world
        self.argv = argv
        self.declared: tuple[Binding, ...] = ()
        """The assignments among the arguments of `export` and its like."""
        self.prefix: tuple[Binding, ...] = ()
        """The assignments before the command. `world` already holds them."""
        self.hidden: Mapping[str, Value] = _NONE
        """The values that those hide while it runs."""
        self.opened = NOTHING_OPENED
        self.has_exact_arguments = True
        """If not, some argument stands for any number of them."""
        self.processes: Mapping[Span, Stream] = _NONE
        """The output of each `<( )` among the arguments."""

    @property
    def span(self) -> tuple[int, int]:
        return self.argv[0].span[0], max(self.argv[0].span[1], self.argv[-1].span[1])

    def running(self, argv: list[Arg]) -> "Execution":
        execution = Execution(self.walk, self.world, argv)
        execution.declared, execution.prefix, execution.opened, execution.processes = (
            self.declared,
            self.prefix,
            self.opened,
            self.processes,
        )
        execution.has_exact_arguments = self.has_exact_arguments
        return execution

    def exporting_prefix(self) -> World:
        if not self.prefix:
            return self.world
        exported = self.world.attributes.union((binding.name, "x") for binding in self.prefix)
        return self.world.but(attributes=exported)

    def doubt(self, word: Arg, reason: str) -> None:
        self.walk.ledger.doubt(word.span, reason)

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


def succeeds(world: World) -> Flow:
    return [world], []


def fails(world: World) -> Flow:
    return [], [world]


def may_fail(world: World) -> Flow:
    worlds = [world]
    return worlds, worlds
