"""Rebuild the surroundings that a recorded call ran in: its home directory, file system and policy."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from permgate.analyzer import analyze_in, analyze_uses
from permgate.clients.call import Call
from permgate.clients.table import CLIENT_FILES, client_named
from permgate.errors import PermgateError
from permgate.paths import MACOS_ALIASES, Disk, Resolver, within
from permgate.policy import Policy
from permgate.policy.catch_alls import HOME
from permgate.results import Analysis
from permgate.session import Session
from permgate.storage import home_directory
from permgate.transcripts import RecordedCall, Transcript

_CLIENT_FOLDER = re.compile(rf"({HOME.pattern})/\.(?:claude|codex|gemini|pi|agents)/")
# The same aliases the other way round, so that paths stay as they were typed. Harmless off macOS.
_SHORT_ALIASES = {long: short for short, long in MACOS_ALIASES.items()}


@dataclass(frozen=True, eq=False)
class Scene:
    root: str
    client: str
    directories: tuple[str, ...]
    """What the session had been given besides its root."""
    home: str
    """Resolved."""
    env: dict[str, str]
    resolver: Resolver
    policy: Policy
    token: bytes = field(default_factory=lambda: os.urandom(16))
    """What tells it from other scenes, in any process."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scene) and other.token == self.token

    def __hash__(self) -> int:
        return hash(self.token)

    def analyze(self, recorded: RecordedCall) -> Analysis:
        call = recorded.call
        if call.command is None:
            return analyze_uses(recorded.uses_at(self.home), self.root, call.cwd, self.resolver)
        return analyze_in(
            call.command,
            self.root,
            call.cwd,
            self.env,
            self.resolver,
            errexit_applies=self.client not in CLIENT_FILES or client_named(self.client).errexit_applies,
            shell=call.shell,
            catalog=self.policy.catalog,
        )

    def open_shell(self, first: Call) -> Session:
        return Session.over(
            self.root, first.cwd, self.env, self.resolver, shell=first.shell, catalog=self.policy.catalog
        )


class Scenes:
    """Makes each distinct scene once."""

    def __init__(self, *, strict: bool, config: str | None) -> None:
        self.warnings: dict[str, None] = {}
        self._load = partial(Policy.load, strict=strict, config=config)
        self._own_home = home_directory()
        self._scenes: dict[tuple[object, ...], Scene | str] = {}
        self._homes: dict[tuple[str, int], str] = {}
        self._mentioned_homes: dict[int, str] = {}
        self._with_trees: dict[tuple[Scene, str | None, frozenset[str]], Policy] = {}
        # A fault in the user's own settings stops the run. One in a project's skips that project.
        self._load("/", filesystem=Resolver())

    def of(self, recorded: RecordedCall, transcript: Transcript) -> Scene | None:
        """Give the call's scene, or note the call as skipped."""
        root = recorded.call.root
        home = self._homes.get((root, id(transcript)))
        if home is None:
            home = self._homes[root, id(transcript)] = self._home(root, transcript)
        key = (root, transcript.client, recorded.directories, home)
        scene = self._scenes.get(key)
        if scene is None:
            try:
                scene = self._scenes[key] = self._scene(*key)
            except PermgateError as error:
                scene = self._scenes[key] = str(error)
        if isinstance(scene, str):
            transcript.skip("call", scene, recorded.line)
            return None
        return scene

    def policy_with(self, scene: Scene, main: str | None, linked: frozenset[str]) -> Policy:
        """Give the scene's policy, had the disk shown these checkouts."""
        if (key := (scene, main, linked)) not in self._with_trees:
            load = self._loader(scene.root, scene.client, scene.directories, scene.home, scene.resolver)
            self._with_trees[key] = load(main_checkout=main, work_trees=linked)
        return self._with_trees[key]

    def _home(self, root: str, transcript: Transcript) -> str:
        own = self._own_home
        if own != "/" and within(own, root):
            return own
        if named := HOME.match(root):
            is_here = within(own, os.path.abspath(transcript.file)) and os.path.isdir(root)
            return own if is_here or within(named[0], own) else named[0]
        if os.path.isdir(root):
            return own
        if id(transcript) not in self._mentioned_homes:
            homes = (match[1] for text in _texts(transcript) if (match := _CLIENT_FOLDER.search(text)))
            self._mentioned_homes[id(transcript)] = next(homes, own)
        return self._mentioned_homes[id(transcript)]

    def _scene(self, root: str, client: str, directories: tuple[str, ...], home: str) -> Scene:
        resolver = Resolver(MACOS_ALIASES if root.startswith("/private/") else _SHORT_ALIASES)
        if os.path.isdir(root):
            resolver = Disk(current=False)
        env = {"HOME": home, "USER": os.path.basename(home)}
        if home == self._own_home:
            env |= {name: os.environ[name] for name in ("USER", "TMPDIR") if name in os.environ}
        elif home.startswith("/Users/"):
            env["TMPDIR"] = "/tmp/"  # macOS always sets it, to a temp directory that isn't recorded.
        home = resolver.resolve(home)
        policy = self._loader(root, client, directories, home, resolver)()
        self.warnings |= dict.fromkeys(policy.warnings)
        return Scene(root, client, directories, home, env, resolver, policy)

    def _loader(
        self, root: str, client: str, given: Iterable[str], home: str, resolver: Resolver
    ) -> partial[Policy]:
        return partial(
            self._load,
            root,
            client=client,
            extra_directories=[path for path in given if path.startswith("/")],
            home=None if home == resolver.resolve(self._own_home) else home,
            filesystem=resolver,
        )


def _texts(transcript: Transcript) -> Iterator[str]:
    for recorded in transcript.calls:
        yield from (
            recorded.call.command or "",
            *(use.path for use in recorded.call.uses),
            *recorded.directories,
        )
