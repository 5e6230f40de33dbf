"""Parse the command line and hand it to a subcommand.

Each subcommand is a module here with `EXAMPLES`, `configure(parser)` and `run(options) -> int`.
"""

import argparse
import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import NoReturn, TextIO

from permgate import __version__
from permgate.errors import PermgateError
from permgate.printable import printable

SUBCOMMANDS = {
    "check": "explain where one command's paths lead",
    "lint": "find escapes in recorded agent sessions",
    "projects": "list the directories that have recorded sessions",
    "install": "register the hook with your clients, such as Claude Code",
    "uninstall": "remove the hook from your clients",
    "sandbox": "give the policy to a client's own sandbox",
    "doctor": "verify that the registered hooks work",
    "allow": "let commands use a path outside the project",
    "policy": "show the policy in force, and where each rule comes from",
    "trust": "accept the allowances in this project's settings",
    "programs": "check your own programs' entries and their examples",
    "log": "show the calls that the hook flagged",
    "serve": "check commands for another program, in JSON Lines",
    "hook": "answer a client's event from standard input",
    "resident": "show or stop the hook's resident process",
    "completion": "print a completion script for your shell",
}
_DESCRIPTION = "Say whether the paths that a shell command names leave the project root."
_EXAMPLES = """\
permgate check 'cd src && cat ../../notes.txt'
permgate install
permgate lint --everywhere --suggest"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise PermgateError(f"{message} (see '{self.prog} --help')")


def _parser(program: str, description: str, examples: str) -> argparse.ArgumentParser:
    return _Parser(
        prog=program,
        description=description,
        epilog="examples:\n" + "\n".join(f"  {line}" for line in examples.splitlines()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )


def command_named(name: str) -> ModuleType:
    return import_module(f"permgate.cli.{name}")


def top_parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    """Give the parser of `permgate` itself, and an empty one for each subcommand, which isn't loaded."""
    parser = _parser("permgate", _DESCRIPTION, _EXAMPLES)
    parser.add_argument("--version", action="version", version=f"permgate {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    return parser, {name: commands.add_parser(name, help=summary) for name, summary in SUBCOMMANDS.items()}


def _run(arguments: list[str]) -> int:
    if arguments and (name := arguments[0]) in SUBCOMMANDS:
        command, summary = command_named(name), SUBCOMMANDS[name]
        parser = _parser(f"permgate {name}", f"{summary[0].upper()}{summary[1:]}.", command.EXAMPLES)
        command.configure(parser)
        # Intermixed parsing drops a `--`, and then takes what follows it for options.
        parse = parser.parse_args if "--" in arguments else parser.parse_intermixed_args
        return int(command.run(parse(arguments[1:])))
    parser, _ = top_parser()
    parser.parse_args(arguments)
    parser.print_help(sys.stderr)
    return 2


def dispatch(arguments: list[str]) -> int:
    # Writing to a closed standard output fails, as in other tools. A closed standard error is ignored.
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            return _run(arguments)
        finally:
            _flush(sys.stdout, "standard output")
    except BrokenPipeError:
        return 141
    except KeyboardInterrupt:
        return 130
    except (PermgateError, OSError) as error:
        with suppress(OSError):
            print(f"permgate: {printable(str(error), keep_newlines=True)}", file=sys.stderr)
        return 2
    finally:
        with suppress(OSError):
            _flush(sys.stderr, "standard error")


def _flush(stream: TextIO, name: str) -> None:
    try:
        stream.flush()
    except OSError as error:
        # Python flushes again as it exits, and would report the error then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise type(error)(f"{name} can't be written: {error.strerror}") from None
