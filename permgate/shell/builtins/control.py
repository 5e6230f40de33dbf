"""Builtins that leave a construct, or run other commands."""

import re
from collections.abc import Callable

from permgate.shell.builtins import builtin_named
from permgate.shell.builtins.lookups import locate
from permgate.shell.program_host import run_program
from permgate.shell.state.joining import distinct, union
from permgate.shell.state.world import Flow, fails, may_fail, succeeds
from permgate.shell.statements.execution import Execution
from permgate.values import NONZERO, Arg, is_known

_SIGNALS = (
    r"EXIT|ERR|DEBUG|RETURN|HUP|INT|QUIT|ABRT|KILL|PIPE|ALRM|TERM|USR[12]|CHLD|CONT|TSTP|WINCH|[12]?[0-9]"
)


def _leave(execution: Execution, destination: Flow) -> Flow:
    """Send this way to `destination`, as a success or a failure by its status."""
    operands = [arg.value for arg in execution.argv[1:] if arg.value != "--"]
    status = operands[0] if operands else execution.world.status
    if re.fullmatch(r"[-+]?[0-9]{1,18}", status):
        (destination.failed if int(status) % 256 else destination.succeeded).append(execution.world)
    else:
        destination.failed.append(execution.world)
        if not is_known(status) and status != NONZERO:
            destination.succeeded.append(execution.world)
    # With too many arguments, bash drops the rest of the line and goes on.
    return fails(execution.world) if len(operands) > 1 else Flow([], [])


def _exit(execution: Execution) -> Flow:
    return _leave(execution, execution.walk.frame.exits)


def _return(execution: Execution) -> Flow:
    if execution.world.is_zsh:
        # A `return` that fails sets it off too.
        execution.walk.trap("ERR", execution.world.with_status(NONZERO))
    returns = execution.walk.frame.returns
    if returns is None and execution.world.is_zsh:
        return _exit(execution)
    return fails(execution.world) if returns is None else _leave(execution, returns)


def _break_or_continue(execution: Execution) -> Flow:
    frame, world = execution.walk.frame, execution.world
    count = execution.argv[-1].value if execution.argv[1:] else "1"
    is_exact = re.fullmatch(r"[1-9][0-9]{0,8}", count)
    if frame.inherits_loop and not (is_exact and int(count) <= len(frame.loops)):
        frame.exits.succeeded.append(world)
    if not frame.loops:
        return succeeds(world)
    for loop in [frame.loops[-min(int(count), len(frame.loops))]] if is_exact else frame.loops:
        if execution.argv[0].value == "continue":
            loop.continued.append(world)
        if execution.argv[0].value == "break" or not is_exact:
            loop.broken.append(world)
    return Flow([], []) if is_exact else fails(world)


def _eval(execution: Execution) -> Flow:
    args = (
        execution.argv[2:] if execution.argv[1:] and execution.argv[1].value == "--" else execution.argv[1:]
    )
    if not args:
        return succeeds(execution.world)
    code = Arg(" ".join(arg.value for arg in args), (args[0].span[0], max(arg.span[1] for arg in args)))
    exits = execution.walk.frame.exits.failed
    count = len(exits)
    succeeded, failed = execution.walk.evaluate(code, [execution.exporting_prefix()])
    # In zsh an error ends only the `eval`.
    return Flow(succeeded, union(failed, exits[count:]) if execution.world.is_zsh else failed)


def _command(execution: Execution) -> Flow:
    """`command` and `builtin`: run what follows, but not as a function."""
    options, operands = execution.options()
    if "v" in options:
        return locate(execution, operands)
    if options.keys() - {"p"}:
        return execution.with_unknown_output()
    if not operands:
        return succeeds(execution.world)
    is_external = execution.world.is_zsh and execution.argv[0].value == "command"
    builtin = None if is_external else builtin_named(execution.world, operands[0].value)
    return run_nested(execution, operands, builtin or run_program)


def run_nested(execution: Execution, argv: list[Arg], run: Callable[[Execution], Flow]) -> Flow:
    nested = execution.running(argv)
    execution.walk.steps.spend(1 + len(argv) // 4)
    execution.walk.ledger.ran(execution.world, argv, nested.span)
    with execution.walk.deeper():
        return run(nested)


def _exec(execution: Execution) -> Flow:
    _, operands = execution.options(with_value="a")
    if not operands:
        return succeeds(execution.world)
    flow = run_nested(execution, operands, run_program)
    exits = execution.walk.frame.exits
    exits.succeeded.extend(flow.succeeded)
    exits.failed.extend(flow.failed)
    return fails(execution.world) if "execfail" in execution.world.options else Flow([], [])


def _trap(execution: Execution) -> Flow:
    options, operands = execution.options()
    if options or not operands:
        return execution.with_unknown_output()
    code, *signals = operands if len(operands) > 1 else [operands[0].having("-"), *operands]
    traps = dict(execution.world.traps)
    for signal in signals:
        name = signal.value.upper().removeprefix("SIG")
        name = {"0": "EXIT", "ZERR": "ERR"}.get(name, name)
        traps.pop(name, None)
        if code.value not in ("-", ""):
            traps[name] = code
            if name in ("DEBUG", "RETURN") or not is_known(name):
                execution.doubt(signal, "this trap runs between commands, which is not followed")
    is_valid = all(re.fullmatch(_SIGNALS, signal.value.upper().removeprefix("SIG")) for signal in signals)
    return (succeeds if is_valid and len(operands) > 1 else may_fail)(execution.world.but(traps=traps))


def _kill(execution: Execution) -> Flow:
    """The shell may be signalling itself."""
    world = execution.world
    signals = sorted(world.traps.keys() - {"EXIT", "ERR"})
    after = distinct([world, *(after for signal in signals for after in execution.walk.trap(signal, world))])
    return Flow(after, after)


BUILTINS = {
    "break": _break_or_continue,
    "builtin": _command,
    "command": _command,
    "continue": _break_or_continue,
    "eval": _eval,
    "exec": _exec,
    "exit": _exit,
    "kill": _kill,
    "logout": lambda execution: fails(execution.world),
    "return": _return,
    "trap": _trap,
}
