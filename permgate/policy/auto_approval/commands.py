"""Check that each command is closed or allowed, that it is the program it seems, and its environment."""

import os
import re
from collections.abc import Callable, Sequence

from permgate.analyzer import analyze_uses
from permgate.paths import within
from permgate.paths.known import is_installed_file, is_system_program
from permgate.policy.auto_approval.files import check_accesses
from permgate.policy.auto_approval.repository import check_repository
from permgate.policy.context import Context
from permgate.policy.rules.commands import Match, match
from permgate.policy.settings.merge import Settings
from permgate.programs import builtin_catalog
from permgate.programs.catalog.closed import ClosedEntry, NotProven, closed_command, closed_entry
from permgate.results import ITSELF, Analysis, Evidence, Kind, PathUse, Run, Span, Untracked
from permgate.values import is_known

_HARMLESS_EXPORT = (
    r"(LC_[A-Z]+|LANG)=(C|POSIX|\w*\.?(?i:UTF-?8)|)|TZ=[\w+-]+(/[\w+-]+)?|(GIT_|GH_)?PAGER=(cat)?"
    r"|IFS=\W*"
    r"|(NO_COLOR|FORCE_COLOR|CLICOLOR(_FORCE)?|TERM|CI|GIT_OPTIONAL_LOCKS|(NODE|MIX|RAILS)_ENV|CGO_ENABLED"
    r"|RUST_(BACKTRACE|LOG)|PYTHON(UNBUFFERED|DONTWRITEBYTECODE))=[\w-]*"
)
# Many names in capitals steer the shell, or are exported already in the user's. These are what scripts use.
_SCRIPTS_OWN = (
    r"[a-z_][a-zA-Z0-9_]*|IFS|REPLY|FILE_PATH|([A-Z]+_)*([A-Z]|BASE|BRANCH|COMMIT|DEST|DIR|DST|END|FILE|ID|NAME|NUM"
    r"|NUMBER|OUT|PATTERN|PKG|PR|REF|REPO|ROOT|SHA|SRC|START|TARGET)S?[0-9]?"
)
_STEERS = (
    r"(GIT|GH|GITHUB|XDG|LD|DYLD|BASH|ZSH|SSL|npm)_.*|(f|cd|man|mail|module_)?path|.*_proxy"
    r"|.*(aliases|functions)|argv|commands|histchars|nameddirs|options|watch|PS[0-9]"
)
_STARTS = {"gh": "git", "egrep": "grep", "fgrep": "grep"}
"""The closed programs that look another up on `PATH`."""


