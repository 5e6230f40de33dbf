"""What a policy answers, and the objections of the rules from which the answer is made."""

from enum import IntEnum, StrEnum
from typing import NamedTuple

from permgate.results import Access, Kind


class Action(StrEnum):
    """From the laxest to the strictest."""

    PASS = "pass"
    ASK = "ask"
    DENY = "deny"


STRICTNESS = {action: rank for rank, action in enumerate(Action)}


def stricter(first: Action, second: Action) -> Action:
    return second if STRICTNESS[second] > STRICTNESS[first] else first


class PolicyMode(StrEnum):
    ENFORCE = "enforce"
    AUDIT = "audit"  # the hook logs what it would stop, and stops nothing


class Severity(StrEnum):
    """What is at stake, worst first."""

    CREDENTIALS = "credentials"
    DENIED = "denied"  # by the settings, or by self-protection
    DELETE = "delete"
    WRITE = "write"
    READ = "read"
    UNKNOWN = "unknown"


READING = frozenset({Kind.READ, Kind.CHDIR})
RUNNING = READING | {Kind.EXEC}
WRITING = READING | {Kind.USE, Kind.WRITE}
ANY_USE = RUNNING | WRITING
CHANGING = WRITING - READING


def needs_write(access: Access) -> bool:
    """Say whether `outside_write` governs the access, which it does for running too."""
    return access.kind not in READING


class Permission(IntEnum):
    """What an allowance permits. Each includes those before it."""

    READ = 0
    EXEC = 1
    WRITE = 2

    @classmethod
    def for_kind(cls, kind: Kind) -> "Permission":
        return cls.READ if kind in READING else cls.EXEC if kind is Kind.EXEC else cls.WRITE


class Extent(IntEnum):
    """How much of a path a grant covers."""

    CALL = 0  # the same call again; the grant's `path` then holds a `Need.call`
    SURFACE = 1  # uses that name the path and open no file under it
    ITSELF = 2  # any use that names the path
    TREE = 3  # any use of the path or of something under it


class Grant(NamedTuple):
    """Permission for some kinds of use of one resolved path."""

    path: str
    kinds: frozenset[Kind]
    extent: Extent = Extent.TREE


class Need(NamedTuple):
    """What a grant must cover to lift an objection."""

    pattern: str
    kind: Kind
    opens_tree: bool
    """Whether files under the path may be opened."""
    removes_tree: bool
    is_refused: bool
    """Whether the action is `deny`, which a yes doesn't lift."""
    credentials: tuple[str, ...]
    """The paths for credentials that it reaches. A grant opens one only by naming it."""

    @property
    def call(self) -> str:
        """See `RunTimeRead`."""
        return ""


# The length of `Need` is released, so later facts about a need are told by its class.


class EnvFileNeed(Need):
    """The need for a `.env` file, which a yes covers only by naming it."""


class RunTimeRead(Need):
    """The need to read a path that is known only at run time. A yes covers only the very same call."""

    call: str = ""
    """A digest of the call, by which it is known when it comes again."""


class Remedy(StrEnum):
    """What would settle an objection, as the agent is told. `advice.py` has the words for the user."""

    ALLOW_IT = "Name a narrower path; the user can then allow it with `permgate allow`."
    """The text is shown only if the path is too wide to propose."""
    THINK_TWICE = "No allowance is proposed for so sensitive a path."
    INSTALL_IT_HERE = "Install it in the project instead, or leave changing installed tools to the user."
    SPELL_IT_OUT = "Spell out the path or the code so that it can be checked, or the user can set `unknown`."
    SPLIT_IT_UP = "Split the command into smaller ones, so that each can be checked."
    ONLY_THE_USER = "Only the user should change permgate or its hook, from their own terminal."
    RUNS_LATER = "No allowance lifts that: tell the user what to change there."
    LIFT_THE_DENIAL = "No allowance lifts that: only the user can, by taking the path out of `deny`."
    LIFT_THE_RULE = "No allowance lifts that: only the user can, by taking the rule out of `[commands]`."
    LIFT_THE_WRITE_DENIAL = (
        "It may be read. Only the user can let it change, by taking it out of `deny_write`."
    )
    LEAVE_IT_OUT = "Name a narrower path, or leave that one out, as with --exclude or --include."
    ASKED_EVERY_TIME = "No allowance lifts that: it is asked about every time."
    REMOVE_LESS = "Remove only what you made, by name; for a work tree, use `git worktree remove`."
    SET_BY_THE_MACHINE = "No allowance lifts that: it is set for the whole machine (see `permgate policy`)."
    WORK_AROUND_IT = "This is a fault in permgate. Write the command another way, or split it up."


class Objection(NamedTuple):
    """One thing that a rule holds against a call."""

    action: Action
    severity: Severity
    access: Access
    problem: str
    remedy: Remedy
    path: str = ""
    need: Need | None = None
    """None if no grant lifts it."""


class Decision(NamedTuple):
    action: Action
    reason: str
    """For people. Unless it is a pass, two lines: what is wrong, and what would settle it."""
    flagged: tuple[Access, ...] = ()
    """The accesses that caused it, worst first."""
    severity: Severity | None = None
    grants: tuple[Grant, ...] = ()
    """What a yes covers for the rest of the session."""
    prompt: str = ""
    """The reason for a user who is asked. Its second line says what a yes covers."""
    refusal: str = ""
    """The reason for an agent that is stopped. It says what to do instead."""
    needs: tuple[Need, ...] = ()
    """What grants would have to cover. Empty if none could make it pass."""
