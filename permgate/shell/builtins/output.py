"""Builtins whose output is known."""

import re

from permgate.limits import VALUE_LENGTH, LimitReached
from permgate.shell.builtins.declaring import can_store, store
from permgate.shell.state.world import Flow, fails, may_fail, succeeds
from permgate.shell.statements.execution import Execution
from permgate.syntax.escapes import decode_escapes
from permgate.values import ANY, TOKEN, UNKNOWN_STREAM, Stream, is_known

_DIRECTIVE = r"(%[-+ #0']*[0-9*]*(?:\.[0-9*]*)?(?:\([^)]*\))?.?)"


def written(execution: Execution, text: str) -> Stream:
    stream = Stream(text)
    return stream if execution.has_exact_arguments else Stream(records=stream.lines(), is_filled=True)


def _echo(execution: Execution) -> Flow:
    if execution.world.output is None:
        return succeeds(execution.world)
    values = [arg.value for arg in execution.argv[1:]]
    count = next(
        (index for index, value in enumerate(values) if not re.fullmatch("-[neE]+", value)), len(values)
    )
    flags = "".join(values[:count])
    count += execution.world.is_zsh and values[count : count + 1] == ["-"]
    text = " ".join(values[count:]) + "\n" * ("n" not in flags)
    if "\\" in text and (
        flags.rfind("e") > flags.rfind("E") or ("xpg_echo" in execution.world.options and "E" not in flags)
    ):
        execution.walk.steps.spend(text.count("\\") // 4)
        text = decode_escapes(text.partition("\\c")[0], as_echo=True)
    return succeeds(execution.world.writing(written(execution, text)))


def _printf(execution: Execution) -> Flow:
    options, operands = execution.options(with_value="v")
    world = execution.world
    if not operands or options.keys() - {"v"}:
        return fails(world)
    template, *values = (arg.value for arg in operands)
    outcome = (
        succeeds
        if re.fullmatch(r"(?:[^%]++|%%|%-?[0-9]*[sbq])*+", template) and is_known(template)
        else may_fail
    )
    if "v" in options:
        outcome = outcome if can_store(world, options["v"]) else may_fail
        return outcome(store(execution, world, options["v"], _format(execution, template, values)))
    if world.output is None:
        return outcome(world)
    return outcome(world.writing(written(execution, _format(execution, template, values))))


def _format(execution: Execution, template: str, values: list[str]) -> str:
    if ANY in template or re.search(r"%[^a-zA-Z%]{0,20}\*", template):
        return ANY
    pieces = re.split(_DIRECTIVE, template)
    pending = values[::-1]
    text = []
    length = 0
    while True:
        execution.walk.steps.spend(len(pieces) + len(template) // 64)
        before = len(pending)
        for index, piece in enumerate(pieces):
            if index % 2 == 0 or piece == "%%":
                text.append("%" if index % 2 else decode_escapes(piece))
            else:
                text.append(_convert(piece, pending.pop() if pending else ""))
            length += len(text[-1])
        if length > VALUE_LENGTH.most:
            raise LimitReached(VALUE_LENGTH)
        if not pending or len(pending) == before:
            return "".join(text)


def _convert(directive: str, value: str) -> str:
    if directive == "%s" or (directive in ("%q", "%b") and re.fullmatch(r"[\w./-]+", value)):
        return value
    if re.fullmatch(r"%(0[0-9]{1,2})?[di]", directive) and re.fullmatch(r"0|[1-9][0-9]{0,17}", value):
        return directive % int(value)
    if re.fullmatch(r"%0?[0-9]*[diouxX]|%\([^/.)]*\)T", directive) and not re.search("%[DxX].", directive):
        return TOKEN
    return ANY


def _pwd(execution: Execution) -> Flow:
    options, _ = execution.options()
    world = execution.world
    if options.keys() - {"L", "P"}:
        return may_fail(world.writing(UNKNOWN_STREAM))
    physical = "P" in options or ("physical" in world.options and "L" not in options)
    return succeeds(world.writing(Stream(f"{world.cwd if physical else world.logical_cwd}\n")))


BUILTINS = {"echo": _echo, "printf": _printf, "pwd": _pwd}
