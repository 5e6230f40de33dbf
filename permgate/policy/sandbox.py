"""Turn a policy into the three lists of paths that a sandbox takes."""

import glob
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from permgate.analyzer import analyze_paths
from permgate.clients.sandbox import Sandbox, listed
from permgate.paths import known, within
from permgate.paths.git import find_checkout
from permgate.policy.context import Context
from permgate.policy.decision import Action, Decision, Grant, PolicyMode
from permgate.policy.guarded import Guarded
from permgate.policy.names import folded
from permgate.policy.rules.credentials import credential_paths
from permgate.policy.rules.defaults import temp_directories
from permgate.policy.rules.denied import holds_anywhere
from permgate.policy.rules.runs_later import files_run_later
from permgate.policy.rules.self_protection import protected_files
from permgate.policy.settings.entries import WILDCARD, PathEntry, PathPattern, in_other_work_trees, located
from permgate.policy.settings.merge import ALLOWANCES, Settings
from permgate.results import Analysis, Kind
from permgate.values import NAME

MOST_NAMES = 500_000
"""How many names are tried against the patterns that start in one folder."""


def caches(context: Context) -> dict[str, str]:
    """Give each download or build cache, with the program that keeps it."""
    moved = [f"{folder}/" for folder in context.named_by("XDG_CACHE_HOME")[:1]] or ["~/.cache/"]
    return {
        context.locate(f"~/{name}".replace("~/.cache/", moved[0]))[0]: program
        for program, names in known.CACHES.items()
        for name in names.split()
        if sys.platform == "darwin" or not name.startswith("Library/")
    }


