"""Programs that run another, and need more than a table to say which."""

import re
from collections.abc import Sequence

from permgate.programs.arguments import Invocation
from permgate.programs.catalog.forms import is_installed_program
from permgate.programs.host import Host
from permgate.programs.pathnames import under
from permgate.programs.roles import apply_operands, guess, joined
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import ANY, Arg, Stream

_RTK_WRAPPERS = ("test", "err", "proxy", "summary")
_RTK_READERS = ("read", "smart", "json", "log")


def _assignments(operands: Sequence[Arg]) -> tuple[dict[str, Arg | None], list[Arg]]:
    """Split `NAME=VALUE ... COMMAND ...`."""
    env: dict[str, Arg | None] = {}
    for index, arg in enumerate(operands):
        name, equals, value = arg.value.partition("=")
        if not equals or ANY in name:
            return env, list(operands[index:])
        env[name] = arg.having(value)
    return env, []


def env(invocation: Invocation, host: Host) -> Stream | None:
    operands = invocation.operands
    is_fresh = invocation.has("-i", "--ignore-environment")
    if operands and operands[0].value == "-":
        operands, is_fresh = operands[1:], True
    if packed := invocation.last("-S", "--split-string"):
        # It is split much as a shell would, and may itself hold options and assignments.
        return host.run_script(packed.having(f'env {packed.value} "$@"'), [invocation.program, *operands])
    variables, command = _assignments(operands)
    for search_path in invocation.all("-P") if command else ():  # where BSD's looks for the program
        for directory in search_path.value.split(":"):
            if not is_installed_program(program := under(directory or ".", command[0].value)):
                host.touch(search_path.having(program), Kind.EXEC)
    unset = dict.fromkeys(invocation.texts("-u", "--unset"))
    return host.run(command, unset | variables, inherits=not is_fresh) if command else None


def sudo(invocation: Invocation, host: Host) -> Stream | None:
    if invocation.has("-e", "--edit"):
        for path in invocation.operands:
            host.touch(path, Kind.WRITE)
        return None
    variables, command = _assignments(invocation.operands)
    if invocation.has("-i", "--login"):
        host = host.at(invocation.program.having(ANY), None)
    if invocation.has("-i", "--login", "-s", "--shell") and not command:
        command = [invocation.program.having("sh")]
    if not command or invocation.has("-l", "--list"):
        return None
    return host.run(command, variables, inherits=invocation.has("-E", "--preserve-env"))


def su(invocation: Invocation, host: Host) -> Stream | None:
    if invocation.has("-l", "--login") or "-" in invocation.words():
        host = host.at(invocation.program.having(ANY), None)
    if invocation.has("-u", "--user"):
        return host.run(invocation.operands, inherits=False)
    script = invocation.last("-c", "--command")
    inline = [] if script is None else [script.having("-c"), script]
    return host.run([invocation.program.having("sh"), *inline], inherits=False)


def each_in_a_shell(invocation: Invocation, host: Host) -> None:
    for script in invocation.operands:
        # To `concurrently`, `npm:dev` is short for `npm run dev`.
        host.run_script(script.having(re.sub("^(npm|pnpm|yarn|bun):", r"\1 run ", script.value)))


def rtk(invocation: Invocation, host: Host) -> Stream | None:
    """`rtk PROGRAM` runs that program and shortens its output."""
    if not invocation.operands:
        return None
    name, *rest = invocation.operands
    if name.value == "proxy":
        return host.run(rest)
    if name.value in _RTK_WRAPPERS and rest:
        host.run_script(joined(rest))
    elif name.value in _RTK_READERS:
        guess(rest, host)
    else:
        host.run(invocation.operands)
    return None


def subcommand_is_the_program(invocation: Invocation, host: Host) -> Stream | None:
    return host.run(
        [invocation.program.having(invocation.entry.name.rpartition(" ")[2]), *invocation.operands]
    )


def after_last_option(invocation: Invocation, host: Host) -> Stream | None:
    """The option with the role `last` names a program, and all that follows it is its arguments."""
    if not invocation.values or not invocation.values[-1].role.ends_options:
        return apply_operands(invocation, host)
    program = invocation.values[-1].arg
    guess([arg for arg in invocation.operands if arg.span < program.span], host)
    return host.run([program, *(arg for arg in invocation.operands if arg.span >= program.span)])


TOOLS = {
    "env": Tool(env),
    "cross-env": Tool(env),
    "sudo": Tool(sudo),
    "su": Tool(su),
    "concurrently": Tool(each_in_a_shell),
    "hyperfine": Tool(each_in_a_shell),
    "rtk": Tool(rtk),
    "nix": Tool(after_last_option),
    "corepack npm": Tool(subcommand_is_the_program),
}
