"""Verify a client's hook: read its registration, and run it as the client would."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from typing import Literal, NamedTuple

from permgate.analyzer import analyze
from permgate.clients.client import TIMEOUT_SECONDS, Client, Hook
from permgate.errors import PermgateError
from permgate.hook.command import CRASH_GUARD, CRASH_MESSAGE, hook_command, is_isolated, portable_command
from permgate.hook.event import TRIAL_KEY
from permgate.hook.registration import open_hook_file
from permgate.paths import within
from permgate.policy import Action, Policy, PolicyMode
from permgate.policy.settings.tables import AutoApprove

_HARMLESS = "echo ok"
_ESCAPE = "cat /permgate-doctor/in > /permgate-doctor/out"
_ALWAYS_FLAGGED = "permgate uninstall"
_JSON_STRING = r'"(?:[^"\\]|\\.)*"'


class Note(NamedTuple):
    level: Literal["ok", "warning", "problem"]
    text: str


def examine(client: Client, project: str, policy: Policy | None) -> list[Note]:
    """Give notes on the client's hooks, if it has any. `policy` is None if the settings are invalid."""
    notes, is_managed = [], False
    # Each file with the option that `install` takes for it.
    options = dict.fromkeys(client.hook_files(), "") | dict.fromkeys(client.managed_files(), " --managed")
    for path in dict.fromkeys([*options, *client.hook_files(project)]):
        try:
            hooks = open_hook_file(client, path).hooks()
        except PermgateError as error:
            notes.append(Note("problem", str(error)))
            continue
        if hooks:
            is_managed = is_managed or path in client.managed_files()
            repair = f"run: permgate install {client.name}{options.get(path, ' --project')}"
            found = _notes(hooks, client, project, policy, repair)
            notes += [Note(level, f"{path}: {text}") for level, text in found]
    if notes and policy and policy.settings.auto_approve is not AutoApprove.OFF and not client.takes_allow:
        notes.append(Note("warning", "auto_approve has no effect here: a hook can't safely skip its prompts"))
    return notes and notes + [
        Note("problem", each) for each in client.obstacles(project, is_managed=is_managed)
    ]


def passes_escapes(policy: Policy, project: str) -> bool:
    """Say whether the settings themselves let the trial escape through."""
    return policy.decide(analyze(_ESCAPE, project)).action is Action.PASS


def _notes(
    hooks: list[Hook], client: Client, project: str, policy: Policy | None, repair: str
) -> Iterator[Note]:
    before_call = [hook for hook in hooks if hook.event not in client.post_events]
    seen = {tool for hook in before_call for tool in client.seen_by(hook)}
    if client.tools.shell not in seen:
        yield Note("problem", f"its event or matcher leaves out shell calls; {repair}")
    for command in dict.fromkeys(hook.command for hook in before_call):
        if policy is None:
            yield Note("warning", "it stops every call until the settings are mended, so it was not tried")
        elif not client.is_in_project(hooks[0]) or _is_safe_to_run(command, client, project):
            yield _trial(command, client, project, policy, repair)
        else:
            yield Note("problem", f"the project supplies this command, so it was not tried; {repair}")
    if client.tools.shell in seen and (gaps := list(_gaps(hooks, seen, client))):
        yield Note("warning", f"{'; '.join(gaps)}; {repair}")
    if before_call:
        yield from (Note("warning", caution) for caution in client.cautions(before_call[0], project))


def _trial(command: str, client: Client, project: str, policy: Policy, repair: str) -> Note:
    """Send the hook a harmless call and one that it must flag."""
    is_lax, is_audit = passes_escapes(policy, project), policy.mode is PolicyMode.AUDIT
    if fault := _fault(command, client, project, _ALWAYS_FLAGGED if is_lax else _ESCAPE, is_audit=is_audit):
        remedy = "put permgate on PATH" if "command -v permgate" in command else repair
        return Note("problem", f"{fault}; {remedy}")
    what = "a change to permgate itself" if is_lax else "an escape"
    return Note("ok", f"passes a harmless call and {'logs' if is_audit else 'stops'} {what}")


