"""What the readers of all formats share."""

import os
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

from permgate.clients.call import Call, ToolEntry, dialect_of
from permgate.clients.history.lenient import Record, embedded, first_text
from permgate.clients.history.model import SOME_HOME, Ending, Outcome, RecordedCall, TitleRank, Transcript
from permgate.clients.history.outputs import work_trees_in
from permgate.clients.other_tools import other_call
from permgate.clients.toolbox import Toolbox
from permgate.errors import PermgateError
from permgate.storage import home_directory

POWERSHELL = "PowerShell, which permgate doesn't read"
NO_COMMAND = "no command recorded"

_LONGEST_TITLE = 80
_OPEN_CALLS = 2000
"""How many of the latest calls can still get a result. Older ones are compressed."""
# Clients put context, notices and the user's own shell commands into messages from the "user".
_NOT_TYPED = re.compile(
    r"<[a-z][\w]*[-_ ][\w -]+>|<skill>|\[Request interrupted|Caveat: |Warmup$|# AGENTS\.md instructions"
    r"|This session is being continued|This is the Gemini CLI|/[\w:-]+$"
)
_CONTEXT_BLOCKS = re.compile(r"\A(?:\s*<(system-reminder|ide_\w+)>.*?</\1>)++", re.DOTALL)
_POSIX_SHELL = re.compile(r"(?:.*/)?(?:ba|z|da|k)?sh")
_WINDOWS_SHELL = re.compile(r"(?:.*[\\/])?(?:pwsh|powershell|cmd)(?:\.exe)?", re.IGNORECASE)
_RELAYS = {"tool_call": "", "CallMcpTool": "MCP:"}
"""Qwen Code and Cursor call MCP tools through these. Each has the prefix that the hook sees on the name."""

ToolEntries = Callable[[str, str], Sequence[ToolEntry]]
"""From a root and a tool's name to what that project's settings say of the tool."""


def no_entries(root: str, tool: str) -> Sequence[ToolEntry]:
    return ()


