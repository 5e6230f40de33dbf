"""Anthropic's sandbox-runtime: the `srt` program, which wraps any command. Claude Code has it built in."""

from permgate.clients.payload import Json
from permgate.clients.sandbox import Sandbox

NEEDS = ("bwrap", "socat", "rg")
ADVICE = (
    "The network is closed. To open a host, add it to network.allowedDomains.",
    "srt sets TMPDIR to /tmp/claude: make that folder, or name a writable one in CLAUDE_CODE_TMPDIR.",
    "On Linux, `git add -A` fails on the placeholders that srt puts in the project: name the files.",
)


def filesystem(sandbox: Sandbox) -> Json:
    return {
        "allowWrite": list(sandbox.writable),
        # `denyRead` alone would let a command create a denied file that isn't there yet.
        "denyWrite": [*sandbox.read_only, *sandbox.unreadable],
        "denyRead": list(sandbox.unreadable),
    }


def settings(sandbox: Sandbox) -> Json:
    return {"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": filesystem(sandbox)}
