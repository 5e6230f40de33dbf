"""Codex: the model's requests, direct or in JavaScript, and in newer versions an event for each command."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from permgate.clients.call import Call
from permgate.clients.codex.history_events import CodexEventReader, file_change, item_ending
from permgate.clients.codex.tools import TOOLS
from permgate.clients.history.format_reader import FormatReader, dialect_of
from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    absolute,
    absolutes,
    directory,
    embedded,
    moment,
    passages,
    prose,
    record_in,
    strings,
    table,
    tables,
    text,
)
from permgate.clients.history.model import Outcome, RecordedCall, TitleRank
from permgate.clients.history.side_files import side_text
from permgate.paths import within

_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec")
_ENVELOPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_BARE_ITEMS = ("function_call", "function_call_output", "local_shell_call")
# Commands that the user typed, and text sent to a process that is already running.
_NOT_CALLS = ("user_shell", "unified_exec_interaction")
_RARE_RECORD = re.compile(
    r'"(?:session_meta|turn_context|thread_name_updated|local_shell_call|world_state|FileChange|ImageView)"|<cwd>|ctivity"'
)
_SESSIONS_FOLDER = re.compile(r"(.*)/(?:archived_)?sessions/")
_PROSE_CWD = re.compile(r"<environment_context>.*?(?:<cwd>|Current working directory: )([^<\n]+)", re.DOTALL)
_PROSE_SHELL = re.compile(r"<environment_context>.*?<shell>([^<\n]+)", re.DOTALL)
_EXIT_STATUS = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})", re.MULTILINE)
_JSON_EXIT_STATUS = re.compile(r'(?<!\\)"exit_code": ?(-?\d{1,9})')
_REFUSAL = re.compile(
    r"blocked by (?:PreToolUse hook|policy)|rejected by user|command rejected|Rejected\(|reject command"
)
_FAILURE = re.compile(
    r"Script failed|aborted|failed |\w+ failed|execution error|command timed out|unable to "
)


@dataclass
class _Script:
    calls: list[RecordedCall]
    """Read from its text, and not seen to run so far."""
    file_calls: list[RecordedCall]
    unreadable: int
    line: int
    output: str | None = None


class CodexReader(FormatReader):
    client = "codex"
    follows_login_shell = True
    tools = TOOLS

    def start(self) -> None:
        self._given: list[str] = []
        self._time: float | None = None
        self._first_own_ordinal = 0
        self._scripts: dict[str, _Script] = {}
        self._skipped_ids: set[str] = set()
        self._reports_executions = False

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        if kind is None:
            is_header = "instructions" in (table(record, "session") or record)
            return is_header or record.get("record_type") == "state"
        return (kind in _ENVELOPES and "payload" in record) or kind in _BARE_ITEMS

    @staticmethod
    def opens(record: Record) -> bool:
        return record.get("type") not in _BARE_ITEMS

    def is_over_at(self, record: Record) -> bool:
        known = (self.transcript.subagent, self.transcript.session, self.transcript.forked_from)
        return record.get("type") == "session_meta" and text(table(record, "payload"), "id") not in known

    def wants(self, line: str) -> bool:
        return (
            "call_id" in line
            or "CommandExecution" in line
            or not (self.transcript.title and self.root)
            or _RARE_RECORD.search(line, 0, 400) is not None
        )

    def feed(self, record: Record) -> None:
        ordinal = record.get("ordinal")
        if type(ordinal) is int and ordinal < self._first_own_ordinal:
            return  # A subagent's copy of its parent's history.
        self._time = moment(record) or self._time
        # The oldest files have no envelope, and open with a header that has no type.
        item = table(record, "payload") or record
        envelope, kind = record.get("type"), item.get("type")
        if envelope == "session_meta" or (envelope is None and "id" in record):
            self._take_header(item)
        elif envelope is None and "items" in record:
            self._take_header(table(record, "session"))
            for each in tables(record, "items"):
                self.feed(each)
        elif envelope == "turn_context":
            self._take_context(item)
        elif envelope == "world_state":
            local = table(table(table(table(item, "state"), "environments"), "environments"), "local")
            self.shell = dialect_of(text(local, "shell") or self.shell)
        elif kind == "message":
            self._take_message(item)
        elif kind == "user_message":
            self._hear_request([text(item, "message")])
        elif kind == "thread_name_updated":
            self.offer_title(text(item, "thread_name"), TitleRank.CUSTOM)
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            self._take_request(item)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            self._take_output(item)
        elif kind == "exec_command_end":
            self._take_execution(item, text(item, "call_id"))
        elif kind == "patch_apply_end":
            self._take_file_event(item, text(item, "call_id"))
        elif kind == "sub_agent_activity":
            self._take_spawn(item, text(item, "event_id"))
        elif kind == "item_completed":
            done = table(item, "item")
            if done.get("type") == "CommandExecution":
                self._take_execution(done, text(done, "id"))
            elif done.get("type") in ("FileChange", "ImageView"):
                self._take_file_event(done, text(done, "id"))
            elif done.get("type") == "UserMessage":
                self._hear_request(passages(done, "content"))
            elif done.get("type") == "SubAgentActivity":
                self._take_spawn(done, text(done, "id"))

    def _take_spawn(self, activity: Record, call_id: str) -> None:
        if activity.get("kind") == "started":
            self.transcript.spawned[text(activity, "agent_thread_id")] = call_id

    def _take_header(self, header: Record) -> None:
        transcript, thread = self.transcript, text(header, "id")
        if transcript.session:
            # A fork repeats the header of the session that it copies.
            if thread not in (transcript.session, transcript.subagent):
                transcript.forked_from = transcript.forked_from or thread
            return
        spawn = table(table(table(header, "source"), "subagent"), "thread_spawn")
        parent = text(header, "parent_thread_id") or text(spawn, "parent_thread_id")
        transcript.session = (text(header, "session_id") if parent else "") or thread
        if parent:
            transcript.subagent = thread
            transcript.session = parent if transcript.session == thread else transcript.session
        transcript.forked_from = text(header, "forked_from_id")
        transcript.started = moment(header) or self._time
        if type(ordinal := header.get("subagent_history_start_ordinal")) is int:
            self._first_own_ordinal = ordinal
        self._given = strings(header, "runtime_workspace_roots")
        self._take_context(header)

    def _take_context(self, context: Record) -> None:
        self.cwd = absolute(text(context, "cwd")) or self.cwd
        is_handed_over = "worktrees/" in self.cwd and not within(self.root, self.cwd)
        if is_handed_over:
            self.note_work_trees(self.transcript.root, self.cwd)
        if not self.root or is_handed_over or self.cwd in self.transcript.roots:
            self.move_to(self.cwd)
        writable = strings(table(context, "sandbox_policy"), "writable_roots")
        given = absolutes([*self._given, *strings(context, "workspace_roots"), *writable])
        self.transcript.directories = tuple(path for path in given if path != self.root)

    def _take_message(self, message: Record) -> None:
        if message.get("role") == "assistant":
            self.transcript.has_conversation = True
        elif message.get("role") == "user":
            said = passages(message, "content")
            self._hear_request(said)
            for passage in said:
                if context := _PROSE_CWD.match(passage):
                    self.enter(absolute(context[1].strip()))
                if context := _PROSE_SHELL.match(passage):
                    self.shell = dialect_of(context[1])

    def _hear_request(self, said: list[str]) -> None:
        # The editor extension puts the open files before what was typed.
        self.hear([passage.rpartition("## My request for Codex:")[2] for passage in said])

    def _take_request(self, item: Record) -> None:
        self.transcript.has_conversation = True
        call_id, tool = text(item, "call_id") or text(item, "id") or f"line-{self.line}", text(item, "name")
        if text(item, "namespace").startswith("mcp"):
            return
        if tool == "exec":
            self._take_script(call_id, text(item, "input"))
            return
        arguments = table(item, "action") or embedded(item, "arguments")
        if tool in _SHELL_TOOLS or item.get("type") == "local_shell_call":
            recorded = self._command(call_id, arguments)
            self._skipped_ids |= set() if recorded else {call_id}
        else:
            recorded = self._stamped(self.tool_call(call_id, tool, arguments or item.get("input")))
        earlier = self.find(call_id)
        if recorded and (earlier is None or earlier.call.command != recorded.call.command):
            self.add(recorded)

    def _stamped(self, call: Call | None) -> RecordedCall | None:
        return call and self.record(call, self._time, f"{self._time} {self.root}" if self._time else "")

    def _command(self, call_id: str, arguments: Record) -> RecordedCall | None:
        command = arguments.get("cmd", arguments.get("command"))
        recorded = self._stamped(self.shell_call(call_id, "exec_command", command, text(arguments, "shell")))
        if recorded:
            workdir = (
                text(arguments, "workdir") or text(arguments, "working_directory") or text(arguments, "cwd")
            )
            recorded.start_in(directory(workdir, self.cwd))
        return recorded

    def _take_script(self, call_id: str, source: str) -> None:
        from permgate.clients.codex.history_scripts import calls_in_script

        shell, files = calls_in_script(source)
        calls = [
            self._command(call_id if number == 1 else f"{call_id}#{number}", request)
            for number, request in enumerate(shell, 1)
            if request is not None
        ]
        file_calls = [
            self._stamped(self.tool_call(call_id if number == 1 else f"{call_id}#{number}", *request))
            for number, request in enumerate(files, len(shell) + 1)
        ]
        if shell or files:
            script = _Script(
                list(filter(None, calls)), list(filter(None, file_calls)), shell.count(None), self.line
            )
            self._scripts.setdefault(call_id, script)

    def _take_execution(self, item: Record, call_id: str) -> None:
        if item.get("source") in _NOT_CALLS or call_id in self._skipped_ids:
            return
        if recorded := self.find(call_id):
            recorded.start_in(directory(text(item, "cwd"), recorded.call.cwd))
            if words := strings(item, "command")[:1]:
                recorded.call = recorded.call._replace(shell=dialect_of(words[0]))
        elif recorded := self._command(call_id or f"line-{self.line}", item):
            self._reports_executions = True
            self._strike_from_scripts(self.add(recorded).call)
        self._conclude(recorded, item)

    def _take_file_event(self, item: Record, call_id: str) -> None:
        """Take a patch or a view as it was carried out. One from a script is known only by this."""
        recorded = self.find(call_id)
        if recorded is None and (call := self._file_call(item, call_id)):
            recorded = self.add(self.record(call, self._time, f"{self._time} {self.root}"))
            for script in reversed(self._scripts.values()):
                same = [each for each in script.file_calls if _paths(each.call) == _paths(call)]
                if same:
                    script.file_calls.remove(same[0])
                    break
        self._conclude(
            recorded, {"status": "failed"} if item.get("success") is False and "status" not in item else item
        )

    def _file_call(self, item: Record, call_id: str) -> Call | None:
        if "changes" not in item:
            return self.tool_call(call_id, "view_image", {"path": directory(text(item, "path"))})
        changes, uses = table(item, "changes"), []
        for path in changes:
            moved_to = text(table(changes, path), "move_path")
            uses.append(
                file_change(path, is_removed=bool(moved_to) or table(changes, path).get("type") == "delete")
            )
            uses += [file_change(moved_to, is_removed=False)] if moved_to else []
        return Call("apply_patch", None, self.root, self.cwd, tuple(uses), id=call_id) if uses else None

    def _conclude(self, recorded: RecordedCall | None, event: Record) -> None:
        """An event says more than the output that the model was given."""
        if recorded:
            recorded.end(item_ending(event))
            self.settle(recorded, recorded.outcome, text(event, "aggregated_output"))

    def _strike_from_scripts(self, execution: Call) -> None:
        """Drop a script's own mention of a command that has now been seen to run."""
        for script in reversed(self._scripts.values()):
            same = [each for each in script.calls if each.call.command == execution.command]
            if same:
                script.calls.remove(next((each for each in same if each.call.cwd == execution.cwd), same[0]))
                return
            if script.output is None and script.unreadable:
                script.unreadable -= 1
                return

    def _take_output(self, item: Record) -> None:
        call_id = text(item, "call_id")
        output = prose(item, "output") or text(table(item, "output"), "content")
        script = self._scripts.get(call_id)
        if script is None:
            printed = text(record_in(output), "output") if output.startswith('{"output"') else output
            self.settle(self.find(call_id), _direct_ending(output), printed)
        elif script.calls or script.file_calls or script.unreadable:
            script.output = _without_bulk(output)
            self.note_listings(output.replace("\\n", "\n").replace('"output":"', "\n"))
        else:
            del self._scripts[call_id]

    def finish(self) -> None:
        for script in self._scripts.values():
            for recorded, ending in zip(
                script.calls, _script_endings(script, self._reports_executions), strict=False
            ):
                self.add(recorded).end(ending)
            for recorded in script.file_calls:
                self.add(recorded).end(_file_call_ending(script))
            for _ in range(script.unreadable):
                self.transcript.skip("call", "built at run time in JavaScript, and not recorded", script.line)
        self.open_calls.sort(key=lambda recorded: recorded.line)
        if self.path:
            self.offer_title(_thread_name(self.path, self.transcript.session), TitleRank.CUSTOM)


