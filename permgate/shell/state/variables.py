"""Reading and setting variables: attributes, locals, and arithmetic's side effects."""

import re
from typing import NamedTuple, Protocol

from permgate.limits import Budget
from permgate.shell.state import arrays
from permgate.shell.state.arithmetic import evaluate
from permgate.shell.state.world import (
    DECIMAL,
    UNKNOWN_ARRAY,
    Array,
    Attribute,
    Value,
    World,
    one_of,
    possibilities,
)
from permgate.syntax.nodes import Span
from permgate.values import ANY, TOKEN, Arg

# Setting one of these changes how zsh behaves.
_SPECIAL_IN_ZSH = frozenset(
    {"aliases", "chpwd_functions", "dirstack", "functions", "options", "zshexit_functions"}
)
_TIED_IN_ZSH = {"cdpath": "CDPATH", "argv": "@"}
_RUN_LATER = ("PS4", "BASH_ENV")
_ASSIGNED = (
    r"\b([A-Za-z_]\w*+)\s*+(?:\[[^\]]{0,99}\]\s*+)?(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)"
    r"|(?:\+\+|--)\s*+([A-Za-z_]\w*)"
)


class Reporter(Protocol):
    steps: Budget

    def doubt(self, span: Span, reason: str) -> None:
        """Make the result `unknown`, because what the text at `span` does can't be told."""

    def note_unproven(self, span: Span, reason: str) -> None:
        """Rule out auto-approval, and leave the verdict as it is."""


class Keyed(NamedTuple):
    """`[key]=item` in the list of an array."""

    key: str
    item: str
    appends: bool


class Binding(NamedTuple):
    """An assignment with its words expanded."""

    name: str
    value: str | list[Array | Keyed]
    span: Span
    subscript: str | None = None
    appends: bool = False

    def as_arg(self) -> Arg:
        return Arg(f"{self.name}={self.value}" if isinstance(self.value, str) else ANY, self.span)


def is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier()


def assign(world: World, name: str, value: Value) -> World:
    """Set a whole variable, as its attributes and the shell's options have it."""
    if world.has(name, Attribute.READONLY):
        return world
    lowers = world.has(name, Attribute.LOWERCASE)
    if value is not None and world.has(name, Attribute.INTEGER):
        value = TOKEN
    elif value is not None and (lowers or world.has(name, Attribute.UPPERCASE)):
        value = (value.lower() if lowers else value.upper()) if isinstance(value, str) else UNKNOWN_ARRAY
    if "allexport" in world.options:
        world = world.exporting([name])
    if world.is_zsh and name in _TIED_IN_ZSH:
        world = world.setting(_TIED_IN_ZSH[name], UNKNOWN_ARRAY if name == "argv" else ANY)
    return world.setting(name, value)


