"""`source` and `.`."""

from permgate.paths.known import STDIN_PATHS
from permgate.results import Kind
from permgate.shell.files.contents import following
from permgate.shell.state.joining import gathered
from permgate.shell.state.world import Array, Flow, Value, World, fails, may_fail, restore
from permgate.shell.statements.execution import Execution
from permgate.values import ANY, UNKNOWN_STREAM, Arg


def _source(execution: Execution) -> Flow:
    _, operands = execution.options()
    walk, world = execution.walk, execution.world
    if not operands:
        return fails(world)
    script, stdin = operands[0], walk.frame.inputs["0"]
    if script.value in STDIN_PATHS:
        if not stdin.is_file:
            text = stdin.stream.text
            return walk.evaluate(stdin.word or script.having(ANY if text is None else text), [world])
        script = script.having(stdin.stream.file or ANY)
    elif script.value.startswith("/dev/fd/"):
        text = execution.processes.get(script.span, UNKNOWN_STREAM).text
        return walk.evaluate(script.having(ANY if text is None else text), [world])
    else:
        walk.ledger.touch(world, script, Kind.READ)
    flow = Flow([], [])
    with following(walk, world, script) as code:
        if code is not None:
            flow = _run(execution, code, script, operands[1:])
    if flow.succeeded or flow.failed:
        return flow
    # The file isn't followed, or it seems to exit on every way. Either way, the command may go on.
    return may_fail(world.having_written().writing(UNKNOWN_STREAM))


def _run(execution: Execution, code: Arg, script: Arg, arguments: list[Arg]) -> Flow:
    walk, world = execution.walk, execution.exporting_prefix()
    own: dict[str, Value] = {"0": script.value} if world.is_zsh else {}
    if "0" not in world.variables and walk.is_from_disk(code.span):
        own.setdefault("0", "bash")  # so the file can tell that it is sourced, and not run
    if arguments:
        own["@"] = Array(tuple(arg.value for arg in arguments), execution.has_exact_arguments)
    hidden = {name: world.value(name) for name in own}

    def left(after: World) -> World:
        if after.cwd == ANY and walk.is_from_disk(code.span):
            # A run-time value in a file from the disk causes no doubt, then or later.
            after = after.setting("PWD", world.value("PWD")).but(cwd=world.cwd, logical_cwd=world.logical_cwd)
        return restore(after, hidden)

    returns = Flow([], [])
    with walk.sourcing(returns):
        flow = walk.evaluate(code, [restore(world, own)])
    return gathered([flow.mapped(left), returns.mapped(left)])


BUILTINS = {".": _source, "source": _source}
