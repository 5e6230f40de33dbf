"""The command that `permgate check --file` analyses: the script's interpreter, run on it."""

import os
import re
from typing import NamedTuple

from permgate.errors import PermgateError
from permgate.limits import SIZE
from permgate.shell.files.scripts import shebang_words
from permgate.text import decoded
from permgate.validation import command_text

_INTERPRETERS = {".py": "python3", ".zsh": "zsh", **dict.fromkeys((".js", ".cjs", ".mjs", ".ts"), "node")}


class ScriptFile(NamedTuple):
    path: str
    """Resolved."""
    text: str
    interpreter: str
    command: str


def read_script(name: str, arguments: list[str], shell: str) -> ScriptFile:
    path = os.path.realpath(name)
    try:
        with open(path, "rb") as file:
            text = decoded(file.read(4 * SIZE.most + 4))  # a character takes at most four bytes
    except OSError as error:
        raise PermgateError(f"--file {name!r} can't be read: {error.strerror}") from None
    text = re.sub(r"\r\n?", "\n", text)  # it may have been saved on Windows
    if "\0" in text:
        raise PermgateError(
            f"--file {name!r} holds NUL bytes: it is binary, or UTF-16 that needs saving as UTF-8"
        )
    if len(text) > SIZE.most:
        raise PermgateError(f"--file {name!r} is over the size limit of {SIZE.most:,} characters")
    interpreter = shebang_words(text) or [_INTERPRETERS.get(os.path.splitext(path)[1], shell)]
    # The newline keeps an empty file from passing for one that wasn't read.
    return ScriptFile(
        path, text + "\n", command_text(interpreter), command_text([*interpreter, path, *arguments])
    )
