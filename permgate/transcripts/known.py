"""Every history that permgate reads: the clients' own, and those of harnesses that have no hook."""

from importlib import import_module

from permgate.clients.history.layout import History
from permgate.clients.table import CLIENT_FILES
from permgate.transcripts.formats import (
    atif,
    droid,
    inspect_logs,
    message_lists,
    mini_swe_agent,
    openhands,
    plain,
    swe_agent,
)

_MODULES = (
    *(plain, atif, droid, inspect_logs, message_lists, mini_swe_agent, openhands, swe_agent),
    *(import_module(f"permgate.clients.{name}.history") for name in CLIENT_FILES),
)
HISTORIES: dict[str, History] = {module.HISTORY.readers[0].client: module.HISTORY for module in _MODULES}
HISTORY_NAMES = tuple(sorted(HISTORIES))
