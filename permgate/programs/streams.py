"""Building what a program prints."""

from collections.abc import Iterable, Sequence

from permgate.paths.known import STDIN_PATHS
from permgate.programs.arguments import Invocation
from permgate.values import ANY, BELOW, NAME, TOKEN, UNKNOWN_STREAM, Stream

STANDARD_INPUT = ("-", *STDIN_PATHS)
"""The operands that most programs take for standard input."""
STATE_AND_NAME = f"{TOKEN}{TOKEN} {BELOW}"
"""A line of `git status --porcelain`, whose name starts in the fourth column."""
ONE_TOKEN = Stream(TOKEN + "\n")
"""One number, date or hash."""
TOKENS = Stream(records=(TOKEN,))
"""Any number of lines, each a number, a date or a hash."""
_LONGEST_SCRIPT = 200


def any_of(records: Iterable[str], *, is_filled: bool = False, fails_if_empty: bool = False) -> Stream:
    """Give any number of lines, each of which is one of `records`."""
    return Stream(records=tuple(dict.fromkeys(records)), is_filled=is_filled, fails_if_empty=fails_if_empty)


def line_for_line(source: Stream, output: Stream | None) -> Stream | None:
    """Give the output of a filter that prints something if it reads anything."""
    return None if output is None else output._replace(is_filled=source.has_lines())


def one_line(value: str) -> Stream:
    return Stream(value + "\n")


def any_output(streams: Sequence[Stream]) -> Stream:
    """Give what any number of runs write, if each writes one of `streams`."""
    if any(stream.text and not stream.text.endswith(("\n", "\0")) for stream in streams):
        return UNKNOWN_STREAM
    return any_of(line for stream in streams for line in stream.lines())


def lines_of(stream: Stream) -> Stream:
    """Give any of the lines of `stream`, in any order, or none."""
    return Stream(records=tuple(dict.fromkeys(stream.lines())), file=stream.file)


def has_line_with(stream: Stream, pattern: str) -> bool:
    """Say whether a line is sure to match `pattern`, which is a plain word or `^` and one."""
    word = pattern.replace("^", "\n", 1) if pattern.startswith("^") else pattern
    return word.strip("\n:").isalnum() and word in f"\n{stream.text or ''}"


def field_of(stream: Stream, separator: str, number: int, *, onwards: bool = False) -> Stream | None:
    """Give one field of each line, or all from that field `onwards`."""
    fields = []
    for line in stream.lines():
        parts = line.split(separator, number - onwards)[:number]
        if len(parts) < number or ANY in "".join(parts):
            return None
        # A name may hold the separator, which would shift the later fields.
        if any(hole in part for part in parts[:-1] for hole in (NAME, BELOW)):
            return None
        fields.append(parts[-1])
    return any_of(fields)


def short_script(invocation: Invocation, *allowed: str) -> str | None:
    """Give a one-liner of `sed` or `awk` that reads standard input, and has only the `allowed` options."""
    scripts = invocation.texts("-e") + invocation.words()
    is_simple = len(scripts) == 1 and invocation.has_only("-e", *allowed)
    return scripts[0] if is_simple and len(scripts[0]) <= _LONGEST_SCRIPT else None
