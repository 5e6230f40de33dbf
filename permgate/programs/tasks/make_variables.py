"""A Makefile's variables, and what expanding a text with them gives."""

import posixpath
import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from permgate.paths.patterns import has_wildcard
from permgate.programs.host import Host
from permgate.programs.pathnames import last_name
from permgate.programs.tasks.files import globbed
from permgate.programs.tasks.templates import output_of
from permgate.values import ANY, Arg, is_known

UNSET = "\0"
"""Stands for a variable that the Makefile doesn't set. The environment could, but most likely doesn't."""
_DEFAULTS = {"RM": "rm -f", "CC": "cc", "CXX": "c++", "AR": "ar", "SHELL": "sh", "DESTDIR": ""}
_FOR_EACH_WORD: Mapping[str, Callable[[str], str]] = {
    "dir": lambda word: word[: word.rfind("/") + 1] or "./",
    "notdir": lambda word: word.rpartition("/")[2],
    "basename": lambda word: posixpath.splitext(word)[0],
    "strip": str,
    "sort": str,
}
_DEEPEST = 48
_MOST_MATCHES = 32


class Macro(NamedTuple):
    text: str
    is_expanded: bool = True


def outside_references(text: str, characters: str) -> Iterator[int]:
    """Give the position of each of `characters` that stands outside all brackets."""
    depth = 0
    for found in re.finditer(f"[(){{}}{characters}]", text):
        if not depth and found[0] in characters:
            yield found.start()
        depth = max(0, depth + (found[0] in "({") - (found[0] in ")}"))


def split_at(text: str, character: str) -> list[str]:
    cuts = list(outside_references(text, character))
    return [text[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(text)], strict=True)]


def for_shell(text: str) -> str:
    """Make each unset variable empty. One that starts a path is meant to be set, so it becomes a hole."""
    return re.sub(rf"""(?<![^\s"'=]){UNSET}++(?![^/\s"';])""", ANY, text).replace(UNSET, "")


def stem_of(word: str, pattern: str) -> str | None:
    """Give what the `%` of `pattern` stands for in `word`, if they match."""
    prefix, percent, suffix = pattern.partition("%")
    rest = word.removeprefix(prefix)
    if not percent or not word.startswith(prefix) or not rest.endswith(suffix):
        return None if word != pattern else ""
    return rest.removesuffix(suffix)