def bind(reporter: Reporter, world: World, binding: Binding) -> World:
    """Carry out an assignment in any of its forms: `a=x`, `a+=x`, `a[i]=x` and `a=(x y)`."""
    name, value = binding.name, binding.value
    if world.is_zsh and name in _SPECIAL_IN_ZSH:
        reporter.doubt(binding.span, f"setting zsh's `{name}` is not followed")
    if not isinstance(value, str):
        return _bind_elements(reporter, world, binding, value)
    if world.has(name, Attribute.INTEGER) and value != TOKEN:
        world, _ = after_arithmetic(reporter, world, Arg(value, binding.span))
    if name in _RUN_LATER and re.search(f"[`{ANY}]|\\$\\(", value):
        reporter.doubt(binding.span, f"the shell runs the code in {name} by itself")
    if binding.subscript is not None:
        return _bind_elements(reporter, world, binding, [Keyed(binding.subscript, value, binding.appends)])
    befores = possibilities(world.value(name) if binding.appends else world.variables.get(name))
    reporter.steps.spend(len(befores) // 2)
    return assign(
        world, name, one_of([_with_text(world, before, value, binding.appends) for before in befores])
    )


def _bind_elements(reporter: Reporter, world: World, binding: Binding, entries: list[Array | Keyed]) -> World:
    name, is_list = binding.name, not isinstance(binding.value, str)
    # No array comes from the environment, so one that the command builds up starts empty.
    before = world.variables.get(name)
    is_associative = world.has(name, Attribute.ASSOCIATIVE)
    starts = possibilities(None if is_list and not binding.appends else before)
    results = [arrays.as_array(start)._replace(is_associative=is_associative) for start in starts]
    for entry in entries:
        reporter.steps.spend(sum(len(array.items) for array in results) // 4)
        if isinstance(entry, Keyed):
            world, key = key_for(reporter, world, name, Arg(entry.key, binding.span))
            results = [_with_element(world, array, key, entry) for array in results]
        elif entry.items or not entry.exact:
            # Without keys, an associative array takes pairs. After a key, an indexed one counts on from it.
            is_plain = not is_associative and entry is entries[0]
            results = [arrays.extended(array, entry) if is_plain else UNKNOWN_ARRAY for array in results]
    if world.is_zsh and binding.subscript and (isinstance(before, str) or is_list):
        # Here the subscript names part of a string, or a position for several items.
        return assign(world, name, ANY)
    fills_gaps = world.is_zsh and not is_associative
    return assign(
        world, name, one_of([arrays.without_gaps(array) if fills_gaps else array for array in results])
    )


def _with_element(world: World, array: Array, key: str, entry: Keyed) -> Array:
    if world.is_zsh and key[:1] == "-" and arrays.elements_at(array, key) == (None,):
        array = UNKNOWN_ARRAY  # for a key before the start, zsh puts the element in front
    return arrays.with_element(array, key, entry.item, appends=entry.appends)


def _with_text(world: World, before: str | Array | None, text: str, appends: bool) -> str | Array:
    if not isinstance(before, Array):
        return (before or "") + text if appends else text
    if world.is_zsh:
        return arrays.extended(before, Array((text,))) if appends else text
    return arrays.with_element(before, "0", text, appends=appends)


def key_for(reporter: Reporter, world: World, name: str, subscript: Arg) -> tuple[World, str]:
    """Give the key that a subscript of `name` stands for, and the world after any arithmetic in it."""
    if world.has(name, Attribute.ASSOCIATIVE):
        return world, subscript.value
    world, key = after_arithmetic(reporter, world, subscript)
    if world.is_zsh and key.isdigit():
        key = str(int(key) - 1) if key != "0" else "-999999999"  # zsh counts from 1
    return world, key


def after_arithmetic(reporter: Reporter, world: World, expression: Arg) -> tuple[World, str]:
    """Give the world after an arithmetic expression, and its value."""
    text = expression.value.strip()
    if re.fullmatch(DECIMAL, text):
        return world, text
    reporter.steps.spend(2 + len(text) // 16)
    if exact := evaluate(world, text):
        for name, number in exact[1].items():
            world = bind(reporter, world, Binding(name, str(number), expression.span))
        return world, str(exact[0])
    reporter.note_unproven(expression.span, "arithmetic on a value that isn't known can run code")
    # A variable's value is evaluated in turn, and a substitution in a subscript there would run.
    texts = [text]
    names: set[str] = set()
    for text in texts:
        if "[" in text and ("$" in text or "`" in text):
            reporter.doubt(expression.span, "a subscript in this arithmetic may run code")
        for name in set(re.findall(r"[A-Za-z_]\w*", text)) - names:
            names.add(name)
            for value in possibilities(world.variables.get(name)):
                texts += value.items if isinstance(value, Array) else [value or ""]
        reporter.steps.spend(1 + len(text) // 16)
        for match in re.finditer(_ASSIGNED, text):
            name = match[1] or match[2]
            in_array = any(isinstance(value, Array) for value in possibilities(world.variables.get(name)))
            world = bind(reporter, world, Binding(name, TOKEN, expression.span, TOKEN if in_array else None))
    return world, TOKEN
