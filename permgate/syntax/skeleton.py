"""The text that tree-sitter parses, and what was taken out of it.

The grammar misreads words, redirects, heredocs, newlines, `!` and `time`, often without an error
node, and some inputs crash it or take quadratic time. So it is shown a skeleton, in which each simple
command is `x`, each newline that ends one is `;`, and each `|` and `||` is `&&`:

    cd a && cat <<EOF | wc >f      x && x && x ; if x ; then ( x ) ; fi

`grammar_probes/` pins each of those faults, and the shapes that the skeleton parses to.
"""

from typing import Any

from permgate.syntax.nodes import Redirect, Span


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