class FormatReader(ABC):
    """Reads one format. It is fed a file's records in order, and gives a `Transcript` for each session.

    A subclass says which records are its own (`recognises`), and calls the methods below from `feed`.
    """

    client: ClassVar[str]
    precedence: ClassVar[int] = 0
    """Where two formats recognise a record, the one with the higher number reads it."""
    follows_login_shell: ClassVar[bool] = False
    """Whether the client runs commands in the user's own shell, and not always in bash."""
    may_be_shell: ClassVar[re.Pattern[str]] = re.compile("bash|shell|terminal|exec", re.IGNORECASE)
    """An unknown tool with a command is reported as skipped if its name matches this."""
    tools: Toolbox

    def __init__(
        self, transcript: Transcript, path: str, locate: Callable[[RecordedCall], int], entries: ToolEntries
    ) -> None:
        """`path` leads to the files beside the transcript, and is empty for a stream.

        `locate` gives a call's own line, within a record that spans many.
        """
        self.transcript, self.path, self._locate_call = transcript, path, locate
        self.entries = entries
        self.root = self.cwd = ""
        # Until a record names the shell, assume `$SHELL` for a history that is this user's own.
        # Such a history lies in a hidden folder of the home directory.
        is_users = self.follows_login_shell and path.startswith(f"{home_directory()}/.")
        self.shell = dialect_of(os.environ.get("SHELL", "")) if is_users else "bash"
        self.line = 0
        """The line number of the record that is being fed."""
        self.open_calls: list[RecordedCall] = []
        self._by_id: dict[str, RecordedCall] = {}
        self._finished: list[Transcript] = []
        transcript.client = self.client
        self.reset()

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool:
        """Say whether only this format has such a record."""

    @staticmethod
    def can_be_first(record: Record) -> bool:
        """Say whether a record that this format recognises can be the first of a session."""
        return True

    def ends_before(self, record: Record) -> bool:
        """Say whether `record` starts another session, where several files were joined."""
        return False

    def wants(self, line: str) -> bool:
        """Say, much faster than decoding could, whether the line may matter."""
        return True

    def reset(self) -> None:  # noqa: B027
        """Set up what the reader keeps for one session."""

    @abstractmethod
    def feed(self, record: Record) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """Complete what had to wait for the session's last record."""

    def close(self) -> list[Transcript]:
        self.finish()
        self._pack(len(self.open_calls))
        return [*self._finished, self.transcript]

    # The session

    def begin_session(self, session: str) -> None:
        """Start a session, after any that came before it in the file. One with no id has the file's name."""
        if self.transcript.session or self.open_calls:
            self._finished = self.close()
            self.transcript, self.root, self.cwd = Transcript(self.transcript.file, self.client), "", ""
            self.reset()
        number = f"#{len(self._finished) + 1}" if self._finished else ""
        self.transcript.session = session or self.transcript.file + number

    def set_root(self, root: str) -> None:
        if root:
            self.root = root
            if root not in self.transcript.roots:
                self.transcript.roots.append(root)

    def set_cwd(self, cwd: str) -> None:
        """Note where the next calls start. The first such directory is the root."""
        self.cwd = cwd or self.cwd
        self.set_root(self.root or cwd)

    def note_work_trees(self, *work_trees: str) -> None:
        known = tuple(dict.fromkeys(filter(None, work_trees)))
        if len(known) > 1 and known not in self.transcript.work_trees:
            self.transcript.work_trees.append(known)

    def note_listings(self, output: str) -> None:
        """Learn work trees from a command's output, if it holds that of `git worktree list`."""
        for work_trees in work_trees_in(output):
            self.note_work_trees(*work_trees)

    def offer_title(self, title: str, rank: TitleRank) -> None:
        words = " ".join(title[: _LONGEST_TITLE * 10].split())
        if words and rank >= self.transcript.title_rank:
            self.transcript.title = words if len(words) <= _LONGEST_TITLE else f"{words[:_LONGEST_TITLE]}…"
            self.transcript.title_rank = rank

    def take_user_text(self, passages: list[str]) -> None:
        """Take a message from the user. The first one that a person typed is the fallback title."""
        for passage in passages:
            passage = _CONTEXT_BLOCKS.sub("", passage).strip()
            if passage and not _NOT_TYPED.match(passage):
                self.transcript.has_conversation = True
                if not self.transcript.title:
                    self.offer_title(passage, TitleRank.FIRST_MESSAGE)

    # Its calls

    @property
    def line_id(self) -> str:
        """An id for a call that has none."""
        return f"line-{self.line}"

    def skip_call(self, reason: str) -> None:
        self.transcript.skip("call", reason, self.line)

    def tool_call(self, call_id: str, tool: str, arguments: object) -> Call | None:
        """Read a call as the hook would, or give None for a tool that names no path."""
        if tool.lower() == "powershell":
            self.skip_call(POWERSHELL)
            return None
        fields = arguments if type(arguments) is dict else {}
        if tool in _RELAYS and (inner := first_text(fields, "name", "toolName")) not in ("", *_RELAYS):
            return self.tool_call(call_id, _RELAYS[tool] + inner, embedded(fields, "arguments"))
        if tool not in self.tools.names:
            return self.other_call(call_id, tool, fields)
        try:
            return self.tools.call(
                tool, arguments, root=self.root, cwd=self.cwd, home=SOME_HOME, id=call_id, shell=self.shell
            )
        except PermgateError:
            self.skip_call(NO_COMMAND if self.tools.is_shell(tool) else "no path recorded")
            return None

    def other_call(self, call_id: str, tool: str, fields: Record) -> Call | None:
        """Read a call of an MCP tool, or of a tool that the settings describe."""
        entries, is_mcp = self.entries(self.root, tool), self.tools.is_mcp(tool)
        blank = Call(tool, None, self.root, self.cwd, (), self.shell, call_id)
        try:
            call = other_call(blank, fields, entries, is_mcp=is_mcp, home=SOME_HOME)
        except PermgateError:
            self.skip_call("no path recorded")
            return None
        has_command = {"command", "commands", "cmd"} & set(fields) and "path" not in fields
        if has_command and not (entries or (call and call.command)) and self.may_be_shell.search(tool):
            self.skip_call(f"{tool[:40]!r} has a command, but isn't a shell tool that permgate knows")
        return call

    def shell_call(self, call_id: str, tool: str, command: object, shell: str = "") -> Call | None:
        """Read a command that is recorded as a string or as a list of words."""
        if type(command) is list and command and all(type(word) is str for word in command):
            shell = command[0]
            is_script = len(command) == 3 and command[1] in ("-c", "-lc") and _POSIX_SHELL.fullmatch(shell)
            command = command[2] if is_script else shlex.join(command)
            shell = shell if is_script or _WINDOWS_SHELL.fullmatch(shell) else "bash"
        if shell and _WINDOWS_SHELL.fullmatch(shell):
            self.skip_call(POWERSHELL)
        elif type(command) is str:
            return Call(tool, command, self.root, self.cwd, (), dialect_of(shell or self.shell), call_id)
        else:
            self.skip_call(NO_COMMAND)
        return None

    def as_recorded(self, call: Call, time: float | None = None, stamp: str = "") -> RecordedCall:
        """Give the call with its line and an id, without adding it to the transcript."""
        recorded = RecordedCall(call, self.line, time, directories=self.transcript.directories, stamp=stamp)
        recorded.line = self._locate_call(recorded)
        if not call.id:
            number = len(self.transcript.calls) + len(self.open_calls) + 1
            recorded.call = call._replace(id=f"{self.transcript.subagent or 'call'}-{number}")
        return recorded

    def add(self, recorded: RecordedCall) -> RecordedCall:
        if len(self.open_calls) > 2 * _OPEN_CALLS:
            self._pack(_OPEN_CALLS)
        self.transcript.has_conversation = True
        self.open_calls.append(recorded)
        self._by_id[recorded.call.id] = recorded
        return recorded

    def take(self, call: Call | None, time: float | None = None, stamp: str = "") -> RecordedCall | None:
        return None if call is None else self.add(self.as_recorded(call, time, stamp))

    def take_tool_call(
        self, call_id: str, tool: str, arguments: object, time: float | None, stamp: str = ""
    ) -> RecordedCall | None:
        """Read a call and add it to the transcript. Gives None if it is left out."""
        return self.take(self.tool_call(call_id, tool, arguments), time, stamp)

    def find(self, call_id: str) -> RecordedCall | None:
        """Give the latest call with this id."""
        return self._by_id.get(call_id)

    def set_result(self, recorded: RecordedCall | None, ending: Ending, output: str = "") -> None:
        """Note a call's outcome or exit code, unless that is known already, and learn from its output."""
        if recorded is None:
            return
        if recorded.outcome is Outcome.UNKNOWN:
            recorded.end(ending)
        if output and recorded.is_shell:
            self.note_listings(output)

    def _pack(self, count: int) -> None:
        self.transcript.pack(self.open_calls[:count])
        del self.open_calls[:count]
        self._by_id = {recorded.call.id: recorded for recorded in self.open_calls}
