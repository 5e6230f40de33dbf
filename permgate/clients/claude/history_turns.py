"""Work out where each call of a Claude Code turn started.

Every call record of a turn carries the directory from before the turn. The client runs neighbouring
calls that look read-only at once, from one directory, and any other call alone, from wherever the
calls before it left the shell.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from permgate.analyzer import analyze_in
from permgate.clients.claude.tools import TOOLS
from permgate.clients.history.model import RecordedCall
from permgate.paths import Resolver
from permgate.results import Kind

_READING_TOOLS = re.compile("Agent|Glob|Grep|LS|Read|Task|WebFetch|WebSearch")
_READING_COMMANDS = re.compile(
    r"(?:\[|basename|cat|cd|cmp|comm|cut|date|df|diff|dirname|du|echo|false|file|find|grep|head|id|jq|ls|nl"
    r"|printf|pwd|readlink|realpath|rg|sed|sleep|sort|stat|tail|test|tr|tree|true|uname|uniq|wc|which|whoami"
    r"|git (?:blame|branch|diff|log|ls-files|rev-parse|show|status))(?: |$)"
)


@dataclass(slots=True)
class ToolUse:
    """One `tool_use` block of a turn, with where its result stands and where it left the shell."""

    id: str
    tool: str
    line: int
    recorded_cwd: str
    recorded: RecordedCall | None = None
    """None for a tool that names no path."""
    result_line: int = 0
    result_cwd: str = ""

    def start_in(self, shell_directory: str) -> None:
        """Only the client's own tools follow its shell."""
        if self.recorded is not None and self.tool in TOOLS.names:
            self.recorded.start_in(shell_directory)


def starting_directories(turn: list[ToolUse], ran_alone: Container[str]) -> Iterator[tuple[ToolUse, str]]:
    """Give each call with its directory, or nothing for a turn in which the shell never moved."""
    cwd = turn[0].recorded_cwd
    if len(turn) == 1 or all(tool_use.result_cwd in ("", cwd) for tool_use in turn):
        return
    batch: list[ToolUse] = []
    for tool_use in turn:
        if batch and not _joins(batch, tool_use, ran_alone):
            cwd = max(batch, key=lambda done: done.result_line).result_cwd or cwd
            batch = []
        batch.append(tool_use)
        yield tool_use, cwd


def _joins(batch: list[ToolUse], tool_use: ToolUse, ran_alone: Container[str]) -> bool:
    """Say whether `tool_use` ran at the same time as the calls in `batch`."""
    last_result = max(other.result_line for other in batch)
    if 0 < tool_use.result_line < last_result:
        return True
    if 0 < last_result < tool_use.line:
        return False
    return all(other.id not in ran_alone and _looks_read_only(other) for other in (batch[-1], tool_use))


def _looks_read_only(tool_use: ToolUse) -> bool:
    command = tool_use.recorded.call.command if tool_use.recorded and tool_use.tool == "Bash" else None
    if command is None:
        return bool(_READING_TOOLS.fullmatch(tool_use.tool))
    if "$" in command or "`" in command:
        return False
    analysis = analyze_in(command, "/project", "/project", {}, Resolver())
    if any(access.kind is Kind.WRITE and access.paths != ("/dev/null",) for access in analysis.accesses):
        return False
    argvs = [command.argv for command in analysis.commands if command.argv]
    # The client distrusts git after a `cd`, since another repository's settings may run programs.
    if {"cd", "git"} <= {argv[0] for argv in argvs}:
        return False
    return all(_READING_COMMANDS.match(" ".join(argv)) for argv in argvs)
