"""Node, Bun and Deno: a script or inline code."""

import re
from collections.abc import Sequence

from permgate.programs.arguments import Invocation
from permgate.programs.code.sources import Findings, follow_file, follow_stdin
from permgate.programs.host import Host
from permgate.programs.roles import apply_operands, guess
from permgate.programs.streams import STANDARD_INPUT
from permgate.programs.tasks.manifests import main_file, nearest_package, run_scripts
from permgate.programs.tasks.npm import package_manager
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import Arg, Stream

_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_TYPED = (".ts", ".mts", ".cts")


def _follow(
    code: Arg, arguments: Sequence[Arg], invocation: Invocation, host: Host, file: str = ""
) -> Findings:
    from permgate.programs.code.javascript import follow_javascript

    is_typed = (
        file.endswith(_TYPED) if _SCRIPT.search(file) else invocation.entry.name not in ("node", "nodejs")
    )
    words = [argument.value for argument in arguments]
    return follow_javascript(
        code, words, host, file=file, is_typed=is_typed, prints=invocation.has("-p", "--print")
    )


def _inline(code: Arg, arguments: Sequence[Arg], invocation: Invocation, host: Host) -> Stream | None:
    findings = _follow(code, arguments, invocation, host)
    guess([argument for argument in arguments if argument.value not in findings.paths], host)
    return findings.output


def _script(script: Arg, arguments: Sequence[Arg], invocation: Invocation, host: Host) -> Stream | None:
    path = script.value
    others = () if _SCRIPT.search(path) else (f"{path}.js", f"{path}.ts", main_file(path, host))
    file = script.having(next((each for each in others if host.exists(each)), path))
    return follow_file(file, host, lambda code: _follow(code, arguments, invocation, host, file.value).output)


def node(invocation: Invocation, host: Host) -> Stream | None:
    operands = (
        invocation.operands[1:]
        if invocation.operands and invocation.operands[0].value in ("watch", "inspect")
        else invocation.operands
    )
    if (task := invocation.last("--run")) and (package := nearest_package(host)):
        run_scripts(package, [task], {task.value: operands}, host)
    if invocation.has("--run", "--test"):
        guess(operands, host)
        for file in operands if invocation.has("--test") else ():
            if _SCRIPT.search(file.value):
                _script(file, [], invocation, host)
        return None
    for module in invocation.all("-r", "--require", "--import"):
        if module.value.startswith((".", "/")):
            _script(module, [], invocation, host)
    if code := invocation.last("-e", "--eval", "-p", "--print"):
        if code.value in ("e", "-e") and operands:  # `-pe CODE`
            code, *operands = operands
        return _inline(code, operands, invocation, host)
    if not operands or operands[0].value in STANDARD_INPUT:
        guess(operands[1:], host)
        return follow_stdin(invocation, host, lambda code: _follow(code, operands, invocation, host).output)
    host.touch(operands[0], Kind.READ)
    guess(operands[1:], host)
    return None if invocation.has("-c", "--check") else _script(operands[0], operands[1:], invocation, host)


def bun_or_deno(invocation: Invocation, host: Host) -> Stream | None:
    if code := invocation.last("-e", "--eval", "-p", "--print"):
        return _inline(code, invocation.operands, invocation, host)
    operands = (
        invocation.operands[1:]
        if invocation.operands and invocation.operands[0].value == "run"
        else invocation.operands
    )
    if operands and _SCRIPT.search(operands[0].value) and host.exists(operands[0].value) is not False:
        apply_operands(invocation, host)
        return _script(
            operands[0], invocation.argv[invocation.argv.index(operands[0]) + 1 :], invocation, host
        )
    return (
        package_manager(invocation, host)
        if invocation.entry.name.startswith("bun")
        else apply_operands(invocation, host)
    )


def deno_eval(invocation: Invocation, host: Host) -> Stream | None:
    return (
        _inline(invocation.operands[0], invocation.operands[1:], invocation, host)
        if invocation.operands
        else None
    )


TOOLS = {
    "node": Tool(node),
    "bun": Tool(bun_or_deno),
    "deno": Tool(bun_or_deno),
    "deno eval": Tool(deno_eval),
}
