"""Claude Code: one record for each call and each result, with the shell's directory on both."""

import os
import re

from permgate.clients.call import Call, dialect_of
from permgate.clients.claude.history_turns import ToolUse, starting_directories
from permgate.clients.claude.tools import TOOLS
from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.layout import History
from permgate.clients.history.lenient import (
    Record,
    absolute,
    absolutes,
    blocks,
    directory_in,
    first_text,
    moment,
    passages,
    prose,
    strings,
    table,
    tables,
    text,
)
from permgate.clients.history.model import Ending, Outcome, TitleRank
from permgate.clients.history.side_files import side_record
from permgate.paths import within

_TITLES = {
    "custom-title": ("customTitle", TitleRank.CUSTOM),
    "ai-title": ("aiTitle", TitleRank.GENERATED),
    "summary": ("summary", TitleRank.SUMMARY),
}
_OTHER_OPENINGS = ("file-history-snapshot", "queue-operation", "worktree-state")
_OPEN_TURNS = 64
"""How many of the latest turns can still get results, which tell where their calls started."""
_CHAIN_STARTS = ('{"parentUuid":null', '{"parentUuid": null')
_NOTE = re.compile(r'"(?:customTitle|aiTitle|summary|worktreeSession|relocatedCwd|call-started)"')
_REFUSAL = re.compile(
    r"(?:Error: )?(?:<tool_use_error>)?(?:The user doesn't want|\[Request interrupted|PreToolUse:|Blocked: "
    r"|Hook PreToolUse|Permission (?:to use|for this)|User (?:rejected|denied)|Claude requested permission"
    r"|[^\n]*(?:requires? (?:\w+ )?approval|was blocked|blocked by|has been denied|your permission settings))"
)
_RESET = re.compile(r"\nShell cwd was reset to (/.*)\s*\Z")
_EXIT_CODE = re.compile(r"Exit code (\d{1,9})")
_ADDED = re.compile(r"<local-command-stdout>Added (?:\x1b\[1m)?(/.*?)(?:\x1b\[22m)? as a working directory")


