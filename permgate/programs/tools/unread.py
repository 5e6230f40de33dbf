"""Programs whose language permgate doesn't read: other shells, `osascript`, SQL and `tmux send-keys`."""

import re

from permgate.limits import TOKENS, Budget
from permgate.programs.arguments import Invocation
from permgate.programs.code import unread
from permgate.programs.code.sources import follow_file, follow_stdin, text_on_stdin
from permgate.programs.host import Host
from permgate.programs.roles import joined, unfamiliar
from permgate.programs.streams import STANDARD_INPUT
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.syntax.parser import parse
from permgate.values import ANY, Arg

_LIKE_BASH = ("fish", "csh", "tcsh")
_UNLIKE_BASH = r"^-|[$(){}\\`]|\b(?:set|setenv|alias|source|and|or|not|begin|if|while|for|foreach|function)\b"
"""Without any of this, their code is plain commands, which mean what they do in bash."""
_TAKES_CODE = r"(?is)-[a-z]{0,2}c|--?(?:init-)?commands?(?:=.*)?|//?[ck]"
_TAKES_ENCODED_CODE = r"(?i)-(?:e|ec|enc\w*)"
_DO_SCRIPT = r"\bdo(?: shell script| script|ShellScript\s*\()\s*"
_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_KEY_NAME = r"(?:[CMS]-)+\S+|\^\S|;|(?i:enter|kpenter|escape|b?tab|up|down|left|right|home|end|bspace|f\d+)"


def foreign_shell(invocation: Invocation, host: Host) -> None:
    """A shell with a grammar of its own. Unless it runs a file, any of its arguments may be code."""
    name, arguments = invocation.entry.name, invocation.operands

    def read(code: Arg) -> None:
        if name in _LIKE_BASH and not re.search(_UNLIKE_BASH, code.value):
            _walk_or_scan(code, host)
            return
        if ANY in code.value:
            host.doubt(code, f"runs {name} code that holds a run-time value")
        unread.scan(unread.SHELL, code, host)

    # PowerShell's options have values, and `powershell` takes code without `-Command`.
    is_powershell = name.startswith(("pwsh", "powershell"))
    scripts = [
        arg for arg in arguments if re.fullmatch(r"(?i).+\.ps1" if is_powershell else r"[^-].*", arg.value)
    ]
    if is_powershell and any(re.fullmatch(_TAKES_ENCODED_CODE, arg.value) for arg in arguments):
        host.doubt(invocation.program, "runs PowerShell code that is encoded")
    is_inline = any(re.fullmatch(_TAKES_CODE, arg.value) for arg in arguments)
    if scripts and not is_inline:
        host.touch(scripts[0], Kind.READ)
        follow_file(scripts[0], host, read)
        for argument in arguments[arguments.index(scripts[0]) + 1 :]:
            unread.use(argument, host)
    else:
        for argument in arguments:
            read(argument)
        if not is_inline or arguments[-1].value == "-":
            follow_stdin(invocation, host, read)
    unfamiliar([invocation.program], host)


def _walk_or_scan(code: Arg, host: Host) -> None:
    """Walk `code` if it is valid in bash. Other text is no reason to doubt the call."""
    host.spend(len(code.value) // 4)
    if parse(code.value, Budget(TOKENS)).problems:
        unread.scan(unread.SHELL, code, host)
    else:
        host.run_script(code)


def osascript(invocation: Invocation, host: Host) -> None:
    """AppleScript and its JavaScript twin are scanned, but the shell code in them is walked."""

    def read(code: Arg) -> None:
        for found in re.finditer(f"{_DO_SCRIPT}({_STRING})", code.value):
            host.run_script(host.within(code, *found.span(1), re.sub(r"\\(.)", r"\1", found[1][1:-1])))
        unread.scan(f"{_DO_SCRIPT}(?:{_STRING})|{unread.APPLESCRIPT}", code, host)

    lines, operands = invocation.all("-e"), invocation.operands
    for line in lines:
        read(line)
    if not lines and operands and operands[0].value not in STANDARD_INPUT:
        host.touch(operands[0], Kind.READ)
        follow_file(operands[0], host, read)
    elif not lines:
        follow_stdin(invocation, host, read)
    unfamiliar([invocation.program, *operands[not lines :]], host)


def send_keys(invocation: Invocation, host: Host) -> None:
    """`tmux send-keys` is taken to type into a shell in the same directory, if its text is shell code."""
    if not invocation.operands:
        return
    keys = (
        "\n" if re.fullmatch(_KEY_NAME, word) else " " if word == "Space" else word
        for word in invocation.words()
    )
    code = joined(invocation.operands).having("".join(keys))
    if not re.match(r"/[\w-]+(?:\s|$)", code.value):  # A client's slash command is not a path.
        _walk_or_scan(code, host)


def sql_client(invocation: Invocation, host: Host) -> None:
    queries = invocation.all("-c", "--command", "-e", "--execute")
    for query in filter(None, [*queries, text_on_stdin(invocation, host)]):
        unread.scan(unread.SQL, query, host)


TOOLS = {
    "fish": Tool(foreign_shell),
    "osascript": Tool(osascript),
    "tmux send-keys": Tool(send_keys),
    "psql": Tool(sql_client),
    "mysql": Tool(sql_client),
}
