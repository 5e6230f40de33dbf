"""Hide the tokens and passwords in a text, for lint's reports and the decision log."""

import re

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


def secrets_in(command: str, masked: str) -> list[str]:
    """Give what `mask` hid. Other texts may hold it too, without the words that show it to be a secret."""
    found = (command[word.start() : word.end()] for word in re.finditer(r"\*{6,}", masked))
    return [secret for secret in found if secret[0] not in "/~.*"]


def _starred(match: re.Match[str]) -> str:
    start, end = (position - match.start() for position in match.span(match.lastindex or 0))
    return match[0][:start] + re.sub(".", "*", match[0][start:end]) + match[0][end:]