class ClaudeReader(FormatReader):
    client = "claude"
    precedence = -1  # Its bookkeeping records are told by little more than a session's id.
    follows_login_shell = True
    tools = TOOLS

    def reset(self) -> None:
        self._root_before_work_tree = ""
        self._shell_directories: list[str] = []
        """The shell's directories, as the model was told. A fork keeps these, but rewrites each `cwd`."""
        self._first_time: float | None = None
        self._turns: dict[str, list[ToolUse]] = {}
        self._unanswered: dict[str, ToolUse] = {}
        self._ran_alone: set[str] = set()
        self._ids_in_stream: set[str] = set()

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = text(record, "type")
        if kind in ("user", "assistant"):
            return type(record.get("message")) is dict
        if kind == "system":
            return "cwd" in record
        return kind in _TITLES or kind in _OTHER_OPENINGS or "parentUuid" in record or _is_note(record)

    def ends_before(self, record: Record) -> bool:
        # A resumed session gets a new id too, but its records still point to an earlier record.
        follows = first_text(record, "parentUuid", "logicalParentUuid")
        session = text(record, "sessionId")
        return bool(self.root and session) and not {session, follows} & self._ids_in_stream

    def wants(self, line: str) -> bool:
        if not (self.root and self.transcript.has_conversation) or line.startswith(_CHAIN_STARTS):
            return True
        if (
            "tool_use" in line
            or line.startswith('{"type":"tool_call"')
            or (not self.transcript.title and '"user"' in line)
        ):
            return True
        is_note = not line.startswith('{"parentUuid"') and _NOTE.search(line, 0, 640)
        # A note is short, so one that was appended to another record is near the end.
        if is_note or line.rfind('}{"', -512) > 0:
            return True
        start = line[:4096]
        return "additionalWorkingDirectories" in start or "as a working directory" in start

    def feed(self, record: Record) -> None:
        kind = text(record, "type")
        self._take_session_fields(record)
        if not self.path:
            self._ids_in_stream.update(filter(None, (text(record, "sessionId"), text(record, "uuid"))))
        if kind == "assistant":
            self._take_calls(record, record)
        elif kind == "user":
            self._take_results(record)
            if "toolUseResult" not in record:
                self._take_message(record)
        elif kind == "progress":
            inner = table(record, "data", "message")
            self._take_calls(inner, record)
            self._take_results(inner)
        elif kind == "tool_call" and record.get("subtype") != "completed":
            self.skip_call("another program's record, in a stream that starts like Claude Code's")
        elif kind == "call-started":
            self._ran_alone.add(text(record, "toolUseId"))
        elif kind == "attachment":
            self._take_environment(table(record, "attachment", "snapshot"))
        elif kind == "worktree-state":
            self._take_work_tree(table(record, "worktreeSession"))
        elif kind == "relocated":
            self.set_root(directory_in(record, "relocatedCwd"))
        elif kind in _TITLES:
            key, rank = _TITLES[kind]
            self.offer_title(text(record, key), rank)

    def _take_session_fields(self, record: Record) -> None:
        transcript = self.transcript
        if (cwd := text(record, "cwd")) != self.cwd:
            self.cwd = absolute(cwd) or self.cwd
        if not self.root:
            self.set_root(self.cwd)
        elif self._opens_joined_session(record):
            self.set_root(self.cwd)
            transcript.directories = ()
        if not transcript.has_conversation:
            transcript.session = transcript.session or first_text(record, "sessionId", "session_id")
            if record.get("isSidechain") is True:
                transcript.subagent = text(record, "agentId") or "sidechain"
            if (time := moment(record)) is not None:
                self._first_time = self._first_time or time
                transcript.started = min(time, transcript.started or time)
        elif record.get("isSidechain") is False:
            transcript.subagent = ""

    def _opens_joined_session(self, record: Record) -> bool:
        """Say whether a session of another project starts here, in a file that was made with `cat`."""
        is_first = record.get("parentUuid", "") is None and "logicalParentUuid" not in record
        if not is_first or record.get("isSidechain") or within(self.root, self.cwd):
            return False
        return text(record, "sessionId") not in ("", self.transcript.session)

    def _take_message(self, record: Record) -> None:
        if record.get("isMeta") or record.get("isCompactSummary"):
            return
        said = passages(table(record, "message"), "content")
        self.take_user_text(said)
        for passage in said:
            if added := _ADDED.match(passage):
                self.transcript.directories = absolutes([*self.transcript.directories, added[1]])

    def _take_environment(self, snapshot: Record) -> None:
        if "additionalWorkingDirectories" in snapshot:
            self.transcript.directories = absolutes(strings(snapshot, "additionalWorkingDirectories"))
        self.shell = dialect_of(text(snapshot, "shell") or self.shell)
        if shell_directory := directory_in(snapshot, "workingDirectory"):
            self._shell_directories.append(shell_directory)

    def _take_work_tree(self, state: Record) -> None:
        """Enter the work tree that `state` names, or leave the present one if it names none."""
        work_tree = directory_in(state, "worktreePath")
        if not work_tree:
            self.set_root(self._root_before_work_tree)
            self._root_before_work_tree = ""
        elif not self._root_before_work_tree or work_tree != self.root:
            before = self._root_before_work_tree or (self.root if self.root != work_tree else "")
            self._root_before_work_tree = before or directory_in(state, "originalCwd")
            self.transcript.launch_directory = self.transcript.launch_directory or self._root_before_work_tree
            if not self.transcript.has_conversation:
                self.transcript.roots.clear()  # The session started there, whatever earlier records said.
            self.set_root(work_tree)
            self.note_work_trees(self._root_before_work_tree, work_tree)

    def _take_calls(self, record: Record, outer: Record) -> None:
        """`outer` is the `progress` record that relays a subagent's `record`, or else the same record."""
        message = table(record, "message")
        if message.get("model") == "<synthetic>" or record.get("isApiErrorMessage"):
            return
        self.transcript.has_conversation = True
        for block in blocks(message, "tool_use"):
            tool_use = ToolUse(text(block, "id") or self.line_id, text(block, "name"), self.line, self.cwd)
            call = self.tool_call(tool_use.id, tool_use.tool, block.get("input"))
            if call is not None and not self._add_call(tool_use, call, record, outer):
                continue
            if call is not None or tool_use.tool in ("EnterWorktree", "ExitWorktree"):
                self._unanswered[tool_use.id] = tool_use
            # The directory doesn't carry over between a subagent's calls.
            if record is outer and not record.get("isSidechain"):
                self._turns.setdefault(text(message, "id") or self.line_id, []).append(tool_use)
        if len(self._turns) > _OPEN_TURNS:
            self._close_turn()

    def _add_call(self, tool_use: ToolUse, call: Call, record: Record, outer: Record) -> bool:
        """Add the call, and give True, unless this file has recorded it before."""
        stamp = text(record, "uuid") or (text(record, "timestamp") and self.root)
        stamp += text(record, "timestamp")
        earlier = self.find(tool_use.id)
        relayed = record is not outer
        if (
            earlier is not None
            and earlier.call.command == call.command
            and (relayed or earlier.stamp == stamp)
        ):
            return False
        time = moment(record) or moment(outer)
        inherited = "forkedFrom" in record or (time is not None and time < (self._first_time or 0))
        if inherited and self._shell_directories[:1] == [self.root]:
            tool_use.recorded_cwd = self._shell_directories[-1]
        subagent = text(table(outer, "data") if relayed else record, "agentId")
        recorded = tool_use.recorded = self.add(self.as_recorded(call, time, stamp))
        tool_use.start_in(tool_use.recorded_cwd)
        recorded.session = text(outer, "sessionId")
        recorded.subagent = subagent or ("sidechain" if relayed or record.get("isSidechain") else "")
        recorded.parent_call = first_text(outer, "parentToolUseID", "parent_tool_use_id")
        recorded.copied = relayed or inherited
        return True

    def _take_results(self, record: Record) -> None:
        for block in tables(table(record, "message"), "content"):
            tool_use = self._unanswered.pop(text(block, "tool_use_id"), None)
            if tool_use is None:
                continue
            output = prose(block, "content")
            reset = _RESET.search(f"\n{output}"[-1024:]) if tool_use.tool == "Bash" else None
            tool_use.result_line, tool_use.result_cwd = self.line, absolute(reset[1]) if reset else self.cwd
            ending = _ending(record, block, output)
            self.set_result(tool_use.recorded, ending, output)
            if ending is Outcome.RAN and tool_use.tool == "EnterWorktree":
                self._take_work_tree({"worktreePath": self.cwd} | table(record, "toolUseResult"))
            elif ending is Outcome.RAN and tool_use.tool == "ExitWorktree":
                self._take_work_tree({})

    def _close_turn(self) -> None:
        turn = self._turns.pop(next(iter(self._turns)))
        for tool_use, cwd in starting_directories(turn, self._ran_alone):
            tool_use.start_in(cwd)
        for tool_use in turn:
            self._ran_alone.discard(tool_use.id)
            if self._unanswered.get(tool_use.id) is tool_use:
                del self._unanswered[tool_use.id]

    def finish(self) -> None:
        while self._turns:
            self._close_turn()
        if self.transcript.subagent and self.path:
            self._find_parent()
        elif name := os.path.basename(self.path).partition(".")[0]:
            self.transcript.companions.append(name)

    def _find_parent(self) -> None:
        self.transcript.parent_call = parent_call_of(self.path)
        session_folder, nested, _ = self.path.rpartition("/subagents/")
        # Older versions put a subagent's file beside its parent's.
        beside = os.path.join(os.path.dirname(self.path), os.path.basename(self.transcript.session))
        self.transcript.parent_file = f"{session_folder if nested else beside}.jsonl"