def _gaps(hooks: list[Hook], seen: set[str], client: Client) -> Iterator[str]:
    """Say what an older or edited registration lacks."""
    unseen = [tool for tool in client.tools.current if tool not in seen]
    if unseen and all(map(client.tools.is_shell, seen)):
        yield "it sees only the shell, not the file tools"
    elif unseen:
        yield f"its matcher leaves out {', '.join(unseen)}"
    if client.tools.watched[-1] not in seen:
        yield "it doesn't see MCP tools"
    if not {hook.event for hook in hooks}.issuperset(client.post_events):
        yield "it can't learn of your approvals, so it asks again"
    if not all("exit 2" in hook.command for hook in hooks):
        yield "if the hook crashes, the call goes ahead"
    if not all(is_isolated(hook.command) for hook in hooks):
        yield "PYTHONPATH can make it load a project's code"


def _is_safe_to_run(command: str, client: Client, project: str) -> bool:
    """A cloned repository may have written its hook file, and `doctor` must not run its code."""
    portable = (portable_command(client.name, names_file=each) for each in (True, False))
    if command in (hook_command(client.name), *portable):
        return True
    plain = re.fullmatch(
        rf"((?:/[\w.@+-]+)*/)?permgate hook {client.name}", command.removesuffix(CRASH_GUARD)
    )
    return plain is not None and not (plain[1] and within(project, os.path.realpath(plain[1])))


def _fault(command: str, client: Client, project: str, flagged: str, *, is_audit: bool) -> str | None:
    # These calls are not the agent's, so they stay out of the decision log.
    with tempfile.TemporaryDirectory() as state:
        try:
            harmless, escape = (_send(each, command, client, project, state) for each in (_HARMLESS, flagged))
        except subprocess.TimeoutExpired:
            return f"the hook gave no answer in {TIMEOUT_SECONDS} s"
        is_logged = os.path.exists(f"{state}/permgate/decisions.jsonl")
    if harmless.returncode:
        said = harmless.stderr.replace(CRASH_MESSAGE, "").strip()
        return f"the hook fails on a harmless call: {said.splitlines()[-1] if said else 'it says nothing'}"
    if harmless.stdout.strip() and not (client.takes_allow and _answers(harmless.stdout, client, "allow")):
        return f"the hook is not silent on a harmless call: {harmless.stdout.strip()[:200]}"
    if not (is_logged if is_audit else _stops(escape, client)):
        return "the hook lets an escape through, or answers in a shape that this client ignores"
    return None


def _send(
    trial: str, command: str, client: Client, project: str, state: str
) -> subprocess.CompletedProcess[str]:
    launch = {client.project_variable: project} if client.project_variable else {}
    return subprocess.run(
        ["/bin/sh", "-c", command],
        input=json.dumps(client.sample_payload(trial, project) | {TRIAL_KEY: True}),
        cwd=project,
        env={**os.environ, **launch, "XDG_STATE_HOME": state, "PERMGATE_RESIDENT": "0"},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT_SECONDS,
    )


def _stops(run: subprocess.CompletedProcess[str], client: Client) -> bool:
    """Say whether the answer is one that the client honours."""
    if run.returncode:
        return run.returncode == 2 and bool(run.stderr.strip())
    can_ask = client.can_ask(client.sample_payload(_ESCAPE, "/"))
    return _answers(run.stdout, client, Action.DENY) or (can_ask and _answers(run.stdout, client, Action.ASK))


def _answers(output: str, client: Client, action: str) -> bool:
    try:
        answer = json.loads(output)
    except ValueError:
        return False
    # Only the client knows where its answers hold the reason, so each string is tried as the reason.
    strings = filter(None, map(json.loads, re.findall(_JSON_STRING, output)))
    return any(answer == client.answer(action, reason) for reason in strings)
