"""Reads awk code for the files and commands in its redirects, pipes and `system` calls."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from permgate.programs.code.computed import COMPUTED, LONGEST_TEXT
from permgate.programs.code.file_functions import READS, WRITES, ArgumentUse
from permgate.programs.host import Host
from permgate.values import ANY, HOLES, Arg

_TOKEN = rf'#.*|\\\n|"(?:[^"\\\n]|\\[\s\S])*+"?|[\w.{HOLES}]+|>>|\|[|&]|&&|\+\+|--|[-+*%^<>=!]=|[^ \t\r]'
_PATTERN = r"/(?:\\.|\[\^?\]?(?:\[:\w{1,9}:\]|\\.|[^\]\n])*+\]?|[^/\n])*+/?"
_KEYWORDS = frozenset({"print", "printf", "getline", "return", "else", "do", "in", "case", "if", "while"})
_NESTING = {"(": 1, "[": 1, ")": -1, "]": -1}
_MOST_TERMS = 64
_MOST_VALUES = 16


class _Token(NamedTuple):
    text: str
    start: int


def _is_term(text: str) -> bool:
    """Say whether a token is a name, a number or a string."""
    return (text[0].isalnum() or text[0] in '"_.' + HOLES) and text not in _KEYWORDS


def _tokens(code: str) -> Iterator[_Token]:
    token, pattern = re.compile(_TOKEN), re.compile(_PATTERN)
    index, previous = 0, ";"
    while found := token.search(code, index):
        # After a value a slash divides, and elsewhere it starts a regular expression.
        if found[0] == "/" and not (_is_term(previous) or previous in (")", "]", "++", "--")):
            found = pattern.match(code, found.start()) or found
        index = found.end()
        # Comments, and the newlines that continue a statement, are left out.
        if found[0][0] not in "#\\" and not (found[0] == "\n" and previous in (",", "&&", "||")):
            previous = found[0]
            yield _Token(previous, found.start())


def _unquoted(string: str) -> str:
    text = string[1:].removesuffix('"')
    return re.sub(r"\\(.)", lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), text)


class Program:
    """Its tokens are scanned, not parsed. A variable may have any value that is assigned to it anywhere."""

    def __init__(self, code: Arg, settings: list[Arg], host: Host) -> None:
        self.code = code
        self.host = host
        # The padding lets the scan look behind and ahead without a check.
        self.tokens = [_Token(";", 0), *_tokens(code.value), *[_Token(";", len(code.value))] * 4]
        self.variables: dict[str, list[str]] = {}
        for setting in settings:
            name, _, value = setting.value.partition("=")
            self.variables[name] = [value]

    def follow(self) -> None:
        tokens = self.tokens
        # Assignments come first, since a rule may use what a later `BEGIN` sets.
        for index, token in enumerate(tokens):
            if token.text == "=" and (name := tokens[index - 1].text).isidentifier():
                values = [*self.variables.get(name, ()), *self._concatenation(index + 1)[0]]
                self.variables[name] = _bounded(values)
        depth, printing_at = 0, None
        for index, (text, _) in enumerate(tokens):
            depth += _NESTING.get(text, 0)
            if text in ("print", "printf"):
                printing_at = depth
            elif text in (";", "\n", "}"):
                printing_at = None
            elif text in (">", ">>") and depth == printing_at:
                self._file(index + 1, WRITES)
            elif text in ("|", "|&"):
                reads = tokens[index + 1].text == "getline"
                self._command(self._start_of_concatenation(index) if reads else index + 1)
            elif text == "system" and tokens[index + 1].text == "(":
                self._command(index + 2)
            elif text == "getline" and tokens[index - 1].text not in ("|", "|&"):
                self._getline(index + 1)

    def _getline(self, index: int) -> None:
        """Record the file in `getline [VARIABLE] < FILE`."""
        index += self.tokens[index].text == "$"
        if _is_term(self.tokens[index].text):
            index += 1
            if self.tokens[index].text == "[":
                index = self._past_group(index)
        if self.tokens[index].text == "<":
            self._file(index + 1, READS)

    def _file(self, index: int, use: ArgumentUse) -> None:
        for path in self._arguments(index):
            if path.value != "-":
                use.record(path, self.host)

    def _command(self, index: int) -> None:
        for script in self._arguments(index):
            self.host.run_script(script.having(script.value.replace(COMPUTED, ANY)))

    def _arguments(self, index: int) -> list[Arg]:
        """Give what the expression at `index` may be, each with its span in the command."""
        values, end = self._concatenation(index)
        last = self.tokens[max(end - 1, index)]
        word = self.host.within(self.code, self.tokens[index].start, last.start + len(last.text), "")
        return [word.having(value) for value in values]

    def _start_of_concatenation(self, end: int) -> int:
        index, depth = end, 0
        while index > max(1, end - _MOST_TERMS):
            text = self.tokens[index - 1].text
            depth -= _NESTING.get(text, 0)
            if depth < 0 or not (depth or _is_term(text) or text in ("$", "(", "[")):
                break
            if text == "(" and not depth and self.tokens[index - 2].text in ("if", "while", "for"):
                return self._past_group(index - 1)
            index -= 1
        return index

    def _past_group(self, index: int) -> int:
        """Give the index after the bracket that closes the one at `index`."""
        depth, stop = 0, min(index + _MOST_TERMS, len(self.tokens) - 2)
        while index < stop:
            depth += _NESTING.get(self.tokens[index].text, 0)
            index += 1
            if not depth:
                break
        return index

    def _concatenation(self, index: int) -> tuple[list[str], int]:
        """Give what the terms from `index` on may add up to, and where they end."""
        values, depth, stop = [""], 0, index + _MOST_TERMS
        while index < stop:
            text = self.tokens[index].text
            if text == "(" or (text == ")" and depth):
                depth += _NESTING[text]
                index += 1
                continue
            if text != "$" and not _is_term(text):
                break
            parts, index = self._term(index)
            values = _bounded([value + part for value in values for part in parts])
        return [value or COMPUTED for value in values], index

    def _term(self, index: int) -> tuple[list[str], int]:
        """Give what one string, variable, field, element or function call may be, and where it ends."""
        token, following = self.tokens[index : index + 2]
        if token.text[0] == '"':
            return [_unquoted(token.text)], index + 1
        is_function = following.text == "(" and following.start == token.start + len(token.text)
        if not (is_function or following.text == "["):
            if token.text == "$":
                return [COMPUTED], index + 2
            return self.variables.get(token.text, [COMPUTED]), index + 1
        first = self.tokens[index + 2].text
        parts = [COMPUTED]
        if first[0] == '"' and token.text == "sprintf":
            parts = [re.sub(r"%[-+ #0-9.]{0,9}[a-zA-Z]", COMPUTED, _unquoted(first))]
        elif first[0] == '"' and token.text == "ENVIRON":
            parts = [(self.host.variable(_unquoted(first)) or ANY).replace(ANY, COMPUTED)]
        return parts, max(self._past_group(index + 1), index + 2)


def _bounded(values: list[str]) -> list[str]:
    """Keep the values few and short."""
    distinct = list(dict.fromkeys(v if len(v) <= LONGEST_TEXT else v[:256] + COMPUTED for v in values))
    return distinct if len(distinct) <= _MOST_VALUES else [ANY]
