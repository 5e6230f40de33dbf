"""Validated settings, kept beside the text that they came from so that the hook needn't validate again."""

import json
import os
from contextlib import suppress
from typing import Any
from zlib import crc32

from permgate import __version__
from permgate.errors import PermgateError
from permgate.storage import cache_directory, read_file, read_json_object, replace_file

_FORMAT = 3


def read_settings(path: str) -> bytes:
    """Give a settings file's content. It is empty if the file doesn't exist."""
    content = read_file(path)
    if content is None and os.path.islink(path):
        raise PermgateError(f"{path}: is a symlink to a missing file; mend the link or remove it")
    return content or b""


def validated_settings(path: str, content: bytes) -> dict[str, Any]:
    """Give the keys that the settings file sets."""
    if not content:
        return {}
    entry_file = f"{cache_directory()}/settings-{crc32(os.fsencode(path)):x}.json"
    entry = read_json_object(entry_file)
    settings = entry.get("settings")
    if isinstance(settings, dict) and entry == _entry(content, settings):
        return settings

    from permgate.policy.settings.schema import validate

    settings = validate(path, content)
    with suppress(PermgateError):  # without a cache, it is only slower
        replace_file(entry_file, json.dumps(_entry(content, settings)).encode())
    return settings


def _entry(content: bytes, settings: dict[str, Any]) -> dict[str, Any]:
    return {
        "version": [_FORMAT, __version__],
        "source": content.decode("latin-1"),  # one character for each byte, since JSON holds no bytes
        "settings": settings,
        "checksum": crc32(json.dumps(settings).encode()),  # damaged settings must not pass for validated
    }
