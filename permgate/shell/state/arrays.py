"""The elements of an array. A key is a number written out, unless the array is associative."""

from permgate.shell.state.world import Array, Value, one_of, unique
from permgate.values import ANY, TOKEN, is_known

_MOST_ENUMERATED = 16
"""Up to this length, a change at an unknown position gives one exact array for each position."""


def as_array(value: str | Array | None) -> Array:
    if isinstance(value, Array):
        return value
    return Array((ANY,), False, (ANY,)) if value == ANY else Array(() if value is None else (value,))


def keys_of(array: Array) -> tuple[str, ...]:
    return array.keys or (tuple(map(str, range(len(array.items)))) if array.exact else (TOKEN,))


def _absolute(array: Array, key: str) -> str:
    """Count a negative key from the end."""
    if key[:1] != "-" or array.is_associative or not (array.exact and is_known(key)):
        return key
    return str(_end(array) + int(key))


def _end(array: Array) -> int:
    return int(array.keys[-1]) + 1 if array.keys else len(array.items)


def _from_pairs(array: Array, pairs: dict[str, str]) -> Array:
    keys = tuple(pairs if array.is_associative else sorted(pairs, key=int))
    is_dense = not (array.is_associative or (keys and keys[-1] != str(len(keys) - 1)))
    return array._replace(items=tuple(pairs[key] for key in keys), keys=() if is_dense else keys)


def _pairs(array: Array) -> dict[str, str]:
    return dict(zip(keys_of(array), array.items, strict=True))


def elements_at(array: Array, key: str) -> tuple[str | None, ...]:
    """Give what the element may be. An index is taken to be in range where that can't be told."""
    key = _absolute(array, key)
    if not is_known(key):
        return array.items if array.items and not array.is_associative else (*array.items, None)
    if not array.exact:
        return array.items if array.items and (not array.keys or ANY in array.items) else (*array.items, None)
    if array.keys or array.is_associative:
        return (_pairs(array).get(key),)
    return (array.items[int(key)] if 0 <= int(key) < len(array.items) else None,)


def with_element(array: Array, key: str, item: str, *, appends: bool = False) -> Array:
    key = _absolute(array, key)
    if array.exact and is_known(key):
        pairs = _pairs(array)
        pairs[key] = pairs.get(key, "") + item if appends else item
        return array if key[:1] == "-" and not array.is_associative else _from_pairs(array, pairs)
    items = (item, *(old + item for old in array.items)) if appends else (item,)
    return array._replace(items=unique(array.items + items), exact=False, keys=unique((*keys_of(array), key)))


def without_element(array: Array, key: str) -> Value:
    if not array.exact or (not is_known(key) and len(array.items) > _MOST_ENUMERATED):
        return one_of([array._replace(exact=False, keys=keys_of(array)), Array(())])
    pairs = _pairs(array)
    gone = [_absolute(array, key)] if is_known(key) else [*pairs, ""]
    return one_of([_from_pairs(array, {k: item for k, item in pairs.items() if k != key}) for key in gone])


def without_gaps(array: Array) -> Array:
    """Zsh fills the gaps of an array with empty strings."""
    if not array.keys:
        return array
    if not array.exact or _end(array) > _MOST_ENUMERATED:
        return Array(unique((*array.items, "")), exact=False)
    pairs = _pairs(array)
    return Array(tuple(pairs.get(str(index), "") for index in range(_end(array))))


def extended(array: Array, more: Array) -> Array:
    """Give `array` after `+=( )` of items without keys."""
    if not (array.exact and more.exact):
        keys = unique((*array.keys, TOKEN)) if array.keys else ()
        return array._replace(items=unique(array.items + more.items), exact=False, keys=keys)
    keys = tuple(str(_end(array) + offset) for offset in range(len(more.items))) if array.keys else ()
    return array._replace(items=array.items + more.items, keys=array.keys + keys)


def tails(array: Array) -> list[Array]:
    """Give what may be left once an unknown number of elements are taken from the front."""
    if not array.exact or len(array.items) > _MOST_ENUMERATED:
        return [Array(array.items, exact=False)]
    return [Array(array.items[start:]) for start in range(len(array.items) + 1)]


def from_key(array: Array, start: int) -> tuple[str, ...]:
    """Give the items of an exact, indexed array whose keys are at least `start`."""
    start += _end(array) if start < 0 else 0
    return tuple(item for key, item in _pairs(array).items() if 0 <= start <= int(key))
