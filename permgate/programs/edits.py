"""Whether a file that `sed -i` or `perl -i` has edited may still be followed as it is on the disk."""

import re

from permgate.programs.host import Host
from permgate.values import Arg, is_known

_FIELD = r"(?:\\.|[^/\\])*+/"
# The slashes of a leading address and of `s/a/b/` are not those of a path.
_DELIMITED = rf"^[\d,]*/{_FIELD}(?:,/{_FIELD})?|(?<![A-Za-z])s/{_FIELD}{_FIELD}"
_UNESCAPED_SLASH = r"(?<!\\)/"
_LEADS_ELSEWHERE = r"\$\{?(HOME|TMPDIR|OLDPWD|ENV)\b|(?<![=!])~"


def is_harmless_edit(script: Arg, host: Host) -> bool:
    """Say whether an edit holds neither a run-time value nor an outside path."""
    host.spend(len(script.value) // 4)
    if not is_known(script.value) or re.search(_LEADS_ELSEWHERE, script.value):
        return False
    text = re.sub(_DELIMITED, lambda found: re.sub(_UNESCAPED_SLASH, " ", found[0]), script.value)
    words = re.findall(r"[\w./~-]+", text.replace("\\n", " ").replace("\\", ""))
    return not any(host.looks_outside(script.having(word)) for word in words)
