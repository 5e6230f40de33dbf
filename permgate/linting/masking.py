"""Hide the tokens and passwords in a report, which is often seen by more people than its transcripts."""

import re

from permgate.linting.lint_report import LintedCall, Report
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
    return report._replace(
        calls=tuple(map(_masked_call, report.calls)),
        file_calls=tuple(map(_masked_call, report.file_calls)),
        sessions=tuple(each._replace(title=mask(each.title)) for each in report.sessions),
        places=tuple(each._replace(path=mask(each.path)) for each in report.places),
    )


def _masked_call(call: LintedCall) -> LintedCall:
    command = mask(call.command)
    paths = "\n".join(path for access in call.accesses for path in access.paths)
    if command == call.command and mask(paths) == paths:
        return call
    # A secret is known by the words around it, so those found in the command are hidden everywhere else too.
    hidden = {
        call.command[word.start() : word.end()]: word[0]
        for word in re.finditer(r"\*{6,}", command)
        if call.command[word.start()] not in "/~.*"
    }

    def hide(text: str) -> str:
        for secret, stars in hidden.items():
            text = text.replace(secret, stars)
        return mask(text)

    def hide_in(access: Access) -> Access:
        paths = tuple(map(hide, access.paths))
        return access._replace(word=hide(access.word), reason=hide(access.reason), paths=paths)

    return call._replace(
        command=command,
        reason=hide(call.reason),
        accesses=tuple(map(hide_in, call.accesses)),
        flagged=tuple(map(hide_in, call.flagged)),
        places=tuple(map(mask, call.places)),
        written=tuple(map(mask, call.written)),
    )
