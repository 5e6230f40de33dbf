"""Keep what a sandbox puts in the project out of commits, by a block in `.git/info/exclude`.

On Linux, a sandbox guards a path that doesn't exist with a placeholder, and puts a mask on an unreadable
file. `git add -A` would fail on those, or commit them as empty files.
"""

import os
import re
import sys
from collections.abc import Iterable

from permgate.paths.git import find_checkout
from permgate.paths.patterns import escape
from permgate.storage import read_file, replace_file


class ExcludeBlock:
    def __init__(self, root: str, owner: str) -> None:
        checkout = find_checkout(root)
        self._top = checkout.top if checkout else root
        self._file = checkout and checkout.repository and f"{checkout.repository}/info/exclude"
        # The work trees of a repository share the file.
        self._mark = f"# permgate sandbox {owner} in {root!a}"

    def text_with(self, paths: Iterable[str]) -> bytes | None:
        """Give the file's text with a block for `paths`, or None if it needs no change."""
        # A sandboxed command could plant a link there, to have another file written for it.
        if not self._file or os.path.realpath(self._file) != self._file:
            return None
        before = os.fsdecode(read_file(self._file) or b"")
        names = [path.removeprefix(self._top) for path in paths if path.startswith(f"{self._top}/")]
        # The second line brings back a folder of that name, which you may make later.
        lines = "".join(f"{name}\n!{name}/\n" for name in map(escape, names) if name.isprintable())
        block = lines and f"\n{self._mark}: begin\n{lines}{self._mark}: end\n"
        mark = re.escape(self._mark)
        after, found = re.subn(rf"(?s)\n?{mark}: begin\n.*?{mark}: end\n", lambda _: block, before)
        after += "" if found else block
        return None if after == before else os.fsencode(after)

    def save(self, paths: Iterable[str]) -> None:
        if self._file and (text := self.text_with(paths)) is not None:
            replace_file(self._file, text)


def placeholders(guarded: Iterable[str], unreadable: Iterable[str]) -> list[str]:
    """Give the paths at which a sandbox shows a file that isn't the project's."""
    if sys.platform == "darwin":
        return []
    missing = [_first_missing(path) for path in guarded if not os.path.lexists(path)]
    return sorted({*missing, *filter(os.path.isfile, unreadable)})


def _first_missing(path: str) -> str:
    while not os.path.lexists(os.path.dirname(path)):
        path = os.path.dirname(path)
    return path
