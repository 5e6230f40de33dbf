"""mini-swe-agent: a list of messages. Each command runs in a new shell, in the configured directory."""

import re
from collections import deque

from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    moment,
    prose,
    table,
    tables,
    text,
    whole_number,
)
from permgate.clients.history.model import Outcome, RecordedCall, TitleRank
from permgate.transcripts.formats.harness import HarnessReader

_FENCE = re.compile(r"```(?:bash|mswea_bash_command)[^\S\n]*\n(.*?)(\n```|\Z)", re.DOTALL)
_REFUSAL = re.compile(r"Commands? not executed|action was not executed")


def fenced_commands(answer: str) -> list[str]:
    """Give an answer's one command. An answer with several is rejected, and runs nothing."""
    commands = [command.strip() for command, closer in _FENCE.findall(answer) if closer]
    return commands if len(commands) == 1 else []


class MiniSweAgentReader(HarnessReader):
    client = "mini-swe-agent"

    @staticmethod
    def recognises(record: Record) -> bool:
        return text(record, "trajectory_format").startswith("mini-swe-agent") or "mini_version" in table(
            record, "info"
        )

    def feed(self, record: Record) -> None:
        self.begin_session("")
        self.set_cwd_from(table(record, "info", "config", "environment"))
        self.offer_title(text(record, "instance_id"), TitleRank.GENERATED)
        unanswered: deque[RecordedCall | None] = deque()
        for message in tables(record, "messages"):
            extra = table(message, "extra")
            if message.get("role") == "assistant" or "actions" in extra:
                unanswered = deque(self._take_action(action, extra) for action in _actions(message, extra))
            elif unanswered:
                self._take_answer(unanswered.popleft(), message, extra)
            elif message.get("role") == "user":
                self.take_user_text([prose(message, "content")])

    def _take_action(self, action: Record, extra: Record) -> RecordedCall | None:
        return self.take(
            self.shell_call(text(action, "tool_call_id"), "bash", action.get("command")), moment(extra)
        )

    def _take_answer(self, recorded: RecordedCall | None, message: Record, extra: Record) -> None:
        output, code = prose(message, "content") or text(message, "output"), whole_number(extra, "returncode")
        if _REFUSAL.match(text(extra, "exception_info") or output):
            self.set_result(recorded, Outcome.REFUSED)
        elif code is None:
            self.take_result(recorded, output)
        else:
            self.set_result(recorded, code, output)


def _actions(message: Record, extra: Record) -> list[Record]:
    if "actions" in extra:
        return tables(extra, "actions")
    return [{"command": command} for command in fenced_commands(prose(message, "content"))]


HISTORY = History((MiniSweAgentReader,))