def parent_call_of(path: str) -> str:
    """Give the id of the call that started the subagent whose transcript is at `path`."""
    return text(side_record(f"{os.path.splitext(path)[0]}.meta.json"), "toolUseId")


def _is_note(record: Record) -> bool:
    """Say whether this is one of the many small bookkeeping records, whose kinds change with each release."""
    return "sessionId" in record and "type" in record and not {"message", "messages"} & set(record)


def _ending(record: Record, result: Record, output: str) -> Ending:
    if not result.get("is_error"):
        return Outcome.FAILED if table(record, "toolUseResult").get("interrupted") else Outcome.RAN
    if status := _EXIT_CODE.match(output):
        return int(status[1]) or Outcome.FAILED
    denied = record.get("toolDenialKind") or table(record, "permissionDecision").get("decision") == "reject"
    return Outcome.REFUSED if denied or _REFUSAL.match(output[:400]) else Outcome.FAILED


_DESKTOP = ("~/Library/Application Support", "~/.config")
HISTORY = History(
    (ClaudeReader,),
    stores=(
        "projects",
        "~/.config/claude/projects",
        # Claude Desktop gives each session a `.claude` folder of its own, some levels below the account's.
        *(
            f"{base}/Claude*/*-sessions/{'*/' * depth}.claude/projects"
            for base in _DESKTOP
            for depth in range(5)
        ),
    ),
    in_project="",
    names_are_paths=True,
    subagent_prefix="agent-",
    side_files=("agent-*.meta.json", "sessions-index.json", "tool-results"),
)
