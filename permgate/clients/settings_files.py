"""Read a client's settings as a hint: a file that is missing or wrong says nothing."""

import json
import os
import sys

from permgate.clients.payload import Json
from permgate.paths import within
from permgate.storage import read_file


def read_commented_json(path: str) -> Json:
    from permgate.syntax.jsonc import without_comments

    try:
        document = json.loads(without_comments(read_file(path, megabytes=8) or b"{}"))
    except (OSError, ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def read_toml(path: str) -> Json:
    import tomllib

    try:
        return tomllib.loads((read_file(path) or b"").decode("utf-8-sig"))
    except (OSError, ValueError):
        return {}


def system_folder(on_linux: str, on_macos: str) -> str:
    """Give where an administrator keeps a client's settings."""
    return f"/Library/Application Support/{on_macos}" if sys.platform == "darwin" else f"/etc/{on_linux}"


def nearest_rule(rules: dict[str, bool], project: str) -> bool | None:
    """Give the rule of the closest folder that holds `project`."""
    holding = [folder for folder in rules if "\0" not in folder and within(os.path.realpath(folder), project)]
    return rules[max(holding, key=len)] if holding else None


def folder_trust(client_folder: str, project: str) -> bool | None:
    """Say what `trustedFolders.json` holds for `project`. Qwen Code has the format from Gemini CLI."""
    rules = {
        os.path.dirname(folder) if level == "TRUST_PARENT" else folder: level != "DO_NOT_TRUST"
        for folder, level in read_commented_json(f"{client_folder}/trustedFolders.json").items()
    }
    return nearest_rule(rules, project)
