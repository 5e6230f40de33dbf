"""What the harnesses with no hook share: the names that they give their tools."""

import re

from permgate.clients.call import Call
from permgate.clients.history.chat import ChatReader
from permgate.clients.history.lenient import (
    Record,
    directory,
    directory_in,
    first_text,
)
from permgate.clients.history.model import RecordedCall
from permgate.clients.searches import finds, greps
from permgate.clients.spelling import both_readings, with_home
from permgate.clients.toolbox import (
    FileTool,
    Patch,
    Shell,
    Toolbox,
    asks_for_no_more,
    deletes,
    lists,
    reads,
    views_or_edits,
    writes,
)
from permgate.results import PathUse

_FILE = ("file_path", "path", "filePath", "absolute_path", "target_file", "filename", "file")
_FOLDER = ("path", "dir_path", "directory_path", "directory", "folder", "dir")
_WORKDIR = ("workdir", "cwd", "working_directory", "workingDirectory", "directory", "dir_path")
_SHELLS = """
    bash Bash shell Shell sh Execute execute_bash terminal bash_command exec exec_command shell_command
    run_shell_command run_command execute_command run_terminal_cmd run_terminal_command shellToolCall
"""
_OPENHANDS_NOTES = ("thought", "kind", "is_input", "blocking", "confirmation_state", "security_risk")
_LASTING_SHELLS = ("execute_bash", "terminal")
_UNJUDGED = ("python", "run_ipython", "execute_ipython_cell", "execute_code", "bash_session")


def _patches(arguments: Record) -> list[PathUse]:
    """A tool that edits one file, or takes a patch."""
    return list((writes(*_FILE) if "path" in arguments else Patch())(arguments))


_TOOLS: dict[str, Shell | FileTool] = {
    _SHELLS: Shell(),
    "read Read read_file view view_file view_image readToolCall": reads(*_FILE),
    "write Write write_file write_to_file create Create create_file writeToolCall": writes(*_FILE),
    "edit Edit MultiEdit edit_file replace str_replace editToolCall": writes(*_FILE),
    "delete Delete delete_file deleteToolCall": deletes(*_FILE),
    "str_replace_editor str_replace_based_edit_tool text_editor file_editor": views_or_edits,
    "apply_patch ApplyPatch": Patch("input", "patchText"),
    "patch": _patches,
    "ls LS list_dir list_directory list_files lsToolCall": lists(*_FOLDER),
    "grep Grep grep_search search_files grepToolCall": greps(
        *_FOLDER, glob=("glob", "include", "glob_pattern", "file_glob")
    ),
    "glob Glob": finds(*_FOLDER),
}


class HarnessReader(ChatReader):
    tools = Toolbox(
        {name: tool for names, tool in _TOOLS.items() for name in names.split()},
        spelling=lambda path, cwd, home: both_readings(with_home(path, home)),
        mcp="mcp.*|.*__.*",
    )
    may_be_shell = re.compile("")  # Any unknown tool of an unknown harness may be a shell.
    has_seen_tools = False
    """Whether any session of the file has had a tool call."""

    def reset(self) -> None:
        self._has_terminal = False

    def tool_call(self, call_id: str, tool: str, arguments: object) -> Call | None:
        self.has_seen_tools = True
        fields = arguments if type(arguments) is dict else {}
        short_name = re.split(r"\.|__", tool)[-1]  # Some harnesses put the tool's provider before it.
        # The table of tools is only a guess, so the settings override it. But they can't `ignore` its tools.
        entries = self.entries(self.root, tool)
        if any(each.replaces_built_in and not (each.ignore and tool in self.tools.names) for each in entries):
            return self.other_call(call_id, tool, fields)
        if self.tools.is_shell(short_name):
            return self._shell_tool_call(call_id, tool, fields)
        if tool in _UNJUDGED:
            self.skip_call(f"{tool} runs code or types into a terminal, which isn't judged")
        return super().tool_call(call_id, tool, arguments)

    def _shell_tool_call(self, call_id: str, tool: str, fields: Record) -> Call | None:
        command = fields.get("command", fields.get("cmd"))
        is_restart = fields.get("restart") and not command
        if fields.get("is_input") in (True, "true") or command == "" or is_restart:
            return None  # It types into a running process, waits for one, or starts the shell afresh.
        call = self.shell_call(call_id, tool, command)
        cwd = directory(first_text(fields, *_WORKDIR), self.cwd)
        # OpenHands records the model's reasoning and its own checks among a command's arguments.
        is_plain = asks_for_no_more(fields, (*_WORKDIR, *_OPENHANDS_NOTES))
        return call and call._replace(cwd=cwd, is_approvable=is_plain)

    def take_tool_call(
        self, call_id: str, tool: str, arguments: object, time: float | None, stamp: str = ""
    ) -> RecordedCall | None:
        recorded = super().take_tool_call(call_id, tool, arguments, time, stamp)
        self._has_terminal = self._has_terminal or tool in _LASTING_SHELLS
        # Where a harness has a lasting shell, its file tools start in that shell's directory too.
        if recorded and self._has_terminal and not self.tools.is_mcp(tool) and recorded.call.cwd == self.cwd:
            recorded.terminal, recorded.cwd_is_recorded = "main", False
        return recorded

    def set_cwd_from(self, *records: Record) -> None:
        """Take the directory from the first of `records` that names one."""
        named = (directory_in(record, key) for record in records for key in ("cwd", "working_dir", "workdir"))
        self.set_cwd(next(filter(None, named), ""))
