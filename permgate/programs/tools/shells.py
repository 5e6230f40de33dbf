"""Shells: where their code comes from, and the options that it starts with."""

from collections.abc import Mapping, Sequence

from permgate.programs.arguments import Invocation
from permgate.programs.code.sources import follow_file, follow_stdin, text_on_stdin
from permgate.programs.host import Host
from permgate.programs.roles import guess, unfamiliar
from permgate.programs.streams import STANDARD_INPUT
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import EMPTY_STREAM, Arg, Stream

_UNLIKE_BASH: Mapping[str, Mapping[str, bool]] = {
    "sh": {"globskipdots": False},
    "dash": {"globskipdots": False},
    "ash": {"globskipdots": False},
    "ksh": {"lastpipe": True},
}


def shell(invocation: Invocation, host: Host) -> Stream | None:
    options, operands = _options(invocation.operands, host)
    if "--version" in options or "--help" in options:
        return None
    for startup_file in host.assigned("BASH_ENV"):
        host.touch(startup_file, Kind.READ)
    only_checks, is_inline, reads_stdin = (options.pop(letter, False) for letter in "ncs")
    options = {**_UNLIKE_BASH.get(invocation.entry.name, {}), **options}

    def run(code: Arg, argv: Sequence[Arg]) -> Stream:
        return host.run_script(code, argv, options, shell="zsh" if invocation.entry.name == "zsh" else "bash")

    argv = operands if operands and not reads_stdin else [invocation.program, *operands]
    is_file = operands and not (is_inline or reads_stdin or operands[0].value in STANDARD_INPUT)
    if is_file:
        host.touch(argv[0], Kind.READ)
    if only_checks:
        return EMPTY_STREAM
    if is_inline:
        return run(operands[0], operands[1:]) if operands else None
    if not is_file:
        if text_on_stdin(invocation, host) is None:
            host.touch_here(invocation.program, Kind.USE)
        return follow_stdin(invocation, host, lambda code: run(code, argv))
    if (output := follow_file(argv[0], host, lambda code: run(code, argv))) is None:
        return unfamiliar([invocation.program, *argv[1:]], host)
    # This comes after the script is followed, since a use puts what is on the disk in doubt.
    host.touch_here(invocation.program, Kind.USE)
    guess(argv[1:], host)
    return output


def _options(args: Sequence[Arg], host: Host) -> tuple[dict[str, bool], list[Arg]]:
    """Split off the options, where `-x` turns one on and `+x` turns it off."""
    options: dict[str, bool] = {}
    index = 0
    while index < len(args) and (word := args[index].value)[:1] in ("-", "+"):
        index += 1
        if word in ("-", "--"):
            break
        if word.startswith("--"):
            options[word] = True
            if word in ("--rcfile", "--init-file") and index < len(args):
                host.touch(args[index], Kind.READ)
                index += 1
            continue
        for name in word[1:]:
            if name in "oO" and index < len(args):
                name = args[index].value
                index += 1
            options[name] = word[0] == "-"
    return options, list(args[index:])


TOOLS = {"bash": Tool(shell)}
