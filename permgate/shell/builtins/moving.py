"""`cd`, `pushd`, `popd` and `dirs`."""

import os
import re

from permgate.limits import LONGEST_PATH
from permgate.results import Kind
from permgate.shell.files.overlay import with_directory
from permgate.shell.state.world import Flow, World, possibilities
from permgate.shell.statements.execution import Execution, fails, may_fail, succeeds
from permgate.values import ANY, BELOW, UNKNOWN_STREAM, Arg, Stream, is_known

_LONGEST_TRAIL = 12


def _cd(call: Execution) -> Flow:
    options, operands = call.options()
    world = call.world
    if options.keys() - set("LPe@"):
        return fails(world)
    if len(operands) > 1 and all(is_known(operand.value) for operand in operands):
        # Bash refuses. Its older versions, which macOS has, go to the first.
        call.walk.ledger.touch(world, operands[0], Kind.CHDIR)
        return fails(world)
    physical = "physical" in world.options
    if "L" in options or "P" in options:
        letters = "".join(arg.value for arg in call.argv[1 : len(call.argv) - len(operands)])
        physical = letters.rfind("P") > letters.rfind("L")
    if operands and operands[0].value != "-":
        return _change(call, world, operands[0], physical=physical, searches=True)
    word = operands[0] if operands else call.argv[0]
    flow: Flow = [], []
    for value in possibilities(world.value("OLDPWD" if operands else "HOME")):
        target = word.having(value if isinstance(value, str) else ANY)
        succeeded, failed = fails(world) if value is None else _change(call, world, target, physical=physical)
        flow[0].extend(after.writing(Stream(f"{after.logical_cwd}\n" * len(operands))) for after in succeeded)
        flow[1].extend(failed)
    return flow


def _change(call: Execution, world: World, target: Arg, *, physical: bool, searches: bool = False) -> Flow:
    """Go to `target`, by way of `CDPATH` if it `searches`."""
    tree, value = call.walk.tree, target.value
    arrived = []
    if searches and world.value("CDPATH") is not None and not re.match(r"/|\.\.?(/|$)", value):
        for prefix in (world.text("CDPATH") or "").split(":"):
            candidate = f"{prefix or '.'}/{value}"
            routes, is_sure = _routes(call, world, candidate, physical)
            if is_sure or not (tree.filesystem.current and is_known(candidate)):
                for after in _arrive(call, world, target.having(candidate), routes):
                    arrived.append(after.writing(Stream(f"{after.logical_cwd}\n" * bool(prefix))))
            if is_sure and tree.filesystem.current and not world.is_zsh:  # which may try `.` first
                return arrived, []
    if not value:
        return [*arrived, world.setting("OLDPWD", world.value("PWD"))], []
    routes, is_sure = _routes(call, world, value, physical)
    if call.walk.is_old(target.span):
        # Where the directory isn't known to be missing, what follows a failure is no definite escape.
        is_sure = is_sure or not (tree.is_untouched and is_known(value + world.cwd))
    return arrived + _arrive(call, world, target, routes), [] if is_sure else [world]


