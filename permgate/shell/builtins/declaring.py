"""Builtins that declare, set and unset variables."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from permgate.shell.state import arrays
from permgate.shell.state.variables import Binding, after_arithmetic, assign, bind, is_name, key_for
from permgate.shell.state.world import (
    EXPORTS,
    UNKNOWN_ARRAY,
    Array,
    Attribute,
    Choice,
    Flow,
    Value,
    World,
    ends_as,
    fails,
    function_key,
    may_fail,
    one_of,
    possibilities,
)
from permgate.shell.statements.execution import Execution
from permgate.values import ANY, Arg, is_known

_TARGET = r"(?s)([A-Za-z_][A-Za-z0-9_]*)(?:\[(.*?)\])?"
_IMPLIED = {"export": "x", "readonly": "r"}
_BASH_LETTERS = frozenset("AagilnprtuxI")
_OF_THE_VALUE = frozenset(
    {Attribute.ASSOCIATIVE, Attribute.INTEGER, Attribute.LOWERCASE, Attribute.UPPERCASE}
)
"""The attributes that a new local doesn't inherit."""


class _Options(NamedTuple):
    """The letters of `declare` and its like: those after `-`, and those after `+`."""

    added: set[str]
    removed: set[str]


def store(execution: Execution, world: World, target: str, value: Value) -> World:
    """Set the variable or element that a builtin was given by name."""
    match = re.fullmatch(_TARGET, target)
    if match is None:
        if not is_known(target):
            execution.doubt_all("sets a variable whose name is known only at run time")
        return world
    execution.walk.note_set(execution.span, match[1])
    if match[2] is None:
        return assign(world, target, value)
    element = value if isinstance(value, str) else ANY
    return bind(execution.walk, world, Binding(match[1], element, execution.span, match[2]))


def can_store(world: World, target: str) -> bool:
    name = target.partition("[")[0]
    return is_name(name) and not world.has(name, Attribute.READONLY)


def _declare(execution: Execution) -> Flow:
    """`declare`, `export`, `local`, `readonly` and `typeset`."""
    command, world = execution.argv[0].value, execution.world
    options, operands = _options_and_operands(execution)
    added = options.added
    if added >= {"f", "x"}:
        is_sure = all(arg.value in world.functions for arg in operands)
        return ends_as(world.exporting([function_key(arg.value) for arg in operands]), is_sure or None)
    only_prints = added & {"f", "F"} or ("p" in added and command not in _IMPLIED)
    if only_prints or not (operands or execution.declared):
        return execution.with_unknown_output()
    if command == "local" and not (world.shadowed or world.is_zsh):
        return fails(world)
    if "n" in added:
        execution.doubt_all("a name reference is not followed")
    if added - _BASH_LETTERS:
        # Bash refuses the whole command. Zsh has more attributes, which change the value.
        if world.is_zsh:
            execution.doubt(execution.argv[0], "this attribute of zsh's is not followed")
        return fails(world)
    return _declare_all(execution, options, [*map(_binding, operands), *execution.declared])


def _options_and_operands(execution: Execution) -> tuple[_Options, list[Arg]]:
    command = execution.argv[0].value
    options, operands = _Options(set(_IMPLIED.get(command, "")), set()), []
    for arg in execution.argv[1:]:
        if arg.value == "-":
            execution.doubt(arg, "options that last for one function are not followed")
        elif arg.value[:1] in ("-", "+"):
            (options.added if arg.value[0] == "-" else options.removed).update(arg.value.lstrip("-+"))
        else:
            operands.append(arg)
    return _Options(set(), {"x"}) if command == "export" and "n" in options.added else options, operands


def _declare_all(execution: Execution, options: _Options, bindings: list[Binding | str]) -> Flow:
    """A name that is refused makes the command fail, but the others are still declared."""
    world, is_sure = execution.world, True
    for binding in bindings:
        name = binding if isinstance(binding, str) else binding.name
        if not is_name(name) or world.has(name, Attribute.READONLY):
            world, is_sure = world if is_known(name) else _forget_own_variables(execution, world), False
            continue
        world = _in_scope(execution, world, name, options.added)
        before = world.variables.get(name)
        if isinstance(before, Array) and ("a" if before.is_associative else "A") in options.added:
            is_sure = False  # an array can't change its kind
        else:
            world = _declared(execution, world, name, binding, options)
    return ends_as(world, is_sure or None)


def _in_scope(execution: Execution, world: World, name: str, added: set[str]) -> World:
    """Make `name` a local of the running function, if this declaration does so."""
    command = execution.argv[0].value
    if world.is_zsh:
        is_global = bool(added & {"g", "x"}) and command != "local"
    else:
        is_global = command in _IMPLIED or "g" in added
    if is_global or not world.shadowed or name in world.shadowed[-1]:
        if "g" in added and any(name in hidden for hidden in world.shadowed):
            execution.doubt_all("a global that a local hides is not followed")
        return world
    outer = world.value(name)
    first: Value = "" if world.is_zsh else None
    if name in execution.walk.frame.assigned:  # after `name=value function`, it may begin with that value
        first = one_of([outer, first])
    world = world.but(shadowed=(*world.shadowed[:-1], {**world.shadowed[-1], name: outer}))
    return _marked(world, name, removed=_OF_THE_VALUE).setting(name, first)


