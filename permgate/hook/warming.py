"""Do ahead of time what the hook would do on first use."""

import json
import os
import pkgutil
from contextlib import suppress
from importlib import import_module

from permgate.clients.table import CLIENT_NAMES, client_named
from permgate.errors import PermgateError
from permgate.hook.event import Event
from permgate.programs import builtin_catalog

_PACKAGES = ("syntax", "paths", "programs", "shell", "storage", "policy")
_LOADED_LATE = (
    "hashlib",
    "pathspec",
    "permgate.clients.other_tools",
    "tree_sitter_javascript",
    "wcmatch.glob",
)
# These serve only when settings change, and their libraries would make every fork slower.
_LEFT_OUT = frozenset({"permgate.policy.settings.schema", "permgate.policy.settings.editor"})
_SAMPLE = 'cd . && grep -rn "$PWD" . | head -20; for f in *.py; do git diff -- "$f" > /dev/null; done'


def load() -> None:
    for name in _LOADED_LATE:
        import_module(name)
    for name in CLIENT_NAMES:
        client_named(name)
    for package in (import_module(f"permgate.{name}") for name in _PACKAGES):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if module.name not in _LEFT_OUT:
                import_module(module.name)
    catalog = builtin_catalog()
    for table in catalog.tables:
        for name in table.stanzas:
            catalog.find(name)
    dry_run()


def dry_run() -> None:
    """Answer a made-up call. A forked child then has copied the pages of memory that a real one will use."""
    payload = client_named(CLIENT_NAMES[0]).sample_payload(_SAMPLE, os.getcwd())
    with suppress(PermgateError):  # the settings may be invalid
        Event(CLIENT_NAMES[0]).answer(json.dumps(payload).encode())
