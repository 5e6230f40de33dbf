"""Codex: the model's requests, direct or in JavaScript, and in newer versions an event for each command."""

import re
from itertools import count

from permgate.clients.call import Call, dialect_of
from permgate.clients.codex.history_endings import (
    PendingScript,
    direct_ending,
    file_call_ending,
    script_endings,
    without_bulk,
)
from permgate.clients.codex.history_events import CodexEventReader, file_change, item_ending, mcp_name
from permgate.clients.codex.tools import TOOLS
from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    absolute,
    absolutes,
    directory,
    directory_in,
    embedded,
    first_text,
    moment,
    passages,
    prose,
    record_in,
    strings,
    table,
    tables,
    text,
)
from permgate.clients.history.model import RecordedCall, TitleRank
from permgate.clients.history.side_files import side_text
from permgate.paths import within

_SHELL_TOOLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec")
_SANDBOXED = ("", "use_default")
_PAYLOAD_TYPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_BARE_ITEMS = ("function_call", "function_call_output", "local_shell_call")
# Commands that the user typed, and text sent to a process that is already running.
_NOT_CALLS = ("user_shell", "unified_exec_interaction")
_RARE_RECORD = re.compile(
    r'"(?:session_meta|turn_context|thread_name_updated|local_shell_call|world_state|FileChange|ImageView|McpToolCall)"|<cwd>|ctivity"'
)
_SESSIONS_FOLDER = re.compile(r"(.*)/(?:archived_)?sessions/")
_PROSE_CWD = re.compile(r"<environment_context>.*?(?:<cwd>|Current working directory: )([^<\n]+)", re.DOTALL)
_PROSE_SHELL = re.compile(r"<environment_context>.*?<shell>([^<\n]+)", re.DOTALL)


