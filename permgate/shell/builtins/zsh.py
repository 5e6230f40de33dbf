"""The builtins that only zsh has, and those whose arguments it reads in its own way."""

import re

from permgate.shell.builtins import builtin_named, declaring, input, moving, output
from permgate.shell.builtins.control import run_nested
from permgate.shell.builtins.lookups import locate
from permgate.shell.program_host import run_program
from permgate.shell.state.joining import gathered
from permgate.shell.state.world import UNKNOWN_ARRAY, Flow, fails, may_fail, succeeds
from permgate.shell.statements.execution import Execution
from permgate.shell.statements.options import switch
from permgate.values import ANY, UNKNOWN_STREAM, Arg, is_known

_NOT_FOLLOWED = (
    "bye disable emulate float foreach getln integer pushln repeat unfunction vared zmodload zparseopts"
)


def _not_followed(execution: Execution) -> Flow:
    execution.doubt(execution.argv[0], f"this use of zsh's `{execution.argv[0].value}` is not followed")
    return execution.with_unknown_output()


def _as(execution: Execution, name: str, arguments: list[Arg]) -> Execution:
    return execution.running([execution.argv[0].having(name), *arguments])


def _move(execution: Execution) -> Flow:
    """`cd`, `pushd` and `popd`, brought into the form that bash has."""
    name, world = execution.argv[0].value.replace("chdir", "cd"), execution.world
    written, letters = execution.argv[1:], ""
    while written and re.fullmatch("-[qsLP]+", written[0].value):
        letters += written.pop(0).value
    operands = _as_bash_operands(
        execution, name, written[1:] if written and written[0].value == "--" else written
    )
    if operands is None:
        return fails(world)
    first = operands[0].value if operands else ""
    if re.fullmatch(r"[-+][0-9]+", first) if name == "cd" else "P" in letters:
        return _not_followed(execution)
    options = [execution.argv[0].having("-P")] if "P" in letters else []
    succeeded, failed = moving.BUILTINS[name](_as(execution, name, options + operands))
    if name != "cd" and first[:1] in "+-":
        # After a failed move along the stack, zsh leaves another stack than bash does.
        failed = [after.with_stack(after.stack and None) for after in failed]
    # Only an interactive zsh prints the directory.
    flow = Flow([after.with_output(world.output) for after in succeeded], failed)
    return gathered([flow, fails(world)]) if "s" in letters else flow


def _as_bash_operands(execution: Execution, name: str, operands: list[Arg]) -> list[Arg] | None:
    """Give None if the command is sure to fail."""
    world = execution.world
    if len(operands) == 2 and name != "popd":
        # `cd old new` replaces part of the current directory's name.
        part, replacement = (operand.value for operand in operands)
        if is_known(part + world.logical_cwd) and part not in world.logical_cwd:
            return None
        target = world.logical_cwd.replace(part, replacement, 1) if is_known(part) else ANY
        return [Arg(target, (operands[0].span[0], operands[1].span[1]))]
    if name == "pushd" and not operands and world.stack == ():
        return [execution.argv[0].having(world.text("HOME") or ANY)]
    if operands and re.match(r"[-+](?![0-9]+\Z).", operands[0].value):
        return [operands[0].having(f"./{operands[0].value}")]  # zsh takes an unknown option for a directory
    return operands


def _modifier(execution: Execution) -> Flow:
    """`noglob` and its like run what follows. The scan has kept its words from being globs."""
    if not execution.argv[1:]:
        return succeeds(execution.world)
    if execution.argv[1].value in execution.world.functions:
        return _not_followed(execution)
    return run_nested(
        execution,
        execution.argv[1:],
        builtin_named(execution.world, execution.argv[1].value) or run_program,
    )


def _print(execution: Execution) -> Flow:
    options, operands = execution.options(with_value="uCfvxX")
    operands = operands[1:] if operands and operands[0].value == "-" else operands
    if "v" in options:
        return may_fail(declaring.store(execution, execution.world, options["v"], ANY))
    if options.keys() - set("rnl"):
        return execution.with_unknown_output()
    text = ("\n" if "l" in options else " ").join(operand.value for operand in operands)
    text = ANY if "\\" in text and "r" not in options else text
    return succeeds(execution.world.writing(output.written(execution, text + "\n" * ("n" not in options))))


def _read(execution: Execution) -> Flow:
    options, operands = execution.options(with_value="du")
    if options.keys() <= set("rdus") and not any("?" in operand.value for operand in operands):
        return input.BUILTINS["read"](execution)
    execution.walk.frame.inputs["0"].is_unread = False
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
