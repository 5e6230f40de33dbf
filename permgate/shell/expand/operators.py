"""The operators that edit a parameter's value: trimming, replacing, slicing and changing case."""

import re
from collections.abc import Sequence
from functools import partial

from permgate.paths import patterns
from permgate.shell.expand.expansion import Expansion
from permgate.shell.state.arrays import from_key, tails
from permgate.shell.state.world import UNKNOWN_ARRAY, Array
from permgate.syntax.nodes import Parameter
from permgate.values import ANY, BELOW, NAME, TOKEN, is_known

_LONGEST_EDITED = 2_000
_CASES = {"^^": str.upper, ",,": str.lower, "@U": str.upper, "@L": str.lower}


def edited(expansion: Expansion, part: Parameter, value: str | Array | None) -> str | Array | None:
    operator = part.operator
    assert part.operand is not None
    if operator == ":":
        return _slice(expansion, part, value)
    pattern = expansion.pattern(part.operand)
    replacement = expansion.string(part.replacement) if part.replacement else ""
    if operator == "@" and pattern not in tuple("AaEKkLPQUu"):
        expansion.may_interrupt()
    if operator == "@" and pattern == "P":
        expansion.shell.doubt(expansion.span, "`@P` runs the code in a value")
    edit = partial(_edited_text, expansion, operator, pattern, replacement)
    if isinstance(value, Array):
        return value._replace(items=tuple(map(edit, value.items)))
    return None if value is None else edit(value)


