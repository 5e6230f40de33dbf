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


def _follow(code: Arg, arguments: Sequence[Arg], call: Invocation, host: Host, file: str = "") -> Findings:
    from permgate.programs.code.javascript import follow_javascript

    is_typed = file.endswith(_TYPED) if _SCRIPT.search(file) else call.entry.name not in ("node", "nodejs")
    words = [argument.value for argument in arguments]
    return follow_javascript(
        code, words, host, file=file, is_typed=is_typed, prints=call.has("-p", "--print")
    )


def _inline(code: Arg, arguments: Sequence[Arg], call: Invocation, host: Host) -> Stream | None:
    findings = _follow(code, arguments, call, host)
    guess([argument for argument in arguments if argument.value not in findings.paths], host)
    return findings.output


def _script(script: Arg, arguments: Sequence[Arg], call: Invocation, host: Host) -> Stream | None:
    path = script.value
    others = () if _SCRIPT.search(path) else (f"{path}.js", f"{path}.ts", main_file(path, host))
    file = script.having(next((each for each in others if host.exists(each)), path))
    return follow_file(file, host, lambda code: _follow(code, arguments, call, host, file.value).output)


def node(call: Invocation, host: Host) -> Stream | None:
    operands = (
        call.operands[1:]
        if call.operands and call.operands[0].value in ("watch", "inspect")
        else call.operands
    )
    if (task := call.last("--run")) and (package := nearest_package(host)):
        run_scripts(package, [task], {task.value: operands}, host)
    if call.has("--run", "--test"):
        guess(operands, host)
        return None
    for module in call.all("-r", "--require", "--import"):
        if module.value.startswith((".", "/")):
            _script(module, [], call, host)
    if code := call.last("-e", "--eval", "-p", "--print"):
        if code.value in ("e", "-e") and operands:  # `-pe CODE`
            code, *operands = operands
        return _inline(code, operands, call, host)
    if not operands or operands[0].value in STANDARD_INPUT:
        guess(operands[1:], host)
        return follow_stdin(call, host, lambda code: _follow(code, operands, call, host).output)
    host.touch(operands[0], Kind.READ)
    guess(operands[1:], host)
    return None if call.has("-c", "--check") else _script(operands[0], operands[1:], call, host)


def bun_or_deno(call: Invocation, host: Host) -> Stream | None:
    if code := call.last("-e", "--eval", "-p", "--print"):
        return _inline(code, call.operands, call, host)
    operands = call.operands[1:] if call.operands and call.operands[0].value == "run" else call.operands
    if operands and _SCRIPT.search(operands[0].value) and host.exists(operands[0].value) is not False:
        apply_operands(call, host)
        return _script(operands[0], call.argv[call.argv.index(operands[0]) + 1 :], call, host)
    return package_manager(call, host) if call.entry.name.startswith("bun") else apply_operands(call, host)


def deno_eval(call: Invocation, host: Host) -> Stream | None:
    return _inline(call.operands[0], call.operands[1:], call, host) if call.operands else None


TOOLS = {
    "node": Tool(node),
    "bun": Tool(bun_or_deno),
    "deno": Tool(bun_or_deno),
    "deno eval": Tool(deno_eval),
}
