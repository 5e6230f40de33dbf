"""The skeleton of a command, and its parse by tree-sitter's bash grammar.

The grammar misreads words, redirects, heredocs, newlines, `!` and `time`, often without an error
node, and some inputs crash it or take quadratic time. So it is shown a skeleton, in which each simple
command is `x`, each newline that ends one is `;`, and each `|` and `||` is `&&`:

    cd a && cat <<EOF | wc >f      x && x && x ; if x ; then ( x ) ; fi

`grammar_probes/` pins each of those faults, and the shapes that the skeleton parses to.
"""

from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from permgate.syntax.nodes import Redirect, Span

if TYPE_CHECKING:
    from tree_sitter import Language, Node


class Skeleton:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.length = 0
        # The fields below hold offsets in the skeleton.
        self.meanings: dict[int, Any] = {}
        """What each piece stands for: a command, a function's name, the operator as it was written."""
        self.spans: dict[int, Span] = {}
        self.negations: set[int] = set()
        self.coprocesses: set[int] = set()
        self.forks: set[int] = set()
        """The commands after zsh's `time`, which may run a compound command in a subshell."""
        self.redirects: dict[int, list[Redirect]] = {}
        """The redirects of each compound command, keyed by where it ends."""

    def add(self, piece: str, start: int, end: int, meaning: object = None) -> None:
        """Append `piece`, which stands for `meaning`, written from `start` to `end` of the text."""
        self.meanings[self.length] = meaning
        self.spans[self.length] = (start, end)
        self.pieces.append(piece)
        self.length += len(piece) + 1

    def text(self) -> str:
        return " ".join(self.pieces)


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
