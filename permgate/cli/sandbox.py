"""`permgate sandbox`: give the policy to a client's own sandbox. Other commands keep it up to date."""

import argparse
import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress

from permgate.cli.output import say, say_error, say_json, warn
from permgate.cli.policy import add_root_option, load_policy
from permgate.clients import sandbox_runtime
from permgate.clients.sandbox import SANDBOX_CLIENTS, for_globs, why_unavailable
from permgate.errors import PermgateError
from permgate.hook.diagnosis import Note
from permgate.hook.sandbox.records import read_records
from permgate.hook.sandbox.setup import SandboxSetup
from permgate.paths import within
from permgate.paths.git import project_root
from permgate.policy import Policy
from permgate.policy.sandbox import caches

EXAMPLES = """\
permgate sandbox claude
permgate sandbox codex --dry-run
permgate sandbox claude --remove
permgate sandbox srt > ~/srt-settings.json"""

_WILL_FAIL = (
    "Writes elsewhere fail, such as a global install. To open a path: permgate allow --write PATH",
    "What needs a credential fails, such as `git push` over ssh. To open one: permgate allow ~/.ssh",
    "Changes to git's settings fail, such as `git remote add`. Make them yourself.",
)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("client", choices=(*SANDBOX_CLIENTS, "srt"), help="srt prints the settings for `srt --settings`")
    add_root_option(parser)
    add("--dry-run", action="store_true", help="show the lists, and change nothing")
    add("--remove", action="store_true", help="give the client's settings back as they were")


def run(options: argparse.Namespace) -> int:
    if options.remove:
        if options.client == "srt":
            raise PermgateError("`sandbox srt` only prints, so there is nothing to remove")
        # Invalid settings must not keep the sandbox on, so the policy isn't loaded.
        root = os.path.realpath(options.root or project_root())
        if not remove_sandboxes(options.client, root, dry_run=options.dry_run):
            say(f"permgate has set up no sandbox for {options.client} in {root}.")
        return 0
    policy = load_policy(options.root)
    warn(*policy.warnings)
    if options.client == "srt":
        _print_for_srt(policy)
    else:
        _set_up(SandboxSetup(options.client, policy.context.root), policy, options.dry_run)
    if not options.dry_run:
        _make_caches(policy)
    return 0


def _print_for_srt(policy: Policy) -> None:
    sandbox = for_globs(policy.sandbox())
    say_json(sandbox_runtime.settings(sandbox))
    for note in (*sandbox.notes, *sandbox_runtime.ADVICE):
        say_error(f"note: {note}")
    if problem := why_unavailable(sandbox_runtime.NEEDS):
        warn(f"srt can't run here: {problem}")


def _set_up(setup: SandboxSetup, policy: Policy, dry_run: bool) -> None:
    title = setup.back_end.client.title
    if within(setup.root, policy.context.home):
        raise PermgateError(f"{setup.root} holds your home directory; run this in a project")
    if problem := why_unavailable(setup.back_end.needs):
        raise PermgateError(f"{title}'s sandbox can't run here, so nothing was changed: {problem}")
    done = "would set up" if dry_run else "set up"
    is_changed = setup.update(policy, dry_run=dry_run)
    sandbox = for_globs(setup.sandbox)
    say(f"{title}: {done if is_changed else 'already set up'} the sandbox in {setup.file}")
    lists = {"Writable": sandbox.writable, "Read-only": sandbox.read_only, "Unreadable": sandbox.unreadable}
    for heading, paths in lists.items() if dry_run else ():
        say(f"{heading}:", *(f"  {policy.context.portable(path)}" for path in paths))
    say("In the sandbox:", *(f"  {each}" for each in (*_WILL_FAIL, *setup.back_end.advice)))
    say("Where it differs from the policy:", *(f"  {note}" for note in sandbox.notes))
    if not dry_run:
        reason = setup.back_end.why_off(setup.root)
        say(f"It is not on yet: {reason}." if reason else "Restart any open sessions.")
        update_sandboxes([setup.root])  # another client's can guard the new file


def _make_caches(policy: Policy) -> None:
    """On Linux, a sandbox can open only a folder that exists."""
    for folder, program in caches(policy.context).items():
        if policy.settings.is_on("dependencies") and shutil.which(program):
            with suppress(OSError):  # the program will say so, if it needs the cache
                os.makedirs(folder, exist_ok=True)


def remove_sandboxes(client: str | None, root: str | None, *, dry_run: bool) -> bool:
    """Take out those of that client and that project; None stands for all. Say whether there were any."""
    found = [each for each in read_records() if client in (None, each.client) and root in (None, each.root)]
    problems = []
    for record in found:
        try:
            setup = SandboxSetup(record.client, record.root)
            setup.remove(dry_run=dry_run)
            done = "would remove" if dry_run else "removed"
            say(f"{setup.back_end.client.title}: {done} permgate's sandbox settings from {setup.file}")
        except PermgateError as error:
            problems.append(str(error))
    if not dry_run:
        update_sandboxes([each.root for each in found])  # another client's may name a file that has gone
    if problems:
        raise PermgateError("\n".join(problems))
    return bool(found)


def update_sandboxes(tops: Sequence[str]) -> None:
    """Bring those of the projects in `tops` in line with their policy. Where that fails, say how."""
    try:
        records = [each for each in read_records() if any(within(top, each.root) for top in tops)]
    except PermgateError as error:
        records = []
        warn(f"no sandbox was updated: {error}")
    for record in (each for each in records if os.path.isdir(each.root)):
        command = f"permgate sandbox {record.client} --root {shlex.quote(record.root)}"
        try:
            setup = SandboxSetup(record.client, record.root)
            if not setup.is_intact():
                warn(f"the sandbox in {setup.file} was edited, so it was left; to update it, run: {command}")
            elif setup.update(Policy.load(record.root)):
                say(f"Updated the sandbox in {setup.file}. Restart any open sessions.")
        except PermgateError as error:
            warn(f"a sandbox was not updated: {error}. Then run: {command}")


def warn_of_sandbox(root: str) -> None:
    """Say that an allowance for one session doesn't reach the project's sandbox, if it has one."""
    if any(record.root == root for record in read_records()):
        warn("the sandbox takes only lasting allowances; if it stops the command, leave out --session")


def sandbox_notes(client: str, policy: Policy, *, is_in_use: bool) -> Iterator[Note]:
    """Say, for `doctor`, whether the client's sandbox is on and matches the policy."""
    if client not in SANDBOX_CLIENTS:
        return
    repair = f"run: permgate sandbox {client}"
    try:
        setup = SandboxSetup(client, policy.context.root)
        reason = setup.back_end.why_off(setup.root)
        if not setup.record and reason:
            if is_in_use:
                yield Note("ok", f"the sandbox is not set up in this project; to turn it on, {repair}")
        elif not setup.record:
            yield Note("warning", f"the sandbox is on, but not set up from the policy; {repair}")
        elif setup.update(policy, dry_run=True):
            yield Note("warning", f"the sandbox is out of date, and doesn't match the policy; {repair}")
        elif reason := reason or why_unavailable(setup.back_end.needs):
            yield Note("problem", f"the sandbox is set up, but off: {reason}")
        else:
            yield Note("ok", "the sandbox is on, and matches the policy")
    except PermgateError as error:
        yield Note("problem", str(error))
