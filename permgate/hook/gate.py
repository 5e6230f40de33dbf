"""Decide one call of one client."""

from permgate.analyzer import analyze_in, analyze_uses, inherited_variables
from permgate.clients.call import Call
from permgate.clients.client import Client
from permgate.clients.payload import Json
from permgate.paths import Disk
from permgate.policy import Action, Decision, Policy
from permgate.policy.approvals.store import Approvals


def decide(client: Client, payload: Json, call: Call, approvals: Approvals | None) -> Decision:
    disk = Disk()
    policy = Policy.load(call.root, client=client.name, filesystem=disk)
    if call.command is None:
        analysis = analyze_uses(call.uses, call.root, call.cwd, disk)
    else:
        analysis = analyze_in(
            call.command,
            call.root,
            call.cwd,
            inherited_variables(),
            disk,
            errexit_applies=client.errexit_applies,
            shell=call.shell,
            catalog=policy.catalog,
        )
    decision = policy.decide(analysis)
    # Added directories and approvals are on the disk, so they wait until they could matter.
    leaves_root = any(access.outside_paths for access in decision.flagged)
    if leaves_root and (added := client.added_directories(payload, call.root)):
        policy = Policy.load(call.root, client=client.name, extra_directories=added, filesystem=disk)
        decision = policy.decide(analysis)
    if decision.action is Action.ASK and approvals and (grants := approvals.grants()):
        decision = policy.approving(grants).decide(analysis)
    return decision
