"""The words of an assignment."""

from permgate.shell.expand.words import WordExpansion
from permgate.shell.state.variables import Binding, Keyed
from permgate.shell.state.world import Array
from permgate.syntax.nodes import Assignment, Text, Word
from permgate.values import ANY


def expand_assignment(expansion: WordExpansion, assignment: Assignment) -> Binding:
    key = expansion.string(assignment.subscript) if assignment.subscript else None
    words = assignment.value
    value = expansion.string(words, assigned=True) if isinstance(words, Word) else _list(expansion, words)
    return Binding(assignment.name, value, assignment.span, key, assignment.appends)


def _list(expansion: WordExpansion, words: list[Word]) -> list[Array | Keyed]:
    entries: list[Array | Keyed] = []
    items: list[str] = []
    for word in words:
        if _has_key(word):
            before, _, item = expansion.string(word).partition("=")
            appends = before.endswith("+")
            key = before.removesuffix("+")[1:-1] if before.endswith(("]", "]+")) else ANY
            entries += [
                Array(tuple(items)),
                Keyed(key, ANY if item[:1] == "~" or key == ANY else item, appends),
            ]
            items = []
        else:
            items += expansion.fields(word)
    return [*entries, Array(tuple(items), not expansion.inexact)]


def _has_key(word: Word) -> bool:
    bare = [part.text if isinstance(part, Text) and not part.quoted else " " for part in word.parts]
    return bool(bare) and bare[0].startswith("[") and ("]=" in "".join(bare) or "]+=" in "".join(bare))
