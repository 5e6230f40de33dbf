"""`cd`, `pushd`, `popd` and `dirs`."""

import os
import re

from permgate.limits import LONGEST_PATH
from permgate.results import Kind
from permgate.shell.files.overlay import with_directory
from permgate.shell.state.world import Flow, World, possibilities
from permgate.shell.statements.execution import Execution, fails, may_fail, succeeds
from permgate.values import ANY, BELOW, UNKNOWN_STREAM, Arg, Stream, is_known

_MOST_CD_SPANS = 12


def _cd(execution: Execution) -> Flow:
    options, operands = execution.options()
    world = execution.world
    if options.keys() - set("LPe@"):
        return fails(world)
    if len(operands) > 1 and all(is_known(operand.value) for operand in operands):
        # Bash refuses. Its older versions, which macOS has, go to the first.
        execution.walk.ledger.touch(world, operands[0], Kind.CHDIR)
        return fails(world)
    physical = "physical" in world.options
    if "L" in options or "P" in options:
        letters = "".join(arg.value for arg in execution.argv[1 : len(execution.argv) - len(operands)])
        physical = letters.rfind("P") > letters.rfind("L")
    if operands and operands[0].value != "-":
        return _change(execution, world, operands[0], physical=physical, searches=True)
    word = operands[0] if operands else execution.argv[0]
    flow: Flow = [], []
    for value in possibilities(world.value("OLDPWD" if operands else "HOME")):
        target = word.having(value if isinstance(value, str) else ANY)
        succeeded, failed = (
            fails(world) if value is None else _change(execution, world, target, physical=physical)
        )
        flow[0].extend(after.writing(Stream(f"{after.logical_cwd}\n" * len(operands))) for after in succeeded)
        flow[1].extend(failed)
    return flow


def _change(
    execution: Execution, world: World, target: Arg, *, physical: bool, searches: bool = False
) -> Flow:
    """Go to `target`, by way of `CDPATH` if it `searches`."""
    overlay, value = execution.walk.overlay, target.value
    arrived = []
    if searches and world.value("CDPATH") is not None and not re.match(r"/|\.\.?(/|$)", value):
        for prefix in (world.text("CDPATH") or "").split(":"):
            candidate = f"{prefix or '.'}/{value}"
            routes, is_sure = _routes(execution, world, candidate, physical)
            if is_sure or not (overlay.filesystem.current and is_known(candidate)):
                for after in _arrive(execution, world, target.having(candidate), routes):
                    arrived.append(after.writing(Stream(f"{after.logical_cwd}\n" * bool(prefix))))
            if is_sure and overlay.filesystem.current and not world.is_zsh:  # which may try `.` first
                return arrived, []
    if not value:
        return [*arrived, world.setting("OLDPWD", world.value("PWD"))], []
    routes, is_sure = _routes(execution, world, value, physical)
    if execution.walk.is_from_disk(target.span):
        # Where the directory isn't known to be missing, what follows a failure is no definite escape.
        is_sure = is_sure or not (overlay.is_untouched and is_known(value + world.cwd))
    return arrived + _arrive(execution, world, target, routes), [] if is_sure else [world]


