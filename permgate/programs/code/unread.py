"""One blunt scan for the languages that permgate doesn't read, such as fish, PowerShell and SQL.

Each word and each quoted string that looks like an outside path counts as a use of it.
"""

import re

from permgate.programs.catalog.forms import is_installed_program
from permgate.programs.host import Host
from permgate.results import Kind
from permgate.values import Arg

# A language is a pattern that captures each word that may be a path. What it matches without capturing,
# such as a comment, is skipped.
_WORD = r"""((?:\$\{[\w:]+\}|\{\$HOME\}|[^\s"'`;|&<>(){},])++)"""
_QUOTED = r"""(?<=["'])((?:[~/]|\.\.[\\/]|[A-Za-z]:[\\/])[^"'\n;|&]*+)(?=["'])"""
SHELL = rf"(?<!\S)#.*|{_QUOTED}|{_WORD}"
APPLESCRIPT = r"""--.*|keystroke "[^"]*+"|"((?:[^"\\]|\\.)*+)"?|'([^'"\n]*+)'"""
SQL = (
    # A string that is compared, inserted or merely selected is data.
    r"""--.*|\b(?:where|and|or|on|when)\s+[\w."]+\s*(?:[=<>!~]+|(?:not\s+)?i?like)\s*'[^']*+'"""
    r"""|\bupdate\s+\S+\s+set\s+(?:\w+\s*=\s*(?:'[^']*+'|\w+)[\s,]*+)++"""
    r"""|\b(?:values|in)\s*(?:\([^()]*+\)[\s,]*+)++|\b(?:select|like)\s+(?:'[^']*+'[\s,]*+)++"""
    r"""|'([^']*+)'?|"([^"]*+)"?|(?<!\S)((?:~|\.\.|/\w+)/[^\s;]*+)"""
)
# Other spellings of a path, and the shell's for each. They are applied in order.
_SPELLINGS = {
    r"(?i)^(?:(?:\$\{?(?:env:)?|\{\$|%)(?:home|userprofile)\b[}%]?|~$)": "~/",
    r"(?i)^(?:\$\{?env:|%)(?:local)?appdata\b[}%]?": "~/AppData",
    r"(?i)^(?:\$\{?env:|%)(systemroot|windir|programfiles|programdata)\b[}%]?": r"C:/\1",
    r"^Macintosh HD:(\w+):?": r"/\1/",
    r"^file://": "",
    # A leading backslash stays, since it is more often an escape in a pattern than a path.
    r"(?<=[^\\])\\": "/",
}


def scan(language: str, code: Arg, host: Host) -> None:
    host.spend(len(code.value) // 8)
    for found in re.finditer(language, code.value, re.IGNORECASE | re.MULTILINE):
        if found.lastindex and re.search(r"^\.|[/\\~%$]| HD:", found[found.lastindex]):
            use(host.within(code, *found.span(found.lastindex), found[found.lastindex]), host)


def use(word: Arg, host: Host) -> None:
    """Record `word` if it looks like a path, in the shell's spelling or in that of Windows."""
    path = word.value
    for spelling, replacement in _SPELLINGS.items():
        path = re.sub(spelling, replacement, path)
    if re.match(r"[A-Za-z]:/", path):  # A drive, as WSL mounts it.
        host.touch(word.having(f"/mnt/{path[0].lower()}{path[2:]}"), Kind.USE)
    elif re.match(r"\\\\\w[\w.$-]*/", path):  # A share on the network.
        host.touch(word.having(path.replace("\\", "/")), Kind.USE)
    elif not is_installed_program(path):
        host.touch_if_path(word.having(path))