def _declared(
    execution: Execution, world: World, name: str, binding: Binding | str, options: _Options
) -> World:
    added, is_array = _attributes(options.added), options.added & {"a", "A"}
    removed = _attributes(options.removed) | (EXPORTS if "x" in options.removed else set())
    # It becomes read-only last, once it has its value.
    world = _marked(world, name, added - {Attribute.READONLY}, removed)
    if is_array and not isinstance(world.variables.get(name), Array):
        before = None if world.is_zsh else world.variables.get(name)
        world = world.setting(name, _as_new_array(before, Attribute.ASSOCIATIVE in added))
    if isinstance(binding, Binding):
        if is_array and isinstance(binding.value, str) and binding.value[:1] == "(":
            execution.walk.doubt(
                binding.span, "an array in a string is expanded again, which is not followed"
            )
        execution.walk.note_set(binding.span, binding.name)
        world = bind(execution.walk, world, binding)
    return _marked(world, name, added & {Attribute.READONLY})


def _as_new_array(before: Value, is_associative: bool) -> Array:
    """A string becomes the element 0."""
    if isinstance(before, Choice):
        return UNKNOWN_ARRAY
    items = (before,) if isinstance(before, str) else ()
    return Array(items, True, ("0",) if items and is_associative else (), is_associative)


def _attributes(letters: set[str]) -> set[Attribute]:
    return {attribute for attribute in Attribute if attribute in letters}


def _forget_own_variables(execution: Execution, world: World) -> World:
    """`export $(cat .env)` may set any name. It is taken to spare `HOME` and the shell's own."""
    spared = {*execution.walk.start.variables, "OLDPWD", "@", "0"}
    kept = {name: value for name, value in world.variables.items() if name in spared}
    return world.but(variables=kept)


def _marked(
    world: World, name: str, added: Iterable[Attribute] = (), removed: Iterable[Attribute] = ()
) -> World:
    attributes = world.attributes.union((name, attribute) for attribute in added)
    return world.but(attributes=attributes.difference((name, attribute) for attribute in removed))


def _binding(operand: Arg) -> Binding | str:
    """Read an operand that is an assignment only once it is expanded, or else a bare name."""
    match = re.fullmatch(rf"{_TARGET}(\+?)=(.*)", operand.value)
    return Binding(match[1], match[4], operand.span, match[2], bool(match[3])) if match else operand.value


def _unset(execution: Execution) -> Flow:
    options, operands = execution.options()
    world = execution.world
    for operand in operands:
        name, bracket, subscript = operand.value.partition("[")
        if not is_known(name):
            execution.doubt(operand, "unsets a name that is known only at run time")
        elif "f" in options or (
            "v" not in options and name in world.functions and name not in world.variables
        ):
            world = world.but(functions={key: body for key, body in world.functions.items() if key != name})
        elif bracket:
            world = _without_element(execution, world, name, operand.having(subscript.removesuffix("]")))
        elif not world.has(name, Attribute.READONLY):
            # Unsetting a caller's local, or an assignment before a command, uncovers the value that it hid.
            is_own_local = any(name in hidden for hidden in world.shadowed[-1:])
            uncovers = not is_own_local and any(
                name in names for names in (*world.shadowed, execution.walk.frame.assigned)
            )
            world = _marked(world, name, removed=_OF_THE_VALUE | EXPORTS).setting(
                name, ANY if uncovers else None
            )
    is_sure = options.keys() <= set("fvn") and all(can_store(world, arg.value) for arg in operands)
    return ends_as(world, is_sure or None)


def _without_element(execution: Execution, world: World, name: str, subscript: Arg) -> World:
    if world.is_zsh or (subscript.value in ("@", "*") and not world.has(name, Attribute.ASSOCIATIVE)):
        return assign(world, name, UNKNOWN_ARRAY if world.is_zsh else Array(()))
    # The subscript is expanded once more, as in `unset 'a[$i]'`.
    if variable := re.fullmatch(r'"?\$\{?(\w+)\}?"?', subscript.value):
        subscript = subscript.having(world.text(variable[1]) or ANY)
    elif re.search("[$`'\"]", subscript.value):
        execution.doubt(subscript, "this subscript is expanded again, which is not followed")
    world, key = key_for(execution.walk, world, name, subscript)
    befores = map(arrays.as_array, possibilities(world.value(name)))
    return assign(world, name, one_of([arrays.without_element(before, key) for before in befores]))


def _shift(execution: Execution) -> Flow:
    count = execution.argv[1].value if execution.argv[1:] else "1"
    if execution.world.is_zsh and any(is_name(arg.value) for arg in execution.argv[1:]):
        execution.doubt(execution.argv[0], "shifting an array is not followed")
    flow = Flow([], [])
    for value in possibilities(execution.world.value("@")):
        arguments = value if isinstance(value, Array) else UNKNOWN_ARRAY
        if not (arguments.exact and re.fullmatch("[0-9]{1,9}", count)):
            for worlds in flow:
                worlds.append(execution.world.setting("@", one_of([*arrays.tails(arguments)])))
        elif int(count) > len(arguments.items):
            flow.failed.append(execution.world.setting("@", arguments))
        else:
            flow.succeeded.append(execution.world.setting("@", Array(arguments.items[int(count) :])))
    return flow


def _let(execution: Execution) -> Flow:
    world = execution.world
    for expression in execution.argv[1:]:
        world, _ = after_arithmetic(execution.walk, world, expression)
    return may_fail(world)


BUILTINS = {
    **dict.fromkeys(("declare", "export", "local", "readonly", "typeset"), _declare),
    "let": _let,
    "shift": _shift,
    "unset": _unset,
}
