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
from permgate.results import ITSELF, SHALLOW, Kind, PathUse, Reach
from permgate.syntax import parse

_USES = {
    "read": PathUse("", Kind.READ, reach=ITSELF),
    "write": PathUse("", Kind.WRITE, reach=ITSELF),
    "remove": PathUse("", Kind.WRITE, removes=True),
    "list": PathUse("", Kind.READ, reach=SHALLOW),
    "find": PathUse("", Kind.READ, reach=Reach(opens=False)),
    "search": PathUse("", Kind.READ, reach=Reach(skips_ignored=True)),
    "guess": PathUse("", Kind.USE, reach=ITSELF),
}
# These three are for an argument's name in snake case.
_PATH_NAME = re.compile(
    r"(?:^|_)(?:(?:file|dir|out|output|in|input|work)?(?:path|file|dir|folder|director(?:y|ies))(?:name)?"
    r"|cwd|root|source|src|destination|dest|dst|output|attachment)s?(?:_?\d+|_names?|_list|_(?:to|in)_\w+)?$"
)
_URL_NAME = re.compile(r"(?:^|_)ur[il]s?$")
_REMOTE_NAME = re.compile(r"(?:^|_)(?:remote|container|x|json|url|api)_")
_ELSEWHERE = frozenset({"host", "hostname", "owner", "bucket", "container", "container_id", "pod"})
"""Beside one of these arguments, a plain `path` is on another machine."""
_FILE_URL = re.compile(r"\s*(?:view-source:)?file:(?://[^/]*)?([^?#]*)", re.IGNORECASE)


class _Argument(NamedTuple):
    role: str
    """As `mcp_tools.txt` explains."""
    value: str


def other_call(
    blank: Call, arguments: object, entries: Sequence[ToolEntry], *, is_mcp: bool, home: str
) -> Call | None:
    """Fill in the `blank` call, given its tool's `entries`. Gives None if it has no path or command."""
    fields = arguments if isinstance(arguments, dict) else {}
    is_replaced = any(entry.replaces_built_in for entry in entries)
    found = list(_built_in(blank.tool, fields)) if is_mcp and not is_replaced else []
    for entry in entries:
        names = {"read": entry.read, "write": entry.write, "command": [entry.command], "cwd": [entry.cwd]}
        found += [each for role in names for name in names[role] for each in _values(role, fields.get(name))]
    # A server stays where the client started it, wherever the shell has gone since.
    start = blank.root if blank.tool.startswith("mcp__") else blank.cwd
    uses = tuple(dict.fromkeys(use for each in found for use in _uses(each, home)))
    commands = [_as_shell(each) for each in found if each.role in ("command", "typed")]
    call = blank._replace(cwd=start, uses=uses, is_approvable=False)
    if not commands:
        return call if uses else None
    below = next((with_home(each.value, home) for each in found if each.role == "cwd"), "")
    return call._replace(
        command="\n".join(dict.fromkeys(commands)),
        cwd=os.path.normpath(os.path.join(start, below)) if below else start,
        uses=tuple(use._replace(path=os.path.join(start, use.path)) for use in uses),
    )


def _built_in(tool: str, fields: Json) -> Iterator[_Argument]:
    unnamed = dict(fields)
    for line in _lines_for(tool):
        if all(name in fields.values() for role, name in line if role == "when"):
            for role, name in line:
                unnamed.pop(name, None)
                yield from _values(role, fields.get(name) or ("." if role == "search" else None))
    if not _ELSEWHERE.isdisjoint(fields):
        unnamed.pop("path", None)
    yield from _guesses(unnamed)


def _lines_for(tool: str) -> list[list[list[str]]]:
    """Find the tool's own name after its server's. Unless `__` parts the two, any separator may."""
    if "__" in tool:
        return _table().get(tool.rpartition("__")[2], [])
    names = (tool[separator.end() :] for separator in re.finditer("[-_:]", tool[:200]))
    return next(filter(None, map(_table().get, names)), [])


@cache
def _table() -> dict[str, list[list[list[str]]]]:
    """Give each tool's lines, as pairs of a role and an argument's name."""
    table: dict[str, list[list[list[str]]]] = {}
    with open(f"{os.path.dirname(__file__)}/mcp_tools.txt", encoding="utf-8") as file:
        for line in file:
            tools, _, roles = line.partition("#")[0].partition(":")
            for tool in tools.split():
                table.setdefault(tool, []).append([pair.split("=") for pair in roles.split()])
    return table


def _values(role: str, value: object) -> list[_Argument]:
    values = value if isinstance(value, list) else [value]
    texts = [each for each in values if isinstance(each, str) and each]
    if role == "command" and texts and isinstance(value, list):
        texts = [shlex.join(texts)]
    return [_Argument(role, each) for each in texts]


def _guesses(fields: Json) -> Iterator[_Argument]:
    """Give the values, at any depth, whose names suggest a path. The analysis drops what looks like none."""
    waiting = list(fields.items())
    for key, value in waiting:
        if isinstance(value, dict):
            waiting += value.items()
        elif isinstance(value, list):
            waiting += [(key, each) for each in value]
        elif isinstance(value, str):
            name = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", key[:100]).lower()
            if _PATH_NAME.search(name) and not _REMOTE_NAME.search(name):
                # What follows `//` is a comment in code, a query of XML or a host.
                yield from _values("guess", None if value.startswith("//") else value)
            elif _URL_NAME.search(name):
                yield from _values("read", _path_of_url(value))


def _path_of_url(text: str) -> str | None:
    url = _FILE_URL.match(text)
    return url and (percent_decoded(url[1]) or "/")


def _uses(argument: _Argument, home: str) -> Iterator[PathUse]:
    role, path = argument
    if role == "patch":
        yield from Patch()({"patch": path})
    elif role in _USES:
        # A tool that takes a path may not know URLs, so for it both meanings count.
        literal = None if role == "guess" and "://" in path else with_home(path, home)
        for meaning in filter(None, (literal, _path_of_url(path))):
            yield from (_USES[role]._replace(path=each) for each in both_readings(meaning))


def _as_shell(argument: _Argument) -> str:
    """Text that is typed into a process is for Python's prompt, if it isn't for a shell."""
    if argument.role == "typed" and parse(argument.value, Budget(TOKENS)).problems:
        return shlex.join(["python3", "-c", argument.value])
    return argument.value
