"""What every client's protocol provides. The defaults follow Claude Code, which the others copied."""

import os
import re
from typing import NamedTuple

from permgate.clients.call import Call
from permgate.clients.files import ClientFiles
from permgate.clients.payload import Json, directory, text
from permgate.clients.toolbox import Toolbox
from permgate.errors import PermgateError
from permgate.storage import home_directory

TIMEOUT_SECONDS = 30
"""How long a client is told to wait. Past that it runs the call, so the hook's own deadlines are shorter."""

_PRE_TOOL_EVENTS = ("PreToolUse", "preToolUse", "BeforeTool")
_USUAL_SHELLS = ("Bash", "bash", "Shell", "run_shell_command")


class Hook(NamedTuple):
    """permgate's hook, as a client's file has it."""

    file: str
    event: str
    command: str
    matcher: str = ""
    position: tuple[int, int] = (0, 0)
    """The index of its entry, and of its handler in that entry."""


class Client:
    name: str
    title: str
    programs: tuple[str, ...]
    """The names under which it is installed."""
    files: ClientFiles
    tools: Toolbox
    event = "PreToolUse"
    post_events: tuple[str, ...] = ()
    """The events that show that a call was let through. They matter only where the client can ask."""
    reuses_call_ids = False
    """Whether two calls in one session may have the same id."""
    takes_allow = False
    """Whether the answer "allow" removes its prompt, while the user's rules and its sandbox still hold."""
    hides_shell_directory = False
    """Whether its shell keeps its directory between calls, and a payload doesn't say where that is."""
    errexit_applies = True
    """Whether `set -e` is known to end a command, given how this client runs it."""
    project_variable: str | None = None
    """The environment variable that names the directory in which the client was started."""
    takes_comments = False
    """Whether its hook file may hold comments."""
    after_install = ""
    """What the user must still do before the hook runs."""
    after_project_install = ""

    # Answering an event

    def sender(self, payload: Json) -> str:
        """Name the client that really sent `payload` to this client's hook."""
        return self.name

    def standardized(self, payload: Json) -> Json:
        """Give the payload with Claude Code's keys, which is how the other methods take it."""
        return payload

    def read(self, payload: Json) -> Call | None:
        """Give the coming call, if it may name a path. Raises `PermgateError` if it is malformed.

        The call of a tool that isn't the client's own is left blank, since the settings may describe it.
        """
        if payload.get("hook_event_name", self.event) not in (self.event, *_PRE_TOOL_EVENTS):
            text(payload, "hook_event_name")
            return None
        tool = text(payload, "tool_name")
        if tool not in self.tools.names:
            if tool in _USUAL_SHELLS:
                raise PermgateError(
                    f"{tool!r} is not {self.title}'s shell tool: this hook is for another client"
                )
            if not self.tools.is_mcp(tool) and "cwd" not in payload:
                return None
            root, cwd = self.root_and_cwd(payload)
            return Call(
                tool, None, root, cwd, (), self.shell(root), self.call_id(payload), errexit_applies=False
            )
        root, cwd = self.root_and_cwd(payload)
        call = self.tools.call(tool, payload.get("tool_input"), root=root, cwd=cwd, home=home_directory())
        if call and call.command is not None:
            call = call._replace(cwd=self.shell_directory(call.cwd), shell=self.shell(root))
        return call and call._replace(id=self.call_id(payload), errexit_applies=self.errexit_applies)

    def root_and_cwd(self, payload: Json) -> tuple[str, str]:
        cwd = directory(payload, "cwd")
        return self.launch_directory() or cwd, cwd

    def launch_directory(self) -> str | None:
        named = os.environ.get(self.project_variable or "", "")
        return named if named.startswith("/") else None

    def shell_directory(self, cwd: str) -> str:
        """A client launched through a symlink reports the real directory, yet `cd ..` follows `$PWD`."""
        real, logical = os.path.realpath(cwd), os.environ.get("PWD", "")
        return logical if logical.startswith("/") and os.path.realpath(logical) == real else real

    def omits_directory(self, payload: Json) -> bool:
        """Say whether the payload of a shell call leaves out where it starts."""
        return False

    def shell(self, root: str) -> str:
        """Say whether the client runs commands in bash or in zsh."""
        return "bash"

    def call_id(self, payload: Json) -> str:
        """Give what a call's pre-tool and post-tool events share, or nothing."""
        return each if isinstance(each := payload.get("tool_use_id"), str) else ""

    def stamp(self, payload: Json) -> str | None:
        """Give what tells this call from a repeat of it, and is the same for each entry that gets it."""
        stamps = map(payload.get, ("tool_use_id", "timestamp", "generation_id"))
        return next((str(each)[:200] for each in stamps if each), None)

    def let_through(self, payload: Json) -> bool:
        """Say whether the event shows that its call ran, and so was approved if it was asked about."""
        return payload.get("hook_event_name") in self.post_events and not payload.get("is_interrupt")

    def added_directories(self, payload: Json, root: str) -> list[str]:
        """Give the directories that the user added in the client. Only called for a flagged call."""
        return []

    def can_ask(self, payload: Json) -> bool:
        """Say whether an `ask` either prompts or, with nobody there, stops the call."""
        return bool(self.post_events)

    def may_allow(self, payload: Json) -> bool:
        """Say whether the hook may skip the client's prompt. Plan mode is left to the client's own checks."""
        return self.takes_allow and payload.get("permission_mode") != "plan"

    def is_attended(self) -> bool | None:
        """Say whether someone is there to be asked, if that is known."""
        return None

    def answer(self, action: str, reason: str) -> Json:
        decision = {"permissionDecision": action, "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}

    # Registering and verifying the hook

    def folder(self, project: str | None = None) -> str:
        """Give the client's folder in `project`, or the user's."""
        if project is None:
            return self.files.user_folder(home_directory(), os.environ)
        return os.path.join(project, self.files.project_folder)

    def hook_file(self, project: str | None = None) -> str:
        return f"{self.folder(project)}/{self.files.hook_file}"

    def hook_files(self, project: str | None = None) -> list[str]:
        """Give every file that the hook may have been registered in."""
        return [self.hook_file(project)]

    @property
    def managed_folder(self) -> str:
        return os.path.dirname(self.files.managed_file)

    def managed_files(self) -> list[str]:
        """Give every file in which an administrator may have registered the hook."""
        return [self.files.managed_file] if self.files.managed_file else []

    def is_in_project(self, hook: Hook) -> bool:
        return hook.file not in (self.hook_file(), *self.managed_files())

    def blank_hook_file(self) -> Json:
        """Give the keys that the client requires in its hook file."""
        return {}

    @property
    def matcher(self) -> str:
        if self.files.hook_file.endswith(".js"):
            return ".*"  # other extensions add tools under any name, which the settings may describe
        return "|".join((*self.tools.names, self.tools.mcp))

    def hook_entries(self, command: str) -> dict[str, Json]:
        """Give what to register for each event."""
        return {
            event: {"matcher": self.matcher, "hooks": [self.handler(command, event)]}
            for event in (self.event, *self.post_events)
        }

    def handler(self, command: str, event: str) -> Json:
        return {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}

    def seen_by(self, hook: Hook) -> list[str]:
        """Give the tools whose calls reach `hook`."""
        return [
            tool
            for tool in self.tools.watched
            if hook.matcher in ("", "*") or self.selects(hook.matcher, tool)
        ]

    def selects(self, matcher: str, tool: str) -> bool:
        """A matcher of plain names is a list of them. Any other is a pattern."""
        if re.fullmatch(r"[\w|, -]+", matcher):
            return tool in re.split(r"[|, ]+", matcher)
        return is_found(matcher, tool)

    def sample_payload(self, command: str, root: str) -> Json:
        call = {"tool_name": self.tools.shell, "tool_input": {"command": command}}
        return {"hook_event_name": self.event, "cwd": root, **call}

    def obstacles(self, project: str, *, is_managed: bool) -> list[str]:
        """Say what, in the client's own settings, turns hooks off. Fewer things stop a managed hook."""
        return []

    def cautions(self, hook: Hook, project: str) -> list[str]:
        """Say what may keep `hook` from running, such as a folder that the user hasn't trusted yet."""
        return []


def is_found(pattern: str, name: str) -> bool:
    try:
        return re.search(pattern, name) is not None
    except re.error:
        return False
