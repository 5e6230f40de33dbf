"""Hide the tokens and passwords in a report, which is often seen by more people than its transcripts."""

import re
import shlex
from collections.abc import Sequence
from functools import cache, partial

from permgate.linting.lint_report import Allowance, LintedCall, Report
from permgate.results import Access

# A value that the shell computes is no secret, and a reviewer needs to see it.
_VALUE = r"""(?:\\?"(?![$`])((?:[^"\\\n]|\\[^"])+)|'([^'\n]+)|(?![$`])((?:[^\s"'`&;|<>()\\]|\\[^"\n])+))"""
_NAME = (
    r"(?:token|secret|passw(?:or)?d|passphrase|(?<![a-z])pass|_pwd|credentials?|(?<![a-z])(?:auth|sig|pat)"
    r"|signature|(?:_|api-?|access-?|account-?|secret-?|private-?)key(?:_base)?)"
)
_OWN_WORDS = r"\b[^\n;|&]{0,300}?\s"
_READS_A_PASSWORD = r"(?:[^\n;|&]{0,300}?(?:--password-stdin|--with-token)| *sudo +-S)"
_KNOWN_TOKENS = (
    r"gh[pousr]_\w{16,}|github_pat_\w{16,}|glpat-[\w-]{16,}|[sr]k[-_](?=[a-zA-Z_-]{0,99}[\dA-Z])[\w-]{20,}"
    r"|xox[a-z]-[\w-]{10,}|A[KS]IA[A-Z\d]{16}|AIza[\w-]{30,}|ya29\.[\w-]{20,}|(?:npm|hf)_[a-zA-Z\d]{30,}"
    r"|pypi-AgE[\w-]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
)
# The last group that takes part in a match is the secret.
_SECRETS = (
    rf"(?<![\w-])({_KNOWN_TOKENS})",
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----((?:[\w\s+/=:,\\]|-(?!-))+)",
    r"://[^\s/:@]*:(?!\$)([^\s/]+)@",
    r"://([\w-]{20,})@",
    r"hooks\.slack\.com/services/([\w/]+)",
    r"(?i)\b(?:authorization\\?[\"']?: *\\?[\"']?(?:[a-z]+ +)?+|bearer +)([\w.~+/=:-]+)",
    r"(?i)\bcookie: *(?![ $])([^\"'\n]+)",
    rf"(?i){_NAME}(?:\\?[\"']\]?)?(?: ?= ?|: ?){_VALUE}",
    rf"(?i)(?<!\S)(?:--|set +)[\w./:-]{{0,60}}?{_NAME} +(?!-){_VALUE}",
    rf"\b(?:curl{_OWN_WORDS}(?:-[a-zA-Z]*u|--user)|https?{_OWN_WORDS}-a)[ =]?[\"']?[^\s:]*:{_VALUE}",
    rf"\b(?:mysql\w*|mariadb){_OWN_WORDS}-p{_VALUE}",
    rf"\b(?:(?:sshpass|login|mongo\w*){_OWN_WORDS}-p|redis-cli{_OWN_WORDS}-a) ?{_VALUE}",
    rf"\b(?:echo|printf) +(?:-n +|'%s' +)?{_VALUE}[\"']? *\|{_READS_A_PASSWORD}",
)


def mask(text: str) -> str:
    """Put a `*` for each character of a secret, so that spans still point at the same words."""
    for pattern in _SECRETS:
        text = re.sub(pattern, _starred, text)
    return text


def _starred(match: re.Match[str]) -> str:
    start, end = (position - match.start() for position in match.span(match.lastindex or 0))
    return match[0][:start] + re.sub(".", "*", match[0][start:end]) + match[0][end:]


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
        found = (command[word.start() : word.end()] for word in re.finditer(r"\*{6,}", self._mask(command)))
        return [secret for secret in found if secret[0] not in "/~.*"]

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
