"""Read a call of a tool that isn't the client's own, such as an MCP server's. The hook and lint share this.

The `[tools]` settings say what its arguments are. So does `mcp_tools.txt`, and the rest are guessed at.
"""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from permgate.clients.call import Call, ToolEntry
from permgate.clients.payload import Json
from permgate.clients.spelling import both_readings, percent_decoded, with_home
from permgate.clients.toolbox import Patch
from permgate.limits import TOKENS, Budget
from permgate.paths.known import home_as_tilde
from permgate.results import ITSELF, SHALLOW, Kind, PathUse, Reach
from permgate.syntax.parser import parse

_USES = {
    "read": PathUse("", Kind.READ, reach=ITSELF),
    "write": PathUse("", Kind.WRITE, reach=ITSELF),
    "remove": PathUse("", Kind.WRITE, removes=True),
    "list": PathUse("", Kind.READ, reach=SHALLOW),
    "find": PathUse("", Kind.READ, reach=Reach(opens=False)),
    "search": PathUse("", Kind.READ, reach=Reach(skips_ignored=True)),
    "guess": PathUse("", Kind.USE, reach=ITSELF),
}
# These five are for names in snake case.
_PATH_NAME = re.compile(
    r"(?:path|file|dir|folder|director(?:y|ies)"
    r"|(?:^|_)(?:cwd|root|workspace|repo|repository|source|src|destination|dest|dst|output|attachment))"
    r"s?(?:_?(?:\d+|names?)|_(?:[a-z]|list|location|glob|pattern|uri|from|to)|_(?:to|in)_\w+)?$"
)
_NOT_A_PATH_NAME = re.compile(r"(?:^|_)(?:(?:remote|container|x|json|url|api)_|(?:x|json)path)")
_PROSE_NAME = re.compile(
    r"(?:^|_)(?:text|content|body|message|query|title|description|pattern|value|string)s?$"
)
_PLAIN_NAME = re.compile(r"paths?$|cwd$|work(?:ing)?_?dir")
"""These don't say which machine the path is on. `local_path` and `output_file` do."""
_ELSEWHERE = re.compile(
    r"^(?:host|hostname|owner|bucket|container|pod|sandbox|base_url)(?:_id|_name)?=(?!localhost|127\.|0\.)"
    r"|^method=(?:GET|POST|PUT|PATCH|DELETE|HEAD)$|^tool=(?:.*_)?(?:ssh|pod|navigate|route|cookie)(?:_|$)"
)
"""A `NAME=VALUE` which shows that a call is about another machine, or about a web page's route."""
_TRANSFERS = re.compile("load|import|export|save|copy|sync")
"""A tool with such a name uses this disk, whatever other machine it is given."""
_FILE_URL = re.compile(r"\s*(?:view-source:)?file:(?://[^/]*)?([^?#]*)", re.IGNORECASE)

_Line = list[tuple[str, str]]
"""One description of a tool: pairs of a role and an argument's name."""


class _Argument(NamedTuple):
    role: str
    """One of those that `mcp_tools.txt` explains, or `guess`."""
    value: str
    directory: str = ""
    """Where a relative path or a command starts, if another argument says so."""


def other_call(
    blank: Call, arguments: object, entries: Sequence[ToolEntry], *, is_mcp: bool, home: str
) -> Call | None:
    """Fill in the `blank` call, given its tool's `entries`. Gives None if it has no path or command."""
    fields = arguments if isinstance(arguments, dict) else {}
    is_replaced = any(entry.replaces_built_in for entry in entries)
    found = list(_built_in(blank.tool, fields)) if is_mcp and not is_replaced else []
    for entry in entries:
        names = {"read": entry.read, "write": entry.write, "command": [entry.command], "cwd": [entry.cwd]}
        found += _described([(role, name) for role in names for name in names[role] if name], fields)
    # A server stays where the client started it, wherever the shell has gone since.
    start = blank.root if blank.tool.startswith("mcp__") else blank.cwd
    uses = tuple(dict.fromkeys(use for each in found for use in _uses(each, home)))
    commands = [each for each in found if each.role in ("command", "typed")]
    call = blank._replace(cwd=start, uses=uses, errexit_applies=False, is_approvable=False)
    if not commands:
        return call if uses else None
    # The first description gives the directory, so that an untrusted project's entry can't move a command.
    return call._replace(
        command="\n".join(dict.fromkeys(map(_as_shell, commands))),
        cwd=os.path.normpath(os.path.join(start, _expanded(commands[0].directory, home))),
        uses=tuple(use._replace(path=os.path.join(start, use.path)) for use in uses),
    )


