"""`python`: a script, a module or inline code."""

from permgate.programs.arguments import Invocation, parse
from permgate.programs.code.sources import Findings, follow_file, follow_stdin, text_on_stdin
from permgate.programs.host import Host
from permgate.programs.pathnames import under
from permgate.programs.roles import apply_operands, apply_options, guess, unfamiliar
from permgate.programs.streams import STANDARD_INPUT
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import Arg, Stream

_MAIN = "__main__.py"


def python(invocation: Invocation, host: Host) -> Stream | None:
    operands = invocation.operands
    if (module := invocation.last("-m")) is not None:
        return _module(module, operands, host)
    if (code := invocation.last("-c")) is not None:
        return _inline(code, [code.having("-c"), *operands], host)
    if operands and operands[0].value not in STANDARD_INPUT:
        host.touch(operands[0], Kind.READ)
        guess(operands[1:], host)
        path = operands[0].value
        return _script(
            operands[0].having(under(path, _MAIN) if host.is_directory(path) else path), operands[1:], host
        )
    if text_on_stdin(invocation, host) is None:
        guess(operands[1:], host)
    return follow_stdin(invocation, host, lambda code: _inline(code, operands or [code.having("")], host))


def _module(module: Arg, arguments: list[Arg], host: Host) -> Stream | None:
    argv, catalog = [module, *arguments], host.catalog
    if (entry := catalog.find(f"python:{module.value}")) is not None:
        invocation = parse(entry, argv)
        return apply_operands(invocation, apply_options(invocation, host))
    entry = catalog.find(module.value)
    if entry and entry.table == "python":
        return host.run(argv)
    unfamiliar(argv, host)
    stems = [start + module.value.replace(".", "/") for start in ("", "src/")]
    own = [file for stem in stems for file in (under(stem, _MAIN), f"{stem}.py") if host.exists(file)]
    return _script(module.having(own[0]), arguments, host) if own else None


def _follow(code: Arg, argv: list[Arg], host: Host, *, is_file: bool = False) -> Findings:
    from permgate.programs.code.python import follow_python

    return follow_python(code, [arg.value for arg in argv], host, is_file=is_file)


def _inline(code: Arg, argv: list[Arg], host: Host) -> Stream | None:
    findings = _follow(code, argv, host)
    guess([arg for arg in argv[1:] if arg.value not in findings.paths], host)
    return findings.output


def _script(file: Arg, arguments: list[Arg], host: Host) -> Stream | None:
    return follow_file(file, host, lambda code: _follow(code, [file, *arguments], host, is_file=True).output)


def run_in_environment(invocation: Invocation, host: Host) -> Stream | None:
    """`uv run` and its like take a command, or what `python` would."""
    if not invocation.operands:
        return None
    first = invocation.operands[0]
    if invocation.has("-m", "--module"):
        return _module(first, invocation.operands[1:], host)
    if invocation.has("-s", "--script") or first.value == "-" or first.value.endswith((".py", ".pyw")):
        return host.run([first.having("python"), *invocation.operands])
    return host.run(invocation.operands)


TOOLS = {
    "python": Tool(python),
    "coverage run": Tool(python),
    "uv run": Tool(run_in_environment),
    "poetry run": Tool(run_in_environment),
}
