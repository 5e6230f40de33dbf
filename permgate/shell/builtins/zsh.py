"""The builtins that only zsh has, and those whose arguments it reads in its own way."""

import re

from permgate.shell.builtins import declaring, input, moving, output
from permgate.shell.builtins.control import run_nested
from permgate.shell.builtins.lookups import locate
from permgate.shell.program_host import run_program
from permgate.shell.state.joining import gathered
from permgate.shell.state.world import UNKNOWN_ARRAY, Flow
from permgate.shell.statements.execution import Execution, fails, may_fail, succeeds
from permgate.shell.statements.options import switch
from permgate.values import ANY, UNKNOWN_STREAM, Arg, is_known

_NOT_FOLLOWED = (
    "bye disable emulate float foreach getln integer pushln repeat unfunction vared zmodload zparseopts"
)


def _not_followed(execution: Execution) -> Flow:
    execution.doubt(execution.argv[0], f"this use of zsh's `{execution.argv[0].value}` is not followed")
    return may_fail(execution.world.writing(UNKNOWN_STREAM))


def _as(execution: Execution, name: str, arguments: list[Arg]) -> Execution:
    return execution.running([execution.argv[0].having(name), *arguments])


def _move(execution: Execution) -> Flow:
    """`cd`, `pushd` and `popd`, brought into the form that bash has."""
    name, world = execution.argv[0].value.replace("chdir", "cd"), execution.world
    operands = execution.argv[1:]
    options = []
    while operands and re.fullmatch("-[qsLP]+", operands[0].value):
        options.append(operands.pop(0))
    letters = "".join(option.value for option in options)
    operands = operands[1:] if operands and operands[0].value == "--" else operands
    if len(operands) == 2 and name != "popd":
        old, new = (operand.value for operand in operands)
        if is_known(old + world.logical_cwd) and old not in world.logical_cwd:
            return fails(world)
        target = world.logical_cwd.replace(old, new, 1) if is_known(old) else ANY
        operands = [Arg(target, (operands[0].span[0], operands[1].span[1]))]
    elif name == "pushd" and not operands and world.stack == ():
        operands = [execution.argv[0].having(world.text("HOME") or ANY)]
    if (
        operands
        and re.match(r"[-+].", operands[0].value)
        and not re.fullmatch(r"[-+][0-9]+", operands[0].value)
    ):
        operands = [
            operands[0].having(f"./{operands[0].value}")
        ]  # zsh takes an unknown option for a directory
    elif name == "cd" and operands and re.fullmatch(r"[-+][0-9]+", operands[0].value):
        return _not_followed(execution)
    if "P" in letters:
        if name != "cd":
            return _not_followed(execution)
        operands = [execution.argv[0].having("-P"), *operands]
    succeeded, failed = moving.BUILTINS[name](_as(execution, name, operands))
    if failed and name != "cd" and not (operands and operands[0].value[:1] not in "+-"):
        # What a move along the stack leaves of it after a failure differs from bash's.
        failed = [after.with_stack(after.stack and None) for after in failed]
    # Only an interactive zsh prints the directory.
    succeeded = [after.with_output(world.output) for after in succeeded]
    return gathered([(succeeded, failed), fails(world)]) if "s" in letters else (succeeded, failed)


def _modifier(execution: Execution) -> Flow:
    """`noglob` and its like run what follows. The scan has kept its words from being globs."""
    if not execution.argv[1:]:
        return succeeds(execution.world)
    if execution.argv[1].value in execution.world.functions:
        return _not_followed(execution)
    return run_nested(
        execution,
        execution.argv[1:],
        execution.walk.builtin(execution.world, execution.argv[1].value) or run_program,
    )


def _print(execution: Execution) -> Flow:
    options, operands = execution.options(with_value="uCfvxX")
    operands = operands[1:] if operands and operands[0].value == "-" else operands
    if "v" in options:
        return may_fail(declaring.store(execution, execution.world, options["v"], ANY))
    if options.keys() - set("rnl"):
        return may_fail(execution.world.writing(UNKNOWN_STREAM))
    text = ("\n" if "l" in options else " ").join(operand.value for operand in operands)
    text = ANY if "\\" in text and "r" not in options else text
    return succeeds(execution.world.writing(output.written(execution, text + "\n" * ("n" not in options))))


def _read(execution: Execution) -> Flow:
    options, operands = execution.options(with_value="du")
    if options.keys() <= set("rdus") and not any("?" in operand.value for operand in operands):
        return input.BUILTINS["read"](execution)
    execution.walk.frame.inputs["0"].is_untouched = False
    world = execution.world.writing(UNKNOWN_STREAM)
    for name in ("REPLY", "reply", *(operand.value.partition("?")[0] for operand in operands)):
        world = declaring.store(execution, world, name, UNKNOWN_ARRAY if "A" in options else ANY)
    return may_fail(world)


def _setopt(execution: Execution) -> Flow:
    world = execution.world
    for arg in execution.argv[1:]:
        world = switch(execution, world, arg.value, execution.argv[0].value == "setopt")
    return succeeds(world if execution.argv[1:] else world.writing(UNKNOWN_STREAM))


BUILTINS = {
    **dict.fromkeys(_NOT_FOLLOWED.split(), _not_followed),
    **dict.fromkeys(("cd", "chdir", "popd", "pushd"), _move),
    **dict.fromkeys(("-", "nocorrect", "noglob"), _modifier),
    **dict.fromkeys(("setopt", "unsetopt"), _setopt),
    **dict.fromkeys(("whence", "where"), lambda execution: locate(execution, execution.options()[1])),
    "print": _print,
    "read": _read,
}
