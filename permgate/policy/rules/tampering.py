"""Notice commands that would widen permgate's settings, forge an approval, or remove its hook."""

import re
from itertools import pairwise

# The end of a word that runs permgate: a path, a module, a requirement or `$(which permgate)`.
_PERMGATE = r"(^|^-m|[/ ])permgate(\.__main__|\.cli|/__main__\.py|[@=\[][^ ]*|[)`\"]+)?$"
_LONGEST_ENDING = 200
_ONLY_TEXT = frozenset({"echo", "printf", "grep", "rg", "git", "gh", "man", "which", "type", "ls", "cat"})
_CHANGES_NOTHING = frozenset({"--help", "-h", "--dry-run"})
_CHANGING_SUBCOMMANDS = frozenset({"allow", "trust", "hook", "resident", "uninstall"})
_ONLY_SHOWING = (["allow", "--list"], ["resident", "status"])
_INSTALLER = r"(pip|pipx|python|uv|conda|poetry|pdm)[\d.]*"


def _program(argv: tuple[str, ...]) -> str:
    return argv[0].rpartition("/")[2] if argv else ""


def changes_permgate(argv: tuple[str, ...]) -> str | None:
    """Name the subcommand if `argv`, under any launcher, widens the settings or fools the hook."""
    if argv[1:4] == ("features", "disable", "hooks") and _program(argv) == "codex":
        return "codex features disable hooks"
    if "permgate" not in " ".join(argv) or _program(argv) in _ONLY_TEXT:
        return None
    # Earlier on, such an option may be a launcher's. After `--`, it is only a path to allow.
    if argv[-1] in _CHANGES_NOTHING and "--" not in argv:
        return None
    words = [word for word in argv if word != "--"]
    removes = re.fullmatch(_INSTALLER, _program(argv)) and not {"uninstall", "remove"}.isdisjoint(words[:5])
    for index, (word, following) in enumerate(pairwise([*words, ""])):
        if re.search(_PERMGATE, word[-_LONGEST_ENDING:]):
            is_change = (
                following in _CHANGING_SUBCOMMANDS and words[index + 1 : index + 3] not in _ONLY_SHOWING
            )
            if is_change or (index == 0 and re.search("[$`*{]", following)):
                return f"permgate {following}"
            if removes:
                return f"{_program(argv)} to uninstall permgate"
    return None
