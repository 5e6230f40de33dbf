"""`sed`: editing in place, the commands that name files or run a shell, and what its one-liners print."""

import re

from permgate.programs.arguments import Invocation
from permgate.programs.code.sources import text_on_stdin
from permgate.programs.edits import is_harmless_edit
from permgate.programs.host import Host
from permgate.programs.roles import joined, touch_file
from permgate.programs.streams import STANDARD_INPUT, any_of, lines_of, short_script
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import HOLES, Arg, Stream, is_known

_IN_PLACE = ("-i", "-I", "--in-place")
_SUFFIXES = ("bak", "bk", "bkp", "back", "backup", "old", "orig", "tmp", "temp")
_ADDRESS = r"(?:[\d\ufdd3]+|\$|/[^/\\]*+/)"
_PICKS_LINES = rf"(?:{_ADDRESS}(?:,{_ADDRESS})?)?!?[pdq];?"
_PLAIN_SUBSTITUTION = r"s([/|#,@:])(\^?)((?:\\[./]|(?!\1)[\w./-])++)(\$?)\1((?:\\[./]|(?!\1)[\w./-])*+)\1(g?)"
# A search with this finds each command that takes an argument, and passes over the rest of the script.
_COMMAND = rf"""(?xs)
    # An address, or `s` or `y` with both of its parts. In a pattern, brackets may hold the delimiter.
    (?: (?=/) | \\ | (?P<two_parts> s | (?P<y>y) ) ) (?P<delimiter>.)
    (?: (?!(?P=delimiter)) (?: \\. | (?(y)(?!)) \[\^?\]? (?:\[:\w{{1,9}}:\]|[^\]\n])*+ \]? | . ) )*+ .?
    (?(two_parts) (?: (?!(?P=delimiter)) (?:\\.|.) )*+ .? [\dgpiImM \t{HOLES}]*+ (?P<e_flag>e)? )
    | (?P<command>[rRwWe]) [ \t]*+ (?P<argument>[^\n]*)
    | [aic] (?:\\.|[^\n])*+                           # text to add
    | [:btTv] [^;\n]*                                # a label
    | [^\s\d$,~+!IM;{{}}=dDFgGhHlnNpPqQxz{HOLES}] [^\n]*  # a comment, or a mistake
"""


def sed(invocation: Invocation, host: Host) -> None:
    files = invocation.operands
    scripts = invocation.all("-e", "--expression")
    script_files = invocation.texts("-f", "--file")
    has_script = bool(scripts or script_files)
    in_place, suffix = invocation.has(*_IN_PLACE), invocation.last(*_IN_PLACE)
    if in_place and not suffix and files and _is_suffix(files[0].value, has_script):
        suffix, *files = files
    if not has_script:
        scripts, files = files[:1], files[1:]
    if any(file in STANDARD_INPUT for file in script_files) and (fed := text_on_stdin(invocation, host)):
        scripts.append(fed)
    reaches_out = [_follow(script, host) for script in _continued(scripts)]
    if in_place and not (script_files or any(reaches_out)):
        host.tidies = all(is_harmless_edit(script, host) for script in scripts)
    for file in files:
        touch_file(file, Kind.WRITE if in_place else Kind.READ, host)
        if suffix and suffix.value:
            # The backup. A `*` stands for the file's name, as in `-i'backups/*'`.
            backup = suffix.value if "*" in suffix.value else f"*{suffix.value}"
            host.touch(suffix.having(backup.replace("*", file.value)), Kind.WRITE, follow=False)


def _continued(scripts: list[Arg]) -> list[Arg]:
    """Join the scripts if one ends in a backslash: the text of its `a` command is in the next `-e`."""
    if any(script.value.endswith("\\") for script in scripts):
        return [joined(scripts).having("\n".join(script.value for script in scripts))]
    return scripts


def _is_suffix(word: str, has_script: bool) -> bool:
    """BSD takes the backup suffix as the next argument. No script looks like one, but a file may."""
    return not word or (not has_script and (word in _SUFFIXES or (word[0] in "._~" and "/" not in word)))


def _follow(script: Arg, host: Host) -> bool:
    """Record the commands that name a file or run a shell. Say whether there are any."""
    host.spend(len(script.value) // 5)
    commands = [found for found in re.finditer(_COMMAND, script.value) if found["command"] or found["e_flag"]]
    for found in commands:
        if found["e_flag"] or found[0].strip() == "e":
            host.doubt(script, "runs lines of its input as shell code, which is known only at run time")
            continue
        argument = host.within(script, *found.span("argument"), found["argument"])
        if found["command"] == "e":
            host.run_script(argument)
        else:
            host.touch(argument, Kind.READ if found["command"] in "rR" else Kind.WRITE)
    return bool(commands)


def edited_lines(invocation: Invocation, host: Host) -> Stream | None:
    """Give the output of a one-liner that picks lines, or replaces plain text in them."""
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