class RunCheck:
    """Raises `NotProven` unless each command of a call is closed or allowed."""

    def __init__(
        self, analysis: Analysis, context: Context, settings: Settings, passes: Callable[[Analysis], bool]
    ) -> None:
        self._analysis, self._context, self._settings, self._passes = analysis, context, settings, passes
        self._launched: list[tuple[Sequence[str], Span]] = []
        """What allowed commands launch by name, as `uv run pytest` does `pytest`, and where each ends."""
        self.changes_files = False
        # Only an allowed command can run a file from the disk, and allowing it covers that file.
        self.allowed = [
            run for run in analysis.evidence.runs if not run.is_from_disk and self._is_allowed(run.words, run)
        ]

    def _is_allowed(self, words: Sequence[str], run: Run) -> bool:
        """Say whether a rule covers the command. If none does, it must be closed, or this raises."""
        is_allowed = is_known("".join(words)) and self._is_covered(words, run)
        if not is_allowed:
            entry, commands = closed_command(words[0].rpartition("/")[2], words[1:])
            self.changes_files |= entry.role == "edits"
            self._check_files(entry, words, run)
            # The walk has found these too, unless it reads the options in another way.
            for nested in commands:
                while nested[1:] and re.fullmatch(_HARMLESS_EXPORT, nested[0]):  # after `env`
                    nested = nested[1:]
                self._is_allowed(tuple(nested), run)
        self._check_program(words, run, is_allowed=is_allowed)
        return is_allowed

    def _check_files(self, entry: ClosedEntry, words: Sequence[str], run: Run) -> None:
        """Check for files that a closed command opens, but that the analysis doesn't report."""
        context = self._context
        reach = Untracked(skips_ignored=True) if entry.role == "edits" else ITSELF
        if uses := [
            PathUse(name or context.top, Kind.READ, reach=reach)
            for pattern in entry.lines.get("files", ())
            for name in re.findall(pattern, "\0".join(words))
        ]:
            check_accesses(analyze_uses(uses, context.root, run.cwd, context.filesystem), context, set())

    def _is_covered(self, words: Sequence[str], run: Run) -> bool:
        catalog, end = self._settings.catalog or builtin_catalog(), run.spans[-1]
        rules = self._settings.commands.allow
        # An interpreter's earlier option may be what it runs, as in `python -c CODE -m pytest`.
        # make's options mean the same wherever they stand.
        entry = catalog.find_program(words[0]) if rules else None
        is_ordered = entry and entry.table == "interpreters" and entry.title != "make"
        for rule in rules:
            start = words[: len(rule.words)] if is_ordered else words
            if match(rule.words, start, catalog) is Match.SURE and not _goes_beyond(rule.words, words):
                if end != run.spans[0]:
                    self._launched += [
                        (words[at:], end) for at, word in enumerate(words) if word in rule.words
                    ]
                return True
        return (words, end) in self._launched

    def _check_program(self, words: Sequence[str], run: Run, *, is_allowed: bool) -> None:
        """An allowed command may also come from the project's environment, such as `.venv/bin`."""
        context, program, name = self._context, words[0], words[0].rpartition("/")[2]
        if name in ("git", "gh"):
            check_repository(list(words[1:]) if name == "git" else [], run.cwd, context)
        if (
            is_allowed
            and "/" in program
            and any(rule.words[0] == program for rule in self._settings.commands.allow)
        ):
            return  # the rule names this very file, as `./gradlew test` does
        paths = [os.path.join(run.cwd, program)] if "/" in program else self._searched(name, run)
        for path in paths + (self._searched(_STARTS[name], run) if name in _STARTS else []):
            for spelling in context.spellings(path):
                is_exempt = is_allowed and is_installed_file(spelling, context.filesystem)
                is_local = "/" in program and not is_system_program(os.path.normpath(path))
                if not is_exempt and (is_local or self._is_writable(spelling)):
                    raise NotProven(f"`{program}` may be {spelling}, which is not the system's program")

    def _searched(self, name: str, run: Run) -> list[str]:
        """Give the files that `PATH` may find for `name`, counting those that this call may write."""
        context, analysis = self._context, self._analysis
        # With no disk, the call runs on another machine, of which this process's `PATH` says nothing.
        own_path = context.environment.get("PATH") if context.filesystem.has_disk else None
        search_path = analysis.evidence.search_path or own_path
        written = {path for access in analysis.accesses if access.kind is Kind.WRITE for path in access.paths}

        def search() -> list[str]:
            found = []
            for folder in search_path.split(":") if search_path else ():
                path = context.spellings(os.path.join(run.cwd, folder, name))[-1]
                if not context.filesystem.has_disk or any(within(top, path) for top in written):
                    found.append(path)
                elif context.has(path):
                    found.append(path)
                    if context.filesystem.permits(path, os.X_OK) and not context.is_directory(path):
                        break
            return found

        return context.remembered((name, search_path, run.cwd, frozenset(written)), search)

    def _is_writable(self, path: str) -> bool:
        """Say whether the agent could have put a program there without a prompt."""
        context = self._context
        return within(context.root, path) or (
            not is_system_program(path)
            and self._passes(
                analyze_uses([PathUse(path, Kind.WRITE)], context.root, context.root, context.filesystem)
            )
        )


def check_variables(evidence: Evidence, context: Context) -> None:
    for assignment in sorted(evidence.exported):
        if not re.fullmatch(_HARMLESS_EXPORT, assignment):
            raise NotProven(f"it sets `{assignment.partition('=')[0]}`, which may change what a program does")
    for name in sorted(evidence.assigned):
        if not re.fullmatch(_SCRIPTS_OWN, name) or re.fullmatch(_STEERS, name) or name in context.environment:
            raise NotProven(f"it sets `{name}`, which may change what a program does")


def _goes_beyond(rule: Sequence[str], words: Sequence[str]) -> bool:
    """Say whether a command adds other code to what the rule allows, as `go test -exec` does."""
    entry = closed_entry("[beyond a subcommand's rule]" if rule[1:] else "[beyond a rule]")
    line = "\0".join([os.path.basename(words[0]), *words[1:], ""])
    return [*words] != [*rule] and any(re.match(each, line, re.DOTALL) for each in entry.words("refuse"))
