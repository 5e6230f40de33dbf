"""Check what a call does with files: it shows no secret, and changes only files that it names."""

import os
import re

from permgate.clients.table import CLIENT_FILES
from permgate.limits import FILE_SIZE
from permgate.paths import within
from permgate.paths.known import has_secret_name
from permgate.policy.auto_approval.repository import holds_token
from permgate.policy.context import Context
from permgate.policy.inspection import Hit, Inspection, Target
from permgate.policy.names import is_key_file
from permgate.policy.rules.credentials import credentials_of
from permgate.policy.tree_scan import TreeScan
from permgate.programs.catalog.closed import NotProven
from permgate.results import Analysis, Kind, Span
from permgate.values import HOLE, is_known, shown

_ONLY_STREAMS = ("/dev/null", "/dev/stdout", "/dev/stderr")
# `xargs` and the shell split such a name, and a program takes the first for an option.
# A web framework's `[id]` is let off, since as a glob it can match only a name of one letter.
_ODD_NAME = re.compile(r"""(?s)(?!\[+\.*\w+\]+(\.[jt]sx?)?\Z)(-|.*[\s'"\\*?[])""")
# Git, searches, clients, editors and direnv all obey hidden files, so only a few of those are ordinary.
# A `HEAD` can make its folder a repository. Even `git status` runs the hook `post-index-change`.
_OBEYED = (
    r"(?i)/\.(?!(gitkeep|keep|editorconfig|env\.example|(docker|eslint|npm|prettier)ignore)$|(changeset|tmp)(/|$))"
    r"|/(HEAD|post-(index-change|checkout|commit|merge|rewrite|applypatch)|reference-transaction"
    r"|(applypatch|(prepare-)?commit)-msg|fsmonitor-watchman"
    r"|pre-(commit|push|merge-commit|rebase|applypatch|auto-gc))$"
)
# A found name is judged by the search that found it, so it mustn't be edited, as `.env.example` to `.env`.
# This is tried on each command that runs, one to a line, and then on the call's text.
_EDITS_NAMES = (
    rf"(?ms)^\S*(sed|cut|awk|dirname|basename) [^\n]*\n.*{HOLE.pattern}"
    r"|^\S*xargs( -\S+( \d+)?)* -[0rt]*(d|I(?! ?\{\} ))"
    r"""|\$\{\w+[^\w}]|IFS=['"]?[^\s'"$]|\.['"]*(\{\}|\$[\w{(])"""
    r"""|(\{\}|\$\w++|\$\{\w+\}|\$\([^)]*\))['"\\]*[\w.]"""
)


def check_accesses(analysis: Analysis, context: Context, allowed_arguments: set[Span]) -> bool:
    """Say whether the call changes files, other than by the commands that a rule allows."""
    inspection, secrets = Inspection(analysis), _Secrets(context)
    changes_files = has_found_names = False
    for access in analysis.accesses:
        is_allowed = access.span in allowed_arguments
        for place in () if access.via else access.places:
            if place.path.startswith("/dev/fd/") and access.kind is Kind.READ:
                continue  # the output of another command
            target = Target(context, inspection, access, place)
            if access.kind is Kind.WRITE and not is_allowed and place.path not in _ONLY_STREAMS:
                _check_change(target)
                changes_files = True
            is_found = context.filesystem.has_disk and not is_known(place.pattern)
            has_found_names |= is_found
            # A found name may act as an option that opens a file, such as du's `--files0-from`.
            if access.reach.opens or access.kind is Kind.WRITE or is_found:
                secrets.check(target, looks_inside=not is_allowed)
    if changes_files and has_found_names:
        raise NotProven(
            "it finds files at run time and also changes some, so the disk can't say which it finds"
        )
    commands = (" ".join(run.words) for run in analysis.evidence.runs)
    if has_found_names and re.search(_EDITS_NAMES, "\n".join([*commands, analysis.command])):
        raise NotProven("it may edit the names that it finds, so the disk can't say which files it opens")
    return changes_files


def _check_change(target: Target) -> None:
    place, access, context = target.place, target.access, target.context
    name = place.path.removeprefix(context.work_tree_of(place.path) or context.root)
    if not is_known(place.pattern) or access.globs:
        raise NotProven(f"it {target.described()}, and not files that it names")
    if place.path.startswith("/dev/") or re.search(_OBEYED, name):
        raise NotProven(f"it {target.described()}, which is no ordinary file")
    if place.is_removed and access.reach.descends and context.seems_directory(place.path):
        raise NotProven(f"it {target.described()}, a whole directory")
    if os.path.dirname(place.path) in context.named_by("PATH") or _is_in_settings(name, context):
        raise NotProven(f"it {target.described()}, which may be run with no prompt")


def _is_in_settings(name: str, context: Context) -> bool:
    """Say whether the project's settings for git or a client name a file as one to run or to include."""
    files = [
        f"{client.project_folder}/{file}"
        for client in CLIENT_FILES.values()
        for file in (client.hook_file, *client.switches)
    ]
    filesystem = context.filesystem.afresh()
    texts = (filesystem.text(f"{context.root}/{file}", FILE_SIZE.most) for file in (*files, ".git/config"))
    # Each name makes a new pattern, which is slow to compile, so the plain test comes first.
    naming = rf"\b(command|bash|path|fsmonitor|textconv|clean)\b.*\b{re.escape(name[1:])}(?![\w/.-])"
    return any(text and name[1:] in text and re.search(naming, text) for text in texts)


class _Secrets:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._filesystem = context.filesystem.afresh()

    def check(self, target: Target, *, looks_inside: bool) -> None:
        place = target.place
        secret = next(filter(self._is_secret, [shown(place.pattern), *target.access.links]), None)
        if not secret and place.is_outside:
            secret = next((hit.guarded for hit in credentials_of(self._context).reached(target)), None)
        if secret:
            raise NotProven(f"{secret} may hold a secret")
        if looks_inside and not target.is_one_path and (hit := self._in_tree(target)):
            raise NotProven(f"it may open {shown(hit.guarded)}, which is not known to be harmless to show")

    def _is_secret(self, path: str) -> bool:
        # The names of the folders above the root say nothing of the project's files.
        below = path.removeprefix(self._context.root)
        return has_secret_name(below) or is_key_file(path) or holds_token(path, self._filesystem)

    def _in_tree(self, target: Target) -> Hit | None:
        """Look among the files that a search takes in, or that are found at run time."""
        # A run-time name may be a hidden one, as from `ls -A`. The scan allows for that in a removal.
        scan = TreeScan(target._replace(place=target.place._replace(is_removed=True)))
        if not self._filesystem.has_disk:
            return scan.find(f"{self._context.root}/.env")
        has_found_names = not is_known(target.place.pattern)
        follows_links = has_found_names or target.access.reach.follows_links

        def is_doubtful(folder: str, name: str) -> bool:
            path = os.path.join(folder, name)
            if follows_links and target.inspection.listings[folder][name] == "link":
                resolved = self._filesystem.resolve(path)
                if self._is_secret(resolved) or not within(self._context.root, resolved):
                    return True
            return self._is_secret(path) or (has_found_names and _ODD_NAME.match(name) is not None)

        key = (target.place, target.access.reach, target.search_behind())
        return self._context.remembered(key, lambda: scan.find_where(is_doubtful))
