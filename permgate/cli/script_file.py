"""The command that `permgate check --file` analyses: the script's interpreter, run on it."""

import os
from typing import NamedTuple

from permgate.errors import PermgateError
from permgate.limits import SIZE
from permgate.results import Analysis
from permgate.shell.files.scripts import shebang_words
from permgate.shell.record.summary import judged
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
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            text = file.read(SIZE.most + 1)
    except OSError as error:
        raise PermgateError(f"--file {name!r} can't be read: {error.strerror}") from None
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


def of_its_code(analysis: Analysis, script: ScriptFile) -> Analysis:
    """Leave out that the script itself is read, which the user asked for wherever it lies."""
    if script.path not in analysis.files:
        raise PermgateError(
            f"--file takes a shell, Python or JavaScript file, and this is for {script.interpreter}"
        )
    kept = tuple(access for access in analysis.accesses if access.via or access.paths != (script.path,))
    verdict, external = judged(kept)
    return analysis._replace(verdict=verdict, accesses=kept, external_paths=external)
