"""What the description of a program may ask of the shell that runs it."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from permgate.programs.catalog import Catalog
from permgate.results import ITSELF, WHOLE, Kind, Reach
from permgate.values import Arg, Stream


class Host(Protocol):
    """One run of a program, in one directory. Values may hold holes: the host deals with them."""

    catalog: Catalog
    stdin: Stream
    """From a pipe, heredoc or here-string. `UNKNOWN_STREAM` for a file, `EMPTY_STREAM` for nothing."""
    stdin_is_file: bool
    """Whether standard input is redirected from a file, whose content is out of sight."""
    tidies: bool
    """Set for a formatter and its like: a file that it writes still does what it did."""
    captured: bool
    """Whether anything reads the output. If not, there is no need to work it out."""

    def touch(self, path: Arg, kind: Kind, *, follow: bool = True, reach: Reach = ITSELF) -> None:
        """Record a use of `path`. With `follow=False`, a final symlink is itself the subject."""

    def touch_if_path(self, operand: Arg, kind: Kind = Kind.USE, *, reach: Reach = ITSELF) -> None:
        """Record a use of whatever looks like a path in `operand`, such as its `--option=` value."""

    def looks_outside(self, word: Arg) -> bool:
        """Say whether `touch_if_path` would find a path outside the root in `word`. Records no use."""

    def touch_here(self, program: Arg, kind: Kind, *, reach: Reach = ITSELF) -> None:
        """Record that the program works on its directory without naming it, as `ls` and `make` do."""

    def spend(self, steps: int) -> None:
        """Count work that grows with the input, before doing it. A step is about two microseconds."""

    def spend_on_reading(self, code: Arg, steps: int) -> None:
        """Like `spend`, for parsing `code`. A file from the disk keeps some steps for what it does."""

    def doubt(self, word: Arg, reason: str) -> None:
        """Make the result `unknown`, because what `word` does can't be told."""

    def at(self, directory: Arg, kind: Kind | None = Kind.CHDIR) -> "Host":
        """Give a host that works in `directory`, and record that as a use of `kind`, if any."""

    def run(
        self,
        argv: Sequence[Arg],
        env: Mapping[str, Arg | None] | None = None,
        stdin: Stream | None = None,
        *,
        inherits: bool = True,
    ) -> Stream:
        """Follow a nested program, with variables added to (or, for None, taken from) its environment.

        Unless it `inherits`, the rest of its environment is unknown.
        """

    def maybe_run(self, argv: Sequence[Arg], stdin: Stream | None = None) -> Stream:
        """Like `run`, for a program that runs only if something is found."""

    def run_script(
        self,
        script: Arg,
        argv: Sequence[Arg] = (),
        options: Mapping[str, bool] | None = None,
        *,
        shell: str = "bash",
    ) -> Stream:
        """Follow shell code in a new shell. `argv` starts at `$0`; `options` are by letter or by name."""

    def following(self, file: Arg) -> AbstractContextManager[Arg | None]:
        """Give the code in a file that the word at `file.span` runs, or None if it isn't followed.

        It records no use. For a file that was on the disk, a limit ends the block and causes no doubt.
        """

    def text_of(self, path: str) -> str | None:
        """Give what a small file of the project's holds by now, if that is known."""

    def names_in(self, path: str) -> list[str]:
        """Give the names known to be in a directory."""

    def directories_in_sight(self) -> list[str]:
        """Give the working directory and those above it, as far as a file in them may be followed."""

    def exists(self, path: str) -> bool | None:
        """Say whether the disk has `path` or the command wrote it, or None if that can't be told."""

    def write(self, path: Arg, content: Stream, *, append: bool) -> None:
        """Record a write of `path` with this content, in case the command goes on to run it."""

    def overwrite(self, path: str, word: Arg) -> None:
        """Note that `path` gets content that is known only at run time, because of `word`. Records no use."""

    def stdin_word(self) -> Arg | None:
        """Give the heredoc or here-string on standard input, so that findings can point into it."""

    def within(self, code: Arg, start: int, end: int, value: str) -> Arg:
        """Give `value` the span of `code.value[start:end]`, or failing that the span of `code`."""

    def make_directory(self, path: Arg, *, parents: bool) -> None:
        """Record a write of `path`, after which a `cd` to it succeeds."""

    def remove(self, path: Arg, *, directories: bool = True, reach: Reach = WHOLE) -> None:
        """Record a write that deletes `path` or moves it away, after which a `cd` to it may fail.

        A program that can't remove `directories` leaves them as they are.
        """

    def delete(self, path: Arg, *, directories: bool, if_there: bool) -> None:
        """Like `remove`, for a program whose status tells whether `path` is gone.

        One that deletes it only `if_there` doesn't fail for its being missing.
        """

    def bar(self, path: Arg, *, directories: bool) -> None:
        """Note that a `cd` to `path` may fail, even after `mkdir`. Records no use."""

    def make_link(self, path: Arg, target: str) -> None:
        """Note that `path` becomes a symlink whose content is `target`. Records no use."""

    def carry(self, source: Arg, destination: Arg) -> None:
        """Note that `destination` becomes a copy of `source`, symlinks included. Records no use."""

    def assigned_names(self) -> list[str]:
        """Give the program's environment variables that the command line may have set."""

    def assigned(self, name: str) -> Sequence[Arg]:
        """Give what the command line may have set the program's environment variable `name` to."""

    def variable(self, name: str) -> str | None:
        """Give an environment variable: None if unset, `ANY` if unknown."""

    def resolve(self, path: str) -> str:
        """Give `path` absolute and free of symlinks, or `ANY`."""

    def is_directory(self, path: str) -> bool | None:
        """Say whether `path` is a directory, or None if that can't be told."""

    def system_name(self) -> str | None:
        """Give what `uname -s` prints, if the command is to run on this machine."""

    def work_tree(self) -> str:
        """Give the top of the enclosing git work tree, or `ANY`."""


def temp_folder(host: Host) -> str:
    return host.variable("TMPDIR") or "/tmp"
