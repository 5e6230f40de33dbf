"""Check a command's words against `closed.txt`, the list of what may be auto-approved.

This reads options by itself, and strictly. The usual parser has to make sense of anything, so it guesses
at abbreviations and unlisted options. Here each of those is a reason to say no.
"""

import re
import sys
from collections.abc import Sequence
from functools import cache

from permgate.programs.catalog.tables import Table
from permgate.values import BELOW, NAME, TOKEN, is_known, shown

TABLE = Table("closed")
_PROCESS_SUBSTITUTION = f"/dev/fd/{TOKEN}"
_NUMBER = re.compile(r"-[0-9]+[a-zA-Z]?")
# BSD find ends the command at any word that starts with `;` or, after `{}`, with `+`.
_FIND_ACTION = re.compile(r"\0-exec(?:dir)?\0(.+?)\0(?:;|(?<=\0\{\}\0)\+)[^\0]*", re.DOTALL)

# A sed script. `e`, `r`, `w` and the flags `e` and `w` are left out.
# Inside brackets a delimiter doesn't count. Nor does a `]` that comes first, so that form is left out too.
_SED_EXPRESSION = r"(?:\\[^\n]|\[(?!\^\])(?:\[:[a-z]+:\]|\\[nt]|[^][\n\\])+\]|[^[\n\\{0}])*+"
_SED_ADDRESS = rf"(?:[0-9]+(?:~[0-9]+)?|\$|\+[0-9]+|/{_SED_EXPRESSION.format('/')}/I?)"
_SED_SUBSTITUTE = "|".join(
    rf"s[{mark}]{_SED_EXPRESSION.format(mark)}[{mark}](?:\\[^\n]|[^\n\\{mark}])*+[{mark}][gpiI0-9]*"
    for mark in "/|#@,:"
)
_SED_ACTION = (
    rf"\{{|(?:[pdqnNPD=lgGhHx]|y/\w+/\w+/|{_SED_SUBSTITUTE})(?= *(?:[;}}\n]|$))"
    r"|[aic](?:\\\n?| )[^\n\\]*[^\s\\]\Z"  # one last line of text to add
)
_SED_SCRIPT = rf"(?:[ ;}}\n]|(?:{_SED_ADDRESS}(?:,{_SED_ADDRESS})?)? *!? *(?:{_SED_ACTION}))*+"


class NotProven(Exception):
    """The reason why a call can't be auto-approved."""


class ClosedEntry:
    """One stanza of the table, with those that it is `like`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.role = TABLE.stanzas[name].roles.strip()
        self.lines: dict[str, list[str]] = {}
        self._read(name)
        self.style = self.words("style")
        self.options = {spelling.rstrip("=*"): spelling[-1] for spelling in self.words("options")}
        """The last character of each option's spelling, which says whether it takes a value."""

    def _read(self, name: str) -> None:
        for _, keyword, rest in TABLE.stanzas[name].lines():
            if keyword == "like":
                self._read(rest)
            else:
                self.lines.setdefault(keyword, []).append(rest)

    def words(self, keyword: str) -> list[str]:
        return " ".join(self.lines.get(keyword, ())).split()


closed_entry = cache(ClosedEntry)


