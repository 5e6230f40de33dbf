"""Keeps what each name, and each attribute of the code's own objects, may be bound to."""

from collections.abc import Iterable
from typing import TypeAlias

from permgate.programs.code.evaluator.effects import CodeEffects
from permgate.programs.code.evaluator.objects import (
    UNSEEN,
    Namespace,
    String,
    Values,
    directory_of,
    either,
    normalized,
    texts,
    union,
)

Key: TypeAlias = str | tuple[Namespace, str]
"""A name or an attribute. They share a layer, so that one merge after a branch serves both."""
Layer: TypeAlias = dict[Key, Values]


class Scopes:
    def __init__(self, effects: CodeEffects) -> None:
        self.layers: list[Layer] = [{}]
        """The module's names, then those bound in each function and branch that is under way."""
        self._effects = effects

    def assign(self, key: Key, values: Values) -> None:
        self.layers[-1][key] = values

    def look_up(self, key: Key) -> Values:
        if isinstance(key, str):
            return self._find(key, len(self.layers)) or (key,)
        found = self.attribute(key[0].lineage, key[1])
        return found[1] if found else ()

    def attribute(self, lineage: Iterable[Namespace], name: str) -> tuple[Namespace, Values] | None:
        """Give the first of `lineage` that has the attribute, and its values."""
        for record in lineage:
            self._effects.spend(1)
            if values := self._find((record, name), len(self.layers)):
                return record, values
        return None

    def _find(self, key: Key, depth: int) -> Values:
        return next((layer[key] for layer in reversed(self.layers[:depth]) if key in layer), ())

    def leave(self) -> dict[str, Values]:
        """End a function or a class body, and give its names. The attributes that it set outlive it."""
        names = {}
        self._effects.spend(len(self.layers[-1]))
        for key, values in self.layers.pop().items():
            if isinstance(key, str):
                names[key] = values
            else:
                self.assign(key, values)
        return names

    def assign_outer(self, name: str, values: Values, depth: int) -> None:
        """Bind a `global` or `nonlocal` name, as the first `depth` layers see it."""
        if depth < len(self.layers):  # A branch in between may not be taken.
            values = either(self._find(name, depth) + values)
        self._effects.spend(len(values))
        self.layers[depth - 1][name] = values

    def depth_of(self, name: str) -> int:
        return max((depth for depth, layer in enumerate(self.layers, 1) if name in layer), default=1)

    def forget_climbs(self, layer: Layer) -> None:
        """Forget a name that a loop sets to its own parent directory: where such a search ends is unknown."""
        for key, values in layer.items():
            parents = {directory_of(text) for text in texts(self.look_up(key))}
            self._effects.spend(len(values) + len(parents))
            layer[key] = tuple(
                UNSEEN[0] if isinstance(each, String) and normalized(each.value) in parents else each
                for each in values
            )

    def merge(self, outcomes: list[Layer]) -> None:
        """After some branches, a name may be what any of them left."""
        choices: dict[Key, list[Values]] = {}
        for layer in outcomes:
            for key, values in layer.items():
                choices.setdefault(key, []).append(values)
        for key, possible in choices.items():
            if len(possible) < len(outcomes):
                possible.append(self.look_up(key))
            self._effects.spend(sum(map(len, possible)))
            self.assign(key, union(possible))
