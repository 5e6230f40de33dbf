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
    end, reader.position = _find_terminator(reader, heredoc, in_substitution)
    body = text[start:end]
    if heredoc.expands and "\\\n" in body:
        body = re.sub(r"(\\\\)|\\\n", r"\1", body)
    if heredoc.strips_tabs:
        body = re.sub(r"(?m)^\t+", "", body)
    span = reader.span(start, end)
    if not (heredoc.expands and re.search(r"[$`\\]", body)):
        heredoc.body = Word(span, body)
    else:
        heredoc.body = read_expanding_text(reader.over(body, start, end), skims=len(body) > _LONG_BODY)
        heredoc.body.span = span


def _find_terminator(reader: Reader, heredoc: Heredoc, in_substitution: bool) -> tuple[int, int]:
    """Give where the body ends and where the commands go on."""
    text, delimiter = reader.text, heredoc.delimiter
    position = reader.position
    # Unless the delimiter is quoted, a backslash at the end of a line joins the next line to it.
    joins_lines = heredoc.expands
    sought = delimiter if heredoc.strips_tabs else f"\n{delimiter}"
    offset = len(sought) - len(delimiter)
    mention = -1  # where the delimiter next occurs
    while position < len(text):
        reader.budget.spend()
        # Skip to the next line that could be the terminator, or that runs on into another.
        if mention < position and (mention := text.find(sought, position - offset) + offset) < offset:
            mention = len(text)
        continued = text.find("\\\n", position, mention) if joins_lines else -1
        start = max(position, text.rfind("\n", position, mention if continued < 0 else continued) + 1)
        pieces = []
        position = start
        while True:
            end = text.find("\n", position)
            end = len(text) if end < 0 else end
            piece, position = text[position:end], end + 1
            if not (joins_lines and end < len(text) and (len(piece) - len(piece.rstrip("\\"))) % 2):
                break
            reader.budget.spend()
            pieces.append(piece[:-1])
        written = "".join(pieces) + piece
        line = written.lstrip("\t") if heredoc.strips_tabs else written
        if delimiter in (line, written):
            return start, min(position, len(text))
        # Bash also takes `EOF)` for the terminator, and the end of the substitution.
        if in_substitution and line.startswith(delimiter) and ")" in line[len(delimiter) :]:
            return start, end - len(line) + len(delimiter)
    return len(text), len(text)
