"""The shell command that a client runs as the hook."""

import json
import re
import shlex
import sys

from permgate.clients.table import client_named
from permgate.hook.ipc import PACKAGE
from permgate.policy import Action

CRASH_MESSAGE = "permgate: the hook failed, so the call is stopped. Run: permgate doctor"
_GONE_MESSAGE = "permgate is no longer installed, so the call is stopped"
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
"""How the user's entries of releases 0.1 and 0.2 end."""


def _refusal(client: str, message: str) -> str:
    """Some clients show only a reason on standard output, and others only standard error."""
    answer = json.dumps(client_named(client).answer(Action.DENY, message), ensure_ascii=False)
    return f"{{ echo {json.dumps(answer, ensure_ascii=False)}; {_stop_with(message)}; }}"


def _way_out(file: str) -> str:
    """With permgate gone, only an editor can remove the hook. Characters that need quoting become `?`."""
    return ". Install it, or remove its hook from " + re.sub(r"[^\w /.@+,()'~-]", "?", file)


def hook_command(client: str, file: str | None = None) -> str:
    """Name this very installation, for `file` or the user's file.

    With -I, Python ignores the project and every PYTHON variable.
    """
    launcher = f"{PACKAGE}/bin/permgate"
    gone = _refusal(client, _GONE_MESSAGE + _way_out(file or client_named(client).hook_file()))
    is_there = f"[ -x {shlex.quote(sys.executable)} ] && [ -f {shlex.quote(launcher)} ]"
    guard = _in_sh(f"{is_there} || {gone}; {_stop_with(CRASH_MESSAGE)}")
    return f"{shlex.join([sys.executable, '-IS', launcher, 'hook', client])} || {guard}"


def portable_command(client: str, *, names_file: bool = True) -> str:
    """Name no path of this machine, so that a team can commit it. Release 0.2 named no file."""
    way_out = _way_out(client_named(client).hook_file("")) if names_file else ""
    return _in_sh(
        f"command -v permgate >/dev/null || {_refusal(client, _MISSING_MESSAGE + way_out)}; "
        f"unset {_PYTHON_VARIABLES}; "
        f"PERMGATE_RESIDENT=${{PERMGATE_RESIDENT-1}} permgate hook {client} "
        f"|| {{ {_stop_with(CRASH_MESSAGE)}; }}"
    )


def is_hook_command(command: object) -> bool:
    return isinstance(command, str) and _OURS.search(command) is not None


def is_isolated(command: str) -> bool:
    """Say whether PYTHONPATH is kept from the hook, which it wasn't in the entries of release 0.1."""
    return " -IS " in command or "unset PYTHONPATH " in command
