"""`test` and `[`."""

from permgate.shell.state.world import Flow, fails
from permgate.shell.statements.conditions import run_test
from permgate.shell.statements.execution import Execution
from permgate.values import is_known


def _test(execution: Execution) -> Flow:
    args = execution.argv[1:]
    if execution.argv[0].value == "[":
        if not args or (args[-1].value != "]" and is_known(args[-1].value)):
            return fails(execution.world)
        args = args[:-1] if args[-1].value == "]" else args
    return run_test(execution.walk, execution.world, args, None)


BUILTINS = {"test": _test, "[": _test}
