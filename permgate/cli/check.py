"""`permgate check`: explain one command."""

import argparse
import os
import sys

from permgate.cli.output import say_json, warn
from permgate.cli.script_file import ScriptFile, read_script
from permgate.clients.call import Call
from permgate.errors import PermgateError
from permgate.gate import check_call
from permgate.limits import SIZE
from permgate.paths import Disk
from permgate.paths.git import project_root
from permgate.policy import Action, Policy
from permgate.report.check import auto_approval_line, check_json, check_text
from permgate.report.finding import wants_colour
from permgate.text import decoded
from permgate.validation import inherited_variables

EXAMPLES = """\
permgate check 'cd src/lib && cd .. && cat ../../notes.txt'
permgate check --root ~/src/app --cwd ~/src/app/docs --format json 'cp a.md ../..'
permgate check --shell zsh --env OUT=/srv/out 'date >! $OUT/stamp'
permgate check --file scripts/release.sh --dry-run"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words", metavar="COMMAND", nargs="*", help="the command, quoted; - reads standard input"
    )
    parser.add_argument(
        "--file",
        nargs=argparse.REMAINDER,
        help="SCRIPT [ARG ...]: check a shell, Python or JavaScript file in place of a command, and "
        "show what is unknown in it; if an ARG is also an option of check, put -- before it",
    )
    _add_options(parser)


def _add_options(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument(
        "--root", metavar="DIR", help="the project root (default: the enclosing git work tree, else here)"
    )
    parser.add_argument(
        "--cwd",
        metavar="DIR",
        help="where the command starts (default: the root if --root is given, else here)",
    )
    parser.add_argument(
        "--env",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="a variable that is set; may be repeated",
    )
    parser.add_argument("--shell", choices=("bash", "zsh"), default="bash")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument("--config", metavar="FILE", help="settings to use in place of yours")
    parser.add_argument("--strict", action="store_true", help="drop every allowance")
    return parser


def run(options: argparse.Namespace) -> int:
    script = _script(options)
    root = None if options.root is None else _directory("--root", options.root)
    cwd = (root or _here()) if options.cwd is None else _directory("--cwd", options.cwd)
    root = root or project_root(_here())
    env = inherited_variables() | dict(map(_variable, options.env))
    policy = Policy.load(root, strict=options.strict, config=options.config)
    warn(*policy.warnings)
    call = Call(
        "check", script.command if script else _command(options.words), root, cwd, shell=options.shell
    )
    scripts = {script.path: script.text} if script else None
    analysis, decision, auto_approved = check_call(call, policy, Disk(), env, scripts=scripts)
    if script and script.path not in analysis.files:
        raise PermgateError(
            f"--file takes a shell, Python or JavaScript file, and this is for {script.interpreter}"
        )
    if options.format == "json":
        say_json(check_json(analysis, decision, auto_approved))
    else:
        print(check_text(analysis, decision, colour=wants_colour(sys.stdout)))
        if decision.action == Action.PASS and not script:
            print(auto_approval_line(analysis, policy))
    return int(decision.action != Action.PASS)


def _script(options: argparse.Namespace) -> ScriptFile | None:
    """Read the file after `--file`. Check's own options may come after it, and are taken into `options`."""
    if options.file is None:
        return None
    parser = argparse.ArgumentParser("permgate check", add_help=False, allow_abbrev=False)
    words = _add_options(parser).parse_known_args(options.file, options)[1]
    if not words:
        raise PermgateError("--file needs the script's path")
    return read_script(words[0], words[1:] + options.words, options.shell)


def _variable(assignment: str) -> tuple[str, str]:
    name, equals, value = assignment.partition("=")
    if not (equals and name.isidentifier()):
        raise PermgateError(f"--env takes NAME=VALUE, not {assignment!r}")
    return name, value


def _here() -> str:
    return _directory("the current directory", ".")


def _directory(name: str, path: str) -> str:
    try:
        absolute = os.path.join(os.getcwd(), path) if not os.path.isabs(path) else path
    except FileNotFoundError:
        raise PermgateError("the current directory no longer exists: give an absolute --root") from None
    if not (path and os.path.isdir(absolute)):
        raise PermgateError(
            f"{name} {path!r} {'is not a directory' if os.path.exists(path) else 'does not exist'}"
        )
    return absolute.removesuffix("/.") or "/"


def _command(words: list[str]) -> str:
    if len(words) != 1:
        raise PermgateError("give one COMMAND, in quotes, or --file SCRIPT; see permgate check --help")
    if words != ["-"]:
        return words[0]
    if sys.stdin is None:
        raise PermgateError("standard input is closed")
    # No character takes more than four bytes, so this is enough to pass the size limit.
    return decoded(sys.stdin.buffer.read(4 * SIZE.most + 4))
