"""A client's TOML settings file, read strictly and changed only where it must be."""

import tomllib
from typing import Any

import tomlkit
from tomlkit.items import Table

from permgate.clients.payload import Json
from permgate.errors import PermgateError
from permgate.hook.json_document import refusal
from permgate.text import decoded_for_editing, encoded_like


class TomlDocument:
    def __init__(self, path: str, text: bytes) -> None:
        self._path, self._bytes = path, text
        self._text = decoded_for_editing(text, path)
        try:
            self.content: Json = tomllib.loads(self._text)
        except (ValueError, RecursionError) as error:
            raise refusal(path, f"it is not valid TOML: {error}") from None

    def edited(self) -> bytes:
        """Give the text for what `content` has become."""
        try:
            document = tomlkit.parse(self._text.removesuffix("\n") + "\n" if self._text else "")
            emptied = _change(document, tomllib.loads(self._text), self.content, "")
            text = tomlkit.dumps(document)
            for name in emptied:
                text = text.replace(f"\n\n[{name}]\n", "\n").replace(f"[{name}]\n", "")
            # Next to dotted keys and inline tables, tomlkit may write something else than it was given.
            is_right = tomllib.loads(text) == self.content
        except (ValueError, tomlkit.exceptions.TOMLKitError):
            is_right = False
        if not is_right:
            raise PermgateError(f"{self._path}: its layout can't be edited safely, so it was left as it is")
        return encoded_like(self._bytes, text)


def _change(table: Any, present: Json, wanted: Json, prefix: str) -> list[str]:
    """Make `table`, whose value is `present`, hold `wanted`. Give the names of the tables left to remove.

    Those are only emptied, since tomlkit would remove with a table the comments that follow it.
    """
    emptied = []
    for key, value in present.items():
        if isinstance(value, dict) and (key in wanted or isinstance(table[key], Table)):
            emptied += _change(table[key], value, wanted.get(key, {}), f"{prefix}{key}.")
            emptied += [] if key in wanted else [prefix + key]
        elif key not in wanted:
            del table[key]
    for key, value in wanted.items():
        if key not in present or (value != present[key] and not isinstance(value, dict)):
            table[key] = value
    return emptied
