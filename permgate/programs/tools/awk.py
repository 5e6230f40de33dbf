"""`awk`: its operands, the redirects, pipes and `system` calls in its code, and what one-liners print."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from permgate.programs.arguments import Invocation
from permgate.programs.code.computed import COMPUTED, LONGEST_TEXT
from permgate.programs.code.file_functions import (
    READS,
    WRITES,
    PathUse,
)
from permgate.programs.code.sources import text_on_stdin
from permgate.programs.host import Host
from permgate.programs.streams import STANDARD_INPUT, any_of, field_of, has_line_with, line_for_line, lines_of
from permgate.programs.tool import Tool
from permgate.programs.tools.sed import short_script
from permgate.results import Kind
from permgate.values import (
    ANY,
    HOLES,
    Arg,
    Stream,
    is_known,
)

_TOKEN = rf'#.*|\\\n|"(?:[^"\\\n]|\\[\s\S])*+"?|[\w.{HOLES}]+|>>|\|[|&]|&&|\+\+|--|[-+*%^<>=!]=|[^ \t\r]'
_PATTERN = r"/(?:\\.|\[\^?\]?(?:\[:\w{1,9}:\]|\\.|[^\]\n])*+\]?|[^/\n])*+/?"
_KEYWORDS = frozenset({"print", "printf", "getline", "return", "else", "do", "in", "case", "if", "while"})
_MOST_TERMS = 64
_MOST_VALUES = 16
_PRINTS_A_FIELD = r"[^{}=+-]*+\{\s*print\s*\$(\d|NF)\s*;?\s*(?:exit\s*;?\s*)?\}\s*"


class _Token(NamedTuple):
    text: str
    start: int


def awk(invocation: Invocation, host: Host) -> None:
    operands = invocation.operands
    programs = invocation.all("-e", "--source")
    program_files = invocation.all("-f", "--file", "-E", "--exec")
    if not programs and not program_files:
        programs, operands = operands[:1], operands[1:]
    if any(file.value in STANDARD_INPUT for file in program_files) and (
        fed := text_on_stdin(invocation, host)
    ):
        programs.append(fed)
    in_place = False
    for library in invocation.all("-i", "--include"):
        if library.value.removesuffix(".awk") == "inplace":
            in_place = True
        else:
            host.touch_if_path(library, Kind.READ)
    settings = invocation.all("-v", "--assign")
    for operand in operands:
        name, equals, _ = operand.value.partition("=")
        if equals and name.isidentifier():
            settings.append(operand)
        elif operand.value != "-":
            host.touch(operand, Kind.WRITE if in_place else Kind.READ)
    for program in programs:
        if any(sign in program.value for sign in (">", "|", "getline", "system")):
            host.spend(len(program.value) // 3)
            _Program(program, settings, host).follow()


def _is_term(text: str) -> bool:
    return (text[0].isalnum() or text[0] in '"_.' + HOLES) and text not in _KEYWORDS


def _tokens(code: str) -> Iterator[_Token]:
    token, pattern = re.compile(_TOKEN), re.compile(_PATTERN)
    index, previous = 0, ";"
    while found := token.search(code, index):
        if found[0] == "/" and not (_is_term(previous) or previous in (")", "]", "++", "--")):
            found = pattern.match(code, found.start()) or found
        index = found.end()
        if found[0][0] not in "#\\" and not (found[0] == "\n" and previous in (",", "&&", "||")):
            previous = found[0]
            yield _Token(previous, found.start())


def _unquoted(string: str) -> str:
    text = string[1:].removesuffix('"')
    return re.sub(r"\\(.)", lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), text)


class _Program:
    def __init__(self, code: Arg, settings: list[Arg], host: Host) -> None:
        self.code = code
        self.host = host
        self.tokens = [_Token(";", 0), *_tokens(code.value), *[_Token(";", len(code.value))] * 4]
        self.variables: dict[str, list[str]] = {}
        for setting in settings:
            name, _, value = setting.value.partition("=")
            self.variables[name] = [value]

    def follow(self) -> None:
        tokens = self.tokens
        # A rule may use what a later `BEGIN` sets.
        for index, token in enumerate(tokens):
            if token.text == "=" and (name := tokens[index - 1].text).isidentifier():
                values = [*self.variables.get(name, ()), *self._concatenation(index + 1)[0]]
                self.variables[name] = _bounded(values)
        depth, printing_at = 0, None
        for index, (text, _) in enumerate(tokens):
            depth += (text in ("(", "[")) - (text in (")", "]"))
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
        index += self.tokens[index].text == "$"
        if _is_term(self.tokens[index].text):
            index += 1
            if self.tokens[index].text == "[":
                index = self._past_group(index)
        if self.tokens[index].text == "<":
            self._file(index + 1, READS)

    def _file(self, index: int, use: PathUse) -> None:
        for path in self._arguments(index):
            if path.value != "-":
                use.record(path, self.host)

    def _command(self, index: int) -> None:
        for script in self._arguments(index):
            self.host.run_script(script.having(script.value.replace(COMPUTED, ANY)))

    def _arguments(self, index: int) -> list[Arg]:
        values, end = self._concatenation(index)
        last = self.tokens[max(end - 1, index)]
        place = self.host.within(self.code, self.tokens[index].start, last.start + len(last.text), "")
        return [place.having(value) for value in values]

    def _start_of_concatenation(self, end: int) -> int:
        index, depth = end, 0
        while index > max(1, end - _MOST_TERMS):
            text = self.tokens[index - 1].text
            depth += (text in (")", "]")) - (text in ("(", "["))
            if depth < 0 or not (depth or _is_term(text) or text in ("$", "(", "[")):
                break
            if text == "(" and not depth and self.tokens[index - 2].text in ("if", "while", "for"):
                return self._past_group(index - 1)
            index -= 1
        return index

    def _past_group(self, index: int) -> int:
        depth, stop = 0, min(index + _MOST_TERMS, len(self.tokens) - 2)
        while index < stop:
            depth += (self.tokens[index].text in ("(", "[")) - (self.tokens[index].text in (")", "]"))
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
                depth += 1 if text == "(" else -1
                index += 1
                continue
            if text != "$" and not _is_term(text):
                break
            parts, index = self._term(index)
            values = _bounded([value + part for value in values for part in parts])
        return [value or COMPUTED for value in values], index

    def _term(self, index: int) -> tuple[list[str], int]:
        token, following = self.tokens[index : index + 2]
        if token.text[0] == '"':
            return [_unquoted(token.text)], index + 1
        is_call = following.text == "(" and following.start == token.start + len(token.text)
        if not (is_call or following.text == "["):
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
    distinct = list(dict.fromkeys(v if len(v) <= LONGEST_TEXT else v[:256] + COMPUTED for v in values))
    return distinct if len(distinct) <= _MOST_VALUES else [ANY]


def picked_fields(invocation: Invocation, host: Host) -> Stream | None:
    script = short_script(invocation, "-F")
    if script is None or not is_known(script):
        return None
    if re.fullmatch(r"(?:NR|NF|[\s\d<>!]|==|>=|<=|&&|/[^/\\]*+/|seen\[\$0\]\+\+)++", script):
        return lines_of(host.stdin)
    found = re.fullmatch(_PRINTS_A_FIELD, re.sub(r"^NR\s*==\s*\d+", "", script))
    if found is None or re.search(r"sub|getline|BEGIN", script):
        return None
    if found[1] == "0":
        return lines_of(host.stdin)
    option = invocation.last("-F")
    separator = " " if option is None else option.value.replace("\\t", "\t")
    if len(separator) != 1 or not is_known(separator) or separator == "/":
        return None
    lines = host.stdin.lines()
    if separator == " ":
        lines = tuple(" ".join(line.split()) for line in lines)
    if found[1] == "NF":
        fields: Stream | None = any_of(
            ANY if ANY in line else line.rpartition(separator)[2] for line in lines
        )
    else:
        fields = field_of(any_of(lines), separator, int(found[1]))
    test = script.partition("{")[0].strip()
    is_sure = not test or (test[0] == test[-1] == "/" and has_line_with(host.stdin, test[1:-1]))
    return line_for_line(host.stdin, fields) if is_sure else fields


TOOLS = {"awk": Tool(awk, picked_fields)}
