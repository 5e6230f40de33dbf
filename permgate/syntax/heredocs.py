"""Heredocs, by bash's rules. tree-sitter is never shown one, because it often ends them too early."""

import re

from permgate.syntax.nodes import Heredoc, Text, Word
from permgate.syntax.reader import Reader
from permgate.syntax.words import read_expanding_text, read_word

_LONG_BODY = 100_000


def open_heredoc(reader: Reader, *, strips_tabs: bool) -> Heredoc:
    """Read the delimiter after `<<`."""
    start = reader.position
    word = read_word(reader)
    texts = [part for part in word.parts if isinstance(part, Text)]
    delimiter = "".join(part.text for part in texts)
    if len(texts) < len(word.parts):
        reader.report(start, reader.position, "an expansion in a heredoc's delimiter is not supported")
    expands = not any(part.quoted for part in texts)
    return Heredoc(delimiter, expands=expands, strips_tabs=strips_tabs, span=word.span)


def read_body(reader: Reader, heredoc: Heredoc, *, in_substitution: bool) -> None:
    """Read the body and the terminator, from the start of a line."""
    text, start = reader.text, reader.position
    end = _skip_to_terminator(reader, heredoc, in_substitution)
    body = text[start:end]
    if heredoc.expands:
        body = _joined(body)
    if heredoc.strips_tabs:
        body = re.sub(r"(?m)^\t+", "", body)
    span = reader.span(start, end)
    if not (heredoc.expands and re.search(r"[$`\\]", body)):
        heredoc.body = Word(span, body)
    else:
        heredoc.body = read_expanding_text(reader.over(body, start, end), skims=len(body) > _LONG_BODY)
        heredoc.body.span = span


def _skip_to_terminator(reader: Reader, heredoc: Heredoc, in_substitution: bool) -> int:
    """Move the reader to where the commands go on, and give where the body ends."""
    text, delimiter = reader.text, heredoc.delimiter
    sought = delimiter if heredoc.strips_tabs else f"\n{delimiter}"
    offset = len(sought) - len(delimiter)
    mention = -1  # where the delimiter next occurs
    while (position := reader.position) < len(text):
        reader.budget.spend()
        # Skip to the next line that could be the terminator, or that runs on into another.
        if mention < position and (mention := text.find(sought, position - offset) + offset) < offset:
            mention = len(text)
        continued = text.find("\\\n", position, mention) if heredoc.expands else -1
        start = max(position, text.rfind("\n", position, mention if continued < 0 else continued) + 1)
        reader.position = start
        # Unless the delimiter is quoted, a backslash at the end of a line joins the next line to it.
        lines = reader.take(r"(?:[^\n\\]++|\\.?)*+" if heredoc.expands else r"[^\n]*")
        reader.budget.spend(lines.count("\n"))
        written = _joined(lines)
        line = written.lstrip("\t") if heredoc.strips_tabs else written
        # Bash also takes `EOF)` for the terminator, and the end of the substitution.
        if in_substitution and line.startswith(delimiter) and ")" in line[len(delimiter) :]:
            reader.position -= len(line) - len(delimiter)
            return start
        reader.skip("\n")
        if delimiter in (line, written):
            return start
    return len(text)


def _joined(lines: str) -> str:
    return re.sub(r"(\\\\)|\\\n", r"\1", lines) if "\\\n" in lines else lines
