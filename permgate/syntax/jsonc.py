"""JSON with comments, by tree-sitter's grammar: read it, and change it without touching the rest."""

import json
import re
from typing import Any

import tree_sitter_json
from tree_sitter import Language, Node, Parser

_LANGUAGE = Language(tree_sitter_json.language())


def without_comments(text: bytes) -> bytes:
    """Replace comments by blanks, so that a JSON error keeps its line and column."""
    blanked, waiting = bytearray(text), [_parse(text)]
    while waiting:
        node = waiting.pop()
        waiting += node.named_children
        if node.type == "comment":
            start, end = node.byte_range
            blanked[start:end] = re.sub(rb"[^\r\n]", b" ", text[start:end])
    return bytes(blanked)


def edited(text: bytes, wanted: object) -> bytes:
    """Change the valid `text` so that its value is `wanted`, by few edits and in its own style."""
    while (present := json.loads(without_comments(text))) != wanted:
        [top] = _items(_parse(text))
        text = _Editor(text).first_change(top, present, wanted)
    return text


def _parse(text: bytes) -> Node:
    # The grammar takes no plus sign in an exponent. Only positions are read from the syntax tree.
    return Parser(_LANGUAGE).parse(text.replace(b"+", b"0")).root_node


def _items(container: Node) -> list[Node]:
    return [child for child in container.named_children if child.type != "comment"]


class _Editor:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._newline = b"\r\n" if b"\r\n" in text else b"\n"
        step = re.search(rb'^([ \t]+)"', text, re.MULTILINE)
        self._step = step[1] if step else b"  "

    def first_change(self, node: Node, present: Any, wanted: Any) -> bytes:
        """Give the text after one edit that brings `node`, whose value is `present`, nearer to `wanted`."""
        items = _items(node)
        if isinstance(present, dict) and isinstance(wanted, dict):
            for pair, key in zip(items, present, strict=True):
                if key not in wanted:
                    return self._without(node, pair)
                if present[key] != wanted[key]:
                    return self.first_change(_items(pair)[1], present[key], wanted[key])
            key = next(key for key in wanted if key not in present)
            return self._with(node, json.dumps(key).encode() + b": ", wanted[key])
        if isinstance(present, list) and isinstance(wanted, list):
            if len(present) < len(wanted):
                return self._with(node, b"", wanted[len(present)])
            differing = [index for index, each in enumerate(present) if wanted[index : index + 1] != [each]]
            if len(present) > len(wanted):
                unwanted = [index for index in differing if present[index] not in wanted]
                return self._without(node, items[unwanted[-1] if unwanted else differing[0]])
            return self.first_change(items[differing[0]], present[differing[0]], wanted[differing[0]])
        return (
            self._text[: node.start_byte]
            + self._written(wanted, self._margin(node))
            + self._text[node.end_byte :]
        )

    def _with(self, container: Node, key: bytes, value: object) -> bytes:
        """Add an item after the last one, and after any comment that follows that."""
        text, items, end = self._text, _items(container), container.children[-2].end_byte
        end -= text[end - 1 : end] == b"\r"  # the grammar takes it for part of a comment
        if items and container.start_point.row == container.end_point.row:
            item = b" " + key + self._written(value, None)
        else:
            is_own_line = items and items[-1].start_point.row > container.start_point.row
            margin = self._margin(items[-1]) if is_own_line else self._margin(container) + self._step
            item = self._newline + margin + key + self._written(value, margin)
            if b"\n" not in text[end : container.end_byte]:
                item += self._newline + self._margin(container)
        comma = items[-1].end_byte if items else end
        return text[:comma] + (b"," if items else b"") + text[comma:end] + item + text[end:]

    def _without(self, container: Node, item: Node) -> bytes:
        """Remove an item, the blanks before it and one comma."""
        text, parts = self._text, container.children
        if len(parts) == 3:
            return text[: container.start_byte + 1] + text[container.end_byte - 1 :]
        index = parts.index(item)
        # The line break that ends a comment stays if nothing else would end it.
        is_needed = parts[index - 1].type == "comment" and not re.match(rb",?\r?\n", text[item.end_byte :])
        start = item.start_byte if is_needed else len(text[: item.start_byte].rstrip())
        commas = [part for part in (*parts[index:], *parts[:index][::-1]) if part.type == ","]
        for begin, end in sorted(
            [(start, item.end_byte), *(each.byte_range for each in commas[:1])], reverse=True
        ):
            text = text[:begin] + text[end:]
        return text

    def _margin(self, node: Node) -> bytes:
        line = self._text[self._text.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]
        return line[: len(line) - len(line.lstrip(b" \t"))]

    def _written(self, value: object, margin: bytes | None) -> bytes:
        text = json.dumps(value, indent=None if margin is None else self._step.decode(), ensure_ascii=False)
        return text.encode(errors="backslashreplace").replace(b"\n", self._newline + (margin or b""))
