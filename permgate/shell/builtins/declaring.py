"""Builtins that declare, set and unset variables."""

import re

from permgate.shell.state import arrays
from permgate.shell.state.variables import Binding, after_arithmetic, assign, bind, is_name, key_for
from permgate.shell.state.world import UNKNOWN_ARRAY, Array, Choice, Flow, Value, World, one_of, possibilities
from permgate.shell.statements.execution import Execution, fails, may_fail, succeeds
from permgate.values import ANY, UNKNOWN_STREAM, Arg, is_known

_TARGET = r"(?s)([A-Za-z_][A-Za-z0-9_]*)(?:\[(.*?)\])?"
_IMPLIED = {"export": "x", "readonly": "r"}


def store(execution: Execution, world: World, target: str, value: Value) -> World:
    """Set the variable or element that a builtin was given by name."""
    match = re.fullmatch(_TARGET, target)
    if match is None:
        if not is_known(target):
            execution.walk.ledger.doubt(
                execution.span, "sets a variable whose name is known only at run time"
            )
        return world
    if match[2] is None:
        return assign(world, target, value)
    element = value if isinstance(value, str) else ANY
    return bind(execution.walk, world, Binding(match[1], element, execution.span, match[2]))


def can_store(world: World, target: str) -> bool:
    name = target.partition("[")[0]
    return is_name(name) and (name, "r") not in world.attributes


def _declare(execution: Execution) -> Flow:
    command, world = execution.argv[0].value, execution.world
    added = set(_IMPLIED.get(command, ""))
    removed: set[str] = set()
    operands = []
    for arg in execution.argv[1:]:
        if arg.value == "-":
            execution.doubt(arg, "options that last for one function are not followed")
        elif arg.value[:1] in ("-", "+"):
            (added if arg.value[0] == "-" else removed).update(arg.value.lstrip("-+"))
        else:
            operands.append(arg)
    if command == "export" and "n" in added:
        added, removed = set(), {"x"}
    if "f" in added and "x" in added:
        return (succeeds if all(arg.value in world.functions for arg in operands) else may_fail)(
            world.but(attributes=world.attributes.union((f"{a.value}()", "x") for a in operands))
        )
    if (
        added & set("fF")
        or ("p" in added and command not in _IMPLIED)
        or not (operands or execution.declared)
    ):
        return may_fail(world.writing(UNKNOWN_STREAM))
    if command == "local" and not (world.shadowed or world.is_zsh):
        return fails(world)
    if "n" in added:
        execution.walk.ledger.doubt(execution.span, "a name reference is not followed")

    is_global = (
        bool(added & {"g", "x"}) and command != "local"
        if world.is_zsh
        else command in _IMPLIED or "g" in added
    )
    is_local = bool(world.shadowed) and not is_global
    bindings: list[Binding | str] = [*(_binding(arg) for arg in operands), *execution.declared]
    if added - set("AagilnprtuxI"):
        # Bash refuses the whole command. Zsh has more attributes, which change the value.
        if world.is_zsh:
            execution.doubt(execution.argv[0], "this attribute of zsh's is not followed")
        return fails(world)
    refused = False
    for binding in bindings:
        name = binding if isinstance(binding, str) else binding.name
        if not is_name(name) or (name, "r") in world.attributes:
            world = world if is_known(name) else _forget_own_variables(execution, world)
            refused = True
            continue
        if is_local and name not in world.shadowed[-1]:
            hidden = {**world.shadowed[-1], name: world.value(name)}
            world = world.but(shadowed=(*world.shadowed[:-1], hidden)).setting(
                name, "" if world.is_zsh else None
            )
            world = _mark(world, name, set(), set("Ailu"))
            if name in execution.walk.frame.assigned:  # such a local may begin with the value assigned
                world = world.setting(name, one_of([hidden[name], world.value(name)]))
        elif "g" in added and any(name in hidden for hidden in world.shadowed):
            execution.walk.ledger.doubt(execution.span, "a global that a local hides is not followed")
        if (
            isinstance(old := world.variables.get(name), Array)
            and ("a" if old.is_associative else "A") in added
        ):
            refused = True  # an array can't change its kind
            continue
        world = _mark(world, name, added & set("Ailux"), removed)
        if added & set("aA") and not isinstance(world.variables.get(name), Array):
            before = None if world.is_zsh else world.variables.get(name)
            items = (before,) if isinstance(before, str) else ()
            keys = ("0",) if items and "A" in added else ()
            world = world.setting(
                name, UNKNOWN_ARRAY if isinstance(before, Choice) else Array(items, True, keys, "A" in added)
            )
        if isinstance(binding, Binding):
            if isinstance(binding.value, str) and binding.value[:1] == "(" and added & set("aA"):
                execution.walk.doubt(
                    binding.span, "an array in a string is expanded again, which is not followed"
                )
            world = bind(execution.walk, world, binding)
        world = _mark(world, name, added & {"r"}, set())
    return (may_fail if refused else succeeds)(world)


