"""Merge permgate's entries into a client's settings, and take them out again. Both work in place."""

from permgate.clients.payload import Json


def add_entries(settings: Json, entries: Json) -> None:
    """Tables are merged, lists are extended, and other values are replaced. Raises `ValueError`."""
    for key, value in entries.items():
        if isinstance(value, dict):
            if not isinstance(table := settings.setdefault(key, {}), dict):
                raise ValueError(f'"{key}" must hold keys and their values')
            add_entries(table, value)
        elif isinstance(value, list):
            if not isinstance(items := settings.setdefault(key, []), list):
                raise ValueError(f'"{key}" must be a list')
            items += [each for each in value if each not in items]
        else:
            settings[key] = value


def remove_entries(settings: Json, entries: Json, before: Json) -> None:
    """Undo `add_entries(before, entries)` in `settings`, but keep what the user has changed since."""
    for key, value in entries.items():
        present = settings.get(key)
        if isinstance(value, dict) and isinstance(present, dict):
            remove_entries(present, value, before.get(key, {}))
        elif isinstance(value, list) and isinstance(present, list):
            present[:] = [each for each in present if each not in value or each in before.get(key, ())]
        elif present == value:
            settings[key] = before.get(key)
        if key not in before and settings.get(key) in (None, [], {}):
            settings.pop(key, None)