def _edited_text(expansion: Expansion, operator: str, pattern: str, replacement: str, text: str) -> str:
    if operator[:1] == "/" and "nocasematch" in expansion.world.options:
        return ANY
    if operator == "/" and pattern[:1] in ("#", "%"):
        return ANY  # from a variable, that character anchors the pattern unless it is quoted
    if len(text) > _LONGEST_EDITED or not operator or not patterns.is_exact(pattern):
        return _edited_blindly(text, operator, pattern)
    expansion.shell.steps.spend(1 + len(text) * (1 + len(text) * len(pattern) // 2_000) // 8)
    if operator[0] in "#%":
        trim = _without_prefix if operator[0] == "#" else _without_suffix
        return expansion.choose(trim(text, operator, pattern), ANY)
    if operator[0] == "/":
        return _replaced(expansion, text, operator, pattern, replacement)
    if change := _CASES.get(operator + pattern):
        return change(text)
    if operator in "^," and not pattern:
        return _CASES[operator * 2](text[:1]) + text[1:]
    return ANY


def _edited_blindly(text: str, operator: str, pattern: str) -> str:
    """Bound the result of an edit whose pattern is not known."""
    is_one_name = not re.search(f"[/{ANY}{BELOW}]|\\.\\.", text)
    return NAME if operator[:1] in ("#", "%") and (is_one_name or operator + pattern == "##*/") else ANY


# In trimming, a hole is first matched as if it were one character. The result is then widened, since the
# pattern may really match more or less of the hole.


def _without_prefix(text: str, operator: str, pattern: str) -> list[str]:
    matches, cuts = patterns.matcher(pattern).fullmatch, range(len(text) + 1)
    left = text[
        next((cut for cut in (cuts if operator == "#" else reversed(cuts)) if matches(text, 0, cut)), 0) :
    ]
    if operator + pattern == "##*/":
        return [NAME if ANY in left or BELOW in left else left]
    if _is_exact_trim(text, pattern, left) or (ANY not in text and pattern.endswith("/")):
        return [left]
    is_extension = operator + pattern == "##*." and ANY not in text and not is_known(text.rpartition("/")[2])
    return [NAME if is_extension else _edited_blindly(text, "#", "")]


def _without_suffix(text: str, operator: str, pattern: str) -> list[str]:
    matches, cuts = patterns.matcher(pattern).fullmatch, range(len(text) + 1)
    left = text[
        : next((cut for cut in (cuts if operator == "%%" else reversed(cuts)) if matches(text, cut)), None)
    ]
    if _is_exact_trim(text, pattern, left):
        return [left]
    if ANY in text:
        return [ANY]
    if "/" in pattern:
        return list(dict.fromkeys([left, text] if BELOW in text else [left]))
    # The shortest suffix, such as an extension, is taken to lie within a last name that is unknown.
    reaches_past_hole = not is_known(text[len(left) :])
    return [text if operator == "%" and reaches_past_hole else left]


def _is_exact_trim(text: str, pattern: str, left: str) -> bool:
    return is_known(text) or (not patterns.has_wildcard(pattern) and left != text)


def _replaced(expansion: Expansion, text: str, operator: str, pattern: str, replacement: str) -> str:
    if ANY in text and operator == "//" and pattern in ("/", "\\/") and re.fullmatch(r"[\w-]+", replacement):
        return NAME
    if "&" in replacement or ANY in text or len(replacement) > _LONGEST_EDITED:
        return ANY
    # What a hole holds must not be able to become a `..` or a leading `/`.
    is_tame = (
        re.fullmatch(r"\.?[\w-][\w./-]*", replacement) if replacement else re.fullmatch(r"\.\w+", pattern)
    )
    if not is_known(text) and (not is_tame or ".." in replacement):
        return ANY
    if not pattern:
        return replacement + text if operator == "/#" else text + replacement if operator == "/%" else text
    return _with_matches_replaced(expansion, text, operator, pattern, replacement)


def _with_matches_replaced(
    expansion: Expansion, text: str, operator: str, pattern: str, replacement: str
) -> str:
    """At each position, the longest match is replaced."""
    matches, elements = patterns.matcher(pattern).fullmatch, patterns.elements(pattern)
    result, start = "", 0
    while start <= len(text):
        ends: Sequence[int] = range(len(text), start - 1, -1)
        if operator == "/%" or "*" not in elements:
            ends = [len(text) if operator == "/%" else start + len(elements)]
        expansion.shell.steps.spend(len(ends) // 3)
        end = next((end for end in ends if end <= len(text) and matches(text, start, end)), None)
        if end is not None and (operator != "//" or end == len(text)):
            return result + replacement + text[end:]
        if operator == "/#":
            return text
        result += text[start : start + 1] if end is None else replacement
        start = max(start + 1, end or 0)
    return result


def _slice(expansion: Expansion, part: Parameter, value: str | Array | None) -> str | Array | None:
    assert part.operand is not None
    if not part.operand.parts:
        expansion.may_interrupt()
    offset, colon, length = expansion.string(part.operand).partition(":")
    bounds = [expansion.evaluate(bound.strip(" ()") or "0", expansion.span) for bound in (offset, length)]
    if value is None:
        return None
    if isinstance(value, Array):
        return _sliced_array(expansion, part, value, bounds[0], bounds[1] if colon else None)
    if not (value.isascii() and all(map(is_known, bounds))):  # the locale says what a character is
        return TOKEN if not value.strip(TOKEN) else _edited_blindly(value, "#", "")
    start, count = map(int, bounds)
    start = start if start >= 0 else len(value) + start if -start <= len(value) else len(value)
    if len(value) + count < start and count < 0:
        expansion.may_interrupt()
    return value[start : (start + count if count >= 0 else count) if colon else None]


def _sliced_array(
    expansion: Expansion, part: Parameter, array: Array, start: str, count: str | None
) -> Array:
    if part.name in ("@", "*") and start == "0":
        array = Array((expansion.world.text("0") or ANY, *array.items), array.exact)
    elif part.name in ("@", "*") and start.isdigit():
        start = str(int(start) - 1)
    if not array.exact or array.is_associative:
        return Array(array.items, exact=False)
    tail = (
        Array(from_key(array, int(start)))
        if is_known(start)
        else expansion.choose(tails(array), UNKNOWN_ARRAY)
    )
    if count is None or not is_known(count):
        return tail._replace(exact=tail.exact and count is None)
    if int(count) < 0:
        expansion.may_interrupt()
    return tail._replace(items=tail.items[: int(count)]) if tail.exact else tail
