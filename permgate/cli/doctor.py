"""`permgate doctor`: verify the settings and every registered hook. Exits 1 if there is a problem."""

import argparse
import os

from permgate.cli.output import say
from permgate.cli.sandbox import sandbox_notes
from permgate.clients.table import CLIENT_NAMES
from permgate.errors import PermgateError
from permgate.hook.diagnosis import Note, examine, passes_escapes
from permgate.hook.registration import clients_named, is_installed
from permgate.hook.supervisor import describe, unwritable_part
from permgate.paths.git import project_root
from permgate.policy import Policy, PolicyMode
from permgate.policy.settings.tables import AutoApprove
from permgate.storage import cache_directory, log_file, settings_file

EXAMPLES = """\
permgate doctor
permgate doctor codex"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", nargs="?", choices=CLIENT_NAMES, help="by default, every client")


def run(options: argparse.Namespace) -> int:
    project = project_root()
    try:
        policy = Policy.load(project)
        on_settings = _settings_notes(policy, project)
    except PermgateError as error:
        policy, on_settings = None, [Note("problem", str(error))]
    notes = [("settings", note) for note in (*on_settings, *_storage_notes(policy))]
    has_hook = False
    for client in clients_named(options.client):
        found = examine(client, project, policy)
        has_hook = has_hook or bool(found)
        if not found and is_installed(client):
            found = [Note("warning", f"has no hook; run: permgate install {client.name}")]
        if policy:
            found += sandbox_notes(client.name, policy, is_in_use=bool(found))
        notes += [(client.title, note) for note in found]
    if not has_hook:
        notes.append(("hooks", Note("problem", "not registered with any client; run: permgate install")))
    notes.append(("resident", Note("ok", describe())))
    for subject, note in notes:
        say(f"{note.level:8}{subject}: {note.text}")
    return int(any(note.level == "problem" for _, note in notes))


def _settings_notes(policy: Policy, project: str) -> list[Note]:
    warnings = list(policy.warnings)
    if passes_escapes(policy, project):
        warnings.append(
            "every read and write outside the root passes, but for credentials, `deny` and `ask`; "
            "to see which setting does that, run: permgate policy"
        )
    if policy.mode is PolicyMode.AUDIT:
        warnings.append('mode is "audit", so nothing is stopped; to see what would be, run: permgate log')
        if policy.settings.auto_approve is not AutoApprove.OFF:
            warnings.append("auto_approve has no effect in audit mode")
    state = "is valid" if os.path.exists(settings_file()) else "doesn't exist, so the defaults apply"
    return [Note("ok", f"{settings_file()} {state}"), *(Note("warning", each) for each in warnings)]


def _storage_notes(policy: Policy | None) -> list[Note]:
    losses = {
        cache_directory(): "the hook is slower",
        os.path.dirname(log_file()): "nothing is logged or remembered",
    }
    if policy and (named := policy.settings.log_file) and not os.access(named, os.W_OK):
        losses[named] = f"calls are logged in {log_file()}"
    return [
        Note("warning", f"{folder} can't be written, so {loss}")
        for folder, loss in losses.items()
        if unwritable_part(folder)
    ]