def _forget_own_variables(execution: Execution, world: World) -> World:
    """`export $(cat .env)` may set any name. It is taken to spare `HOME` and the shell's own."""
    spared = {*execution.walk.start.variables, "OLDPWD", "@", "0"}
    kept = {name: value for name, value in world.variables.items() if name in spared}
    return world.but(variables=kept)


def _mark(world: World, name: str, added: set[str], removed: set[str]) -> World:
    if not (added or removed):
        return world
    attributes = world.attributes.union((name, letter) for letter in added)
    return world.but(attributes=attributes.difference((name, letter) for letter in removed))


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
        elif (name, "r") not in world.attributes:
            # Unsetting a caller's local, or an assignment before a command, uncovers the value that it hid.
            is_own_local = any(name in hidden for hidden in world.shadowed[-1:])
            uncovers = not is_own_local and any(
                name in names for names in (*world.shadowed, execution.walk.frame.assigned)
            )
            world = _mark(world, name, set(), set("Ailux")).setting(name, ANY if uncovers else None)
    is_sure = options.keys() <= set("fvn") and all(can_store(world, arg.value) for arg in operands)
    return (succeeds if is_sure else may_fail)(world)


def _without_element(execution: Execution, world: World, name: str, subscript: Arg) -> World:
    if world.is_zsh or (subscript.value in ("@", "*") and (name, "A") not in world.attributes):
        return assign(world, name, UNKNOWN_ARRAY if world.is_zsh else Array(()))
    # The subscript is expanded once more, as in `unset 'a[$i]'`.
    if variable := re.fullmatch(r'"?\$\{?(\w+)\}?"?', subscript.value):
        subscript = subscript.having(world.text(variable[1]) or ANY)
    elif re.search("[$`'\"]", subscript.value):
        execution.doubt(subscript, "this subscript is expanded again, which is not followed")
    world, key = key_for(execution.walk, world, name, subscript)
    olds = possibilities(world.value(name))
    return assign(world, name, one_of([arrays.without_element(arrays.as_array(old), key) for old in olds]))


def _shift(execution: Execution) -> Flow:
    count = execution.argv[1].value if execution.argv[1:] else "1"
    if execution.world.is_zsh and any(is_name(arg.value) for arg in execution.argv[1:]):
        execution.doubt(execution.argv[0], "shifting an array is not followed")
    flow: Flow = [], []
    for value in possibilities(execution.world.value("@")):
        arguments = value if isinstance(value, Array) else UNKNOWN_ARRAY
        if not (arguments.exact and re.fullmatch("[0-9]{1,9}", count)):
            for worlds in flow:
                worlds.append(execution.world.setting("@", one_of([*arrays.tails(arguments)])))
        elif int(count) > len(arguments.items):
            flow[1].append(execution.world.setting("@", arguments))
        else:
            flow[0].append(execution.world.setting("@", Array(arguments.items[int(count) :])))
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
