"""JavaScript or TypeScript text to a syntax tree, by tree-sitter's grammars."""

import re
import time
from collections.abc import Iterator
from functools import cache

import tree_sitter

_CHUNK = 256
_MOST_SECONDS = 1
"""The processor time that a parse may take. tree-sitter is quadratic on some invalid code."""
_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,5}\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}


class Construct:
    """A node of the syntax tree. Kinds and fields have the grammar's names. `ERROR` is what didn't parse."""

    def __init__(self, node: tree_sitter.Node, source: str) -> None:
        self._node, self._source = node, source
        self.kind = node.type
        self.start, self.end = node.byte_range

    @property
    def text(self) -> str:
        return self._source[self.start : self.end]

    @property
    def children(self) -> list["Construct"]:
        """Its parts, without punctuation, keywords and comments."""
        return [Construct(each, self._source) for each in self._node.named_children if each.type != "comment"]

    @property
    def size(self) -> int:
        return self._node.descendant_count

    @property
    def operator(self) -> str:
        node = self._node.child_by_field_name("operator")
        return "" if node is None else node.type

    @property
    def keywords(self) -> list[str]:
        return [each.type for each in self._node.children if not each.is_named]

    def elements(self) -> Iterator[tuple[int, "Construct"]]:
        """Give the items of a list, each with its position. `[, a]` leaves one out."""
        position = 0
        for each in self._node.children:
            position += each.type == ","
            if each.is_named and each.type != "comment":
                yield position, Construct(each, self._source)

    def field(self, name: str) -> "Construct | None":
        node = self._node.child_by_field_name(name)
        return None if node is None else Construct(node, self._source)

    def walk(self) -> Iterator["Construct"]:
        """Give it and all that it holds, in the order of the text."""
        waiting = [self]
        while waiting:
            yield (construct := waiting.pop())
            waiting += reversed(construct.children)

    def pieces(self, *, raw: bool = False) -> list["str | Construct"]:
        """Read a `string` or a `template_string`: its text, and the expression in each `${}`."""
        pieces: list[str | Construct] = []
        position = self.start + 1
        for part in self.children:
            if part.kind == "template_substitution":
                pieces += [self._source[position : part.start], *part.children[-1:]]
                position = part.end
        pieces.append(self._source[position : self.end - 1])
        return [_unescaped(piece) if isinstance(piece, str) and not raw else piece for piece in pieces]


@cache
def _grammar(is_typed: bool) -> tree_sitter.Language:
    if is_typed:
        from tree_sitter_typescript import language_typescript as language
    else:
        from tree_sitter_javascript import language
    return tree_sitter.Language(language())


def parse_javascript(source: str, *, is_typed: bool = False) -> Construct | None:
    """Give the `program`, or None if parsing takes too long."""
    # Replace what isn't ASCII, so that byte offsets are character offsets. A hole then reads as a letter.
    data = re.sub(r"[^\x01-\x7f]", "_", re.sub("[\xa0\ufeff]", " ", source)).encode()
    deadline = time.thread_time() + _MOST_SECONDS

    def read(offset: int, _: object) -> bytes:
        return data[offset : offset + _CHUNK] if time.thread_time() < deadline else b""

    syntax_tree = tree_sitter.Parser(_grammar(is_typed)).parse(read)
    return Construct(syntax_tree.root_node, source) if time.thread_time() < deadline else None


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:].strip("{}"), 16)) if len(code) > 1 else _LETTERS.get(code, code)

    # An escaped surrogate pair is one character.
    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
