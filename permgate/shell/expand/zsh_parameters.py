"""Parameters as zsh expands them: unsplit, with arrays that count from 1, and with modifiers."""

import posixpath
import re

from permgate.shell.expand.expansion import Expansion
from permgate.shell.expand.fields import Mode, Piece
from permgate.shell.expand.operators import edited
from permgate.shell.expand.parameters import DEFAULTING, as_pieces, check_set, default, element, length, named
from permgate.shell.state.arrays import as_array
from permgate.shell.state.world import Array, Attribute, unique
from permgate.syntax.nodes import Parameter, Text
from permgate.values import ANY, BELOW, NAME, TOKEN, is_inert, is_known

_MODES = {"": Mode.WHOLE, "=": Mode.UNGLOBBED, "~": Mode.PLAIN, "=~": Mode.SPLITS, "~=": Mode.SPLITS}
_EDITING = frozenset({"#", "##", "%", "%%", "/", "//", "/#", "/%"})
_OTHER_NAMES = {"status": "?", "argv": "@", "pipestatus": "PIPESTATUS", "ARGC": "#"}


def expand_zsh_parameter(expansion: Expansion, part: Parameter) -> list[Piece]:
    mode = Mode.QUOTED if part.quoted and part.flags in ("", "~") else _MODES.get(part.flags)
    if mode is None or not _is_followed(part):
        return _unknown(expansion, part)
    value, spread = _look_up(expansion, part)
    check_set(expansion, part, value)
    if part.prefix == "#":
        return [Piece(TOKEN if part.operator else length(value), mode)]
    if isinstance(value, Array) and part.quoted and spread != "@" and part.operator not in ("", ":"):
        # In quotes, the elements are joined before an operator edits them.
        value = as_pieces(expansion, value, "*", Mode.QUOTED)[0].text
    if part.operator in DEFAULTING:
        if (instead := default(expansion, part, value, mode)) is not None:
            return instead
    elif part.operator:
        value = edited(expansion, part, value)
    for modifier in part.modifiers:
        value = _each_modified(expansion, value, modifier)
    return _as_zsh_pieces(expansion, value, spread, mode)


def _as_zsh_pieces(expansion: Expansion, value: str | Array | None, spread: str, mode: Mode) -> list[Piece]:
    pieces = as_pieces(expansion, value, spread or "*", mode)
    if spread == "@" and expansion.variable("IFS") != " \t\n":
        # Zsh joins by `IFS` where bash joins by a blank.
        pieces = [Piece(ANY, piece.mode) if piece.mode is Mode.BREAK else piece for piece in pieces]
    # Where a value is taken for a glob, a leading `~` or `=` in it is expanded too.
    return [Piece(ANY, mode) if piece.globs() and piece.text[:1] in ("~", "=") else piece for piece in pieces]


def _is_followed(part: Parameter) -> bool:
    if not part.name or part.prefix == "!":
        return False
    if part.operator == ":":
        # A slice begins with a number. A letter or a sign there is a modifier or a filter.
        first = part.operand.parts[0] if part.operand and part.operand.parts else Text("", False)
        return not isinstance(first, Text) or re.match(r"[ (]|[0-9]+(?::[-0-9]|:?$)", first.text) is not None
    return not part.operator or part.operator in DEFAULTING or part.operator in _EDITING


def _unknown(expansion: Expansion, part: Parameter) -> list[Piece]:
    """A form that isn't followed may give any text. The commands in it still run."""
    texts = [expansion.string(word) for word in (part.subscript, part.operand, part.replacement) if word]
    if "=" in part.operator or (part.operator in ("", ":") and any("=" in text for text in texts)):
        expansion.shell.doubt(expansion.span, "this expansion of zsh's may assign, and is not followed")
    expansion.may_interrupt()
    expansion.inexact = True
    return [Piece(TOKEN if part.flags == "+" else ANY, Mode.QUOTED)]


def _look_up(expansion: Expansion, part: Parameter) -> tuple[str | Array | None, str]:
    name = _OTHER_NAMES.get(part.name, part.name)
    value = named(expansion, part, name)
    subscript = expansion.string(part.subscript) if part.subscript else None
    if subscript is None or subscript in ("@", "*"):
        return value, subscript or ("@" if part.name == "@" else "")
    is_keyed = expansion.world.has(name, Attribute.ASSOCIATIVE)
    if (
        isinstance(value, Array)
        and value.exact
        and (bounds := re.fullmatch(r"([1-9]\d?),(-1|\d\d?)", subscript))
    ):
        return Array(value.items[int(bounds[1]) - 1 : None if bounds[2] == "-1" else int(bounds[2])]), "*"
    # Any other range, a subscript with flags, and a character of a string are not followed.
    if subscript[:1] == "(" or ("," in subscript and not is_keyed) or isinstance(value, str):
        return ANY, ""
    return element(expansion, part, as_array(value), expansion.key(name, subscript)), ""


def _each_modified(expansion: Expansion, value: str | Array | None, modifier: str) -> str | Array:
    if isinstance(value, Array):
        return value._replace(items=tuple(_modified(expansion, item, modifier) for item in value.items))
    return _modified(expansion, value or "", modifier)


def _modified(expansion: Expansion, text: str, modifier: str) -> str:
    head, slash, last = text.rstrip("/").rpartition("/")
    if modifier == "t":
        return NAME if ANY in last or BELOW in last else last
    if ANY in text:
        return ANY
    if modifier == "h":
        parent = head.rstrip("/") or ("/" if slash or text[:1] == "/" else ".")
        return expansion.choose((parent, text), ANY) if BELOW in last else parent
    if modifier in ("r", "e"):
        stem, dot, ending = text.rpartition(".")
        if not dot or "/" in ending or not is_inert(ending):
            return text if modifier == "r" else "" if is_known(last) else expansion.choose(("", NAME), ANY)
        return stem if modifier == "r" else ending
    if modifier in ("l", "u"):
        return text.lower() if modifier == "l" else text.upper()
    return _absolute(expansion, text, modifier) if modifier in ("a", "A", "P") else ANY


def _absolute(expansion: Expansion, text: str, modifier: str) -> str:
    """`:a` takes out each `..` by name, `:P` follows symlinks, and `:A` does one and then the other."""
    world = expansion.world
    if not text or world.cwd == ANY:
        return ANY if text else ""
    # Which spelling of the directory zsh starts from depends on its version.
    absolute = posixpath.join(expansion.choose(unique((world.cwd, world.logical_cwd)), ANY), text)
    absolute = absolute if modifier == "P" else posixpath.normpath(absolute)
    return (
        absolute
        if modifier == "a"
        else expansion.choose(expansion.shell.overlay.resolve(world, absolute), ANY)
    )
