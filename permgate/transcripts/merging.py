"""Join files into sessions: put subagents under their parents, fill in roots, and keep each call once."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from permgate.clients.call import Call
from permgate.clients.history.lenient import directory, is_windows_path, root_with_hash
from permgate.clients.history.model import Outcome, RecordedCall, Transcript
from permgate.paths import within
from permgate.transcripts.loading import Source, read

_NO_ROOT = "no absolute project root is recorded: give it with --root"
_WINDOWS = "a Windows session, which permgate doesn't read"


class Found(NamedTuple):
    """A call with its root, starting directory and session filled in."""

    recorded: RecordedCall
    transcript: Transcript

    @property
    def call(self) -> Call:
        return self.recorded.call


_Position = tuple[int, int]
"""The index of a transcript, and that of a call within it."""


def merge(
    transcripts: Sequence[Transcript], root: str | None, likely_roots: Iterable[str]
) -> Iterator[Found]:
    """Give every call once, in the order of the files. One with no usable root is noted as skipped.

    `root` overrides the recorded roots. `likely_roots` are tried for a root that is known only by its hash.
    Calls are unpacked one by one, so that they are never all in memory.
    """
    recover_hashed_roots(transcripts, likely_roots)
    parents = _Parents(transcripts)
    contexts = [_CallContext(transcript, parents.of(transcript), root) for transcript in transcripts]
    candidates = _originals(_possible_copies(contexts, parents), parents)
    for number, context in enumerate(contexts):
        transcript = context.transcript
        if is_windows_path(transcript.root):
            transcript.skipped.clear()
            transcript.skip("file", _WINDOWS)
            continue
        for index, recorded in enumerate(transcript.calls):
            if (number, index) in candidates:
                yield from filter(None, [candidates.pop((number, index))])
            elif obstacle := context.fill_in(recorded):
                transcript.skip("call", obstacle, recorded.line)
            else:
                yield Found(recorded, transcript)
    _gather_skips(transcripts)


def _gather_skips(transcripts: Sequence[Transcript]) -> None:
    """Move each file's skips to its first session, since a file may hold thousands of sessions."""
    firsts: dict[str, Transcript] = {}
    for transcript in transcripts:
        if (first := firsts.setdefault(transcript.file, transcript)) is not transcript:
            for skip in transcript.skipped.values():
                first.add_skip(skip)
            transcript.skipped.clear()


def recover_hashed_roots(transcripts: Sequence[Transcript], likely_roots: Iterable[str]) -> None:
    """Find the roots that are known only by their hash, among the other sessions' and `likely_roots`."""
    known = {*likely_roots, *(root for transcript in transcripts for root in transcript.roots)}
    recovered: dict[str, str] = {}
    for transcript in transcripts:
        if transcript.root_hash and not transcript.root:
            if transcript.root_hash not in recovered:
                recovered[transcript.root_hash] = root_with_hash(transcript.root_hash, known)
            transcript.roots.extend(filter(None, [recovered[transcript.root_hash]]))


class _Parents:
    def __init__(self, transcripts: Sequence[Transcript]) -> None:
        # Where a placeholder or a partial copy has a session's id too, the fullest file counts.
        ranked = sorted(
            transcripts, key=lambda each: (bool(each.root), each.has_conversation, len(each.calls))
        )
        self._threads = {(each.client, each.subagent or each.session): each for each in ranked}
        self._openings: dict[str, Transcript] = {}

    def of(self, transcript: Transcript) -> Transcript | None:
        """Give the main session that a subagent worked for, if it can be found."""
        parent = None
        for _ in range(16):  # Subagents nest, and a damaged file may name itself.
            child = parent or transcript
            above = self._threads.get((child.client, child.session)) if child.subagent else None
            if above is None or above is child:
                break
            parent = above
        if parent is None and os.path.isfile(path := transcript.parent_file):
            parent = self._openings[path] = self._openings.get(path) or read(Source.at(path), opening=True)[0]
        return parent

    def origin(self, client: str, session: str) -> str:
        """Give the session that this one was forked from, through any number of forks."""
        seen = set()
        while session not in seen:
            seen.add(session)
            if transcript := self._threads.get((client, session)):
                session = transcript.forked_from or session
        return session


