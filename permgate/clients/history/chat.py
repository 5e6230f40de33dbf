"""Messages in the shape of Anthropic's and OpenAI's APIs, which many harnesses keep as they are."""

import re
from typing import ClassVar

from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.lenient import (
    Record,
    embedded,
    first_text,
    passages,
    prose,
    record_in,
    table,
    tables,
    text,
    whole_number,
)
from permgate.clients.history.model import Outcome, RecordedCall
from permgate.clients.history.outputs import exit_code_in


class ChatReader(FormatReader):
    exit_notice: ClassVar[re.Pattern[str]] = re.compile(
        r"(?:^<returncode>|^Error: Command failed \(exit code: |^\[Process exited with code "
        r"|^\[(?:The command completed|Command finished) with exit code )(\d{1,9})",
        re.MULTILINE,
    )
    """How harnesses put an exit code into a result's text."""

    def take_message(self, message: Record, time: float | None = None, stamp: str = "") -> None:
        role, kind = message.get("role"), message.get("type")
        if role == "user":
            self.take_user_text(passages(message, "content"))
        elif role in ("tool", "function") or kind == "function_call_output":
            call_id = first_text(message, "tool_call_id", "call_id")
            self.take_result(self.find(call_id), prose(message, "content") or prose(message, "output"))
        requests = [message] if kind == "function_call" else tables(message, "tool_calls")
        for request in requests or filter(None, [table(message, "function_call")]):
            function = table(request, "function") or request
            arguments = embedded(function, "arguments") or table(function, "args")
            call_id = first_text(request, "call_id", "id")
            self.take_tool_call(call_id, text(function, "name"), arguments, time, stamp)
        for block in tables(message, "content"):
            if block.get("type") == "tool_use":
                self.take_tool_call(text(block, "id"), text(block, "name"), block.get("input"), time, stamp)
            elif block.get("type") == "tool_result":
                outcome = Outcome.FAILED if block.get("is_error") else Outcome.RAN
                self.take_result(self.find(text(block, "tool_use_id")), prose(block, "content"), outcome)

    def take_result(
        self, recorded: RecordedCall | None, output: str, outcome: Outcome = Outcome.UNKNOWN
    ) -> None:
        """`outcome` comes from the result's fields. An exit code in its text takes precedence."""
        is_shell = recorded is not None and recorded.is_shell
        code = exit_code_in(output, self.exit_notice) if is_shell else None
        if is_shell and output.startswith(('{"output"', '{"stdout"')):
            fields = record_in(output)
            code, output = whole_number(fields, "exit_code"), text(fields, "output") + text(fields, "stdout")
        if code == 0 and outcome is Outcome.FAILED:
            code = None
        self.set_result(recorded, outcome if code is None else code, output)
