"""Inspect's logs: one document or a zip, with a session for each sample. No directory is recorded."""

import json
import re
import shlex
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator

from permgate.clients.history.layout import LONGEST_DOCUMENT, Container, History, TooLong
from permgate.clients.history.lenient import (
    Record,
    first_text,
    moment,
    passages,
    prose,
    table,
    tables,
    text,
    whole_number,
)
from permgate.clients.history.model import Outcome, RecordedCall, TitleRank
from permgate.transcripts.formats.harness import HarnessReader

_HEADERS = ("header.json", "_journal/start.json")
# A large sample is a folder, with its lists cut into members that are named after their first index.
_MEMBER = re.compile(
    r"samples/(.*)_epoch_(\d+)(?:/(messages|events|attachments)/(\d{1,9}))?\.json", re.DOTALL
)


class InspectReader(HarnessReader):
    client = "inspect"

    @staticmethod
    def recognises(record: Record) -> bool:
        return "task" in table(record, "eval")

    def feed(self, record: Record) -> None:
        if self.recognises(record) and "samples" not in record:
            self.transcript.skip("file", "an Inspect log that holds no samples")
        for sample in tables(record, "samples"):
            self._take_sample(sample, table(record, "eval"))
        if damage := text(record, "damage"):
            self.transcript.skip("file", damage)

    def _take_sample(self, sample: Record, task: Record) -> None:
        run, name = (
            first_text(task, "eval_id", "task_id"),
            f"{sample.get('id')}_epoch_{sample.get('epoch')}",
        )
        self.begin_session(f"{run or self.transcript.file}/{name}")
        self.offer_title(f"{text(task, 'task')}: {sample.get('id')}", TitleRank.GENERATED)
        attachments, messages = table(sample, "attachments"), tables(sample, "messages")
        # Events also hold the calls of subagents and of compacted turns. With Inspect's bridge to
        # another harness there are only messages. So a message's call counts only if no event has it.
        in_events: Counter[str] = Counter()
        exit_codes = _exit_codes(sample)
        for event in _events(sample, "tool"):
            in_events[text(event, "id")] += 1
            recorded = self._take_request(event, attachments)
            self._take_answer(recorded, event, prose(event, "result"))
            codes = exit_codes.get(shlex.quote(recorded.call.command or "")) if recorded else None
            if codes and not event.get("error"):
                self.set_result(recorded, codes.pop(0))
        for message in messages:
            for request in tables(message, "tool_calls"):
                in_events[text(request, "id")] -= 1
                if in_events[text(request, "id")] < 0:
                    self._take_request(request, attachments)
            if message.get("role") == "tool":
                self._take_answer(
                    self.find(text(message, "tool_call_id")), message, prose(message, "content")
                )
            elif message.get("role") == "user":
                self.take_user_text(passages(message, "content"))

    def _take_request(self, request: Record, attachments: Record) -> RecordedCall | None:
        arguments = _attached(table(request, "arguments"), attachments)
        return self.take_tool_call(text(request, "id"), text(request, "function"), arguments, moment(request))

    def _take_answer(self, recorded: RecordedCall | None, result: Record, output: str) -> None:
        """A failing command is no error to Inspect, so only a file tool's result shows that it worked."""
        outcome = Outcome.RAN if recorded and not recorded.is_shell else Outcome.UNKNOWN
        if error := table(result, "error"):
            outcome = Outcome.REFUSED if error.get("type") == "approval" else Outcome.FAILED
        self.take_result(recorded, output, outcome)


def _attached(record: Record, attachments: Record) -> Record:
    """Put each long text in the place of its reference."""
    return {
        key: attachments.get(value.removeprefix("attachment://"))
        if type(value) is str and value.startswith("attachment://")
        else value
        for key, value in record.items()
    }


def _exit_codes(sample: Record) -> dict[str, list[int]]:
    """Give, by each quoted script that the sandbox ran with `-c`, its exit codes in order."""
    codes: dict[str, list[int]] = {}
    for event in _events(sample, "sandbox"):
        if (code := whole_number(event, "result")) is not None:
            line = text(_attached(event, table(sample, "attachments")), "cmd")
            codes.setdefault(line.partition(" -c ")[2], []).append(code)
    return codes


def _events(sample: Record, kind: str) -> Iterator[Record]:
    waiting = tables(sample, "events")[::-1]
    while waiting:
        event = waiting.pop()
        waiting += reversed(tables(event, "events"))
        if event.get("event") == kind:
            yield event


def _unzipped(path: str, opening: bool) -> Iterator[Record]:
    """Give the log as documents of one sample each."""
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    faults = (
        zipfile.BadZipFile,
        zlib.error,
        ZstdError,
        EOFError,
        NotImplementedError,
        RuntimeError,
        ValueError,
    )

    def member(name: str) -> object:
        # The size that the archive states is where reading a member ends.
        if archive.getinfo(name).file_size > LONGEST_DOCUMENT:
            raise TooLong(name, LONGEST_DOCUMENT)
        with archive.open(name) as stream:
            return json.loads(stream.read(LONGEST_DOCUMENT))

    try:
        with zipfile.ZipFile(path) as archive:
            names = dict.fromkeys(archive.namelist())
            header = next((member(name) for name in _HEADERS if name in names), None)
            if type(header) is not dict:
                return
            samples: dict[tuple[str, str], list[re.Match[str]]] = {}
            for match in filter(None, map(_MEMBER.fullmatch, names)):
                samples.setdefault((match[1], match[2]), []).append(match)
            if not samples:
                yield header
            for (sample_id, epoch), members in samples.items():
                log: Record = {"eval": header.get("eval"), "samples": []}
                try:
                    log["samples"].append({"id": sample_id, "epoch": epoch} | _assembled(members, member))
                except (OSError, *faults) as error:
                    log["damage"] = f"a sample can't be read: {error}"
                yield log
    except faults as error:
        raise OSError(str(error)) from error


def _assembled(members: list[re.Match[str]], member: Callable[[str], object]) -> Record:
    sample: Record = {"messages": [], "events": [], "attachments": {}}
    for match in sorted(members, key=lambda match: int(match[4] or 0)):
        part, content = match[3], member(match[0])
        if part is None and type(content) is dict:
            return content
        if part is None or type(content) is not list:
            raise ValueError(f"{match[0]} isn't the JSON that it should be")
        if part == "attachments":
            sample[part] |= {str(index): each for index, each in enumerate(content, int(match[4]))}
        else:
            sample[part] += content
    return sample


HISTORY = History(
    (InspectReader,), side_files=("listing.json", "eval-set.json"), container=Container(b"PK\3\4", _unzipped)
)
