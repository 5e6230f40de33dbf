"""Keeps what each name may be bound to."""

from collections import ChainMap
from typing import TypeAlias

from permgate.programs.code.evaluator.objects import UNSEEN, String, Values, either, texts, union
from permgate.programs.code.evaluator.strings import directory_of, normalized

Layer: TypeAlias = dict[str, Values]


class Scopes(ChainMap[str, Values]):
    """The names bound in each branch and function that is under way, and last the module's."""

    def __missing__(self, name: str) -> Values:
        return (name,)

    def enter(self, layer: Layer) -> Layer:
        self.maps.insert(0, layer)
        return layer

    def leave(self) -> None:
        del self.maps[0]

    def share(self, name: str, values: Values) -> None:
        """Add to a `global` or `nonlocal` name, in the nearest layer that has it."""
        layer = next((layer for layer in self.maps if name in layer), self.maps[-1])
        layer[name] = either(layer.get(name, ()) + values)

    def forget_climbs(self, layer: Layer) -> None:
        """Forget a name that a loop sets to its own parent directory: where such a search ends is unknown."""
        for name, values in layer.items():
            parents = set(map(directory_of, texts(self[name])))
            layer[name] = tuple(
                UNSEEN[0] if isinstance(each, String) and normalized(each.value) in parents else each
                for each in values
            )

    def merge(self, outcomes: list[Layer]) -> None:
        """After some branches, a name may be what any of them left."""
        for name in ChainMap(*outcomes):
            self[name] = union(layer.get(name) or self[name] for layer in outcomes)
