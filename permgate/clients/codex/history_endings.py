"""How a Codex call ended, told from the text that the model got back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from permgate.clients.history.model import Ending, Outcome, RecordedCall

_EXIT_STATUS = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})", re.MULTILINE)
_JSON_EXIT_STATUS = re.compile(r'(?<!\\)"exit_code": ?(-?\d{1,9})')
# Only the first line counts, since an error may go on to quote a file. Codex also says `Rejected` of a
# process that couldn't be started.
_REFUSAL = re.compile(
    r"\s*+.*?(?:blocked by (?:PreToolUse hook|policy)|rejected by user|(?:command|patch) rejected"
    r"|reject command|Rejected\((?!\W*Failed to ))"
)
_FAILURE = re.compile(
    r"Script failed|aborted|failed |\w+ (?:verification )?failed|execution error|command timed out|unable to "
)


@dataclass
class PendingScript:
    """The calls that were read from a script's text, and that no event has reported so far."""

    shell_calls: list[RecordedCall]
    file_calls: list[RecordedCall]
    unreadable: int
    """How many more shell calls it makes, with a command that is built at run time."""
    line: int
    output: str | None = None


def direct_ending(output: str) -> Ending:
    """Give the ending of a call that the model made directly, and not from a script."""
    if output.startswith("{") and (status := _JSON_EXIT_STATUS.search(output[-200:])):
        return int(status[1])
    # What follows "Output:" is the command's own, and may say anything.
    heading = output[:2000].partition("\nOutput:")[0]
    if status := _EXIT_STATUS.search(heading):
        return int(status[1])
    if _REFUSAL.match(heading):
        return Outcome.REFUSED
    return Outcome.FAILED if _FAILURE.match(heading) else Outcome.RAN


def without_bulk(output: str) -> str:
    """Keep, of a script's output, its heading, the exit statuses that it printed and its error."""
    statuses = [match[0] for match in _JSON_EXIT_STATUS.finditer(output)]
    return "\n".join([output[:16], *statuses, "".join(output.rpartition("Script error:")[1:])[:2000]])


def _thrown(output: str) -> Outcome:
    return Outcome.REFUSED if _REFUSAL.match(output.partition("Script error:")[2]) else Outcome.FAILED


def file_call_ending(script: PendingScript) -> Outcome:
    if script.output is not None and not script.output.startswith("Script failed"):
        return Outcome.RAN
    is_alone = len(script.file_calls) == 1 and not script.shell_calls
    return _thrown(script.output) if script.output and is_alone else Outcome.UNKNOWN


def script_endings(script: PendingScript, has_command_events: bool) -> Sequence[Ending]:
    """Give the outcomes of a script's calls. A refusal throws, so the calls after it were never made."""
    count = len(script.shell_calls)
    if script.output is None:
        return [Outcome.UNKNOWN] * count
    printed = [] if has_command_events else list(map(int, _JSON_EXIT_STATUS.findall(script.output)))
    if script.output.startswith("Script failed"):
        last = _thrown(script.output)
        if has_command_events or count == 1:
            return [last]
        # Without a status for each earlier call, there is no telling which one threw.
        known: list[Ending] = [*printed[: count - 1], last] if printed else []
        return known + [Outcome.UNKNOWN] * (count - len(known))
    if len(printed) == count:
        return printed
    return [Outcome.UNKNOWN if has_command_events else Outcome.RAN] * count