def _thread_name(path: str, thread: str) -> str:
    """Look in the index of names, beside the folder of sessions. The last entry holds."""
    folder = _SESSIONS_FOLDER.match(path)
    index = side_text(f"{folder[1]}/session_index.jsonl") if folder and thread else ""
    if (position := index.rfind(f'"{thread}"')) < 0:
        return ""
    entry = index[index.rfind("\n", 0, position) + 1 :].partition("\n")[0]
    return text(record_in(entry), "thread_name")


def _paths(call: Call) -> set[str]:
    return {use.path for use in call.uses}


def _direct_ending(output: str) -> Outcome | int:
    if output.startswith("{") and (status := _JSON_EXIT_STATUS.search(output[-200:])):
        return int(status[1])
    # What follows "Output:" is the command's own, and may say anything.
    heading = output[:2000].partition("\nOutput:")[0]
    if status := _EXIT_STATUS.search(heading):
        return int(status[1])
    if _REFUSAL.search(heading):
        return Outcome.REFUSED
    return Outcome.FAILED if _FAILURE.match(heading) else Outcome.RAN


def _without_bulk(output: str) -> str:
    """Keep, of a script's output, its heading, the exit statuses that it printed and its error."""
    statuses = [match[0] for match in _JSON_EXIT_STATUS.finditer(output)]
    return "\n".join([output[:16], *statuses, "".join(output.rpartition("Script error:")[1:])[:2000]])


