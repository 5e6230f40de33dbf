"""The state of a shell that has just started."""

import sys
from collections.abc import Mapping

from permgate.shell.state.world import OPTIONS_LEFT, Array, Attribute, Value, World, function_key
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
    is_zsh = dialect is Dialect.ZSH
    readonly = frozenset(
        (name, Attribute.READONLY) for name in (["status"] if is_zsh else ["UID", "EUID", "PPID"])
    )
    # macOS comes with bash 3.2, in which `.*` matches `..`.
    options = _ZSH_OPTIONS if is_zsh else frozenset({"globskipdots"} if sys.platform == "darwin" else ())
    return World(cwd, cwd, {**_FRESH, **env, "PWD": cwd}, readonly, is_zsh, options).exporting(env)


def child_world(parent: World, argv: list[str], dialect: Dialect) -> World:
    """Give the state of a shell that `parent` starts. `argv` begins at `$0`."""
    exported = parent.exported_names()
    env: dict[str, Value] = {"0": argv[0] if argv else ANY, "@": Array(tuple(argv[1:]))}
    for name, value in parent.variables.items():
        if name != "IFS" and (name in exported or name in ("HOME", "CDPATH", "TMPDIR")):
            # If it may not be exported, the new shell may have any default for it.
            env.setdefault(name, value if parent.has(name, Attribute.EXPORTED) or value is None else ANY)
    functions = {
        name: bodies if parent.has(function_key(name), Attribute.EXPORTED) else (*bodies, None)
        for name, bodies in parent.functions.items()
        if function_key(name) in exported
    }
    child = fresh_world(parent.logical_cwd, env, dialect).with_side_effects(parent.side_effects)
    return child.but(
        cwd=parent.cwd,
        attributes=parent.attributes - parent.attributes_without_exports(),
        functions=functions,
        changes=parent.changes,
        cd_spans=parent.cd_spans,
    )
