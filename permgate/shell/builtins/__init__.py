"""The builtins. Each is a function from an `Execution` to a `Flow`, in a module that loads on first use."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from permgate.shell.state.world import Flow, World, fails, succeeds
from permgate.shell.statements.execution import Execution

__all__ = ["builtin_named"]

Builtin = Callable[[Execution], Flow]

_SHARED = {
    "control": "break builtin command continue eval exec exit kill logout return trap",
    "declaring": "declare export let local readonly shift typeset unset",
    "input": "getopts read",
    "lookups": "type",
    "moving": "cd dirs popd pushd",
    "output": "echo printf pwd",
    "sourcing": "source .",
    "switching": "alias enable set",
    "testing": "test [",
}
_ONLY_IN_BASH = {"input": "mapfile readarray", "switching": "shopt"}
_AS_IN_ZSH = {
    "zsh": """
        - bye cd chdir disable emulate float foreach getln integer nocorrect noglob popd print pushd pushln
        read repeat setopt unfunction unsetopt vared whence where zmodload zparseopts
    """
}
_WITHOUT_EFFECT = "bg caller disown fg help times ulimit umask unalias wait"


@cache
def _defined_in(module: str) -> dict[str, Builtin]:
    builtins: dict[str, Builtin] = import_module(f"{__name__}.{module}").BUILTINS
    return builtins


def _loaded_on_use(module: str, name: str) -> Builtin:
    """Most commands use one or two builtins, and the hook pays for each module that it loads."""
    return lambda execution: _defined_in(module)[name](execution)


def _table(modules: dict[str, str]) -> dict[str, Builtin]:
    return {name: _loaded_on_use(module, name) for module, names in modules.items() for name in names.split()}


_IN_BOTH: dict[str, Builtin] = {
    ":": lambda execution: succeeds(execution.world),
    "true": lambda execution: succeeds(execution.world),
    "false": lambda execution: fails(execution.world),
    **dict.fromkeys(_WITHOUT_EFFECT.split(), Execution.with_unknown_output),
    **_table(_SHARED),
}
_IN_BASH = _IN_BOTH | _table(_ONLY_IN_BASH)
_IN_ZSH = _IN_BOTH | _table(_AS_IN_ZSH)


def builtin_named(world: World, name: str) -> Builtin | None:
    return (_IN_ZSH if world.is_zsh else _IN_BASH).get(name)
