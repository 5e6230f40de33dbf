"""`sed`: editing in place, the commands that name files or run a shell, and what its one-liners print."""

import re
from collections.abc import Iterator

from permgate.programs.arguments import Invocation
from permgate.programs.code.sources import text_on_stdin
from permgate.programs.host import Host
from permgate.programs.roles import joined
from permgate.programs.streams import STANDARD_INPUT, any_of, lines_of
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import (
    HOLES,
    Arg,
    Stream,
    is_known,
)

_IN_PLACE = ("-i", "-I", "--in-place")
# A hole before a command is taken for a line number.
_BETWEEN_COMMANDS = frozenset("0123456789$,~+!IM;{} \t\r\n=dDFgGhHlnNpPqQxz" + HOLES)
_SUBSTITUTION_FLAGS = frozenset("0123456789gpiImMe \t" + HOLES)
_ADDRESS = r"(?:[\d\ufdd3]+|\$|/[^/\\]*+/)"
_PICKS_LINES = rf"(?:{_ADDRESS}(?:,{_ADDRESS})?)?!?[pdq];?"
_PLAIN_SUBSTITUTION = r"s([/|#,@:])(\^?)((?:\\[./]|(?!\1)[\w./-])++)(\$?)\1((?:\\[./]|(?!\1)[\w./-])*+)\1(g?)"
_LONGEST_SCRIPT = 200


def sed(invocation: Invocation, host: Host) -> None:
    files = invocation.operands
    scripts = invocation.all("-e", "--expression")
    script_files = invocation.all("-f", "--file")
    in_place = invocation.has(*_IN_PLACE)
    suffix = invocation.last(*_IN_PLACE)
    if in_place and suffix is None and files and _is_suffix(files[0].value, bool(scripts or script_files)):
        files = files[1:]
    if not scripts and not script_files:
        scripts, files = files[:1], files[1:]
    if any(file.value in STANDARD_INPUT for file in script_files) and (
        fed := text_on_stdin(invocation, host)
    ):
        _follow(fed, host)
    if any(script.value.endswith("\\") for script in scripts):
        # The text of `a\` is in the next `-e`.
        scripts = [joined(scripts).having("\n".join(script.value for script in scripts))]
    for script in scripts:
        _follow(script, host)
    for file in files:
        if file.value != "-":
            host.touch(file, Kind.WRITE if in_place else Kind.READ)
        if suffix is not None and "*" in suffix.value and "/" in suffix.value:
            host.touch(suffix.having(suffix.value.replace("*", file.value, 1)), Kind.WRITE)


def _is_suffix(word: str, has_script: bool) -> bool:
    """BSD takes the backup suffix as the next argument. No script looks like one, but a file may."""
    return not word or (not has_script and word[0] in "._~" and "/" not in word)


def _follow(script: Arg, host: Host) -> None:
    text = script.value
    host.spend(len(text) // 5)
    for command, start, end in _commands(text):
        argument = host.within(script, start, end, text[start:end]) if start < end else script.having("")
        if command != "e":
            host.touch(argument, Kind.READ if command in "rR" else Kind.WRITE)
        elif argument.value:
            host.run_script(argument)
        else:
            host.doubt(script, "runs lines of its input as shell code, which is known only at run time")


def _commands(text: str) -> Iterator[tuple[str, int, int]]:
    """Give each `r`, `R`, `w`, `W` and `e`, with the range of its argument."""
    index, size = 0, len(text)
    while index < size:
        command = text[index]
        index += 1
        if command in _BETWEEN_COMMANDS:
            continue
        if command == "/":
            index = _past(text, index, "/", is_pattern=True)
        elif command == "\\":
            index = _past(text, index + 1, text[index : index + 1], is_pattern=True)
        elif command in "sy":
            delimiter = text[index : index + 1]
            index = _past(text, index + 1, delimiter, is_pattern=command == "s")
            index = _past(text, index, delimiter, is_pattern=False)
            while index < size and text[index] in _SUBSTITUTION_FLAGS:
                if text[index] == "e":
                    yield "e", index, index
                index += 1
        elif command in "rRwWe":
            end = _end_of_line(text, index)
            yield command, end - len(text[index:end].lstrip()), end
            index = end
        elif command in "aic":
            index = _past(text, index, "\n", is_pattern=False)
        elif command in ":btTv":
            while index < size and text[index] not in ";\n":
                index += 1
        else:
            index = _end_of_line(text, index)  # a comment, or a mistake


def _end_of_line(text: str, index: int) -> int:
    end = text.find("\n", index)
    return len(text) if end < 0 else end


def _past(text: str, index: int, delimiter: str, *, is_pattern: bool) -> int:
    """Give the index after the closing `delimiter`, which in a pattern doesn't count within brackets."""
    while index < len(text):
        character = text[index]
        index += 1
        if character == delimiter:
            break
        if character == "\\":
            index += 1
        elif character == "[" and is_pattern:
            brackets = re.compile(r"\^?\]?(?:\[:\w{1,9}:\]|[^\]\n])*+\]?").match(text, index)
            index = brackets.end() if brackets else index
    return index


def short_script(invocation: Invocation, *allowed: str) -> str | None:
    """Give the script, if it is short, reads standard input, and has only the `allowed` options."""
    scripts = invocation.all("-e") + invocation.operands
    is_simple = len(scripts) == 1 and invocation.names <= {"operands", "-e", *allowed}
    return scripts[0].value if is_simple and len(scripts[0].value) <= _LONGEST_SCRIPT else None


def edited_lines(invocation: Invocation, host: Host) -> Stream | None:
    script = short_script(invocation, "-n", "-E", "-r")
    if script is None:
        return None
    if re.fullmatch(_PICKS_LINES, script):
        return lines_of(host.stdin)
    found = re.fullmatch(_PLAIN_SUBSTITUTION, script)
    if found is None or invocation.has("-n"):
        return None
    _, start, pattern, end, replacement, every = found.groups()
    replacement = replacement.replace("\\", "")

    def edited(line: str) -> str:
        return re.sub(start + pattern + end, replacement, line, count=0 if every else 1)

    text, lines = host.stdin.text, host.stdin.lines()
    if text is not None and is_known(text) and "\0" not in text:
        return Stream("".join(f"{edited(line)}\n" for line in lines))
    # Inside a name that isn't known, the edit must not be able to make a `..` or a leading `/`.
    keeps_a_name = replacement.strip(".") or re.fullmatch(r"\\?\.\w+|.*/", pattern)
    if not keeps_a_name or "/" in replacement or ".." in replacement or re.search(r"(?<!\\)\.\W", pattern):
        return None
    unchanged = [line for line in lines if not start or edited(line) == line]
    return any_of([*map(edited, lines), *unchanged], is_filled=host.stdin.has_lines())


TOOLS = {"sed": Tool(sed, edited_lines)}
