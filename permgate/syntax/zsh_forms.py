"""What zsh reads differently: a parameter's flags and modifiers, and some first words."""

import re
from itertools import takewhile

from permgate.syntax.nodes import Parameter, Simple
from permgate.syntax.reader import Reader

_PRECOMMAND_MODIFIERS = frozenset({"-", "builtin", "command", "exec", "nocorrect", "noglob"})
# A group without a blank after its brace, an assignment to a positional parameter, or a keyword before `(`.
_UNLIKE_BASH = r"\{|[0-9]+=|(?:if|elif|while|until|for|time|then|do|else)\("
_BARE_FLAGS = r"[=~^#+]+(?=[A-Za-z_])"
_BRACED_FLAGS = r"(?:\([^)]{0,99}\))?[=~^]*(?:\+(?=\w))?"
# Without braces, a letter after `:` is a modifier only if zsh has one of that name.
_BARE_MODIFIERS = r"(?::(?:[aAcehlPqQrtu&]|(?=[fwg]*[sF]|[fwg]+[aAcehlPqQrtu&]|W)\w))+"
_BRACED_MODIFIERS = r"(?::(?:[ht][0-9]*|[aAelPru]))+(?=\})"


def read_flags(reader: Reader, *, is_braced: bool) -> str:
    start = reader.position
    flags = reader.take(_BRACED_FLAGS if is_braced else _BARE_FLAGS)
    # What stands between delimiters, as in `(j:/:)`, is an argument and no flag.
    if re.search("[eAP~]", re.sub(r"(\W).*?\1", "", flags.partition(")")[0][1:]) if "(" in flags else ""):
        reader.report(
            start, reader.position, "this flag of zsh's may run code or assign, and is not followed"
        )
    return flags


def read_modifiers(reader: Reader, part: Parameter) -> None:
    written = reader.take(_BRACED_MODIFIERS if part.is_braced else _BARE_MODIFIERS)
    part.modifiers = tuple(written.split(":")[1:])


def reread_command(reader: Reader, command: Simple, start: int, end: int) -> None:
    """Apply zsh's `noglob` to a simple command, and report a first word that bash would read otherwise."""
    names = [arg.value for arg in command.literals[:3]]
    command.globs = "noglob" not in takewhile(_PRECOMMAND_MODIFIERS.__contains__, names)
    if not command.assignments and re.compile(_UNLIKE_BASH).match(reader.text, start, end):
        reader.report(start, start + 1, "zsh reads this word in a way that is not supported")
