"""Gemini CLI: messages that hold their calls and results, in one document or rewritten line by line."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from permgate.clients.gemini.tools import TOOLS
from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    absolute,
    absolutes,
    moment,
    passages,
    root_with_hash,
    strings,
    table,
    tables,
    text,
)
from permgate.clients.history.model import Ending, Outcome, TitleRank
from permgate.clients.history.outputs import exit_code_in
from permgate.clients.history.side_files import side_record, side_text

_WORKSPACE = re.compile(
    r"(?:\*\*Workspace Directories:\*\*|working in the following directories:)((?:\n +- .+)+)"
    r"|currently working in the directory: (.+)"
)
EXIT_NOTICE = re.compile(r"^Exit Code: (-?\d{1,9})", re.MULTILINE)
_REFUSAL = re.compile(
    r"Tool execution (?:blocked|denied|for )|Agent execution stopped|\[Operation Cancelled\]"
    r"|Command (?:rejected|substitution|is not allowed|.* is blocked|.* not in the (?:list of )?allowed)"
    r"|Path not in workspace|.* (?:workspace|allowed) director"
)
# Paths may hold blanks, so each is taken up to the end of its line, and cut back word by word.
_PATH = re.compile(r"""(?<![\w.])(?=(/[^/\s][^\n"'`]{0,250}))""")
_PATH_END = re.compile(r"[\s:;,)\]]|\.(?!\w)|$")
_MOST_GUESSES = 50_000


class GeminiReader(FormatReader):
    client = "gemini"
    tools = TOOLS

    def reset(self) -> None:
        self._guesses_left = _MOST_GUESSES

    @staticmethod
    def recognises(record: Record) -> bool:
        is_header = "sessionId" in record and ("projectHash" in record or "messages" in record)
        is_header = is_header and not any("role" in message for message in tables(record, "messages")[:1])
        return is_header or record.get("type") == "gemini"

    def ends_before(self, record: Record) -> bool:
        return "projectHash" in record and record.get("sessionId") != self.transcript.session

    def wants(self, line: str) -> bool:
        return '"toolCalls"' in line or '"$set"' in line or not (self.transcript.title and self.root)

    def feed(self, record: Record) -> None:
        if "sessionId" in record and not self.transcript.session:
            self._take_header(record)
        state = table(record, "$set") or record
        self.offer_title(text(state, "summary"), TitleRank.GENERATED)
        self.transcript.note_time(moment(state, "lastUpdated"))
        self._take_workspace(strings(state, "directories"))
        for message in tables(state, "messages") or [record]:
            self._take_message(message)

    def _take_header(self, header: Record) -> None:
        transcript = self.transcript
        transcript.session = text(header, "sessionId")
        transcript.root_hash = text(header, "projectHash")
        transcript.started = moment(header, "startTime")
        folder = os.path.dirname(self.path)
        if header.get("kind") == "subagent":
            transcript.subagent = transcript.session
            if os.path.basename(os.path.dirname(folder)) == "chats":
                folder, transcript.session = os.path.split(folder)
        if not transcript.subagent:
            transcript.companions += filter(None, [os.path.basename(transcript.session).strip(".")])
        if folder:
            self.set_cwd(_recorded_root(os.path.dirname(folder), transcript.root_hash))

    def _take_workspace(self, directories: list[str]) -> None:
        """Take the workspace's directories. The first is the root."""
        if workspace := absolutes(directories):
            self.set_cwd(self.root or root_with_hash(self.transcript.root_hash, workspace) or workspace[0])
            self.transcript.directories = tuple(path for path in workspace if path != self.root)

    def _take_message(self, message: Record) -> None:
        if message.get("type") == "user" and not self.transcript.title:
            said = passages(message, "content")
            self.take_user_text(said)
            if not self.transcript.has_conversation and (workspace := _WORKSPACE.search("\n".join(said))):
                self._take_workspace(
                    [row.strip().removeprefix("- ") for row in (workspace[1] or workspace[2]).split("\n")]
                )
        if not self.root and self.transcript.root_hash:
            # Early versions record only the root's hash, so try each path that the message mentions.
            guesses = list(islice(_paths_in(message), self._guesses_left))
            self._guesses_left -= len(guesses)
            self.set_cwd(root_with_hash(self.transcript.root_hash, guesses))
        for request in tables(message, "toolCalls"):
            self.transcript.has_conversation = True
            if subagent := text(request, "agentId"):
                self.transcript.spawned[subagent] = text(request, "id")
            self._take_call(request, message)

    def _take_call(self, request: Record, message: Record) -> None:
        call_id = text(request, "id") or self.line_id
        call = self.tool_call(call_id, text(request, "name"), request.get("args"))
        if call is None:
            return
        stamp, time = text(message, "id") + text(message, "timestamp"), moment(request) or moment(message)
        responses = [table(part, "functionResponse", "response") for part in tables(request, "result")]
        output = "\n".join(text(response, "output") + text(response, "error") for response in responses)
        ending = _ending(text(request, "status"), output, is_shell=call.command is not None)
        recorded, earlier = self.as_recorded(call, time, stamp), self.find(call_id)
        if earlier is None or (earlier.stamp != stamp and earlier.call != call):
            earlier = self.add(recorded)
        elif ending is not Outcome.UNKNOWN:
            # The client writes a message again when a call in it ends, and the later version counts.
            earlier.call, earlier.line, earlier.time = call, recorded.line, time
            earlier.outcome = Outcome.UNKNOWN
        self.set_result(earlier, ending, output.replace("Output: ", "\n", 1))


def _paths_in(message: Record) -> Iterator[str]:
    """Give all that could be an absolute path in what was said, asked for or printed."""
    values: list[object] = [message]
    while values:
        value = values.pop()
        if isinstance(value, str):
            yield from (
                rest[: end.start()]
                for rest in _PATH.findall(value[:8192])
                for end in _PATH_END.finditer(rest)
            )
        elif isinstance(value, dict | list):
            values += reversed(value.values() if isinstance(value, dict) else value)


def _recorded_root(project_folder: str, root_hash: str) -> str:
    """Look in the two files beside the transcripts where the client notes a project's root."""
    if root := absolute(side_text(os.path.join(project_folder, ".project_root"))):
        return root
    client_home = os.path.dirname(os.path.dirname(project_folder))
    names = table(side_record(os.path.join(client_home, "projects.json")), "projects")
    named = (path for path, name in names.items() if name == os.path.basename(project_folder))
    return absolute(root_with_hash(root_hash, names) or next(named, ""))


def _ending(status: str, output: str, *, is_shell: bool) -> Ending:
    # The client's own line comes last, after whatever the command printed.
    code = exit_code_in(output[-400:], EXIT_NOTICE) if is_shell else None
    if status == "success":
        return Outcome.RAN if code is None else code
    if status not in ("error", "cancelled"):
        return Outcome.UNKNOWN
    if code is not None or "before it could complete" in output:
        return Outcome.FAILED
    # A command that started has the status "success". So if no cause is recorded, it was most likely stopped.
    is_stopped = status == "cancelled" or (is_shell and not re.search(r"\w", output))
    return Outcome.REFUSED if is_stopped or _REFUSAL.match(output[:400]) else Outcome.FAILED


HISTORY = History(
    (GeminiReader,),
    stores=("tmp",),
    in_project="chats",
    documents=("session-*.json",),
    side_files=("logs.json", "projects.json"),
    time_of=lambda record: moment(record) or moment(table(record, "$set") or record, "lastUpdated"),
)
