"""`sqlite3`: its database, and the files that dot commands and SQL name."""

import re

from permgate.programs.arguments import Invocation
from permgate.programs.catalog.forms import file_url
from permgate.programs.code import unread
from permgate.programs.code.sources import text_on_stdin
from permgate.programs.host import Host
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import Arg

_DOT_COMMANDS = {
    **dict.fromkeys(("read", "import", "restore", "load"), Kind.READ),
    **dict.fromkeys(("output", "once", "backup", "save", "clone", "log"), Kind.WRITE),
    "open": Kind.USE,
}
_SQL_FUNCTIONS = r"attach(?: database)?|vacuum into|(?:readfile|writefile|read_[a-z_]{1,20}) ?\("
# Every string is matched, so that a keyword inside one isn't taken for code.
_SQL_FILE = rf"(?i)(?:\b({_SQL_FUNCTIONS})\s*+)?'([^']*+)'?"
_ALREADY_READ = rf"^\..*|\b(?:{_SQL_FUNCTIONS})\s*+'[^']*+'"


def sqlite(invocation: Invocation, host: Host) -> None:
    for database in invocation.operands[:1]:
        path, _, query = database.value.partition("?")
        kind = Kind.READ if invocation.has("-readonly") or "mode=ro" in query else Kind.USE
        if path != ":memory:":
            host.touch(database.having(next(iter(file_url(path)), database.value)), kind)
    fed = text_on_stdin(invocation, host)
    for script in invocation.all("-cmd", "-c", "-s") + invocation.operands[1:] + ([fed] if fed else []):
        for command in re.finditer(r"(?m)^\.(\w+)[ \t]++(.+)", script.value):
            _dot_command(command, script, host)
        for found in re.finditer(_SQL_FILE, script.value):
            if found[1] and found[2] != ":memory:":
                keyword = found[1].lower()
                kind = Kind.USE if "attach" in keyword else Kind.READ if "read" in keyword else Kind.WRITE
                host.touch(host.within(script, *found.span(2), found[2]), kind)
        if invocation.entry.name == "duckdb":  # Almost any of its strings may name a file.
            unread.scan(f"{_ALREADY_READ}|{unread.SQL}", script, host)


def _dot_command(command: re.Match[str], script: Arg, host: Host) -> None:
    name, rest = command.groups()
    if name in ("shell", "system"):
        host.run_script(host.within(script, *command.span(2), rest))
    elif name in _DOT_COMMANDS:
        words = [word.strip("'\"") for word in re.findall(r"""'[^']*+'?|"[^"]*+"?|\S+""", rest)]
        # `.import` ends with the table, and `.backup` may start with the database.
        for path in words[-2:-1] if name == "import" else words[-1:]:
            argument = host.within(script, *command.span(2), path.removeprefix("|"))
            if path.startswith("|"):
                host.run_script(argument)
            else:
                host.touch(argument, _DOT_COMMANDS[name])


TOOLS = {"sqlite3": Tool(sqlite)}
