"""The state of a shell that has just started."""

from collections.abc import Mapping

from permgate.shell.state.variables import OPTIONS_LEFT
from permgate.shell.state.world import Array, Value, World
from permgate.syntax import Dialect
from permgate.values import ANY, TOKEN

_NUMBERS = "$ ! BASHPID EPOCHREALTIME EPOCHSECONDS EUID LINENO PPID RANDOM SECONDS SHLVL SRANDOM UID"
_FRESH: Mapping[str, Value] = {
    **dict.fromkeys(_NUMBERS.split(), TOKEN),
    "PIPESTATUS": Array((TOKEN,), exact=False),
    "IFS": " \t\n",
    "OPTIND": "1",
    OPTIONS_LEFT: "",
    "CDPATH": None,
    "TMPDIR": None,
}
_ZSH_OPTIONS = frozenset({"errtrace", "globstar", "inherit_errexit", "lastpipe", "xpg_echo"})


def fresh_world(cwd: str, env: Mapping[str, Value], dialect: Dialect) -> World:
    exported = frozenset((name, "x") for name in env)
    variables = {**_FRESH, **env, "PWD": cwd}
    if dialect is Dialect.BASH:
        return World(cwd, cwd, variables, exported | {("UID", "r"), ("EUID", "r"), ("PPID", "r")})
    return World(cwd, cwd, variables, exported | {("status", "r")}, True, _ZSH_OPTIONS)


def child_world(parent: World, argv: list[str], dialect: Dialect) -> World:
    """Give the state of a shell that `parent` starts. `argv` begins at `$0`."""
    exported = frozenset(pair for pair in parent.attributes if pair[1] == "x")
    env: dict[str, Value] = {}
    for name, value in parent.variables.items():
        if name != "IFS" and ((name, "x") in exported or name in ("HOME", "CDPATH", "TMPDIR")):
            # One that may not be exported leaves the new shell with its default.
            env[name] = value if (name, "x") in exported or value is None else ANY
    env |= {"0": argv[0] if argv else ANY, "@": Array(tuple(argv[1:]))}
    return fresh_world(parent.logical_cwd, env, dialect).but(
        cwd=parent.cwd,
        attributes=exported,
        functions={
            name: bodies for name, bodies in parent.functions.items() if (f"{name}()", "x") in exported
        },
        changes=parent.changes,
        cd_spans=parent.cd_spans,
    )
