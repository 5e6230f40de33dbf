"""From one event of a client to one reply. Whatever goes wrong, the call is stopped with the cause."""

import contextlib
import json
from typing import NamedTuple

from permgate.clients.call import Call
from permgate.clients.payload import Json, malformed
from permgate.clients.table import client_named
from permgate.errors import PermgateError
from permgate.hook.deadline import Overdue
from permgate.policy import Action, Decision, Policy, PolicyMode
from permgate.policy.approvals.store import Approvals
from permgate.printable import printable

_IF_HEADLESS = "If nobody can be asked, find another way inside the project."


class Reply(NamedTuple):
    output: str = ""
    """For standard output. Silence lets the call go on."""
    reason: str = ""
    """For standard error, if the hook fails or `output` can't be written."""
    failed: bool = False


class Event:
    """Keeps what has been learned so far, so that a fault at any point is answered and logged in full."""

    def __init__(self, client: str) -> None:
        self._registered = self._sender = client_named(client)
        self._session: str | None = None
        self._call: Call | None = None
        self._record: Json | None = None

    def answer(self, content: bytes) -> Reply:
        """Pass whatever this raises to `stop`."""
        payload = _parse(content)
        self._sender = sender = client_named(self._registered.sender(payload))
        payload = sender.standardized(payload)
        self._session = session if isinstance(session := payload.get("session_id"), str) else None
        approvals = Approvals(sender.name, self._session) if self._session else None
        if sender.let_through(payload):
            if approvals and (call_id := sender.call_id(payload)):
                approvals.note_ran(call_id)
            return Reply()
        self._call = call = sender.read(payload)
        if call is None:
            return Reply()
        if approvals and sender.reuses_call_ids:
            approvals.note_asked(call.id, ())  # lest this call's run be taken for a yes to an earlier one
        # Imported here, so that a broken installation stops the call like any other fault.
        from permgate.hook.gate import decide

        decision = decide(sender, payload, call, approvals)
        if decision.action is Action.PASS:
            return Reply()
        return self._ask_or_refuse(call, decision, approvals, can_ask=sender.can_ask(payload))

    def stop(self, error: BaseException) -> Reply:
        is_expected = isinstance(error, PermgateError | Overdue)
        cause = str(error) if is_expected else f"internal error: {type(error).__name__}: {error}"
        reason = f"the call is stopped: {printable(cause[:2000])}"
        if self._note(Decision(Action.DENY, reason)) is PolicyMode.AUDIT:
            return Reply()
        return self._reply(Action.DENY, reason)._replace(failed=True)

    def record(self) -> None:
        """Log a flagged call. This comes last, so that the reply never waits for it."""
        if self._record:
            from permgate.storage import decision_log

            decision_log.append(self._record)

    def _ask_or_refuse(
        self, call: Call, decision: Decision, approvals: Approvals | None, *, can_ask: bool
    ) -> Reply:
        asks = can_ask and decision.action is Action.ASK
        action = Action.ASK if asks else Action.DENY
        if self._note(decision._replace(action=action)) is PolicyMode.AUDIT:
            return Reply()
        if approvals and asks and call.id:
            approvals.note_asked(call.id, decision.grants)
        if asks and (is_attended := self._sender.is_attended()) is not False:
            prompt = decision.prompt if approvals and call.id else decision.reason
            return self._reply(action, prompt if is_attended else f"{prompt}\n{_IF_HEADLESS}")
        if approvals and decision.action is Action.ASK:
            approvals.note_refused(call.root)
        return self._reply(action, decision.refusal)

    def _note(self, decision: Decision) -> PolicyMode:
        """Prepare the log's record, and give the mode that it is made in."""
        call = self._call
        paths = [path for access in decision.flagged for path in access.outside_paths or access.paths]
        self._record = {
            "client": self._sender.name,
            "session": self._session,
            "root": call and call.root,
            "cwd": call and call.cwd,
            "command": call and call.command,
            "decision": decision.action,
            "reason": decision.reason,
            "paths": list(dict.fromkeys(paths)),
        }
        if call and call.command is None:
            self._record["tool"] = call.tool
        if (mode := _mode(call.root if call else "/")) is PolicyMode.AUDIT:
            self._record["mode"] = mode
        return mode

    def _reply(self, action: Action, reason: str) -> Reply:
        reason = f"permgate: {reason}"
        # A client that runs another's hook may read either one's shape, so it gets both.
        shapes = self._registered.answer(action, reason) | self._sender.answer(action, reason)
        return Reply(json.dumps(shapes), reason)


def _mode(root: str) -> PolicyMode:
    """If the project's file is at fault, the user's settings decide alone. If they are, calls are stopped."""
    for each in (root, "/"):
        with contextlib.suppress(Exception):
            return Policy.load(each).mode
    return PolicyMode.ENFORCE


def _parse(content: bytes) -> Json:
    try:
        payload = json.loads(content)
    except (ValueError, RecursionError) as error:
        problem = f"it is not JSON: {error}" if content.strip() else "standard input is empty"
        raise malformed(problem) from None
    if not isinstance(payload, dict):
        raise malformed("it must be a JSON object")
    return payload
