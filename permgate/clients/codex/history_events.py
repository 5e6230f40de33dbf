"""What `codex exec --json` prints: each item as it starts and as it ends, with no directory or time."""

import re
import shlex

from permgate.clients.call import Call
from permgate.clients.codex.tools import TOOLS
from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.lenient import (
    Record,
    table,
    tables,
    text,
    whole_number,
)
from permgate.clients.history.model import Ending, Outcome
from permgate.results import ITSELF, Kind, PathUse

_QUOTED = re.compile(r"""'[^']*+'|\\.|(?P<double>"(?:[^"\\]|\\.)*+")""", re.DOTALL)
_OUTCOMES = {"completed": Outcome.RAN, "failed": Outcome.FAILED, "declined": Outcome.REFUSED}


def item_ending(item: Record) -> Ending:
    code, outcome = whole_number(item, "exit_code"), _OUTCOMES.get(text(item, "status"))
    if outcome is Outcome.REFUSED or code is None or (code == 0 and outcome is Outcome.FAILED):
        return outcome or Outcome.RAN
    return code


def file_change(path: str, *, is_removed: bool) -> PathUse:
    return PathUse(path, Kind.WRITE, is_removed, ITSELF)


def mcp_name(item: Record) -> str:
    """Name an MCP tool as the hook is given it."""
    return f"mcp__{text(item, 'server')}__{text(item, 'tool')}".replace("-", "_")


class CodexEventReader(FormatReader):
    client = "codex"
    tools = TOOLS

    def reset(self) -> None:
        self._running: set[str] = set()

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        return kind == "thread.started" or (kind in ("item.started", "item.completed") and "item" in record)

    def feed(self, record: Record) -> None:
        kind, item = record.get("type"), table(record, "item")
        if kind == "thread.started":
            # A resumed thread counts its items from the start again.
            self._running.clear()
            if text(record, "thread_id") != self.transcript.session:
                self.begin_session(text(record, "thread_id"))
        elif not self.transcript.session:
            self.begin_session("")
        item_id = text(item, "id")
        if item and item_id not in self._running and self.take(self._call(item_id, item)):
            self._running.add(item_id)
        if kind == "item.completed" and item_id in self._running:
            self._running.remove(item_id)
            self.set_result(self.find(item_id), item_ending(item), text(item, "aggregated_output"))

    def _call(self, item_id: str, item: Record) -> Call | None:
        self.transcript.has_conversation = True
        kind = item.get("type", item.get("item_type"))
        if kind == "command_execution":
            return self.shell_call(
                item_id, "exec_command", _script_words(text(item, "command")) or item.get("command")
            )
        if kind == "mcp_tool_call":
            return self.tool_call(item_id, mcp_name(item), item.get("arguments"))
        changes = tables(item, "changes") if kind == "file_change" else []
        uses = tuple(
            file_change(text(each, "path"), is_removed=each.get("kind") == "delete") for each in changes
        )
        return Call("apply_patch", None, "", "", uses, id=item_id) if uses else None


def _script_words(line: str) -> list[str]:
    """Split `SHELL -lc SCRIPT`. In double quotes, `shlex` alone would keep the backslash before a `$`."""

    def mended(quoted: re.Match[str]) -> str:
        return re.sub(r"(\\\\)|\\([$`])", r"\1\2", quoted[0]) if quoted["double"] else quoted[0]

    try:
        words = shlex.split(_QUOTED.sub(mended, line))
    except ValueError:
        return []
    return words if words[1:2] in (["-c"], ["-lc"], ["-Command"], ["-NoProfile"]) else []
