"""Which of the variables that a command gives to a program may name a path that it uses."""

from permgate.paths.known import TOOLCHAIN_VARIABLES
from permgate.programs.catalog.forms import is_installed_program
from permgate.results import Kind

_SEARCH_LISTS = frozenset(
    """PATH CDPATH MANPATH INFOPATH FPATH CPATH CLASSPATH PYTHONPATH MYPYPATH NODE_PATH GEM_PATH RUBYLIB
    PERL5LIB LUA_PATH LUA_CPATH NIX_PATH ACLOCAL_PATH LIBRARY_PATH XDG_DATA_DIRS XDG_CONFIG_DIRS""".split()  # noqa: SIM905
)
_SEARCH_LIST_ENDINGS = (
    "_LIBRARY_PATH",
    "_INCLUDE_PATH",
    "_FRAMEWORK_PATH",
    "_PREFIX_PATH",
    "PKG_CONFIG_PATH",
)
_THE_SHELLS_OWN = ("PWD", "OLDPWD", "_")


def path_in_variable(name: str, value: str) -> Kind | None:
    """Say how a program may use the path in a variable, if `value` can be one."""
    is_search_list = name in _SEARCH_LISTS or name.endswith(_SEARCH_LIST_ENDINGS) or ":" in value
    # `CFLAGS=-I/usr/include` holds options, and `CC=/usr/bin/gcc` only picks a program.
    if is_search_list or name in _THE_SHELLS_OWN or value.startswith("-") or is_installed_program(value):
        return None
    return Kind.READ if name in TOOLCHAIN_VARIABLES and TOOLCHAIN_VARIABLES[name].is_only_read else Kind.USE
