"""Parse with tree-sitter's bash grammar."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node


@cache
def bash_language() -> "Language":
    """Load the grammar on first use. A file tool's call needs none, and loading it is slow."""
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


class SyntaxNode:
    """A copy of a node of tree-sitter's. A copy is quicker to read, and threads can share it."""

    def __init__(self, node: "Node") -> None:
        self.kind, self.start, self.end = node.type, node.start_byte, node.end_byte
        self.is_named, self.has_error = node.is_named, node.has_error
        self.children: list[SyntaxNode] = []
        pending = node.children[::-1]
        while pending:
            child = pending.pop()
            # The grammar nests one `list` for each operator of a chain. Flatten them into one.
            if child.type == "list" == self.kind:
                pending += child.children[::-1]
            else:
                self.children.append(SyntaxNode(child))


def parse_syntax_tree(text: str) -> "Node":
    """Parse ASCII text. Other bytes can crash the grammar's scanner."""
    from tree_sitter import Parser

    return Parser(bash_language()).parse(text.encode("ascii")).root_node


def _parse_and_copy(text: str) -> SyntaxNode:
    return SyntaxNode(parse_syntax_tree(text))


_parse_cached = lru_cache(maxsize=512)(_parse_and_copy)


def parse_skeleton(text: str) -> SyntaxNode:
    """Short skeletons recur, and so are cached: any two commands joined by `|` or `&&` give `x && x`."""
    return _parse_cached(text) if len(text) < 200 else _parse_and_copy(text)
