"""Take fields from a client's JSON: strictly from a payload, and leniently from a file that is a hint."""

import json
from typing import Any

from permgate.errors import PermgateError

Json = dict[str, Any]


def malformed(problem: str) -> PermgateError:
    return PermgateError(f"malformed payload: {problem}")


def _field(payload: Json, key: str, kind: type, described: str) -> Any:
    value = payload.get(key)
    if not isinstance(value, kind):
        raise malformed(f"{key!r} is missing" if value is None else f"{key!r} must be {described}")
    return value


def text(payload: Json, key: str) -> str:
    return str(_field(payload, key, str, "a string"))


def texts(payload: Json, *keys: str) -> list[str]:
    """Give what is not empty under `keys`. Each may be absent, a string or a list of them."""
    found = []
    for key in keys:
        value = payload.get(key)
        if value is not None:
            found += [text({key: each}, key) for each in (value if isinstance(value, list) else [value])]
    return [each for each in found if each]


def table(payload: Json, key: str) -> Json:
    return dict(_field(payload, key, dict, "an object"))


def directory(payload: Json, key: str) -> str:
    path = text(payload, key)
    if not path.startswith("/") or "\0" in path:
        raise malformed(f"{key!r} must be an absolute path")
    return path


def decoded_arguments(payload: Json, key: str) -> object:
    """The arguments under `key` are an object, its JSON, or a patch."""
    arguments = payload.get(key)
    if not isinstance(arguments, str) or not arguments.lstrip().startswith("{"):
        return arguments
    try:
        return json.loads(arguments)
    except json.JSONDecodeError as error:
        raise malformed(f"{key!r} is not JSON: {error}") from None


def strings_at(document: object, *keys: str) -> list[str]:
    """Give the strings in the list under `keys`, or none if the document has another shape."""
    value = value_at(document, *keys)
    return [each for each in value if isinstance(each, str) and each] if isinstance(value, list) else []


def value_at(document: object, *keys: str) -> object:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document
