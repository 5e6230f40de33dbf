"""From one event of a client to one reply. What only a flagged call needs is imported on first use."""

import contextlib
import json
import os
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from permgate.clients.call import Call
from permgate.clients.payload import Json, malformed
from permgate.clients.table import client_named
from permgate.errors import PermgateError
from permgate.hook.deadline import Overdue
from permgate.paths import Disk
from permgate.policy import Action, Decision, Policy, PolicyMode
from permgate.policy.settings.tables import entries_for_tool
from permgate.printable import printable
from permgate.storage import home_directory

if TYPE_CHECKING:
    from permgate.policy.approvals.store import Approvals

TRIAL_KEY = "permgate_trial"
"""Marks the payloads of `doctor`, which must stay out of a log that the settings name."""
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
        self._policy: Policy | None = None
        self._record: Json | None = None
        self._stamp: str | None = None
        self._is_trial = False

    def answer(self, content: bytes) -> Reply:
        """Give the reply to a payload. If this raises anything, `stop` gives the reply."""
        payload = _parse(content)
        self._is_trial = TRIAL_KEY in payload
        self._sender = sender = client_named(self._registered.sender(payload))
        payload = sender.standardized(payload)
        self._session = session if isinstance(session := payload.get("session_id"), str) else None
        if sender.let_through(payload):
            match self._approvals and self._approvals.note_ran(sender.call_id(payload)):
                case {"call": stamp, "file": str() | None as named_file}:
                    from permgate.storage import decision_log

                    decision_log.note_ran(self._session, stamp, named_file)
            return Reply()
        self._stamp = sender.stamp(payload)
        disk = Disk()
        self._call = call = sender.read(payload)
        if call and call.tool not in sender.tools.names:
            self._call = call = self._other_call(call, payload, disk)
        if call is None:
            return Reply()
        return self._answer_call(call, payload, disk)

    def _answer_call(self, call: Call, payload: Json, disk: Disk) -> Reply:
        sender = self._sender
        if sender.reuses_call_ids and self._approvals:
            # Otherwise, running this call would count as a yes to an earlier call with the same id.
            self._approvals.note_asked(call.id, ())
        # The hook follows the shell itself, or it would refuse `cat ../README.md` after `cd src`.
        moves = self._approvals if sender.hides_shell_directory and sender.tools.is_shell(call.tool) else None
        last_directory = moves and moves.directory()
        if last_directory and sender.omits_directory(payload):
            self._call = call = call._replace(cwd=last_directory)
        # Imported here, so that a broken installation stops the call like any other fault.
        from permgate.gate import check_call

        self._policy = self._policy or Policy.load(call.root, client=sender.name, filesystem=disk)
        checked = check_call(
            call._replace(is_subagent=bool(payload.get("agent_id"))),
            self._policy,
            disk,
            added_directories=partial(sender.added_directories, payload, call.root),
            approvals=lambda: self._approvals.grants() if self._approvals else (),
        )
        if moves and (checked.decision.action is Action.PASS or self._is_audit):
            # Where the command may end in several, the deepest gives no refusal that rests on a guess.
            ends = filter(os.path.isdir, checked.analysis.final_cwds)
            end = max(ends, key=lambda each: each.count("/"), default=call.root)
            if end != (last_directory or call.root):
                moves.note_directory(end)
        if checked.auto_approved and sender.may_allow(payload):
            return self._reply("allow", f"auto-approved: {self._policy.settings.why_auto_approved()}")
        if checked.decision.action is Action.PASS:
            return Reply()
        return self._ask_or_refuse(call, checked.decision, can_ask=sender.can_ask(payload))

    def stop(self, error: BaseException) -> Reply:
        is_expected = isinstance(error, PermgateError | Overdue)
        cause = str(error) if is_expected else f"internal error: {type(error).__name__}: {error}"
        reason = f"the call is stopped: {printable(cause[:2000])}"
        self._prepare_record(Decision(Action.DENY, reason))
        return Reply() if self._is_audit else self._reply(Action.DENY, reason)._replace(failed=True)

    def record(self) -> None:
        """Log a flagged call. This comes last, so that the reply never waits for it."""
        if self._record:
            from permgate.storage import decision_log

            decision_log.append(self._record, self._log_file)

    @cached_property
    def _approvals(self) -> "Approvals | None":
        from permgate.policy.approvals.store import Approvals

        return Approvals(self._sender.name, self._session) if self._session else None

    @cached_property
    def _policy_in_force(self) -> Policy | None:
        # After a fault, the policy may not be loaded. If the project's settings are invalid, the user's
        # own count. If those are invalid too, calls are stopped.
        for root in (self._call.root if self._call else "/", "/"):
            with contextlib.suppress(Exception):
                return self._policy or Policy.load(root)
        return None

    @property
    def _is_audit(self) -> bool:
        return self._policy_in_force is not None and self._policy_in_force.mode is PolicyMode.AUDIT

    @property
    def _log_file(self) -> str | None:
        return (
            self._policy_in_force.settings.log_file if self._policy_in_force and not self._is_trial else None
        )

    def _other_call(self, blank: Call, payload: Json, disk: Disk) -> Call | None:
        from permgate.clients.other_tools import other_call

        is_mcp = self._sender.tools.is_mcp(blank.tool)
        try:
            self._policy = Policy.load(blank.root, client=self._sender.name, filesystem=disk)
        except PermgateError:
            if is_mcp:
                raise
            return None  # the agent needs tools such as its questions, to tell the user of the fault
        entries = entries_for_tool(blank.tool, self._policy.settings.tools)
        return other_call(blank, payload.get("tool_input"), entries, is_mcp=is_mcp, home=home_directory())

    def _ask_or_refuse(self, call: Call, decision: Decision, *, can_ask: bool) -> Reply:
        asks = can_ask and decision.action is Action.ASK
        action = Action.ASK if asks else Action.DENY
        self._prepare_record(decision._replace(action=action))
        logged = {"call": self._stamp, "file": self._log_file}
        if self._is_audit:
            if call.id and self._approvals:  # nobody is asked, so running it grants nothing
                self._approvals.note_asked(call.id, (), logged)
            return Reply()
        prompt = decision.prompt
        if asks and call.id and self._approvals:
            self._approvals.note_asked(call.id, decision.grants, logged)
        else:  # a yes can't be remembered
            from permgate.policy.reasons import without_what_a_yes_covers

            prompt = without_what_a_yes_covers(prompt)
        if asks and (is_attended := self._sender.is_attended()) is not False:
            return self._reply(action, prompt if is_attended else f"{prompt}\n{_IF_HEADLESS}")
        if decision.action is Action.ASK and self._approvals and self._policy:
            from permgate.policy.advice import refusal_in_session

            self._approvals.note_refused(call.root, decision.grants)
            return self._reply(action, refusal_in_session(decision, self._policy.context))
        return self._reply(action, decision.refusal)

    def _prepare_record(self, decision: Decision) -> None:
        call = self._call
        paths = [path for access in decision.flagged for path in access.outside_paths or access.paths]
        self._record = {
            "session": self._session,  # the log finds a record by its first two fields
            "call": self._stamp,
            "client": self._sender.name,
            "root": call and call.root,
            "cwd": call and call.cwd,
            "command": call and call.command,
            "decision": decision.action,
            "reason": decision.reason,
            "paths": list(dict.fromkeys(paths)),
        }
        if call and call.command is None:
            self._record["tool"] = call.tool
            for worst in decision.flagged[:1]:
                self._record |= {"kind": worst.kind, "opens": worst.reach.opens}
        if self._is_audit:
            self._record["mode"] = PolicyMode.AUDIT

    def _reply(self, action: str, reason: str) -> Reply:
        reason = f"permgate: {reason}"
        # A client that runs another client's hook may expect either one's format, so it gets both.
        answer = self._registered.answer(action, reason) | self._sender.answer(action, reason)
        return Reply(json.dumps(answer), reason)


def _parse(content: bytes) -> Json:
    try:
        payload = json.loads(content)
    except (ValueError, RecursionError) as error:
        problem = f"it is not JSON: {error}" if content.strip() else "standard input is empty"
        raise malformed(problem) from None
    if not isinstance(payload, dict):
        raise malformed("it must be a JSON object")
    return payload