class Macros:
    def __init__(self, host: Host, origin: Arg) -> None:
        self.origin = origin
        """An empty word with the span of the line that is being expanded."""
        self.fixed: dict[str, Macro] = {}
        """The variables from the command line, which a plain assignment doesn't change."""
        self.defined: ChainMap[str, Macro] = ChainMap()
        self._host = host
        self._expanding: list[str] = []

    def find(self, name: str) -> Macro | None:
        if macro := self.fixed.get(name) or self.defined.get(name):
            return macro
        value = None if name == "SHELL" else self._host.variable(name)
        value = _DEFAULTS.get(name) if value in (None, ANY) else value
        return None if value is None else Macro(value)

    def assign(self, name: str, operator: str, text: str) -> None:
        old = self.find(name)
        if operator == "+=" and old:
            added = self.expand(text) if old.is_expanded else text
            self.defined[name] = old._replace(text=f"{old.text} {added}".lstrip())
        elif operator == "!=":
            self.defined[name] = Macro(self._function("shell", text))
        elif operator.startswith(":"):
            self.defined[name] = Macro(self.expand(text))
        elif operator != "?=" or not (old and (old.text or name != "DESTDIR")):
            self.defined[name] = Macro(text, is_expanded=False)

    def words(self, text: str) -> list[str]:
        return self.expand(text).replace(UNSET, "").split()

    def expand(self, text: str) -> str:
        pieces: list[str] = []
        position = 0
        while 0 <= (start := text.find("$", position)) < len(text) - 1:
            pieces.append(text[position:start])
            opener, position = text[start + 1], start + 2
            if opener in "({":
                end = _closing(text, start + 1)
                pieces.append(self._reference(text[position:end]))
                position = end + 1
            else:
                pieces.append("$" if opener == "$" else self.value(opener))
            self._host.spend(2 + (position - start) // 8 + len(pieces[-1]) // 32)
        return "".join(pieces) + text[position:]

    def value(self, name: str, **arguments: Macro) -> str:
        if (macro := self.find(name)) is None:
            return UNSET if is_known(name) else ANY
        if macro.is_expanded:
            return macro.text
        return (
            ANY if name in self._expanding else self._nested(name, lambda: self.expand(macro.text), arguments)
        )

    def _nested(self, name: str, work: Callable[[], str], local: dict[str, Macro]) -> str:
        if len(self._expanding) == _DEEPEST:
            return ANY
        self._expanding.append(name)
        self.defined = self.defined.new_child(local)
        result = work()
        self.defined = self.defined.parents
        self._expanding.pop()
        return result

    def _reference(self, body: str) -> str:
        if function := re.match(r"([a-z-]+)\s+", body):
            return self._nested("", lambda: self._function(function[1], body[function.end() :]), {})
        name, colon, change = (
            self._nested("", lambda: self.expand(body), {}).replace(UNSET, "").partition(":")
        )
        if len(name) == 2 and name[0] in "@<*" and name[1] in "DF":
            path = self.value(name[0])
            return last_name(path) if name[1] == "F" else posixpath.dirname(path) or "."
        old, _, new = change.partition("=")
        lead = "" if "%" in old else "%"
        return self._replaced(lead + old, lead + new, self.value(name)) if colon else self.value(name)

    def _function(self, name: str, text: str) -> str:
        if name == "shell":
            return output_of(self.origin.having(for_shell(self.expand(text))), self._host)
        parts = split_at(text, ",")
        if name == "foreach" and len(parts) > 2:
            body, variable = ",".join(parts[2:]), parts[0].strip()
            rounds = [{variable: Macro(word)} for word in self.words(parts[1])]
            return " ".join(self._nested("", lambda: self.expand(body), local) for local in rounds)
        if name == "if" and len(parts) > 1 and is_known(test := "".join(self.words(parts[0]))):
            return self.expand(parts[1] if test else ",".join(parts[2:]))
        return ANY if name in ("if", "eval") else self._computed(name, [self.expand(part) for part in parts])

    def _computed(self, name: str, values: list[str]) -> str:
        """Give the result of a function whose arguments have been expanded."""
        words = values[-1].split()
        self._host.spend(sum(map(len, values)) * len(words) // 512)
        match name, values:
            case "info" | "warning" | "error", _:
                return ""
            case "firstword" | "lastword", [_] if words:
                return words[0 if name == "firstword" else -1]
            case "or", _:
                return next((each for each in values if each.strip(f" {UNSET}")), "")
            case "subst", [old, new, text] if old:
                self._host.spend(text.count(old) * len(new) // 32)
                return text.replace(old, new)
            case "patsubst", [old, new, text]:
                return self._replaced(old.strip(), new.strip(), text)
            case "call", [macro, *rest]:
                return self.value(macro.strip(), **{str(at): Macro(each) for at, each in enumerate(rest, 1)})
        return " ".join(self._word_by_word(name, values, words))

    def _word_by_word(self, name: str, values: list[str], words: list[str]) -> Iterable[str]:
        """Give the result of a function that changes or picks the `words` of its last argument."""
        match name, values:
            case _, [_] if name in _FOR_EACH_WORD:
                return (_FOR_EACH_WORD[name](word) if ANY not in word else word for word in words)
            case "abspath" | "realpath", [_]:
                return map(self._host.resolve, map(for_shell, words))
            case "wildcard", [_]:
                return (path for word in words for path in self.matching(word))
            case "filter" | "filter-out", [patterns, _] if is_known("".join(values)):
                return (
                    word
                    for word in words
                    if any(stem_of(word, each) is not None for each in patterns.split()) == (name == "filter")
                )
            case "addprefix" | "addsuffix", [extra, _]:
                return (extra + word if name == "addprefix" else word + extra for word in words)
        return [ANY]

    def matching(self, word: str) -> list[str]:
        """Give the files that a pattern matches. If it finds none or too many, give the pattern too."""
        if not has_wildcard(word):
            return [] if self._host.exists(word) is False else [word]
        found = list(islice(globbed("", word.split("/"), self._host), _MOST_MATCHES))
        return found if 0 < len(found) < _MOST_MATCHES else [*found, word]

    def _replaced(self, old: str, new: str, text: str) -> str:
        stems = [(word, stem_of(word, old)) for word in text.split()]
        self._host.spend(len(stems) * len(new) // 32)
        return " ".join(word if stem is None else new.replace("%", stem, 1) for word, stem in stems)


def _closing(text: str, start: int) -> int:
    """Find the bracket that pairs with the one at `start`. Make counts only those of the same sort."""
    depth = 0
    for found in re.compile(r"[()]" if text[start] == "(" else r"[{}]").finditer(text, start):
        depth += 1 if found[0] == text[start] else -1
        if not depth:
            return found.start()
    return len(text)
