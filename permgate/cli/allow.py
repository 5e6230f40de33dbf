"""`permgate allow`: add, list or remove allowances, in the user's settings or for one session."""

import argparse
import os
import re
from collections.abc import Iterator

from permgate.cli.output import say, warn
from permgate.cli.policy import add_root_option, entry_lines, load_policy
from permgate.cli.sandbox import update_sandboxes, warn_of_sandbox
from permgate.errors import PermgateError
from permgate.paths.git import working_directory
from permgate.policy import Grant, Policy
from permgate.policy.approvals.store import Approvals
from permgate.policy.context import Context
from permgate.policy.decision import Extent
from permgate.policy.guarded import Guarded
from permgate.policy.reasons import described
from permgate.policy.rules.credentials import credentials_of
from permgate.policy.settings.editor import add_allowances, remove_allowances
from permgate.policy.settings.entries import WILDCARD, PathEntry, located
from permgate.policy.settings.merge import ALLOWANCES
from permgate.policy.settings.schema import check_path
from permgate.storage import floor_file, settings_file, state_directory

EXAMPLES = """\
permgate allow ../shared-docs
permgate allow '~/src/*/README.md' --global
permgate allow ~/tools/release.sh --exec
permgate allow --session ../lib --write
permgate allow --session
permgate allow --list
permgate allow --remove ../shared-docs"""

_USES = {"allow_read": "reading", "allow_exec": "reading and running", "allow_write": "reading and writing"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="a file, a directory with all in it, or a pattern"
    )
    parser.add_argument("--write", action="store_true", help="allow writing and running as well as reading")
    parser.add_argument("--exec", action="store_true", help="allow running as well as reading")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--global", dest="everywhere", action="store_true", help="allow it in every project")
    add_root_option(scope)
    job = parser.add_mutually_exclusive_group()
    job.add_argument(
        "--session",
        action="store_true",
        help="only for the session last refused in the project; with no PATH, the refused call",
    )
    job.add_argument("--list", action="store_true", help="show the allowances that hold in the project")
    job.add_argument("--remove", action="store_true", help="take the allowance out of your settings")


def _check_usage(options: argparse.Namespace) -> None:
    is_for_call = options.session and not (options.paths or options.write or options.exec)
    if options.list == bool(options.paths) and not is_for_call:
        problem = "--list takes no PATH" if options.list else "give a PATH, or --list"
        raise PermgateError(f"{problem} (see 'permgate allow --help')")
    if options.session and options.everywhere:
        raise PermgateError("--session is for one project's session, so it doesn't go with --global")


def run(options: argparse.Namespace) -> int:
    _check_usage(options)
    policy = load_policy(options.root)
    if options.list:
        _list(policy)
        return 0
    paths = list(dict.fromkeys(_resolved(path, policy.context) for path in options.paths))
    key = "allow_write" if options.write else "allow_exec" if options.exec else "allow_read"
    scope = "in every project" if options.everywhere else f"from {policy.context.root}"
    if options.remove:
        keys = (key,) if options.write or options.exec else tuple(ALLOWANCES)
        _remove(paths, keys, policy.context, scope, everywhere=options.everywhere)
        return 0
    if options.session:
        _allow_for_session(paths, key, policy)
        warn_of_sandbox(policy.context.root)
    else:
        added = add_allowances(paths, key, policy.context, everywhere=options.everywhere)
        for path in paths:
            say(f"{'Allowed' if path in added else 'Already allowed'}: {_USES[key]} {path} {scope}")
        if added:
            say(f"Saved in {settings_file()}")
        update_sandboxes(["/"] if options.everywhere else policy.context.project_folders)
    for path in paths:
        for caution in _cautions(path, policy, None if options.session else key):
            warn(f"{path} {caution}")
    return 0


def _list(policy: Policy) -> None:
    lines = entry_lines(policy, tuple(ALLOWANCES))
    if (session := Approvals.last_refused(policy.context.root)) and (grants := session.grants()):
        lines += [
            f"For the {session.client} session {session.session}:",
            *(f"  {described(grant)}" for grant in grants if grant.extent is not Extent.CALL),
        ]
    say(*lines or [f"No allowance holds in {policy.context.root}"])


def _remove(
    paths: list[str], keys: tuple[str, ...], context: Context, scope: str, *, everywhere: bool
) -> None:
    removed = remove_allowances(paths, keys, context, everywhere=everywhere)
    for path in filter(removed.__contains__, paths):
        say(f"No longer allowed: {path} {scope}")
    update_sandboxes(["/"] if everywhere else context.project_folders)
    if missing := [path for path in paths if path not in removed]:
        hint = "" if everywhere else ", and add --global for an allowance in every project"
        raise PermgateError(
            f"your settings don't allow {missing[0]} {scope}; see `permgate allow --list`{hint}"
        )


def _allow_for_session(paths: list[str], key: str, policy: Policy) -> None:
    if not policy.remember:
        raise PermgateError("`remember` is off, so nothing lasts for a session; leave out --session")
    if pattern := next((path for path in paths if "*" in path and not os.path.lexists(path)), None):
        raise PermgateError(f"{pattern} is a pattern; --session takes a file or a directory")
    session = Approvals.last_refused(policy.context.root)
    if session is None:
        raise PermgateError(
            f"no session was refused in {policy.context.root} lately; if it is another project, give --root"
        )
    grants = [Grant(path, ALLOWANCES[key], Extent.TREE) for path in paths] or session.refused_call()
    if not grants:
        raise PermgateError(
            "give a PATH: without one, --session allows only a call that reads a path known at run time, "
            "and the call that was refused last is not such a one"
        )
    if not session.add(grants):
        raise PermgateError(f"{state_directory()}: can't be written")
    for use in [f"{_USES[key]} {path}" for path in paths] or ["the call that was refused last"]:
        say(f"Allowed: {use} for the {session.client} session {session.session}")


def _resolved(path: str, context: Context) -> str:
    try:
        base = None if path.startswith(("/", "~", "$")) else working_directory()
        resolved = check_path(
            str(next(located([PathEntry(check_path(path), "", base)], context, is_guard=False)))
        )
        resolved.encode()
    except UnicodeEncodeError:
        raise PermgateError(
            f"{path!r} is not UTF-8, so the settings can't hold it; allow its parent"
        ) from None
    except ValueError as error:
        raise PermgateError(str(error)) from None
    return resolved


def _cautions(path: str, policy: Policy, saved_under: str | None) -> Iterator[str]:
    context, settings = policy.context, policy.settings
    for key in ("deny", "ask"):
        if Guarded.of(settings.lists[key], context).holds(path):
            yield f"is in `{key}`, which wins over this allowance"
    if saved_under and settings.is_locked(saved_under):
        yield f"stays flagged, because {floor_file()} sets the action for such paths"
    if credentials_of(context).by_name(path):
        yield "may hold credentials; an allowance opens a place such as ~/.ssh only if it names that place"
    if not (os.path.lexists(path) or re.search(WILDCARD, path)):
        yield "doesn't exist yet"
