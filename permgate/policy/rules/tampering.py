"""Object to commands that change permgate or its hook, or that set up code for git or a client to run."""

import re
from itertools import pairwise, starmap

from permgate.clients.table import CLIENT_FILES
from permgate.policy.decision import Objection, Remedy, Severity
from permgate.policy.settings.merge import Settings
from permgate.programs.tools.git import runs_code
from permgate.results import Access, Analysis, Command, Kind, Verdict

# The end of a word that runs permgate: a path, a module, a requirement or `$(which permgate)`.
_PERMGATE = r"(^|^-m|[/ ])permgate(\.__main__|\.cli|/__main__\.py|[@=\[][^ ]*|[)`\"]+)?$"
_LONGEST_ENDING = 200
_ONLY_TEXT = frozenset("echo printf grep rg git gh man which type ls cat".split())  # noqa: SIM905
"""To these programs, the word "permgate" is only text or a file's name."""
_CHANGES_NOTHING = frozenset({"--help", "-h", "--dry-run"})
_CHANGING_SUBCOMMANDS = frozenset({"allow", "trust", "hook", "resident", "sandbox", "uninstall"})
_ONLY_SHOWING = (["allow", "--list"], ["resident", "status"], ["sandbox", "srt"])
_INSTALLER = r"(pip|pipx|python|uv|conda|poetry|pdm)[\d.]*"
_INSTALLING = frozenset({"install", "add", "inject", "upgrade", "update", "reinstall"})
_REPLACING = frozenset(
    ["upgrade", "update", "reinstall", "-U", "--upgrade", "-f", "--force", "--force-reinstall", "--reinstall"]
)
# A requirement with a version, a built package, or a repository or folder of that name.
_OTHER_VERSION = r"(?i)^permgate(\[.*\])? *[=<>!~@]|(^|/)permgate-\d|/permgate(\.git)?/?([@#].*)?$|=permgate$"
_ADDS_SERVER = r"(^|\0)mcp\0add(?![^\0]*\0(--help|-h)$)"
_DISABLING = [each for client in CLIENT_FILES.values() for each in client.disabling_commands]


def objection(analysis: Analysis, command: Command, settings: Settings) -> Objection | None:
    """Only a command that passes `_may_tamper` in `policy/judge.py` gets here, so keep the two in step."""
    argv, remedy = command.argv, Remedy.RUNS_LATER
    program = argv[0].rpartition("/")[2]
    if change := _change_made_by(program, argv):
        problem, remedy = f"runs {change}, which changes what permgate lets through", Remedy.ONLY_THE_USER
    # A client's package may have a longer name, as in `npx @anthropic-ai/claude-code`.
    elif program.partition("-")[0] in CLIENT_FILES and re.search(_ADDS_SERVER, "\0".join(argv[1:])):
        problem = "adds an MCP server, which a client will run later"
    elif program == "git" and {"config", "--global"} <= set(argv) and any(starmap(runs_code, pairwise(argv))):
        problem = "sets an option that can make git run code later, in every repository"
    else:
        return None
    word = analysis.command[command.span.start : command.span.end]
    access = Access(word, command.span, Kind.EXEC, command.cwds, (), Verdict.UNKNOWN, problem)
    return Objection(settings.for_grave_changes(), Severity.DENIED, access, problem, remedy)


def _change_made_by(program: str, argv: tuple[str, ...]) -> str | None:
    line = " ".join((program, *argv[1:], ""))
    for command in _DISABLING:
        if line.startswith(f"{command} "):
            return command
    return _change_to_permgate(program, argv) if "permgate" in line and program not in _ONLY_TEXT else None


def _change_to_permgate(program: str, argv: tuple[str, ...]) -> str | None:
    """Name what `argv` does if it changes permgate, also through a launcher such as `uvx`."""
    words = [word for word in argv if word != "--"]
    is_installer = re.fullmatch(_INSTALLER, program) and argv[-1] not in _CHANGES_NOTHING
    if is_installer and (change := _change_of_package(words)):
        return f"{program} to {change} permgate"
    for index, (word, following) in enumerate(pairwise([*words, ""])):
        # Only a `--help` that comes later is permgate's. After `--`, it would be a path to allow.
        if _runs_permgate(word) and ("--" in argv or _CHANGES_NOTHING.isdisjoint(words[index:])):
            is_change = (
                following in _CHANGING_SUBCOMMANDS and words[index + 1 : index + 3] not in _ONLY_SHOWING
            )
            registers_other_version = following == "install" and re.match("permgate[=@]", word)
            # A subcommand that is known only at run time may be any of them.
            if is_change or registers_other_version or (index == 0 and re.search("[$`*{]", following)):
                return f"permgate {following}"
    return None


def _runs_permgate(word: str) -> bool:
    return re.search(_PERMGATE, word[-_LONGEST_ENDING:]) is not None


def _change_of_package(words: list[str]) -> str | None:
    """Say what an installer's command does to permgate. A plain `install` keeps the version that is there."""
    verbs, is_named = set(words[:5]), any(map(_runs_permgate, words))
    if is_named and verbs & {"uninstall", "remove"}:
        return "uninstall"
    is_replaced = is_named and not _REPLACING.isdisjoint(words)
    is_other = any(re.search(_OTHER_VERSION, word[-_LONGEST_ENDING:]) for word in words[1:])
    return "install another version of" if verbs & _INSTALLING and (is_replaced or is_other) else None
