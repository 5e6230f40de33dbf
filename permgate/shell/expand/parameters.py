"""Parameter expansion: `$v`, `${v:-x}`, `${v%x}`, arrays and the positional parameters."""

from permgate.shell.expand.expansion import Expansion, ExpansionError
from permgate.shell.expand.fields import Mode, Piece
from permgate.shell.expand.operators import edited
from permgate.shell.state.arrays import as_array, elements_at, keys_of
from permgate.shell.state.variables import is_name
from permgate.shell.state.world import UNKNOWN_ARRAY, Array
from permgate.syntax.nodes import Parameter
from permgate.values import ANY, HOLE, NONZERO, TOKEN, is_inert, is_known

DEFAULTING = frozenset({"-", ":-", "=", ":=", "?", ":?", "+", ":+"})


def expand_parameter(expansion: Expansion, part: Parameter) -> list[Piece]:
    mode = Mode.QUOTED if part.quoted else Mode.SPLITS
    operator = part.operator
    if not part.name or (part.prefix == "#" and operator):
        expansion.may_interrupt()  # a bad substitution
    value, spread = _look_up(expansion, part)
    check_set(expansion, part, value)
    if part.prefix == "#":
        return [Piece(length(value), mode)]
    if operator in DEFAULTING:
        instead = default(expansion, part, value, mode)
        if instead is not None:
            return instead
    elif operator or part.operand:
        value = edited(expansion, part, value)
    return as_pieces(expansion, value, spread, mode)


def as_pieces(expansion: Expansion, value: str | Array | None, spread: str, mode: Mode) -> list[Piece]:
    if not isinstance(value, Array):
        # Unquoted, a value that isn't known may split into any number of fields.
        expansion.inexact |= mode is Mode.SPLITS and not is_inert(value or "")
        return [Piece(value or "", mode)]
    is_ordered = value.exact and not (value.is_associative and len(value.items) > 1)
    expansion.inexact |= not is_ordered
    glue = " "
    if spread == "*":
        separators = expansion.variable("IFS")
        glue = " " if separators is None else separators[:1] if isinstance(separators, str) else ANY
        glue = glue if is_ordered or glue.isspace() else ANY
        if mode is Mode.QUOTED:
            return [Piece(ANY if glue == ANY else glue.join(value.items), mode)]
    return [piece for item in value.items for piece in (Piece(glue, Mode.BREAK), Piece(item, mode))][1:]


def check_set(expansion: Expansion, part: Parameter, value: str | Array | None) -> None:
    may_be_unset = value is None or (value == ANY and not expansion.shell.is_from_disk(expansion.span))
    if may_be_unset and "nounset" in expansion.world.options and part.operator not in DEFAULTING:
        expansion.shell.abort(expansion.world)


def _look_up(expansion: Expansion, part: Parameter) -> tuple[str | Array | None, str]:
    """Give the value, and `@` or `*` if it is all of an array."""
    subscript = expansion.string(part.subscript) if part.subscript else None
    if part.prefix == "!" and subscript in ("@", "*"):
        array = as_array(expansion.variable(part.name))
        return Array(keys_of(array), array.exact and not array.is_associative), subscript or ""
    value, spread = _plain(expansion, part, part.name, subscript)
    if part.prefix != "!":
        return value, spread
    if isinstance(value, str) and (is_name(value) or value.isdigit()) and part.operator not in ("*", "@"):
        return _plain(expansion, part, value, None)
    if isinstance(value, str) and ("$" in value or "`" in value):
        expansion.shell.doubt(expansion.span, "a subscript in this indirect name may run code")
    expansion.may_interrupt()
    return ANY, ""


def _plain(
    expansion: Expansion, part: Parameter, name: str, subscript: str | None
) -> tuple[str | Array | None, str]:
    value = named(expansion, part, name)
    spread = name if name in ("@", "*") else subscript
    if spread in ("@", "*"):
        return as_array(value), spread or ""
    if subscript is None:
        return (element(expansion, part, value, "0") if isinstance(value, Array) else value), ""
    return element(expansion, part, as_array(value), expansion.key(name, subscript)), ""


def named(expansion: Expansion, part: Parameter, name: str) -> str | Array | None:
    """Give the whole value of a variable or a special parameter."""
    world = expansion.world
    if name in ("@", "*"):
        return as_array(expansion.variable("@"))
    if name == "?":
        return world.status
    if name == "#":
        return length(as_array(expansion.variable("@")))
    if name.isdigit() and name.strip("0"):
        return element(expansion, part, as_array(expansion.variable("@")), str(int(name[-9:]) - 1))
    if name == "DIRSTACK":
        return UNKNOWN_ARRAY if world.stack is None else Array((world.logical_cwd, *world.stack))
    if name == "BASH_SOURCE" and (file := expansion.shell.file_at(expansion.span)):
        return Array((file, ANY))
    return expansion.variable(name)


def element(expansion: Expansion, part: Parameter, array: Array, key: str) -> str | None:
    options = elements_at(array, key)
    expects_none = part.operator in DEFAULTING and None not in options and not (array.exact and is_known(key))
    return expansion.choose((*options, None) if expects_none else options, ANY)


def length(value: str | Array | None) -> str:
    if isinstance(value, Array):
        return str(len(value.items)) if value.exact and all(map(is_known, value.items)) else TOKEN
    return str(len(value or "")) if (value or "").isascii() else TOKEN


def default(
    expansion: Expansion, part: Parameter, value: str | Array | None, mode: Mode
) -> list[Piece] | None:
    """Follow `${v:-x}` and its like. Give what stands in for the value, or None if nothing does."""
    operator, operand = part.operator, part.operand
    assert operand is not None
    missing = _is_missing(expansion, value, empty_counts=operator[0] == ":")
    if missing is None:
        expansion.string(operand)  # for the commands in it
        return [Piece(ANY, Mode.QUOTED)]
    if missing == (operator[-1] == "+"):
        return [Piece("", mode)] if missing else None
    if operator[-1] == "?":
        expansion.string(operand)
        raise ExpansionError
    pieces = expansion.pieces(operand.parts)
    if mode is Mode.SPLITS:
        pieces = [Piece(piece.text, mode) if piece.mode is Mode.PLAIN else piece for piece in pieces]
    if operator[-1] == "=" and not is_name(part.name):
        expansion.may_interrupt()
    elif operator[-1] == "=":
        assigned = "".join(text for text, _ in pieces)
        expansion.assign(part.name, UNKNOWN_ARRAY if part.subscript or part.prefix else assigned)
        return [Piece(assigned, mode)]
    return pieces or [Piece("", mode)]


def _is_missing(expansion: Expansion, value: str | Array | None, *, empty_counts: bool) -> bool | None:
    """A value that may be empty is followed both ways. None means that there are too many ways for that."""
    text = (" ".join(value.items) if value.items else None) if isinstance(value, Array) else value
    if not text:
        return text is None or empty_counts
    may_be_empty = not HOLE.sub("", text) or (isinstance(value, Array) and not (value.exact and text.strip()))
    is_number = TOKEN in text or NONZERO in text
    return expansion.choose((False, True), None) if may_be_empty and not is_number else False