class CodexReader(FormatReader):
    client = "codex"
    follows_login_shell = True
    tools = TOOLS

    def reset(self) -> None:
        self._workspace_roots: list[str] = []
        self._time: float | None = None
        self._first_own_ordinal = 0
        self._scripts: dict[str, PendingScript] = {}
        self._skipped_ids: set[str] = set()
        self._has_command_events = False

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = record.get("type")
        if kind is None:
            is_header = "instructions" in (table(record, "session") or record)
            return is_header or record.get("record_type") == "state"
        return (kind in _PAYLOAD_TYPES and "payload" in record) or kind in _BARE_ITEMS

    @staticmethod
    def can_be_first(record: Record) -> bool:
        return record.get("type") not in _BARE_ITEMS

    def ends_before(self, record: Record) -> bool:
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
        # The oldest files have no `payload` around an item, and start with a header that has no type.
        kind, item = record.get("type"), table(record, "payload") or record
        if kind == "session_meta" or (kind is None and "id" in record):
            self._take_header(item)
        elif kind is None and "items" in record:
            self._take_header(table(record, "session"))
            for each in tables(record, "items"):
                self.feed(each)
        elif kind == "turn_context":
            self._take_context(item)
        elif kind == "world_state":
            local = table(item, "state", "environments", "environments", "local")
            self.shell = dialect_of(text(local, "shell") or self.shell)
        else:
            self._take_item(item)

    def _take_item(self, item: Record) -> None:
        match item.get("type"):
            case "message":
                self._take_message(item)
            case "user_message":
                self._take_user_request([text(item, "message")])
            case "thread_name_updated":
                self.offer_title(text(item, "thread_name"), TitleRank.CUSTOM)
            case "function_call" | "custom_tool_call" | "local_shell_call":
                self._take_request(item)
            case "function_call_output" | "custom_tool_call_output":
                self._take_output(item)
            case "item_completed":
                event = table(item, "item")
                self._take_event(event, text(event, "id"))
            case _:
                self._take_event(item, first_text(item, "event_id", "call_id"))

    def _take_event(self, event: Record, call_id: str) -> None:
        """Take a report of what the client did. Older and newer versions name its types differently."""
        match event.get("type"):
            case "exec_command_end" | "CommandExecution":
                self._take_command_event(event, call_id)
            case "patch_apply_end" | "FileChange" | "ImageView" | "mcp_tool_call_end" | "McpToolCall":
                self._take_file_event(event, call_id)
            case "UserMessage":
                self._take_user_request(passages(event, "content"))
            case "sub_agent_activity" | "SubAgentActivity" if event.get("kind") == "started":
                self.transcript.spawned[text(event, "agent_thread_id")] = call_id

    def _take_header(self, header: Record) -> None:
        transcript, thread = self.transcript, text(header, "id")
        if transcript.session:
            # A fork repeats the header of the session that it copies.
            if thread not in (transcript.session, transcript.subagent):
                transcript.forked_from = transcript.forked_from or thread
            return
        spawn = table(header, "source", "subagent", "thread_spawn")
        parent = text(header, "parent_thread_id") or text(spawn, "parent_thread_id")
        transcript.session = thread
        if parent:
            # `session_id` names the main session, unless it is missing or only repeats the subagent's id.
            main = text(header, "session_id")
            transcript.subagent, transcript.session = thread, parent if main in ("", thread) else main
        transcript.forked_from = text(header, "forked_from_id")
        transcript.started = moment(header) or self._time
        if type(ordinal := header.get("subagent_history_start_ordinal")) is int:
            self._first_own_ordinal = ordinal
        self._workspace_roots = strings(header, "runtime_workspace_roots")
        self._take_context(header)

    def _take_context(self, context: Record) -> None:
        self.cwd = directory_in(context, "cwd") or self.cwd
        # Codex can move a session into a work tree that it has made, which then becomes the root.
        is_new_work_tree = "worktrees/" in self.cwd and not within(self.root, self.cwd)
        if is_new_work_tree:
            self.note_work_trees(self.transcript.root, self.cwd)
        if not self.root or is_new_work_tree or self.cwd in self.transcript.roots:
            self.set_root(self.cwd)
        writable = strings(table(context, "sandbox_policy"), "writable_roots")
        added = absolutes([*self._workspace_roots, *strings(context, "workspace_roots"), *writable])
        self.transcript.directories = tuple(path for path in added if path != self.root)

    def _take_message(self, message: Record) -> None:
        if message.get("role") == "assistant":
            self.transcript.has_conversation = True
        elif message.get("role") == "user":
            said = passages(message, "content")
            self._take_user_request(said)
            for passage in said:
                if context := _PROSE_CWD.match(passage):
                    self.set_cwd(absolute(context[1].strip()))
                if context := _PROSE_SHELL.match(passage):
                    self.shell = dialect_of(context[1])

    def _take_user_request(self, said: list[str]) -> None:
        # The editor extension puts the open files before what was typed.
        self.take_user_text([passage.rpartition("## My request for Codex:")[2] for passage in said])

    def _take_request(self, item: Record) -> None:
        self.transcript.has_conversation = True
        call_id, tool = first_text(item, "call_id", "id") or self.line_id, text(item, "name")
        if (namespace := text(item, "namespace")).startswith("mcp"):
            tool = f"{namespace.removesuffix('__')}__{tool}"
        if tool == "exec":
            self._take_script(call_id, text(item, "input"))
            return
        arguments = table(item, "action") or embedded(item, "arguments")
        if tool in _SHELL_TOOLS or item.get("type") == "local_shell_call":
            recorded = self._command(call_id, arguments)
        else:
            recorded = self._stamped(self.tool_call(call_id, tool, arguments or item.get("input")))
        if recorded is None:
            self._skipped_ids.add(call_id)
        earlier = self.find(call_id)
        if recorded and (earlier is None or earlier.call.command != recorded.call.command):
            self.add(recorded)

    def _stamped(self, call: Call | None) -> RecordedCall | None:
        return call and self.as_recorded(call, self._time, f"{self._time} {self.root}" if self._time else "")

    def _command(self, call_id: str, arguments: Record) -> RecordedCall | None:
        command = arguments.get("cmd", arguments.get("command"))
        recorded = self._stamped(self.shell_call(call_id, "exec_command", command, text(arguments, "shell")))
        if recorded:
            workdir = first_text(arguments, "workdir", "working_directory", "cwd")
            recorded.start_in(directory(workdir, self.cwd))
            if (
                arguments.get("with_escalated_permissions")
                or text(arguments, "sandbox_permissions") not in _SANDBOXED
            ):
                recorded.call = recorded.call._replace(is_approvable=False)
        return recorded

    def _take_script(self, call_id: str, source: str) -> None:
        from permgate.clients.codex.history_scripts import calls_in_script

        shell, files = calls_in_script(source)
        # The script's first call takes its id, and later ones get a number too.
        ids = (call_id if number == 1 else f"{call_id}#{number}" for number in count(1))
        commands = [
            self._command(each, request) for request, each in zip(shell, ids, strict=False) if request
        ]
        file_calls = [self._stamped(self.tool_call(next(ids), *request)) for request in files]
        if shell or files:
            script = PendingScript(
                [*filter(None, commands)], [*filter(None, file_calls)], shell.count(None), self.line
            )
            self._scripts.setdefault(call_id, script)

    def _take_command_event(self, item: Record, call_id: str) -> None:
        if item.get("source") in _NOT_CALLS or call_id in self._skipped_ids:
            return
        if recorded := self.find(call_id):
            recorded.start_in(directory(text(item, "cwd"), recorded.call.cwd))
            if words := strings(item, "command")[:1]:
                recorded.call = recorded.call._replace(shell=dialect_of(words[0]))
        elif recorded := self._command(call_id or self.line_id, item):
            self._has_command_events = True
            self._remove_from_scripts(self.add(recorded).call)
        self._end_by_event(recorded, item)

    def _take_file_event(self, item: Record, call_id: str) -> None:
        """Take the report of a patch, a viewed image or an MCP call, and drop a script's copy of the call."""
        recorded = self.find(call_id)
        if recorded is None and (recorded := self._stamped(self._file_call(item, call_id))):
            self.add(recorded)
            for script in reversed(self._scripts.values()):
                same = [each for each in script.file_calls if _paths(each.call) == _paths(recorded.call)]
                if same:
                    script.file_calls.remove(same[0])
                    break
        self._end_by_event(
            recorded, {"status": "failed"} if item.get("success") is False and "status" not in item else item
        )

    def _file_call(self, item: Record, call_id: str) -> Call | None:
        if "server" in (invocation := table(item, "invocation") or item):
            # If the request was read and gave no call, neither does its report.
            is_new = call_id not in self._skipped_ids
            return (
                self.tool_call(call_id, mcp_name(invocation), invocation.get("arguments")) if is_new else None
            )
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

    def _end_by_event(self, recorded: RecordedCall | None, event: Record) -> None:
        """Set the outcome from an event, which overrides one that was told from the output's text."""
        if recorded:
            recorded.end(item_ending(event))
            self.set_result(recorded, recorded.outcome, text(event, "aggregated_output"))

    def _remove_from_scripts(self, call: Call) -> None:
        """Remove from its script a command that an event has reported, so that it counts once."""
        for script in reversed(self._scripts.values()):
            same = [each for each in script.shell_calls if each.call.command == call.command]
            if same:
                script.shell_calls.remove(next((each for each in same if each.call.cwd == call.cwd), same[0]))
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
            self.set_result(self.find(call_id), direct_ending(output), printed)
        elif script.shell_calls or script.file_calls or script.unreadable:
            script.output = without_bulk(output)
            self.note_listings(output.replace("\\n", "\n").replace('"output":"', "\n"))
        else:
            del self._scripts[call_id]

    def finish(self) -> None:
        for script in self._scripts.values():
            for recorded, ending in zip(
                script.shell_calls, script_endings(script, self._has_command_events), strict=False
            ):
                self.add(recorded).end(ending)
            for recorded in script.file_calls:
                self.add(recorded).end(file_call_ending(script))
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


def _paths(call: Call) -> set[str | None]:
    return {call.command, *(use.path for use in call.uses)}


HISTORY = History(
    (CodexReader, CodexEventReader),
    ("sessions", "archived_sessions"),
    documents=("rollout-*.json",),
    subagent_prefix="rollout-",
)