class _CallContext:
    """What a transcript's calls take from it, from its parent and from the user."""

    def __init__(self, transcript: Transcript, parent: Transcript | None, override: str | None) -> None:
        self.transcript, self._override = transcript, override
        self.session = transcript.session if parent is None or transcript.parent_file else parent.session
        self._root, self._spawned_by = "", transcript.parent_call
        self._directories: tuple[str, ...] = ()
        self._start = ""
        """Where the parent told a subagent to work."""
        if parent is not None:
            self._spawned_by = self._spawned_by or parent.spawned.get(transcript.subagent, "")
            self._start = parent.subagent_directories.get(self._spawned_by, "")
        if parent is not None and parent.root:
            holding = [root for root in parent.roots if within(root, transcript.root)]
            self._root, self._directories = max(holding, key=len, default=parent.root), parent.directories

    def fill_in(self, recorded: RecordedCall) -> str:
        """Fill in the call's root, directory and session. Gives the reason if that can't be done."""
        call = recorded.call
        own_root = call.root or self.transcript.root or self._root
        root = self._override or self._root or own_root
        cwd = directory(call.cwd, self._start or own_root or root)
        if is_windows_path(own_root) or is_windows_path(cwd):
            return _WINDOWS
        if not root:
            return _NO_ROOT
        if (root, cwd) != (call.root, call.cwd):
            recorded.call = call._replace(root=root, cwd=cwd)
        recorded.directories += self._directories
        recorded.session = recorded.session or self.session
        recorded.subagent = self.transcript.subagent or recorded.subagent
        recorded.parent_call = recorded.parent_call or self._spawned_by
        return ""


def _possible_copies(contexts: list[_CallContext], parents: _Parents) -> dict[_Position, Found]:
    """Unpack only the calls that may have a copy.

    A copy has the same checksum, and either the same stamp or a session that was forked from the same one.
    """

    def keys(context: _CallContext) -> Iterator[tuple[int, int]]:
        origin = cache(lambda session: parents.origin(context.transcript.client, session or context.session))
        for digest, stamped, session in context.transcript.calls.fingerprints():
            yield hash((digest, origin(session))), stamped

    by_origin = _recurring(key for each in contexts for key, _ in keys(each))
    by_stamp = _recurring(key for each in contexts for _, key in keys(each))
    candidates = {}
    for number, context in enumerate(contexts if by_origin or by_stamp else ()):
        wanted = {
            index
            for index, (origin_key, stamp_key) in enumerate(keys(context))
            if origin_key in by_origin or stamp_key in by_stamp
        }
        for index, recorded in enumerate(context.transcript.calls if wanted else ()):
            if index in wanted and not context.fill_in(recorded):
                candidates[number, index] = Found(recorded, context.transcript)
    return candidates


def _recurring(keys: Iterable[int]) -> set[int]:
    # A sorted list takes much less memory than a set of all the keys.
    return {one for one, other in pairwise(sorted(filter(None, keys))) if one == other}


def _originality(found: Found) -> tuple[object, ...]:
    """Sort the original before its copies."""
    recorded, transcript = found
    return (
        recorded.copied,
        transcript.started or math.inf,
        recorded.outcome is Outcome.UNKNOWN,
        found.call.cwd == found.call.root,  # A fork rewrites every directory to its root.
        bool(transcript.forked_from),
        transcript.ended or math.inf,
        len(os.path.basename(transcript.file)),  # A copy gains a suffix.
    )


def _originals(candidates: dict[_Position, Found], parents: _Parents) -> dict[_Position, Found | None]:
    """Give None for each copy. An original gains what only its copies recorded."""
    by_id: dict[tuple[object, ...], list[_Position]] = {}
    for position, found in candidates.items():
        by_id.setdefault(
            (found.transcript.client, found.call.id, found.call.command, found.call.uses), []
        ).append(position)
    kept: dict[_Position, Found | None] = dict(candidates)
    for positions in by_id.values():
        by_stamp: dict[str, Found] = {}
        by_origin: dict[str, Found] = {}
        for position in sorted(positions, key=lambda position: _originality(candidates[position])):
            recorded, transcript = found = candidates[position]
            original = by_stamp.setdefault(recorded.stamp, found) if recorded.stamp else found
            relative = by_origin.setdefault(parents.origin(transcript.client, recorded.session), found)
            if original is found and relative.transcript is not transcript:
                original = relative
            if original is not found:
                kept[position] = None
                _complete(original.recorded, recorded)
    return kept


def _complete(original: RecordedCall, copy: RecordedCall) -> None:
    if original.outcome is Outcome.UNKNOWN:
        original.outcome, original.exit_code = copy.outcome, copy.exit_code
    original.parent_call = original.parent_call or copy.parent_call
