"""A client's JSON settings file, read strictly and changed only where it must be."""

import json
from typing import Any, NoReturn

from permgate.clients.client import Client
from permgate.clients.payload import Json
from permgate.errors import PermgateError
from permgate.storage import read_file, replace_file
from permgate.syntax.jsonc import edited, without_comments
from permgate.text import decoded, decoded_strictly


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} is given twice")
        found[key] = value
    return found


def _not_json(constant: str) -> NoReturn:
    raise ValueError(f"it is not valid JSON: {constant} is not a number there")


def refusal(path: str, problem: str) -> PermgateError:
    return PermgateError(f"{path}: {problem}. It was left as it is; mend it and try again")


class JsonDocument:
    def __init__(self, path: str, client: Client, held: bytes | None = None) -> None:
        """`held` stands in for what the file holds."""
        self.path, self._is_shared = path, path == client.files.managed_file
        self._text = (read_file(path, megabytes=8) or b"") if held is None else held
        text = decoded_strictly(self._text, path)
        try:
            if not decoded(without_comments(self._text)).strip():  # it is empty, or has only comments
                self._text += b"\n{}\n" if text.strip() else b"{}\n"
            bare = without_comments(self._text)
            content = json.loads(decoded(bare), object_pairs_hook=_without_repeats, parse_constant=_not_json)
        except json.JSONDecodeError as error:
            raise self.refusal(f"it is not valid JSON: {error}") from None
        except (ValueError, RecursionError) as error:
            raise self.refusal(str(error)) from None
        if bare != self._text and not client.takes_comments:
            raise self.refusal(f"it has comments, which {client.title} doesn't accept")
        if not isinstance(content, dict):
            raise self.refusal("it must hold a JSON object")
        self.content: Json = content

    def refusal(self, problem: str) -> PermgateError:
        return refusal(self.path, problem)

    def edited(self) -> bytes:
        """Give the text for what `content` has become."""
        return edited(self._text, self.content)

    def save(self) -> None:
        replace_file(self.path, self.edited(), is_shared=self._is_shared)
