"""Object to commands that would widen permgate's settings, forge an approval, or remove its hook."""

import re
from collections.abc import Iterator
from itertools import pairwise

from permgate.clients.table import CLIENT_FILES
from permgate.policy.decision import Objection, Remedy, Severity
from permgate.policy.settings.merge import Settings
from permgate.results import Access, Analysis, Kind, Verdict

# The end of a word that runs permgate: a path, a module, a requirement or `$(which permgate)`.
_PERMGATE = r"(^|^-m|[/ ])permgate(\.__main__|\.cli|/__main__\.py|[@=\[][^ ]*|[)`\"]+)?$"
_LONGEST_ENDING = 200
_ONLY_TEXT = frozenset("echo printf grep rg git gh man which type ls cat".split())  # noqa: SIM905
"""To these programs, the word "permgate" is only text or a file's name."""
_CHANGES_NOTHING = frozenset({"--help", "-h", "--dry-run"})
_CHANGING_SUBCOMMANDS = frozenset({"allow", "trust", "hook", "resident", "uninstall"})
_ONLY_SHOWING = (["allow", "--list"], ["resident", "status"])
_INSTALLER = r"(pip|pipx|python|uv|conda|poetry|pdm)[\d.]*"
_DISABLING = [each for client in CLIENT_FILES.values() for each in client.disabling_commands]


def objections(analysis: Analysis, settings: Settings) -> Iterator[Objection]:
    for command in analysis.commands:
        if command.argv and (change := _change_made_by(command.argv)):
            problem = f"runs {change}, which changes what permgate lets through"
            word = analysis.command[command.span.start : command.span.end]
            access = Access(word, command.span, Kind.EXEC, command.cwds, (), Verdict.UNKNOWN, problem)
            yield Objection(
                settings.for_grave_changes(), Severity.DENIED, access, problem, Remedy.ONLY_THE_USER
            )


def _change_made_by(argv: tuple[str, ...]) -> str | None:
    program = argv[0].rpartition("/")[2]
    line = " ".join((program, *argv[1:], ""))
    for command in _DISABLING:
        if line.startswith(f"{command} "):
            return command
    return _change_to_permgate(program, argv) if "permgate" in line and program not in _ONLY_TEXT else None


def _change_to_permgate(program: str, argv: tuple[str, ...]) -> str | None:
    """Name what `argv` does if it changes permgate, also through a launcher such as `uvx`."""
    # Only a `--help` at the end is surely permgate's. An earlier one may be the launcher's.
    # After `--`, it would be a path to allow.
    if argv[-1] in _CHANGES_NOTHING and "--" not in argv:
        return None
    words = [word for word in argv if word != "--"]
    removes = re.fullmatch(_INSTALLER, program) and not {"uninstall", "remove"}.isdisjoint(words[:5])
    for index, (word, following) in enumerate(pairwise([*words, ""])):
        if re.search(_PERMGATE, word[-_LONGEST_ENDING:]):
            is_change = (
                following in _CHANGING_SUBCOMMANDS and words[index + 1 : index + 3] not in _ONLY_SHOWING
            )
            # A subcommand that is known only at run time may be any of them.
            if is_change or (index == 0 and re.search("[$`*{]", following)):
                return f"permgate {following}"
            if removes:
                return f"{program} to uninstall permgate"
    return None
