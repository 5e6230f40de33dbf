"""A client's table of tools: from a tool's name and input to a `Call`.

Nothing here looks at the disk or the environment, so that a recorded call is read as a live one is.
"""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from permgate.clients.call import Call
from permgate.clients.payload import Json, table, text, texts
from permgate.clients.spelling import Spelling, both_readings
from permgate.results import ITSELF, SHALLOW, WHOLE, Kind, PathUse, Reach

FileTool = Callable[[Json], Iterable[PathUse]]
"""From a tool's input to what it does, with the paths as the model wrote them."""

_PLAIN_FIELDS = frozenset(
    """command cmd description timeout timeout_ms initial_wait block_until_ms run_in_background is_background
    persistent mode shellId""".split()  # noqa: SIM905
)
"""Any other field of a shell call may ask for more than to run it, as `dangerouslyDisableSandbox` does."""


class Shell(NamedTuple):
    directories: tuple[str, ...] = ()
    """The fields that may name where the command starts."""
    instead: str = ""
    """A field with which the tool does something other than run a command."""


class Toolbox:
    def __init__(
        self,
        tools: Mapping[str, Shell | FileTool],
        *,
        aliases: Mapping[str, Shell | FileTool] = {},
        spelling: Spelling = lambda path, cwd, home: both_readings(path),
        mcp: str = "mcp__.*",
        doing_more: tuple[str, ...] = (),
    ) -> None:
        """The first tool is the usual shell. `aliases` are the tools of older versions, and other names.

        `mcp` is a pattern for the names of MCP tools. The tools in `doing_more` do more than use their paths.
        """
        self.mcp, self._doing_more = mcp, doing_more
        self._tools, self._spelling = {**tools, **aliases}, spelling
        self.current, self.names = tuple(tools), tuple(self._tools)
        self.shell = self.current[0]

    @property
    def watched(self) -> tuple[str, ...]:
        """The tools that a hook should see. The last is a made-up one, which stands for all MCP tools."""
        return (*self.current, self.mcp.replace(".*", "server__tool"))

    def is_mcp(self, name: str) -> bool:
        return name not in self._tools and re.fullmatch(self.mcp, name[:500]) is not None

    def is_shell(self, name: str) -> bool:
        return isinstance(self._tools.get(name), Shell)

    def call(
        self,
        name: str,
        arguments: object,
        *,
        root: str,
        cwd: str,
        home: str,
        id: str = "",
        shell: str = "bash",
    ) -> Call | None:
        """Give None if the call names no path. Raises `PermgateError` if its input is malformed."""
        tool = self._tools.get(name)
        if tool is None:
            return None
        # A tool that takes a patch may be given the bare text.
        is_bare = isinstance(arguments, str) and isinstance(tool, Patch)
        fields = {"patch": arguments} if is_bare else table({"tool_input": arguments}, "tool_input")
        if isinstance(tool, Shell):
            if tool.instead in fields and fields.get("command") is None:
                return None
            for below in texts(fields, *tool.directories)[:1]:
                cwd = os.path.normpath(os.path.join(cwd, below))
            is_plain = asks_for_no_more(fields, tool.directories)
            return Call(name, text(fields, "command"), root, cwd, (), shell, id, is_approvable=is_plain)
        uses = [
            use._replace(path=path) for use in tool(fields) for path in self._spelling(use.path, cwd, home)
        ]
        call = Call(name, None, root, cwd, tuple(dict.fromkeys(uses)), shell, id)
        return call._replace(is_approvable=name not in self._doing_more) if uses else None


def asks_for_no_more(fields: Json, directories: tuple[str, ...]) -> bool:
    """Say whether a shell call only runs its command. `directories` are the fields that say where."""
    return all(key in directories or not fields[key] for key in fields.keys() - _PLAIN_FIELDS)


def _required(arguments: Json, fields: tuple[str, ...]) -> list[str]:
    return texts(arguments, *fields) or [text(arguments, fields[0])]


def _using(fields: tuple[str, ...], kind: Kind, reach: Reach = ITSELF, removes: bool = False) -> FileTool:
    return lambda arguments: [PathUse(path, kind, removes, reach) for path in _required(arguments, fields)]


def reads(*fields: str) -> FileTool:
    return _using(fields, Kind.READ)


def writes(*fields: str) -> FileTool:
    return _using(fields, Kind.WRITE)


def deletes(*fields: str) -> FileTool:
    return _using(fields, Kind.WRITE, WHOLE, removes=True)


def may_use(field: str, kind: Kind) -> FileTool:
    """A tool whose path is optional."""
    return lambda arguments: [PathUse(path, kind, reach=ITSELF) for path in texts(arguments, field)]


def lists(*fields: str, reach: Reach = SHALLOW) -> FileTool:
    """A tool that looks at names in a directory, by default the current one."""
    return lambda arguments: [
        PathUse(path, Kind.READ, reach=reach) for path in texts(arguments, *fields) or ["."]
    ]


def views_or_edits(arguments: Json) -> Iterable[PathUse]:
    """The `str_replace_editor` that Anthropic's models know."""
    return (reads if arguments.get("command") == "view" else writes)("path")(arguments)


class Patch:
    """A tool that takes a patch in Codex's format."""

    def __init__(self, *fields: str) -> None:
        self._fields = (*fields, "patch")

    def __call__(self, arguments: Json) -> Iterable[PathUse]:
        from permgate.programs.codex_patch import patched_files

        return [
            PathUse(file.path, Kind.WRITE, file.is_removed, ITSELF)
            for patch in _required(arguments, self._fields)
            for file in patched_files(patch)
        ]
