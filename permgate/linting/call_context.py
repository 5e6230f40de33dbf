"""Rebuild the context that a recorded call ran in: its home directory, file system and policy."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial

from permgate.clients.call import Call, ToolEntry
from permgate.clients.history.model import SOME_HOME
from permgate.clients.table import CLIENT_FILES, client_named
from permgate.errors import PermgateError
from permgate.paths import MACOS_ALIASES, Disk, Resolver, within
from permgate.policy import Policy
from permgate.policy.catch_alls import HOME
from permgate.policy.settings.tables import entries_for_tool
from permgate.session import Session
from permgate.storage import home_directory
from permgate.transcripts import RecordedCall, Transcript

_CLIENT_FOLDERS = "|".join(re.escape(files.folder) for files in CLIENT_FILES.values())
_IN_CLIENT_FOLDER = re.compile(rf"({HOME.pattern})/(?:{_CLIENT_FOLDERS}|\.agents)/")
# From `/private/tmp` to `/tmp`, and so on, so that paths stay as they were typed. It does no harm on Linux.
_SHORT_ALIASES = {long: short for short, long in MACOS_ALIASES.items()}


@dataclass(frozen=True, eq=False)
class CallContext:
    root: str
    client: str
    home: str
    """Resolved."""
    env: dict[str, str]
    errexit_applies: bool
    resolver: Resolver
    policy: Policy
    load_policy: Callable[..., Policy]
    """Loads `policy` again, with more arguments for `Policy.load`."""
    token: bytes = field(default_factory=partial(os.urandom, 16))
    """Makes a copy that was sent to another process equal to the original, and to no other context."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CallContext) and other.token == self.token

    def __hash__(self) -> int:
        return hash(self.token)

    def completed(self, recorded: RecordedCall) -> Call:
        """Give the call as the hook would have read it. It has no id, so that repeated calls are equal."""
        uses = recorded.uses_at(self.home)
        cwd = recorded.call.cwd
        cwd = self.home + cwd.removeprefix(SOME_HOME) if within(SOME_HOME, cwd) else cwd
        return recorded.call._replace(
            id="",
            cwd=cwd,
            uses=uses,
            errexit_applies=self.errexit_applies and recorded.call.errexit_applies,
            is_subagent=bool(recorded.subagent),
        )

    def open_shell(self, first: Call) -> Session:
        return Session.over(
            self.root, first.cwd, self.env, self.resolver, shell=first.shell, catalog=self.policy.catalog
        )


class ToolSettings:
    """Gives the readers, in whichever process they run, what a project's settings say of a tool."""

    def __init__(self, load: Callable[..., Policy], root: str | None) -> None:
        """`root` overrides the recorded roots."""
        self._load, self._root = load, root and os.path.abspath(root)
        self._entries: dict[str, list[ToolEntry]] = {}

    def __call__(self, root: str, tool: str) -> list[ToolEntry]:
        root = self._root or (root if root.startswith("/") else "/")
        if root not in self._entries:
            try:
                self._entries[root] = self._load(
                    root, filesystem=None if os.path.isdir(root) else Resolver()
                ).settings.tools
            except PermgateError:
                self._entries[root] = []  # its calls are skipped later, with the cause
        return entries_for_tool(tool, self._entries[root])


class CallContexts:
    """Makes each distinct context once."""

    def __init__(self, *, strict: bool, config: str | None) -> None:
        self.made: list[CallContext] = []
        self._load = partial(Policy.load, strict=strict, config=config)
        self._own_home = home_directory()
        self._contexts: dict[tuple[object, ...], CallContext | str] = {}
        """Each context, or why it can't be made."""
        self._homes: dict[tuple[str, int], str] = {}
        self._mentioned_homes: dict[int, str] = {}
        # Policies with the same resolver and home share their default grants and their credentials.
        self._disk = Disk(current=False)
        self._long_names, self._short_names = Resolver(MACOS_ALIASES), Resolver(_SHORT_ALIASES)
        # A fault in the user's own settings stops the run here. One in a project's only skips that project.
        self._load("/", filesystem=Resolver())

    def tool_entries(self, root: str | None) -> ToolSettings:
        return ToolSettings(self._load, root)

    def of(self, recorded: RecordedCall, transcript: Transcript) -> CallContext | None:
        """Give the call's context, or note the call as skipped."""
        root = recorded.call.root
        if (home := self._homes.get((root, id(transcript)))) is None:
            home = self._homes[root, id(transcript)] = self._home(root, transcript)
        key = (root, transcript.client, recorded.directories, home)
        if (context := self._contexts.get(key)) is None:
            try:
                self.made.append(context := self._make(*key))
            except PermgateError as error:
                context = str(error)
            self._contexts[key] = context
        if isinstance(context, str):
            transcript.skip("call", context, recorded.line)
            return None
        return context

    def _home(self, root: str, transcript: Transcript) -> str:
        """Guess the home directory of the user whose session it was."""
        own = self._own_home
        if own != "/" and within(own, root):
            return own
        if named := HOME.match(root):
            is_here = within(own, os.path.abspath(transcript.file)) and os.path.isdir(root)
            return own if is_here or within(named[0], own) else named[0]
        if os.path.isdir(root):
            return own
        if id(transcript) not in self._mentioned_homes:
            homes = (match[1] for text in _texts(transcript) if (match := _IN_CLIENT_FOLDER.search(text)))
            self._mentioned_homes[id(transcript)] = next(homes, own)
        return self._mentioned_homes[id(transcript)]

    def _make(self, root: str, client: str, added_directories: tuple[str, ...], home: str) -> CallContext:
        resolver = self._long_names if root.startswith("/private/") else self._short_names
        if os.path.isdir(root):
            resolver = self._disk
        env = {"HOME": home, "USER": os.path.basename(home)}
        if home == self._own_home:
            env |= {name: os.environ[name] for name in ("USER", "TMPDIR") if name in os.environ}
        elif home.startswith("/Users/"):
            env["TMPDIR"] = "/tmp/"  # macOS always sets it, to a temp directory that isn't recorded.
        home = resolver.resolve(home)
        if files := CLIENT_FILES.get(client):
            # A background job's folder isn't recorded either. Any job's will do.
            for folder in files.locate(files.job_folders, home, {}):
                env[files.job_variable] = folder.replace("*", "JOB")
        load_policy = partial(
            self._load,
            root,
            client=client,
            extra_directories=[path for path in added_directories if path.startswith("/")],
            home=None if home == resolver.resolve(self._own_home) else home,
            filesystem=resolver,
        )
        errexit_applies = client not in CLIENT_FILES or client_named(client).errexit_applies
        return CallContext(root, client, home, env, errexit_applies, resolver, load_policy(), load_policy)


def _texts(transcript: Transcript) -> Iterator[str]:
    for recorded in transcript.calls:
        yield from (
            recorded.call.command or "",
            *(use.path for use in recorded.call.uses),
            *recorded.directories,
        )
