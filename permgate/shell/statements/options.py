"""The options of `set` and `shopt`."""

from permgate.shell.state.world import World
from permgate.shell.statements.execution import Execution
from permgate.values import ANY, is_known

_LETTERS = {
    "B": "braceexpand",
    "C": "noclobber",
    "E": "errtrace",
    "a": "allexport",
    "P": "physical",
    "e": "errexit",
    "f": "noglob",
    "k": "keyword",
    "u": "nounset",
}
_ON_IN_A_FRESH_SHELL = frozenset({"braceexpand", "globskipdots"})
_FOLLOWED = _ON_IN_A_FRESH_SHELL.union(
    (
        "dotglob",
        "errexit",
        "execfail",
        "globstar",
        "inherit_errexit",
        "lastpipe",
        "nocaseglob",
        "nocasematch",
    ),
    ("noclobber", "noglob", "nullglob", "physical", "pipefail", "xpg_echo"),
    ("allexport", "errtrace", "failglob", "nounset"),
)
_NOT_FOLLOWED = frozenset({"cdable_vars", "keyword", "localvar_inherit", "histexpand"})


_IN_ZSH = {
    **{name: name for name in ("allexport", "dotglob", "errexit", "nullglob", "pipefail")},
    **{name: name for name in ("noclobber", "noglob", "nounset")},
    **dict.fromkeys(
        ("banghist", "histexpand", "interactivecomments", "monitor", "nomatch", "verbose", "xtrace"), ""
    ),
    **dict.fromkeys(("interactive", "login", "rcs"), ""),
    "globdots": "dotglob",
    "chaselinks": "physical",
}
_OF_SHOPT = frozenset(
    {"dotglob", "execfail", "extglob", "failglob", "globskipdots", "globstar", "inherit_errexit", "lastpipe"}
    | {"nocaseglob", "nocasematch", "nullglob", "xpg_echo", "expand_aliases"}
)
_OF_SET = frozenset({*_LETTERS, *_LETTERS.values(), "pipefail", "posix", "verbose", "xtrace", *"hmvxHT"})


def is_option(name: str, *, of_shopt: bool) -> bool:
    """Say whether bash is sure to have this option, so that switching it can't fail."""
    return name in (_OF_SHOPT if of_shopt else _OF_SET)


def _in_zsh(name: str, on: bool) -> tuple[str, bool]:
    """Give bash's name for an option of zsh's, or `ANY` for one that may change what commands mean."""
    if len(name) == 1:
        return _LETTERS[name] if name in "aCeu" else "" if name in "dfilvx" else ANY, on
    name = name.lower().replace("_", "").replace("-", "")
    name, on = (
        (name, on) if name in _IN_ZSH else (name[2:], not on) if name[:2] == "no" else (f"no{name}", not on)
    )
    return _IN_ZSH.get(name, ANY), on


def switch(execution: Execution, world: World, name: str, on: bool) -> World:
    """Turn an option of `set` or `shopt` on or off, by its letter or its name."""
    name, on = _in_zsh(name, on) if world.is_zsh else (_LETTERS.get(name, name), on)
    if not is_known(name) or (on and name in _NOT_FOLLOWED):
        execution.doubt_all("this shell option changes what later commands mean")
    if name not in _FOLLOWED:
        return world
    differs = on != (name in _ON_IN_A_FRESH_SHELL)
    return world.but(options=world.options | {name} if differs else world.options - {name})