def _thrown(output: str) -> Outcome:
    return Outcome.REFUSED if _REFUSAL.search(output.partition("Script error:")[2]) else Outcome.FAILED


def _file_call_ending(script: _Script) -> Outcome:
    if script.output is not None and not script.output.startswith("Script failed"):
        return Outcome.RAN
    is_alone = len(script.file_calls) == 1 and not script.calls
    return _thrown(script.output) if script.output and is_alone else Outcome.UNKNOWN


def _script_endings(script: _Script, reports_executions: bool) -> Sequence[Outcome | int]:
    """Give the outcomes of a script's calls. A refusal throws, so the calls after it were never made."""
    count = len(script.calls)
    if script.output is None:
        return [Outcome.UNKNOWN] * count
    printed = [] if reports_executions else list(map(int, _JSON_EXIT_STATUS.findall(script.output)))
    if script.output.startswith("Script failed"):
        last = _thrown(script.output)
        if reports_executions or count == 1:
            return [last]
        # Without a status for each earlier call, there is no telling which one threw.
        known: list[Outcome | int] = [*printed[: count - 1], last] if printed else []
        return known + [Outcome.UNKNOWN] * (count - len(known))
    if len(printed) == count:
        return printed
    return [Outcome.UNKNOWN if reports_executions else Outcome.RAN] * count


HISTORY = History(
    (CodexReader, CodexEventReader), ("sessions", "archived_sessions"), subagent_prefix="rollout-"
)
