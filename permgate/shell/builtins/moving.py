"""`cd`, `pushd`, `popd` and `dirs`."""

import re
from typing import NamedTuple

from permgate.limits import LONGEST_PATH
from permgate.results import Kind
from permgate.shell.files.overlay import Overlay, with_directory
from permgate.shell.state.world import Flow, World, fails, may_fail, possibilities, succeeds
from permgate.shell.statements.execution import Execution
from permgate.values import ANY, BELOW, UNKNOWN_STREAM, Arg, Stream, is_known

_MOST_CD_SPANS = 12


class _Route(NamedTuple):
    """Where a `cd` leads: as the shell will spell it, and free of symlinks."""

    logical: str
    physical: str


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
    flow = Flow([], [])
    for value in possibilities(world.value("OLDPWD" if operands else "HOME")):
        target = word.having(value if isinstance(value, str) else ANY)
        succeeded, failed = (
            fails(world) if value is None else _change(execution, world, target, physical=physical)
        )
        flow.succeeded.extend(
            after.writing(Stream(f"{after.logical_cwd}\n" * len(operands))) for after in succeeded
        )
        flow.failed.extend(failed)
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
            if is_sure or not (overlay.filesystem.is_current and is_known(candidate)):
                for after in _arrive(execution, world, target.having(candidate), routes):
                    arrived.append(after.writing(Stream(f"{after.logical_cwd}\n" * bool(prefix))))
            if is_sure and overlay.filesystem.is_current and not world.is_zsh:  # zsh may try `.` first
                return Flow(arrived, [])
    if not value:
        return Flow([*arrived, world.setting("OLDPWD", world.value("PWD"))], [])
    routes, is_sure = _routes(execution, world, value, physical)
    if execution.walk.is_from_disk(target.span):
        # Only definite escapes count there, so the `cd` fails only if the directory is known to be missing.
        is_sure = is_sure or world.side_effects.may_have_written or not is_known(value + world.cwd)
    return Flow(arrived + _arrive(execution, world, target, routes), [] if is_sure else [world])


def _routes(execution: Execution, world: World, target: str, physical: bool) -> tuple[list[_Route], bool]:
    """Give where `cd target` may lead, and whether it surely succeeds. With no disk to ask, it does."""
    overlay = execution.walk.overlay
    has_no_disk = not overlay.filesystem.is_current
    if ANY in target or len(target) > LONGEST_PATH or (world.cwd == ANY and target[0] != "/"):
        return [_Route(ANY, ANY)], has_no_disk
    overlay.steps.spend(4 + (len(target) + len(world.logical_cwd)) // 16)
    routes = []
    if not physical:
        logical, passed = _normalised(world.logical_cwd, target)
        routes = [_Route(logical, resolved) for resolved in overlay.resolve(world, logical)]
        if has_no_disk or all(_can_reach(overlay, world, path) for path in (*passed, logical)):
            return routes, True
    # When the logical path leads nowhere, bash tries the operand as the kernel reads it.
    direct = [_Route(resolved, resolved) for resolved in overlay.resolve(world, target)]
    if has_no_disk or _can_reach(overlay, world, target):
        return [
            route for route in routes if world.changes.gone or overlay.can_enter(world, route.physical)
        ] + direct, True
    reached = {route.physical for route in routes}
    return routes + [route for route in direct if route.physical not in reached], False


def _can_reach(overlay: Overlay, world: World, path: str) -> bool:
    can_enter = all(overlay.can_enter(world, resolved) for resolved in overlay.resolve(world, path))
    return can_enter and overlay.is_passable(world, path)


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


def _arrive(execution: Execution, world: World, target: Arg, routes: list[_Route]) -> list[World]:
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
        if overlay.filesystem.is_current and overlay.is_file(world, resolved):
            continue
        variables = {**world.variables, "PWD": logical, "OLDPWD": world.value("PWD")}
        after = world.but(cwd=resolved, logical_cwd=logical, variables=variables, cd_spans=cd_spans)
        # Having got there shows that it is a directory, even if the disk lacks it.
        is_news = (
            overlay.filesystem.is_current
            and BELOW not in resolved
            and not overlay.is_directory(world, resolved)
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
    return Flow([after.with_stack(stack).writing(UNKNOWN_STREAM) for after in succeeded], failed)


def _go_anywhere(execution: Execution) -> Flow:
    succeeded, _ = _go(execution, execution.argv[0].having(ANY), None)
    return Flow([*succeeded, execution.world.with_stack(None)], [execution.world])


def _pushd(execution: Execution) -> Flow:
    stays, operands = _stack_operand(execution)
    world, stack = execution.world, execution.world.stack
    if len(operands) > 1 and all(is_known(arg.value) for arg in operands):
        return fails(world)
    if operands and _index(operands[0].value, 0) is None:
        target = operands[0]
        if stays:
            return succeeds(world.with_stack(None if stack is None else (target.value, *stack)))
        target = target.having(world.text("OLDPWD") or ANY) if target.value == "-" else target
        return _go(execution, target, None if stack is None else (world.logical_cwd, *stack), searches=True)
    if stack is None or (stays and operands):
        return _go_anywhere(execution)
    return may_fail(world) if stays else _rotate(execution, stack, operands[0].value if operands else "")


def _rotate(execution: Execution, stack: tuple[str, ...], position: str) -> Flow:
    """`pushd +N` rotates the stack. With no `position`, the top two entries change places."""
    entries = (execution.world.logical_cwd, *stack)
    index = _index(position, len(entries))
    if index == -1 or not (stack or position):
        return fails(execution.world)
    top, *rest = (stack[0], entries[0], *stack[1:]) if index is None else entries[index:] + entries[:index]
    succeeded, failed = _go(execution, execution.argv[-1].having(top), tuple(rest), searches=True)
    # The stack is rotated before the `cd`, and stays so if that fails.
    return Flow(succeeded, [after.with_stack(tuple(rest)) for after in failed])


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
