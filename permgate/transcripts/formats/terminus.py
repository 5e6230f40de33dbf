"""Terminus types into one terminal. The prompt before a line's echo tells if a shell read it, and where."""

import json
import re

from permgate.clients.history.format_reader import FormatReader
from permgate.clients.history.lenient import absolute, tables, text
from permgate.clients.history.model import RecordedCall

_PROMPT = r"(?P<user>[\w.-]{1,64})@[\w.-]{1,64}:(?P<cwd>[/~][^\n#$]{0,300})[#$]"
_SHELL_PROMPT = re.compile(rf"(?<![\w.-]){_PROMPT}(?= |$)", re.MULTILINE)
_ANY_PROMPT = re.compile(
    rf"(?<![\w.-]){_PROMPT} |^(?P<more>>) |^(?:>>>|\.\.\.|\((?:Pdb|gdb|lldb)\)|In \[\d+\]:|\w+=?[>#]) ",
    re.MULTILINE,
)
_SPECIAL_KEY = re.compile(r"[CM]-.|Escape|Up|Down|Left|Right|Tab|BSpace")
_XML_KEYSTROKES = re.compile(r"<keystrokes[^<>]*>(.*?)(?:</keystrokes>|\Z)", re.DOTALL)
_ECHOED = 30
"""How many characters of a line are sure to fit on the prompt's row of the screen."""


def raw_keystrokes(answer: str) -> list[str]:
    """Read the JSON or XML that the model answered with, among any prose."""
    try:
        document = json.JSONDecoder(strict=False).raw_decode(answer, answer.index("{"))[0]
    except (ValueError, RecursionError):
        document = {}
    commands = tables(document, "commands")
    return [text(command, "keystrokes") for command in commands] or _XML_KEYSTROKES.findall(answer)


class Terminal:
    def __init__(self, reader: FormatReader) -> None:
        self._reader = reader
        self._screen, self._position = "", 0
        self._unsent = ""
        self._latest: RecordedCall | None = None

    def take_root_from(self, screen: str) -> None:
        """Take the root from the first prompt of all."""
        if not self._reader.root and (prompt := _SHELL_PROMPT.search(screen)):
            self._reader.set_cwd(_directory(prompt))

    def set_screen(self, screen: str) -> None:
        """Take what the terminal showed after the keystrokes that come next."""
        self._screen, self._position = screen, 0

    def type(self, call_id: str, tool: str, keys: str) -> RecordedCall | None:
        if _SPECIAL_KEY.fullmatch(keys.strip()) and keys != "C-m":
            self._unsent = ""
            return None
        self._unsent += "\n" if keys in ("Enter", "C-m") else keys
        if not self._unsent.endswith(("\n", "\r")):
            # A key for a pager or an editor is never sent as a line.
            self._unsent = self._unsent if len(self._unsent) > 1 else ""
            return None
        command, self._unsent = self._unsent[:-1], ""
        prompt = self._echo(command) if command.strip() else None
        if prompt and prompt["more"] and self._latest:
            self._latest.call = self._latest.call._replace(command=f"{self._latest.call.command}\n{command}")
            return None
        if not command.strip() or (prompt and not prompt["cwd"]):
            return None
        self._reader.set_cwd(_directory(prompt) if prompt else "")
        recorded = self._latest = self._reader.take(self._reader.shell_call(call_id, tool, command))
        if recorded:
            recorded.terminal, recorded.cwd_is_recorded = "main", prompt is not None
        return recorded

    def _echo(self, command: str) -> re.Match[str] | None:
        """Give the next prompt that `command` stands after."""
        start = command.strip().partition("\n")[0][:_ECHOED].rstrip()
        for prompt in _ANY_PROMPT.finditer(self._screen, self._position):
            if self._screen[prompt.end() : prompt.end() + 200].lstrip(" ").startswith(start):
                self._position = prompt.end()
                return prompt
        return None


def _directory(prompt: re.Match[str]) -> str:
    home = "/root" if prompt["user"] == "root" else f"/home/{prompt['user']}"
    return absolute(re.sub("^~", home, prompt["cwd"]))
