"""`permgate check`: explain one command."""

import argparse
import json
import os
import sys

from permgate.analyzer import analyze_in, inherited_variables
from permgate.cli.script_file import ScriptFile, of_its_code, read_script
from permgate.errors import PermgateError
from permgate.limits import SIZE
from permgate.paths import Disk
from permgate.paths.git import project_root
from permgate.policy import Action, Policy
from permgate.printable import printable
from permgate.report.check import check_json, check_text
from permgate.report.finding import wants_colour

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
        help="SCRIPT [ARG ...]: check a shell, Python or JavaScript file in place of a command, with its "
        "unknowns; arguments that check has too go after --",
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
    parser.add_argument("--strict", action="store_true", help="drop every allowance")
    return parser


def run(options: argparse.Namespace) -> int:
    script = _script(options)
    root = _directory("--root", options.root)
    cwd = _directory("--cwd", options.cwd) or root or _directory("the current directory", ".")
    assert cwd is not None
    root = root or project_root(_directory("the current directory", ".") or cwd)
    env = inherited_variables() | dict(map(_variable, options.env))
    policy = Policy.load(root, strict=options.strict)
    for warning in policy.warnings:
        print(f"permgate: warning: {printable(warning)}", file=sys.stderr)
    command, written = (
        (script.command, {script.path: script.text}) if script else (_command(options.words), None)
    )
    analysis = analyze_in(
        command, root, cwd, env, Disk(), shell=options.shell, catalog=policy.catalog, written=written
    )
    analysis = of_its_code(analysis, script) if script else analysis
    decision = policy.decide(analysis)
    if options.format == "json":
        print(json.dumps(check_json(analysis, decision), indent=2))
    else:
        print(check_text(analysis, decision, colour=wants_colour(sys.stdout)))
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


def _directory(name: str, path: str | None) -> str | None:
    if path is None:
        return None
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
    return sys.stdin.buffer.read(4 * SIZE.most + 4).decode(errors="surrogateescape")
