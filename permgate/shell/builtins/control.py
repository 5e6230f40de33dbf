"""Builtins that leave a construct, or run other commands."""

import re
from collections.abc import Callable

from permgate.shell.builtins.lookups import locate
from permgate.shell.program_host import run_program
from permgate.shell.state.joining import distinct, union
from permgate.shell.state.world import Flow
from permgate.shell.statements.execution import Execution, fails, may_fail, succeeds
from permgate.values import NONZERO, UNKNOWN_STREAM, Arg, is_known

_SIGNALS = (
    r"EXIT|ERR|DEBUG|RETURN|HUP|INT|QUIT|ABRT|KILL|PIPE|ALRM|TERM|USR[12]|CHLD|CONT|TSTP|WINCH|[12]?[0-9]"
)


def _leave(call: Execution, destination: Flow) -> Flow:
    operands = [arg.value for arg in call.argv[1:] if arg.value != "--"]
    status = operands[0] if operands else call.world.status
    is_number = re.fullmatch(r"[-+]?[0-9]{1,18}", status)
    if int(status) % 256 == 0 if is_number else not is_known(status) and status != NONZERO:
        destination[0].append(call.world)
    if not is_number or int(status) % 256:
        destination[1].append(call.world)
    # With too many arguments, bash drops the rest of the line and goes on.
    return fails(call.world) if len(operands) > 1 else ([], [])


def _exit(call: Execution) -> Flow:
    return _leave(call, call.walk.frame.exits)


def _return(call: Execution) -> Flow:
    if call.world.is_zsh:
        call.walk.trap("ERR", call.world.with_status(NONZERO))  # a `return` that fails sets it off too
    returns = call.walk.frame.returns
    if returns is None and call.world.is_zsh:
        return _exit(call)
    return fails(call.world) if returns is None else _leave(call, returns)


def _break_or_continue(call: Execution) -> Flow:
    frame, world = call.walk.frame, call.world
    count = call.argv[-1].value if call.argv[1:] else "1"
    is_exact = re.fullmatch(r"[1-9][0-9]{0,8}", count)
    if frame.inherits_loop and not (is_exact and int(count) <= len(frame.loops)):
        frame.exits[0].append(world)
    if not frame.loops:
        return succeeds(world)
    for loop in [frame.loops[-min(int(count), len(frame.loops))]] if is_exact else frame.loops:
        if call.argv[0].value == "continue":
            loop.continued.append(world)
        if call.argv[0].value == "break" or not is_exact:
            loop.broken.append(world)
    return ([], []) if is_exact else fails(world)


def _eval(call: Execution) -> Flow:
    args = call.argv[2:] if call.argv[1:] and call.argv[1].value == "--" else call.argv[1:]
    if not args:
        return succeeds(call.world)
    code = Arg(" ".join(arg.value for arg in args), (args[0].span[0], max(arg.span[1] for arg in args)))
    exits = call.walk.frame.exits[1]
    count = len(exits)
    succeeded, failed = call.walk.evaluate(code, [call.exporting_prefix()])
    # In zsh an error ends only the `eval`.
    return succeeded, union(failed, exits[count:]) if call.world.is_zsh else failed


def _command(call: Execution) -> Flow:
    """`command` and `builtin`: run what follows, but not as a function."""
    options, operands = call.options()
    if "v" in options:
        return locate(call, operands)
    if options.keys() - {"p"}:
        return may_fail(call.world.writing(UNKNOWN_STREAM))
    if not operands:
        return succeeds(call.world)
    is_external = call.world.is_zsh and call.argv[0].value == "command"
    builtin = None if is_external else call.walk.builtin(call.world, operands[0].value)
    return run_nested(call, operands, builtin or run_program)


def run_nested(call: Execution, argv: list[Arg], run: Callable[[Execution], Flow]) -> Flow:
    nested = call.running(argv)
    call.walk.steps.spend(1 + len(argv) // 4)
    call.walk.ledger.ran(call.world, argv, nested.span)
    with call.walk.deeper():
        return run(nested)


def _exec(call: Execution) -> Flow:
    _, operands = call.options(with_value="a")
    if not operands:
        return succeeds(call.world)
    flow = run_nested(call, operands, run_program)
    for exits, worlds in zip(call.walk.frame.exits, flow, strict=True):
        exits.extend(worlds)
    return fails(call.world) if "execfail" in call.world.options else ([], [])


def _trap(call: Execution) -> Flow:
    options, operands = call.options()
    if options or not operands:
        return may_fail(call.world.writing(UNKNOWN_STREAM))
    code, *signals = operands if len(operands) > 1 else [operands[0].having("-"), *operands]
    traps = dict(call.world.traps)
    for signal in signals:
        name = signal.value.upper().removeprefix("SIG")
        name = {"0": "EXIT", "ZERR": "ERR"}.get(name, name)
        traps.pop(name, None)
        if code.value not in ("-", ""):
            traps[name] = code
            if name in ("DEBUG", "RETURN") or not is_known(name):
                call.doubt(signal, "this trap runs between commands, which is not followed")
    is_valid = all(re.fullmatch(_SIGNALS, signal.value.upper().removeprefix("SIG")) for signal in signals)
    return (succeeds if is_valid and len(operands) > 1 else may_fail)(call.world.but(traps=traps))


def _kill(call: Execution) -> Flow:
    """The shell may be signalling itself."""
    world = call.world
    signals = sorted(world.traps.keys() - {"EXIT", "ERR"})
    after = distinct([world, *(after for signal in signals for after in call.walk.trap(signal, world))])
    return after, after


BUILTINS = {
    "break": _break_or_continue,
    "builtin": _command,
    "command": _command,
    "continue": _break_or_continue,
    "eval": _eval,
    "exec": _exec,
    "exit": _exit,
    "kill": _kill,
    "logout": lambda call: fails(call.world),
    "return": _return,
    "trap": _trap,
}
