"""Hide the tokens and passwords in a report, which is often seen by more people than its transcripts."""

import re
import shlex
from collections.abc import Sequence
from functools import cache, partial

from permgate.linting.lint_report import Allowance, LintedCall, Report
from permgate.masking import mask, secrets_in
from permgate.results import Access


def masked(report: Report) -> Report:
    masker = _Masker(report.listed)
    hide = masker.hide
    suggestions = report.suggestions and report.suggestions._replace(
        allowances=tuple(map(masker.allowance, report.suggestions.allowances))
    )
    result = report._replace(
        calls=tuple(map(masker.call, report.calls)),
        file_calls=tuple(map(masker.call, report.file_calls)),
        sessions=tuple(
            each._replace(title=hide(each.title), root=hide(each.root)) for each in report.sessions
        ),
        places=tuple(each._replace(path=hide(each.path)) for each in report.places),
        suggestions=suggestions,
    )
    result.auto_approval = report.auto_approval
    return result


class _Masker:
    """A secret is often known by the words around it, so one that a command shows is hidden elsewhere too."""

    def __init__(self, calls: list[LintedCall]) -> None:
        self._mask = cache(mask)
        # These come up again in other calls, in the destinations and in suggestions.
        self._in_paths = sorted(
            {each for call in calls for each in self._secrets(call.command) if each in _paths_of(call)}
        )

    def _secrets(self, command: str) -> list[str]:
        return secrets_in(command, self._mask(command))

    def hide(self, text: str, secrets: Sequence[str] = ()) -> str:
        text = self._mask(text)
        for secret in (*secrets, *self._in_paths):
            text = text.replace(secret, "*" * len(secret))
        return text

    def allowance(self, allowance: Allowance) -> Allowance:
        """If the command is pasted, it must allow nothing more. Stars would make a pattern of its path."""
        words = [re.sub(r"\*{2,}", "<masked>", self.hide(word)) for word in shlex.split(allowance.command)]
        return allowance._replace(path=self.hide(allowance.path), command=shlex.join(words))

    def call(self, call: LintedCall) -> LintedCall:
        if all(self.hide(text) == text for text in (call.command, call.root, call.cwd, _paths_of(call))):
            return call
        hide = partial(self.hide, secrets=self._secrets(call.command))

        def hide_in(access: Access) -> Access:
            paths, bases = tuple(map(hide, access.paths)), tuple(map(hide, access.bases))
            return access._replace(
                word=hide(access.word), reason=hide(access.reason), paths=paths, bases=bases
            )

        return call._replace(
            root=self.hide(call.root),
            cwd=hide(call.cwd),
            command=hide(call.command),
            reason=hide(call.reason),
            accesses=tuple(map(hide_in, call.accesses)),
            flagged=tuple(map(hide_in, call.flagged)),
            places=tuple(map(self.hide, call.places)),
            written=tuple(map(self.hide, call.written)),
        )


def _paths_of(call: LintedCall) -> str:
    return "\n".join(path for access in call.accesses for path in access.paths)