def _routes(call: Execution, world: World, target: str, physical: bool) -> tuple[list[tuple[str, str]], bool]:
    """Give each logical and physical directory that `cd target` may reach, and whether it surely does."""
    tree = call.walk.tree
    trusting = not tree.filesystem.current
    if ANY in target or len(target) > LONGEST_PATH or (world.cwd == ANY and target[0] != "/"):
        return [(ANY, ANY)], trusting
    tree.steps.spend(4 + (len(target) + len(world.logical_cwd)) // 16)

    def can_enter(place: str) -> bool:
        is_open = not tree.filesystem.exists(place) or tree.filesystem.permits(place, os.X_OK)
        return tree.is_directory(world, place) and is_open and not (tree.barred and tree.is_barred(place))

    routes = []
    if not physical:
        logical, passed = _normalised(world.logical_cwd, target)
        places = tree.resolve(world, logical)
        routes = [(logical, place) for place in places]
        if trusting:
            return routes, True
        checked = [place for path in passed for place in tree.resolve(world, path)] + places
        if all(map(can_enter, checked)) and all(tree.is_passable(world, path) for path in (*passed, logical)):
            return routes, True
    # When the logical path leads nowhere, bash tries the operand as the kernel reads it.
    places = tree.resolve(world, target)
    if trusting or (all(map(can_enter, places)) and tree.is_passable(world, target)):
        routes = [route for route in routes if can_enter(route[1]) or world.changes.gone]
        return routes + [(place, place) for place in places], True
    reached = {place for _, place in routes}
    return routes + [(place, place) for place in places if place not in reached], False


def _normalised(start: str, target: str) -> tuple[str, list[str]]:
    """Give the logical path, and the directories that its `..`s leave, which must exist."""
    path = "" if target[0] == "/" or start == "/" else start
    passed = []
    for name in target.split("/"):
        if name == "..":
            passed += [path] if path else []
            path = path[: max(0, path.rfind("/"))]
        elif name and name != ".":
            path += f"/{name}"
    return path or "/", passed


def _arrive(call: Execution, world: World, target: Arg, routes: list[tuple[str, str]]) -> list[World]:
    tree, ledger = call.walk.tree, call.walk.ledger
    trail = (*(() if target.value[0] == "/" else world.trail[-_LONGEST_TRAIL:]), call.span)
    arrived = []
    for logical, place in routes:
        if logical == ANY:
            ledger.touch(world, target, Kind.CHDIR)
        else:
            ledger.record(world, target, Kind.CHDIR, [place])
        if ANY in place:
            logical = place = ANY
        if tree.filesystem.current and tree.is_file(world, place):
            continue
        variables = {**world.variables, "PWD": logical, "OLDPWD": world.value("PWD")}
        after = world.but(cwd=place, logical_cwd=logical, variables=variables, trail=trail)
        is_news = tree.filesystem.current and BELOW not in place and not tree.is_directory(world, place)
        arrived.append(with_directory(after, place) if is_news else after)
    return arrived


def _stack_operand(call: Execution) -> tuple[bool, list[Arg]]:
    """Give whether `-n` is there, and the operands. `-1` is an operand."""
    args = call.argv[1:]
    return any(arg.value == "-n" for arg in args), [arg for arg in args if arg.value not in ("-n", "--")]


def _index(operand: str, size: int) -> int | None:
    """Give the stack position that `+N` or `-N` names, -1 if out of range, or None for anything else."""
    if not re.fullmatch(r"[-+][0-9]{1,9}", operand):
        return None
    number = int(operand[1:])
    return -1 if number >= size else number if operand[0] == "+" else size - 1 - number


def _go(call: Execution, target: Arg, stack: tuple[str, ...] | None, *, searches: bool = False) -> Flow:
    world = call.world
    succeeded, failed = _change(call, world, target, physical="physical" in world.options, searches=searches)
    return [after.with_stack(stack).writing(UNKNOWN_STREAM) for after in succeeded], failed


def _go_anywhere(call: Execution) -> Flow:
    succeeded, _ = _go(call, call.argv[0].having(ANY), None)
    return [*succeeded, call.world.with_stack(None)], [call.world]


def _pushd(call: Execution) -> Flow:
    stays, operands = _stack_operand(call)
    world, stack = call.world, call.world.stack
    operand = operands[0].value if operands else ""
    if len(operands) > 1 and all(is_known(arg.value) for arg in operands):
        return fails(world)
    if operands and _index(operand, 0) is None:
        if stays:
            return succeeds(world.with_stack(None if stack is None else (operand, *stack)))
        target = operands[0].having(world.text("OLDPWD") or ANY) if operand == "-" else operands[0]
        return _go(call, target, None if stack is None else (world.logical_cwd, *stack), searches=True)
    if stack is None or (stays and operands):
        return _go_anywhere(call)
    entries = (world.logical_cwd, *stack)
    index = _index(operand, len(entries))
    if stays:
        return may_fail(world)
    if index == -1 or not (stack or operands):
        return fails(world)
    top, *rest = (stack[0], entries[0], *stack[1:]) if index is None else entries[index:] + entries[:index]
    succeeded, failed = _go(call, call.argv[-1].having(top), tuple(rest), searches=True)
    # The stack is turned before the `cd`, and stays so if that fails.
    return succeeded, [after.with_stack(tuple(rest)) for after in failed]


def _popd(call: Execution) -> Flow:
    stays, operands = _stack_operand(call)
    world, stack = call.world, call.world.stack
    if stack is None or not all(is_known(arg.value) for arg in operands):
        return _go_anywhere(call)
    index = _index(operands[-1].value, len(stack) + 1) if operands else 0
    if not stack or index is None or index == -1:
        return fails(world)
    if index or stays:
        index = max(index, 1)
        return succeeds(world.with_stack(stack[: index - 1] + stack[index:]).writing(UNKNOWN_STREAM))
    return _go(call, call.argv[0].having(stack[0]), stack[1:], searches=True)


def _dirs(call: Execution) -> Flow:
    if any(arg.value == "-c" for arg in call.argv):
        return succeeds(call.world.with_stack(()))
    if call.world.is_zsh and any(arg.value[:1] != "-" for arg in call.argv[1:]):
        return succeeds(call.world.with_stack(None))  # zsh loads the stack from them
    return (may_fail if call.argv[1:] else succeeds)(call.world.writing(UNKNOWN_STREAM))


BUILTINS = {"cd": _cd, "pushd": _pushd, "popd": _popd, "dirs": _dirs}
