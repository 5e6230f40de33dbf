"""Where permgate's own files are, by the XDG base directory rules."""

import os

_MACHINE_FOLDER = "/etc/permgate"


def home_directory() -> str:
    return os.path.abspath(os.path.expanduser("~"))


def _own_directory(variable: str, default: str) -> str:
    # A relative value would let the working directory, and so the project, supply the settings.
    base = os.environ.get(variable, "")
    return os.path.join(base if base.startswith("/") else os.path.join(home_directory(), default), "permgate")


def floor_file() -> str:
    """Give the machine's settings file. No variable moves it, since a user could then escape it."""
    return f"{_MACHINE_FOLDER}/config.toml"


def settings_file() -> str:
    return f"{_own_directory('XDG_CONFIG_HOME', '.config')}/config.toml"


def cache_directory() -> str:
    return _own_directory("XDG_CACHE_HOME", ".cache")


def state_directory() -> str:
    return _own_directory("XDG_STATE_HOME", ".local/state")


def log_file() -> str:
    return f"{state_directory()}/decisions.jsonl"
