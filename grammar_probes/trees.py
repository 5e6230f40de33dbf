"""Syntax trees as text."""

from collections.abc import Iterator
from typing import Any

from tree_sitter import Node

from permgate.limits import TOKENS, Budget
from permgate.syntax.alignment import unmoved
from permgate.syntax.nodes import Block, Element, Heredoc, Word
from permgate.syntax.parser import parse
from permgate.syntax.reader import ParseState, Reader
from permgate.syntax.scan import Scanner
from permgate.syntax.skeleton import parse_syntax_tree
from permgate.values import Arg


def raw_syntax_tree(text: str) -> Node:
    # Other characters can crash the grammar's scanner.
    return parse_syntax_tree(text.encode("ascii", "replace").decode())


def shape(node: Node) -> str:
    """Give a syntax tree on one line. A leaf shows its text, and `X` is the plain command `x`."""
    text = (node.text or b"").decode()
    if node.type == "command" and text == "x":
        return "X"
    if not node.children:
        return (
            f"MISSING:{node.type}" if node.is_missing else f"{node.type}:{text!r}" if node.is_named else text
        )
    return f"{node.type}[{' '.join(map(shape, node.children))}]"


def skeleton(text: str) -> str:
    """Give what the grammar is shown for `text`, leaving out its substitutions."""

    def skip_script(reader: Reader, opened_at: int | None) -> Block:
        Scanner(reader, opened_at).scan()
        return Block([])

    scanner = Scanner(Reader(text, unmoved, ParseState(Budget(TOKENS), skip_script)), None)
    scanner.scan()
    return scanner.skeleton.text()


def raw_outline(node: Node, depth: int = 0) -> Iterator[str]:
    yield "  " * depth + (node.type if node.children else shape(node))
    for child in node.children:
        yield from raw_outline(child, depth + 1)


def lowered_outline(text: str) -> Iterator[str]:
    script = parse(text, Budget(TOKENS))
    yield from _outline(script.body, 0, "")
    yield from (f"problem at {problem.span[0]}: {problem.cause}" for problem in script.problems)


def _outline(value: object, depth: int, label: str) -> Iterator[str]:
    start = "  " * depth + label
    if isinstance(value, Heredoc):
        yield from _outline(value.body, depth, f"{label}heredoc ")
    elif isinstance(value, Arg):
        yield f"{start}{value.value!r}"
    elif isinstance(value, Word) and value.literal is not None:
        yield f"{start}{value.literal!r}"
    elif isinstance(value, Element):
        yield f"{start}{type(value).__name__}"
        fields: Any = value.__getstate__()  # a compiled class has no `vars`
        for name, field in fields.items():
            if field and name != "span":
                yield from _outline(field, depth + 1, f"{name}: ")
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _outline(item, depth, label)
    else:
        yield f"{start}{value!r}"