def closed_command(name: str, arguments: Sequence[str]) -> tuple[ClosedEntry, list[Sequence[str]]]:
    """Give a command's entry, and the commands that it runs. Raises `NotProven` unless it is closed."""
    if name not in TABLE.stanzas or " " in name:
        raise NotProven(f"`{shown(name)}` is not a program that is known to be harmless")
    nested: list[Sequence[str]] = []
    line = "\0".join(["", *arguments, ""])
    if name == "find":
        nested = [command.split("\0") for command in _FIND_ACTION.findall(line)]
        arguments = _FIND_ACTION.sub("", line).split("\0")[1:-1]
    elif name == "sed":
        # BSD's `-i` takes the next word for a suffix, so a file's name would become the script.
        if sys.platform == "darwin" and re.search(r"\0-[Enrz]*i\0[^\0]", line):
            raise NotProven("on macOS, `sed -i` is known to be harmless only with '' after it")
        # GNU takes the '' of `-i ''` for the script, and the script for a file to rewrite or, with -n, empty.
        if re.match(r"(?s)(?=.*\0\0).*(\0-[Erz]*n|\0--quiet|/\.\./)", line):
            raise NotProven("GNU sed would take the script for a file")
        arguments = list(filter(None, arguments))
    entry, options, operands = _parsed(closed_entry(name), list(arguments))
    if entry.role == "wrapper":
        nested = [operands["duration" in entry.style :]]
        arguments = arguments[: len(arguments) - len(nested[0])]
    if entry.role == "group" or nested == [[]]:
        raise NotProven(f"`{' '.join([entry.name, *operands[:1]])}` is not known to be harmless")
    _check_words(entry, arguments)
    line = "\0".join([*operands, ""])
    are_listed = all(re.fullmatch(pattern, line, re.DOTALL) for pattern in entry.lines.get("operands", ()))
    if not are_listed or (name == "sed" and not _is_closed_sed(options, operands)):
        raise NotProven(f"`{entry.name}` is not known to be harmless with these operands")
    return entry, nested


def _parsed(entry: ClosedEntry, words: list[str]) -> tuple[ClosedEntry, list[tuple[str, str]], list[str]]:
    """Give the innermost subcommand's entry, the options with their values, and the operands."""
    options: list[tuple[str, str]] = []
    operands: list[str] = []
    words.reverse()
    while words and "text" not in entry.style:
        word = words.pop()
        if not operands and " " not in word and f"{entry.name} {word}" in TABLE.stanzas:
            entry = closed_entry(f"{entry.name} {word}")
        elif word == "--":
            # In case the program takes this `--` for a value, what follows must not be an option.
            if "harmless" in entry.style or not any(each[:1] == "-" for each in words):
                break
            raise NotProven(f"`{entry.name}` is given an operand that looks like an option")
        elif word[:1] == "-" and word != "-":
            options += _options_in(entry, word, words)
        else:
            operands.append(word)
            if entry.role in ("group", "wrapper") or "ordered" in entry.style:
                break
    return entry, options, operands + words[::-1]


def _options_in(entry: ClosedEntry, word: str, following: list[str]) -> list[tuple[str, str]]:
    """Read a long option or a cluster of short ones. A separate value is taken off the end of `following`."""
    if "-1" in entry.options and word[1:].isdigit():
        return []
    is_whole = word[1] == "-" or "words" in entry.style
    parts = (
        [word.partition("=")[::2]]
        if is_whole
        else [(f"-{word[at]}", word[at + 1 :]) for at in range(1, len(word))]
    )
    options = []
    for option, rest in parts:
        if option not in entry.options:
            raise NotProven(f"`{entry.name} {shown(option)}` is not an option that is known to be harmless")
        mark = entry.options[option]
        if mark == "=" and not rest and not (is_whole and "=" in word) and following:
            rest = following.pop()
            # If the table is wrong that the option takes a value, this must not be a harmful option.
            if rest[:1] == "-" and rest != "-" and not (_NUMBER.fullmatch(rest) or "harmless" in entry.style):
                raise NotProven(f"`{entry.name} {option}` is given a value that looks like an option")
        options.append((option, rest))
        if mark in "=*":
            break
    return options


def _check_words(entry: ClosedEntry, words: Sequence[str]) -> None:
    if any(any(map(re.compile(pattern).search, words)) for pattern in entry.lines.get("refuse", ())):
        raise NotProven(f"`{entry.name}` is given an argument that may run, write or reveal something")
    text = "".join(word for word in words if word != _PROCESS_SUBSTITUTION)
    if "harmless" in entry.style:
        # Text may hold a number or a date. Any other operand may only hold names that were found on the disk.
        text = "" if "text" in entry.style else text.replace(NAME, "").replace(BELOW, "")
    if not is_known(text):
        raise NotProven(f"`{entry.name}` is given a word that is known only at run time")


def _is_closed_sed(options: list[tuple[str, str]], operands: list[str]) -> bool:
    scripts = [value for option, value in options if option in ("-e", "--expression")]
    return all(re.fullmatch(_SED_SCRIPT, script) for script in scripts or operands[:1])
