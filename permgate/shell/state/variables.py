"""Reading and setting variables: attributes, locals, and arithmetic's side effects."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Protocol

from permgate.limits import Budget
from permgate.shell.state import arrays
from permgate.shell.state.arithmetic import evaluate
from permgate.shell.state.world import DECIMAL, UNKNOWN_ARRAY, Array, Value, World, one_of, possibilities
from permgate.syntax.nodes import Span
from permgate.values import ANY, TOKEN, Arg

_STEER_ZSH = frozenset(
    {"aliases", "chpwd_functions", "dirstack", "functions", "options", "zshexit_functions"}
)
_TIED = {"cdpath": "CDPATH", "argv": "@"}
OPTIONS_LEFT = "getopts letters"
"""The special parameter for what `getopts` has yet to read of a word such as `-abc`."""
_RUN_LATER = ("PS4", "BASH_ENV")
_ASSIGNED = (
    r"\b([A-Za-z_]\w*+)\s*+(?:\[[^\]]{0,99}\]\s*+)?(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)"
    r"|(?:\+\+|--)\s*+([A-Za-z_]\w*)"
)


class Reporter(Protocol):
    steps: Budget

    def doubt(self, span: Span, reason: str) -> None:
        """Make the result `unknown`, because what the text at `span` does can't be told."""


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
    attributes = world.attributes
    if (name, "r") in attributes:
        return world
    if value is not None and (name, "i") in attributes:
        value = TOKEN
    elif value is not None and ((name, "l") in attributes or (name, "u") in attributes):
        lowers = (name, "l") in attributes
        value = (value.lower() if lowers else value.upper()) if isinstance(value, str) else UNKNOWN_ARRAY
    if "allexport" in world.options:
        world = world.but(attributes=attributes | {(name, "x")})
    if world.is_zsh and name in _TIED:
        world = world.setting(_TIED[name], UNKNOWN_ARRAY if name == "argv" else ANY)
    return world.setting(name, value)


def bind(reporter: Reporter, world: World, binding: Binding) -> World:
    name, value = binding.name, binding.value
    if isinstance(value, str) and (name, "i") in world.attributes and value != TOKEN:
        world, _ = after_arithmetic(reporter, world, Arg(value, binding.span))
    if name in _RUN_LATER and isinstance(value, str) and re.search(f"[`{ANY}]|\\$\\(", value):
        reporter.doubt(binding.span, f"the shell runs the code in {name} by itself")
    if world.is_zsh and name in _STEER_ZSH:
        reporter.doubt(binding.span, f"setting zsh's `{name}` is not followed")
    before = world.variables.get(name)
    if isinstance(value, str) and binding.subscript is None:
        befores = possibilities(world.value(name) if binding.appends else before)
        reporter.steps.spend(len(befores) // 2)
        return assign(
            world, name, one_of([_with_text(world, old, value, binding.appends) for old in befores])
        )

    is_associative = (name, "A") in world.attributes
    entries = [Keyed(binding.subscript or "", value, binding.appends)] if isinstance(value, str) else value
    # No array comes from the environment, so one that the command builds up starts empty.
    keeps = binding.appends or isinstance(value, str)
    olds = possibilities(before if keeps else None)
    results = [arrays.as_array(old)._replace(is_associative=is_associative) for old in olds]
    for entry in entries:
        reporter.steps.spend(sum(len(array.items) for array in results) // 4)
        if isinstance(entry, Keyed):
            world, key = key_for(reporter, world, name, Arg(entry.key, binding.span))
            if world.is_zsh and key[:1] == "-":
                # Before the start, zsh puts the element in front.
                results = [
                    array if arrays.elements_at(array, key) != (None,) else UNKNOWN_ARRAY for array in results
                ]
            results = [
                arrays.with_element(array, key, entry.item, appends=entry.appends) for array in results
            ]
        elif entry.items or not entry.exact:
            # Without keys, an associative array takes pairs. After a key, an indexed one counts on from it.
            is_plain = not is_associative and (len(entries) == 1 or entry is entries[0])
            results = [arrays.extended(array, entry) if is_plain else UNKNOWN_ARRAY for array in results]
    if world.is_zsh and not is_associative:
        results = [arrays.without_gaps(array) for array in results]
    # In zsh a subscript may also name part of a string, or a place for several items.
    is_splice = world.is_zsh and binding.subscript and (isinstance(before, str) or not isinstance(value, str))
    return assign(world, name, ANY if is_splice else one_of([*results]))


def _with_text(world: World, before: str | Array | None, text: str, appends: bool) -> str | Array:
    if not isinstance(before, Array):
        return (before or "") + text if appends else text
    if world.is_zsh:
        return arrays.extended(before, Array((text,))) if appends else text
    return arrays.with_element(before, "0", text, appends=appends)


def key_for(reporter: Reporter, world: World, name: str, subscript: Arg) -> tuple[World, str]:
    """Give the key that a subscript of `name` stands for, and the world after any arithmetic in it."""
    if (name, "A") in world.attributes:
        return world, subscript.value
    world, key = after_arithmetic(reporter, world, subscript)
    if world.is_zsh and key.isdigit():
        key = str(int(key) - 1) if key != "0" else "-999999999"  # zsh counts from 1
    return world, key


def restore(world: World, values: Mapping[str, Value]) -> World:
    variables = {**world.variables, **values}
    for name, value in values.items():
        if value == ANY:
            del variables[name]  # so that the world equals the one before
    return world.but(variables=variables)


def after_arithmetic(reporter: Reporter, world: World, expression: Arg) -> tuple[World, str]:
    """Give the world after an arithmetic expression, and its value."""
    text = expression.value.strip()
    if text == TOKEN or re.fullmatch(DECIMAL, text):
        return world, text
    reporter.steps.spend(2 + len(text) // 16)
    if exact := evaluate(world, text):
        for name, number in exact[1].items():
            world = bind(reporter, world, Binding(name, str(number), expression.span))
        return world, str(exact[0])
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