def _built_in(tool: str, fields: Json) -> Iterator[_Argument]:
    lines = [
        line
        for line in _lines_for(tool)
        if all(name in fields.values() for role, name in line if role == "when")
    ]
    for line in lines:
        yield from _described(line, fields)
    named = {name for line in lines for _, name in line}
    facts = [f"{_snake_case(key)}={value}" for key, value in fields.items() if isinstance(value, str)]
    is_elsewhere = any(map(_ELSEWHERE.match, [*facts, f"tool={_snake_case(tool)}"]))
    for name, value in _texts_in({key: value for key, value in fields.items() if key not in named}):
        if not (is_elsewhere and _PLAIN_NAME.match(name)) or _TRANSFERS.search(tool):
            yield from _guessed(name, value)


def _described(line: _Line, fields: Json) -> Iterator[_Argument]:
    directory = next((each for role, name in line if role == "cwd" for each in _texts(fields.get(name))), "")
    for role, name in line:
        is_optional = role == "search" or (role == "find" and directory)
        value = fields.get(name) or ("." if is_optional else None)
        if role == "command" and isinstance(value, list):
            value = shlex.join(_texts(value))
        yield from (_Argument(role, each, directory) for each in _texts(value))


def _lines_for(tool: str) -> list[_Line]:
    """Find the tool's own name after its server's. Without the prefix `mcp__`, any separator may do."""
    if tool.startswith("mcp__"):
        return _table().get(tool.rpartition("__")[2], [])
    names = (tool[separator.end() :] for separator in re.finditer("[-_:]", tool[:200]))
    return next(filter(None, map(_table().get, names)), [])


@cache
def _table() -> dict[str, list[_Line]]:
    table: dict[str, list[_Line]] = {}
    with open(f"{os.path.dirname(__file__)}/mcp_tools.txt", encoding="utf-8") as file:
        for line in file:
            tools, _, roles = line.partition("#")[0].partition(":")
            for tool in tools.split():
                table.setdefault(tool, []).append(re.findall(r"(\w+)=(\w+)", roles))
    return table


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str) and each]


def _texts_in(fields: Json) -> Iterator[tuple[str, str]]:
    """Give each string, at any depth, after the name that it stands under."""
    waiting = list(fields.items())
    for key, value in waiting:
        if isinstance(value, dict):
            waiting += value.items()
        elif isinstance(value, list):
            waiting += [(key, each) for each in value]
        elif isinstance(value, str) and value:
            yield _snake_case(key), value


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name[:200]).lower()


def _guessed(name: str, value: str) -> Iterator[_Argument]:
    """Give the value if it may be a path. The analysis then drops a `guess` that looks like none."""
    if _PATH_NAME.search(name) and not _NOT_A_PATH_NAME.search(name):
        if not value.startswith("//"):  # that is a comment in code, a query of XML, or a host
            yield _Argument("guess", value)
    elif not _PROSE_NAME.search(name):
        if (path := _path_of_url(value)) and (path.startswith("/") or name.endswith(("url", "uri"))):
            yield _Argument("read", path)
        elif re.match(r"[\w+:]+:///", value):  # a local database, as in `sqlite:///a.db`
            yield _Argument("guess", value)


def _path_of_url(text: str) -> str | None:
    url = _FILE_URL.match(text)
    return url and (percent_decoded(url[1]) or "/")


def _expanded(path: str, home: str) -> str:
    """Not every server expands `$HOME`, but an agent that writes it means the home directory."""
    return with_home(home_as_tilde(path), home)


def _uses(argument: _Argument, home: str) -> Iterator[PathUse]:
    role, value, directory = argument
    uses = list(Patch()({"patch": value})) if role == "patch" else []
    if role == "guess" and "://" in value:
        yield _USES[role]._replace(path=value)  # collapsing its slashes would hide that it is a URL
    elif role in _USES:
        # A tool that takes a path may not know URLs, so both meanings of a `file:` URL count.
        uses = [_USES[role]._replace(path=each) for each in (value, _path_of_url(value)) if each]
    for use in uses:
        path = os.path.join(_expanded(directory, home), _expanded(use.path, home))
        yield from (use._replace(path=each) for each in both_readings(path))


def _as_shell(argument: _Argument) -> str:
    """Text that is typed into a process is for Python's prompt, if it isn't for a shell."""
    if argument.role == "typed" and parse(argument.value, Budget(TOKENS)).problems:
        return shlex.join(["python3", "-c", argument.value])
    return argument.value
