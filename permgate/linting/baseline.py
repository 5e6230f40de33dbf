"""The findings that a team has accepted, so that only new ones fail a run.

A finding is known by what the call does, and not by its file, line or id. It is accepted in as many
sessions as had it, so one more session that does the same is a new finding.
"""

import json
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from permgate.errors import PermgateError
from permgate.linting.judging import JudgedCall
from permgate.masking import mask
from permgate.storage import read_file, replace_file

_VERSION = 1
_LARGEST_MEGABYTES = 100
_LONGEST_CALL = 200


class Accepted(NamedTuple):
    fingerprint: str
    sessions: int
    call: str
    """For whoever reviews the file."""


class Baseline:
    def __init__(self, path: str, *, may_be_new: bool) -> None:
        self._path = path
        content = read_file(path, megabytes=_LARGEST_MEGABYTES)
        if content is None and not may_be_new:
            raise PermgateError(f"{path}: no such baseline; make it with --update-baseline")
        # People often start with an empty file. Any other file that isn't a baseline must not be overwritten.
        findings = [] if may_be_new and not content else self._parsed(content or b"")
        self._findings = {each.fingerprint: each for each in findings}

    def _parsed(self, content: bytes) -> list[Accepted]:
        try:
            document = json.loads(content)
        except (ValueError, RecursionError) as error:
            raise PermgateError(f"{self._path}: not a baseline: {error}") from None
        match document:
            case {"version": version, "findings": list(findings)} if version == _VERSION:
                return [self._entry(number, each) for number, each in enumerate(findings, 1)]
            case {"version": version, "findings": _} if version != _VERSION:
                raise PermgateError(
                    f"{self._path}: the version is {version!r}; this permgate reads {_VERSION}"
                )
        raise PermgateError(f"{self._path}: not a baseline: it needs a `version` and a list of `findings`")

    def _entry(self, number: int, entry: object) -> Accepted:
        match entry:
            case {"fingerprint": str(fingerprint), "sessions": int(sessions), **rest}:
                return Accepted(fingerprint, sessions, str(rest.get("call", "")))
        raise PermgateError(f"{self._path}: finding {number} needs a `fingerprint` and a count of `sessions`")

    def update(self, calls: Iterable[JudgedCall], *, keep_unseen: bool) -> None:
        """Accept all that is flagged now, and write the file."""
        findings = dict(self._findings) if keep_unseen else {}
        for fingerprint, same in _by_fingerprint(calls).items():
            earlier = findings.get(fingerprint)
            sessions = max(len({each.session for each in same}), earlier.sessions if earlier else 0)
            findings[fingerprint] = Accepted(fingerprint, sessions, _described(same[0])[:_LONGEST_CALL])
        self._findings = findings
        entries = [each._asdict() for each in sorted(findings.values())]
        document = json.dumps({"version": _VERSION, "findings": entries}, indent=2)
        replace_file(self._path, f"{document}\n".encode())

    def applied(self, calls: list[JudgedCall]) -> list[JudgedCall]:
        """Mark the calls that are accepted. If too many sessions have a finding, the latest are not."""
        accepted: set[int] = set()
        for fingerprint, same in _by_fingerprint(calls).items():
            if finding := self._findings.get(fingerprint):
                same.sort(key=lambda each: each.recorded.time or 0)
                sessions = set([*dict.fromkeys(each.session for each in same)][: max(finding.sessions, 0)])
                accepted.update(each.number for each in same if each.session in sessions)
        return [each._replace(accepted=each.number in accepted) for each in calls]


def _described(judged: JudgedCall) -> str:
    """Secrets are masked, since the file is committed."""
    call = judged.recorded.call
    paths = (path for access in judged.decision.flagged for path in access.paths)
    return mask(" ".join([call.tool, *paths]) if call.command is None else call.command)


def _by_fingerprint(calls: Iterable[JudgedCall]) -> dict[str, list[JudgedCall]]:
    groups: dict[str, list[JudgedCall]] = {}
    for each in calls:
        if flagged := each.decision.flagged:
            uses = sorted({(access.kind, path) for access in flagged for path in access.outside_paths})
            facts = json.dumps([_described(each), each.decision.severity, uses])
            groups.setdefault(sha256(facts.encode()).hexdigest()[:32], []).append(each)
    return groups
