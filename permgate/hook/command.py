"""The shell command that a client runs as the hook."""

import json
import re
import shlex
import sys

from permgate.clients.table import client_named
from permgate.hook.ipc import PACKAGE
from permgate.policy import Action

CRASH_MESSAGE = "permgate: the hook failed, so the call is stopped. Run: permgate doctor"
_MISSING_MESSAGE = "permgate is not installed or not on PATH, and this project needs it to check tool calls"
# These variables make Python load other code, or keep it from starting or ending.
_PYTHON_VARIABLES = (
    "PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONPLATLIBDIR PYTHONPYCACHEPREFIX PYTHONWARNINGS "
    "PYTHONIOENCODING PYTHONINSPECT"
)
_OURS = re.compile(r"(?<![\w.-])permgate['\"]?\s+hook\s+\w+")


def _stop_with(message: str) -> str:
    """Most clients run the call if a hook merely fails. Status 2 with a message blocks it in all of them."""
    return f'echo "{message}" >&2; exit 2'


def _in_sh(script: str) -> str:
    """Codex runs a hook in the user's shell, which may be fish."""
    return shlex.join(["/bin/sh", "-c", script])


CRASH_GUARD = f" || {_in_sh(_stop_with(CRASH_MESSAGE))}"


def hook_command(client: str) -> str:
    """Name this very installation. With -I, Python ignores the project and every PYTHON variable."""
    return shlex.join([sys.executable, "-IS", f"{PACKAGE}/bin/permgate", "hook", client]) + CRASH_GUARD


def portable_command(client: str) -> str:
    """Name no path of this machine, so that a team can commit it."""
    # Some clients show only a reason on standard output.
    refusal = json.dumps(json.dumps(client_named(client).answer(Action.DENY, _MISSING_MESSAGE)))
    return _in_sh(
        f"command -v permgate >/dev/null || {{ echo {refusal}; {_stop_with(_MISSING_MESSAGE)}; }}; "
        f"unset {_PYTHON_VARIABLES}; "
        f"PERMGATE_RESIDENT=${{PERMGATE_RESIDENT-1}} permgate hook {client} "
        f"|| {{ {_stop_with(CRASH_MESSAGE)}; }}"
    )


def is_hook_command(command: object) -> bool:
    return isinstance(command, str) and _OURS.search(command) is not None


def is_isolated(command: str) -> bool:
    """Say whether PYTHONPATH is kept from the hook, which it wasn't in the entries of release 0.1."""
    return " -IS " in command or "unset PYTHONPATH " in command
