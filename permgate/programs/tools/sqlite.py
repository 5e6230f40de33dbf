"""`sqlite3`: its database, and the files that dot commands and SQL name."""

import re

from permgate.programs.arguments import Invocation
from permgate.programs.catalog.forms import file_url
from permgate.programs.code import unread
from permgate.programs.code.sources import text_on_stdin
from permgate.programs.host import Host
from permgate.programs.tool import Tool
from permgate.results import Kind

_DOT_COMMANDS = "read|import|restore|load|output|once|backup|save|clone|log|open|shell|system"
# A language for `unread.scan`. Strings are matched whole, so that a keyword inside one isn't taken for code.
_SQLITE = (
    r"\b(?:attach(?: database)?|vacuum into|(?:readfile|writefile|read_\w{1,20}) ?\()\s*+'([^']*+)'|'[^']*+'?"
)


def sqlite(invocation: Invocation, host: Host) -> None:
    for database in invocation.operands[:1]:
        path, _, query = database.value.partition("?")
        kind = Kind.READ if invocation.has("-readonly") or "mode=ro" in query else Kind.USE
        if path != ":memory:":
            host.touch(database.having(next(iter(file_url(path)), database.value)), kind)
    fed = text_on_stdin(invocation, host)
    for script in invocation.all("-cmd", "-c", "-s") + invocation.operands[1:] + ([fed] if fed else []):
        for command in re.finditer(rf"(?m)^\.({_DOT_COMMANDS})[ \t]++(.+)", script.value):
            rest = host.within(script, *command.span(2), command[2])
            if command[1] in ("shell", "system"):
                host.run_script(rest)
            else:
                unread.scan(unread.SHELL, rest, host)
        # In DuckDB, almost any string may name a file.
        unread.scan(unread.SQL if invocation.entry.name == "duckdb" else _SQLITE, script, host)


TOOLS = {"sqlite3": Tool(sqlite)}
