"""What expansion may ask of the shell around it."""

from typing import Protocol

from permgate.shell.files.overlay import Overlay
from permgate.shell.state.variables import Reporter
from permgate.shell.state.world import Flow, World
from permgate.syntax.nodes import Node, ProcessSubstitution, Span
from permgate.values import Arg


class EnclosingShell(Reporter, Protocol):
    overlay: Overlay
    """Where globs look."""

    def note_read(self, span: Span, name: str) -> None:
        """Note that a variable is expanded."""

    def is_from_disk(self, span: Span) -> bool:
        """Say whether `span` is in a file from the disk, of which only definite escapes count."""

    def file_at(self, span: Span) -> str:
        """Give the name by which the file that holds `span` was run, if it is in one."""

    def substitute(self, body: Node, world: World) -> Flow:
        """Follow the body of `$( )`. Each world holds what was written on its way."""

    def process(self, part: ProcessSubstitution, world: World) -> list[World]:
        """Follow the body of `<( )` or `>( )`. Each world holds what was written on its way."""

    def list_directory(self, world: World, directory: Arg) -> None:
        """Record that a glob looks in the resolved `directory`."""

    def interrupt(self, world: World) -> None:
        """Note an error that may make the shell drop the rest of the line."""

    def abort(self, world: World) -> None:
        """Note an error that ends the shell."""
