"""Read a client's settings as a hint: a file that is missing or wrong says nothing."""

import json
import os
from collections.abc import Callable, Iterable

from permgate.clients.payload import Json, strings_at, value_at
from permgate.paths import within
from permgate.storage import read_file
from permgate.text import decoded_strictly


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
        return tomllib.loads(decoded_strictly(read_file(path) or b"", path))
    except (OSError, ValueError):
        return {}


def turned_off_by(
    files: Iterable[str],
    *keys: str,
    when: bool = True,
    read: Callable[[str], Json] = read_commented_json,
    advice: str = "remove that key",
) -> list[str]:
    """Give a message if a switch has the value `when`, at which it turns hooks off.

    `keys` are the switch's dotted names. Where it is set several times, the last file and name decide.
    """
    settings = [
        (file, key, value)
        for file in files
        for key in keys
        if (value := value_at(read(file), *key.split("."))) is not None
    ]
    return [
        f"{file} sets {key}{'' if when else ' to false'}; {advice}"
        for file, key, value in settings[-1:]
        if bool(value) is when
    ]


def nearest_rule(rules: dict[str, bool], project: str) -> bool | None:
    """Give the rule of the closest folder that holds `project`."""
    holding = [folder for folder in rules if "\0" not in folder and within(os.path.realpath(folder), project)]
    return rules[max(holding, key=len)] if holding else None


# Qwen Code took the format of its settings from Gemini CLI, so the two share what follows.


def included_directories(*settings_files: str) -> list[str]:
    return [
        os.path.expandvars(path)
        for file in settings_files
        for path in strings_at(read_commented_json(file), "context", "includeDirectories")
    ]


def checks_folder_trust(settings_file: str) -> object:
    """Give the value of that switch, or None if it isn't set."""
    return value_at(read_commented_json(settings_file), "security", "folderTrust", "enabled")


def folder_trust(client_folder: str, project: str) -> bool | None:
    """Say whether `trustedFolders.json` trusts `project`, or give None if it has no rule for it."""
    rules = {
        os.path.dirname(folder) if level == "TRUST_PARENT" else folder: level != "DO_NOT_TRUST"
        for folder, level in read_commented_json(f"{client_folder}/trustedFolders.json").items()
    }
    return nearest_rule(rules, project)
