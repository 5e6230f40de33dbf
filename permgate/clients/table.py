"""The table of clients. Each name is a folder here, whose other modules load only when they are needed."""

from importlib import import_module

from permgate.clients import claude, codex, copilot, cursor, gemini, opencode, pi, qwen
from permgate.clients.client import Client
from permgate.errors import PermgateError

CLIENT_FILES = {
    "claude": claude.FILES,
    "codex": codex.FILES,
    "gemini": gemini.FILES,
    "cursor": cursor.FILES,
    "copilot": copilot.FILES,
    "pi": pi.FILES,
    "opencode": opencode.FILES,
    "qwen": qwen.FILES,
}
CLIENT_NAMES = tuple(CLIENT_FILES)


def client_named(name: str) -> Client:
    if name not in CLIENT_FILES:
        raise PermgateError(f"{name!r} is not a client; use one of {', '.join(CLIENT_FILES)}")
    client: Client = import_module(f"permgate.clients.{name}.protocol").CLIENT
    return client
