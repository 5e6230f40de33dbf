"""SWE-agent: steps that each type one action into a lasting shell. Its own tools are commands there too."""

import re
import shlex

from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    absolute,
    directory_in,
    embedded,
    prose,
    table,
    tables,
    text,
)
from permgate.clients.history.model import Outcome, RecordedCall
from permgate.transcripts.formats.harness import HarnessReader

_FILE_TOOLS = {
    "open": ("read", 1),
    "filemap": ("read", 1),
    "view_image": ("read", 1),
    "search_file": ("read", 2),
    "search_dir": ("grep", 2),
    "find_file": ("glob", 2),
    "create": ("write", 1),
    "str_replace_editor": ("str_replace_editor", 2),
}
"""For each file tool, the usual name of such a tool, and the position of the path among its words."""
_EDITS = ("edit", "insert", "append")
_PATHLESS = re.compile(r"goto|scroll_(?:up|down)|set_cursors|submit|skip|exit_\w+|")
_PROMPT = re.compile(r"^\(Current directory: (/.*)\)$", re.MULTILINE)


class ActionReader(HarnessReader):
    """Reads SWE-agent's actions, in its own trajectories or in another format's."""

    def take_action(
        self, call_id: str, action: str, tool: str = "", open_file: str = ""
    ) -> RecordedCall | None:
        """`tool` is the function that the model called, if it called one."""
        words = _first_words(action)
        is_chain = bool({"&&", "||", ";", "|"} & set(words)) and words[0] not in (
            *_EDITS,
            "str_replace_editor",
        )
        name = tool or ("bash" if is_chain else "".join(words[:1]))
        if name in _FILE_TOOLS or name in _EDITS:
            usual, position = _FILE_TOOLS.get(name, ("write", len(words)))
            path = "".join(words[position : position + 1]) or (
                "." if usual in ("grep", "glob") else open_file
            )
            call = path and self.tool_call(call_id, usual, {"path": path, "command": "".join(words[1:2])})
            return self.take(call._replace(tool=name) if call else None)
        if _PATHLESS.fullmatch(name) or tool not in ("", "bash"):
            return None
        recorded = self.take(self.shell_call(call_id, "bash", action.strip()))
        if recorded:
            recorded.terminal, recorded.cwd_is_recorded = "main", False
        return recorded


def _first_words(action: str) -> list[str]:
    first_line = action.strip().partition("\n")[0][:2000]
    try:
        return shlex.split(first_line)
    except ValueError:
        return first_line.split()  # A quoted argument goes on over the next lines.


class SweAgentReader(ActionReader):
    client = "swe-agent"

    @staticmethod
    def recognises(record: Record) -> bool:
        steps = [*tables(record, "trajectory")[:1], *tables(record, "history")[:1]]
        return any(
            {"action", "observation"} <= set(step) or {"role", "agent"} <= set(step) for step in steps
        ) or ("trajectory" in record and "history" in record)

    def feed(self, record: Record) -> None:
        for attempt in tables(record, "attempts") or [record]:
            self.begin_session("")
            history = [entry for entry in tables(attempt, "history") if not entry.get("is_demo")]
            answers = [entry for entry in history if entry.get("role") == "assistant"]
            steps = tables(attempt, "trajectory") or answers
            self.set_cwd(_start(attempt, history, steps))
            self.take_user_text(
                [prose(entry, "content") for entry in history if entry.get("role") == "user"][:1]
            )
            self._take_steps(steps, answers)

    def _take_steps(self, steps: list[Record], answers: list[Record]) -> None:
        requests: dict[str, list[Record]] = {}
        for answer in reversed(answers):
            for request in tables(answer, "tool_calls")[:1]:
                command = text(embedded(table(request, "function"), "arguments"), "command")
                requests.setdefault((text(answer, "action") or command).strip(), []).append(request)
        state: Record = {"working_dir": self.cwd}
        for step in steps:
            # Old versions record the state before the action, as JSON text. Later ones record it after.
            state = embedded(step, "state") if text(step, "state") else state
            cwd, action = directory_in(state, "working_dir"), text(step, "action")
            self.set_cwd(cwd)
            request = (requests.get(action.strip()) or [{}]).pop()
            tool, open_file = text(table(request, "function"), "name"), directory_in(state, "open_file")
            if recorded := self.take_action(text(request, "id"), action, tool, open_file):
                recorded.cwd_is_recorded = bool(cwd)
                self.set_result(recorded, Outcome.UNKNOWN, text(step, "observation"))
            state = embedded(step, "state")


def _start(run: Record, history: list[Record], steps: list[Record]) -> str:
    """Give the directory of the first action. Repositories are put at the top of the file system."""
    if name := text(table(table(embedded(run, "replay_config"), "env"), "repo"), "repo_name"):
        return absolute(f"/{name}")
    task = next((prose(entry, "content") for entry in history if entry.get("role") == "user"), "")
    if prompts := _PROMPT.findall(task):
        return absolute(prompts[-1])
    first = next(iter(steps), {})
    cwd = absolute(text(embedded(first, "state"), "working_dir"))
    has_moved = table(first, "state") and _first_words(text(first, "action"))[:1] == ["cd"]
    return "/".join(cwd.split("/")[:2]) if has_moved else cwd


HISTORY = History((SweAgentReader,))