def _routes(
    execution: Execution, world: World, target: str, physical: bool
) -> tuple[list[tuple[str, str]], bool]:
    """Give each logical and physical directory that `cd target` may reach, and whether it surely does."""
    overlay = execution.walk.overlay
    trusting = not overlay.filesystem.current
    if ANY in target or len(target) > LONGEST_PATH or (world.cwd == ANY and target[0] != "/"):
        return [(ANY, ANY)], trusting
    overlay.steps.spend(4 + (len(target) + len(world.logical_cwd)) // 16)

    def can_enter(resolved: str) -> bool:
        is_open = not overlay.filesystem.exists(resolved) or overlay.filesystem.permits(resolved, os.X_OK)
        return (
            overlay.is_directory(world, resolved)
            and is_open
            and not (overlay.barred and overlay.is_barred(resolved))
        )

    routes = []
    if not physical:
        logical, passed = _normalised(world.logical_cwd, target)
        resolved_paths = overlay.resolve(world, logical)
        routes = [(logical, resolved) for resolved in resolved_paths]
        if trusting:
            return routes, True
        checked = [resolved for path in passed for resolved in overlay.resolve(world, path)] + resolved_paths
        if all(map(can_enter, checked)) and all(
            overlay.is_passable(world, path) for path in (*passed, logical)
        ):
            return routes, True
    # When the logical path leads nowhere, bash tries the operand as the kernel reads it.
    resolved_paths = overlay.resolve(world, target)
    if trusting or (all(map(can_enter, resolved_paths)) and overlay.is_passable(world, target)):
        routes = [route for route in routes if can_enter(route[1]) or world.changes.gone]
        return routes + [(resolved, resolved) for resolved in resolved_paths], True
    reached = {resolved for _, resolved in routes}
    return routes + [(resolved, resolved) for resolved in resolved_paths if resolved not in reached], False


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


def _arrive(execution: Execution, world: World, target: Arg, routes: list[tuple[str, str]]) -> list[World]:
    overlay, ledger = execution.walk.overlay, execution.walk.ledger
    cd_spans = (*(() if target.value[0] == "/" else world.cd_spans[-_MOST_CD_SPANS:]), execution.span)
    arrived = []
    for logical, resolved in routes:
        if logical == ANY:
            ledger.touch(world, target, Kind.CHDIR)
        else:
            ledger.record(world, target, Kind.CHDIR, [resolved])
        if ANY in resolved:
            logical = resolved = ANY
        if overlay.filesystem.current and overlay.is_file(world, resolved):
            continue
        variables = {**world.variables, "PWD": logical, "OLDPWD": world.value("PWD")}
        after = world.but(cwd=resolved, logical_cwd=logical, variables=variables, cd_spans=cd_spans)
        is_news = (
            overlay.filesystem.current and BELOW not in resolved and not overlay.is_directory(world, resolved)
        )
        arrived.append(with_directory(after, resolved) if is_news else after)
    return arrived


def _stack_operand(execution: Execution) -> tuple[bool, list[Arg]]:
    """Give whether `-n` is there, and the operands. `-1` is an operand."""
    args = execution.argv[1:]
    return any(arg.value == "-n" for arg in args), [arg for arg in args if arg.value not in ("-n", "--")]


def _index(operand: str, size: int) -> int | None:
    """Give the stack position that `+N` or `-N` names, -1 if out of range, or None for anything else."""
    if not re.fullmatch(r"[-+][0-9]{1,9}", operand):
        return None
    number = int(operand[1:])
    return -1 if number >= size else number if operand[0] == "+" else size - 1 - number


def _go(execution: Execution, target: Arg, stack: tuple[str, ...] | None, *, searches: bool = False) -> Flow:
    world = execution.world
    succeeded, failed = _change(
        execution, world, target, physical="physical" in world.options, searches=searches
    )
    return [after.with_stack(stack).writing(UNKNOWN_STREAM) for after in succeeded], failed


def _go_anywhere(execution: Execution) -> Flow:
    succeeded, _ = _go(execution, execution.argv[0].having(ANY), None)
    return [*succeeded, execution.world.with_stack(None)], [execution.world]


def _pushd(execution: Execution) -> Flow:
    stays, operands = _stack_operand(execution)
    world, stack = execution.world, execution.world.stack
    operand = operands[0].value if operands else ""
    if len(operands) > 1 and all(is_known(arg.value) for arg in operands):
        return fails(world)
    if operands and _index(operand, 0) is None:
        if stays:
            return succeeds(world.with_stack(None if stack is None else (operand, *stack)))
        target = operands[0].having(world.text("OLDPWD") or ANY) if operand == "-" else operands[0]
        return _go(execution, target, None if stack is None else (world.logical_cwd, *stack), searches=True)
    if stack is None or (stays and operands):
        return _go_anywhere(execution)
    entries = (world.logical_cwd, *stack)
    index = _index(operand, len(entries))
    if stays:
        return may_fail(world)
    if index == -1 or not (stack or operands):
        return fails(world)
    top, *rest = (stack[0], entries[0], *stack[1:]) if index is None else entries[index:] + entries[:index]
    succeeded, failed = _go(execution, execution.argv[-1].having(top), tuple(rest), searches=True)
    # The stack is turned before the `cd`, and stays so if that fails.
    return succeeded, [after.with_stack(tuple(rest)) for after in failed]


def _popd(execution: Execution) -> Flow:
    stays, operands = _stack_operand(execution)
    world, stack = execution.world, execution.world.stack
    if stack is None or not all(is_known(arg.value) for arg in operands):
        return _go_anywhere(execution)
    index = _index(operands[-1].value, len(stack) + 1) if operands else 0
    if not stack or index is None or index == -1:
        return fails(world)
    if index or stays:
        index = max(index, 1)
        return succeeds(world.with_stack(stack[: index - 1] + stack[index:]).writing(UNKNOWN_STREAM))
    return _go(execution, execution.argv[0].having(stack[0]), stack[1:], searches=True)


def _dirs(execution: Execution) -> Flow:
    if any(arg.value == "-c" for arg in execution.argv):
        return succeeds(execution.world.with_stack(()))
    if execution.world.is_zsh and any(arg.value[:1] != "-" for arg in execution.argv[1:]):
        return succeeds(execution.world.with_stack(None))  # zsh loads the stack from them
    return (may_fail if execution.argv[1:] else succeeds)(execution.world.writing(UNKNOWN_STREAM))


BUILTINS = {"cd": _cd, "pushd": _pushd, "popd": _popd, "dirs": _dirs}