class SandboxBuilder:
    """Gathers the paths that the rules name, and has the policy itself decide on each."""

    def __init__(
        self,
        context: Context,
        settings: Settings,
        decide: Callable[[Analysis], Decision],
        added: Sequence[Grant],
    ) -> None:
        """`added` are the allowances that aren't in the settings."""
        self._context, self._settings, self._decide = context, settings, decide
        self._files = context.filesystem
        self._notes: list[str] = []
        entries = [entry for key in ALLOWANCES for entry in settings.lists[key]]
        self._allowed = self._expanded(
            entries + [PathEntry(grant.path, "") for grant in added], is_guard=False
        )

    def sandbox(self) -> Sandbox:
        git_folders = self._git_folders()
        granted = [self._context.root, *git_folders, *self._opened()]
        unreadable = self._guarded("deny", Kind.READ)
        read_only = self._guarded("deny_write", Kind.WRITE) + self._protected(git_folders)
        self._note_limits(granted, read_only + unreadable)
        # In some sandboxes the nearest entry wins, so none may lie in a stricter one.
        # And Codex doesn't start if one unreadable path lies in another.
        hidden = self._outside(unreadable, (f"{path}/{NAME}" for path in unreadable))
        kept = self._outside(read_only, hidden)
        return Sandbox(self._outside(granted, kept + hidden), kept, hidden, tuple(dict.fromkeys(self._notes)))

    def _outside(self, paths: Iterable[str], stricter: Iterable[str]) -> tuple[str, ...]:
        """Leave out what goes through a link too: a command may have planted it, and no sandbox holds one."""
        is_covered = Guarded(stricter).holds
        return tuple(
            path
            for path in dict.fromkeys(paths)
            if self._files.resolve(path) == path and not is_covered(path)
        )

    def _action(self, kind: Kind, path: str) -> Action:
        read, write = ([path], []) if kind is Kind.READ else ([], [path])
        analysis = analyze_paths(self._context.root, read=read, write=write, filesystem=self._files.has_disk)
        return self._decide(analysis).action

    def _opened(self) -> list[str]:
        """Give what may be written besides the root."""
        context = self._context
        temp = filter(context.may_have, temp_directories(context))
        # A home directory may lie under /tmp, and is no less private for it.
        folders = [each for each in (*context.project_folders, *temp) if not within(each, context.home)]
        opened = [
            path for path in folders + self._allowed if self._action(Kind.WRITE, f"{path}/_") is Action.PASS
        ]
        missing = [path for path in opened if not context.may_have(path)]
        self._note("On Linux a command can't create {}: make it first.", missing)
        closed = [
            path for path in temp_directories(context) if within(path, context.root) and path not in opened
        ]
        self._note("{} holds the project, so it isn't writable: name another folder in TMPDIR.", closed)
        if self._settings.is_on("dependencies"):
            self._notes.append(
                "Package caches are writable, and builds outside the sandbox run what they hold."
            )
            opened += caches(context)
        return opened

    def _git_folders(self) -> list[str]:
        """Give those that a commit changes. Codex closes a work tree's own record unless it is named."""
        checkout = find_checkout(self._context.root) if self._files.has_disk else None
        folder = checkout.repository if checkout else None
        # A forged `.git` file must not open some other folder.
        if not (folder and (folder.endswith(".git") or self._files.exists(f"{folder}/HEAD"))):
            return []
        return [
            folder,
            *sorted(f"{folder}/worktrees/{name}" for name in self._files.entries(f"{folder}/worktrees")),
        ]

    def _protected(self, git_folders: list[str]) -> list[str]:
        """Give what a command could change in order to get out later."""
        context = self._context
        files = [
            *protected_files(context, self._settings),
            *(f"{top}/.git" for top in context.linked_work_trees),
        ]
        files += [f"{folder}/{name}" for folder in git_folders[:1] for name in ("hooks", "config")]
        # Only those that exist: a sandbox's placeholder for `commondir`, for one, would stop git.
        for path in files_run_later(context) if self._files.has_disk else ():
            for found in sorted(glob.glob(glob.escape(path).replace(NAME, "*"))):
                files += context.spellings(found)
        return files

    def _guarded(self, key: str, kind: Kind) -> list[str]:
        """Give what the list `key` names, and the credentials that no allowance opens for that use."""
        context, entries = self._context, self._settings.lists[key]
        entries = entries + [each for entry in entries for each in in_other_work_trees(entry, context)]
        bases = [context.top, *filter(self._files.is_directory, self._allowed)]
        entries += [each._replace(base=base) for each in filter(holds_anywhere, entries) for base in bases]
        named = self._expanded(entries, is_guard=True)
        excepted = self._expanded(entries, is_guard=True, exceptions=True)
        denied = self._around(excepted, named, lambda path: self._action(kind, path) is Action.DENY)
        # The `*` is in /proc, where a sandboxed command sees only its own processes.
        secrets = [context.spellings(path)[0] for path in credential_paths(context) if "*" not in path]
        secrets = [path for path in secrets if not within(path, context.root)]
        return [
            *(each for path in denied for each in context.spellings(path)),
            *self._around(self._allowed, secrets, lambda path: self._action(kind, path) is not Action.PASS),
        ]

    def _around(
        self, exceptions: list[str], paths: Iterable[str], is_guarded: Callable[[str], bool]
    ) -> Iterator[str]:
        """Give the guarded `paths`. One that holds an exception is given by the rest of what it holds."""
        for path in filter(is_guarded, paths):
            opened = (each for each in exceptions if each.startswith(f"{path}/") and not is_guarded(each))
            if any(opened) and (names := self._files.entries(path)):
                self._note("{} holds an exception, so only what is in it now is covered.", [path])
                yield from self._around(exceptions, (f"{path}/{name}" for name in sorted(names)), is_guarded)
            else:
                yield path

    def _expanded(self, entries: list[PathEntry], *, is_guard: bool, exceptions: bool = False) -> list[str]:
        """Give the paths that the entries spell, and the files that their patterns match."""
        paths: list[str] = []
        patterns: dict[str, list[PathPattern]] = {}
        for each in located(dict.fromkeys(entries), self._context, is_guard=is_guard, exceptions=exceptions):
            if isinstance(each, PathPattern):
                patterns.setdefault(each.base, []).append(each)
            elif self._files.exists(each) or not re.search(r"[*?[{]", each.removeprefix(self._context.root)):
                paths.append(each)  # it isn't just the spelling of a pattern
        covers = (
            "only the files that exist now" if self._files.has_disk else "nothing, with no disk to search"
        )
        written = [entry.text for entry in entries if re.search(WILDCARD, entry.text)]
        self._note(f"A pattern covers {covers}: {{}}.", written)
        return paths + [path for base, group in patterns.items() for path in self._matches(base, group)]

    def _matches(self, base: str, patterns: list[PathPattern]) -> Iterator[str]:
        """Search the shallow folders first, since the limit may end the search."""
        # Most names lack the plain text that a pattern's last name has, which is quick to see.
        plain = {
            each: max(re.split(r"[*?\\]|\[.*\]", folded(each.tail).split("/")[-1]), key=len)
            for each in patterns
        }
        waiting, left = deque([(base, patterns, 0)]), MOST_NAMES
        while waiting and left > 0:
            folder, patterns, depth = waiting.popleft()
            for name, kind in sorted(self._files.entries(folder).items()):
                path, left = f"{folder.rstrip('/')}/{name}", left - 1
                unmatched = [
                    each for each in patterns if not (plain[each] in folded(name) and each.holds(path))
                ]
                if unmatched != patterns:
                    yield path
                if kind == "directory":
                    deeper = [each for each in unmatched if "**" in each.tail or depth < each.tail.count("/")]
                    waiting += [(path, deeper, depth + 1)] if deeper else []
        if waiting:
            self._note(
                f"Only {MOST_NAMES:,} names in {{}} were searched, so deep files may be missed.", [base]
            )

    def _note_limits(self, writable: list[str], guarded: list[str]) -> None:
        def is_writable(path: str) -> bool:
            return any(within(top, path) for top in writable)

        links = filter(is_writable, filter(self._files.read_link, guarded))
        self._note("A command can replace the link {}, though its target is guarded.", links)
        own = filter(is_writable, [self._files.resolve(sys.prefix)])
        self._note("permgate runs from {}, which a command can change: install it elsewhere.", own)
        asked = (entry.text for key in ("ask", "ask_write") for entry in self._settings.lists[key])
        self._note("A sandbox can't ask, so only the hook guards what is under `ask`: {}.", asked)
        self._notes.append("Other files may be read. A session's approvals don't open the sandbox.")
        is_audit = self._settings.values["mode"].value == PolicyMode.AUDIT
        if is_audit or self._settings.outside(write=True) is Action.PASS:
            self._notes.append(
                "The sandbox stops writes outside, although your settings let the hook pass them."
            )

    def _note(self, sentence: str, paths: Iterable[str]) -> None:
        """Add the sentence if there are any paths, which go in place of its `{}`."""
        if names := listed(list(map(self._context.portable, paths))):
            self._notes.append(sentence.format(names))
