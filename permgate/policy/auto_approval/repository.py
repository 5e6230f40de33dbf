"""Check that git runs in the project's own repository, since another's settings can run any code."""

import os
import re

from permgate.limits import FILE_SIZE
from permgate.paths import Resolver, within
from permgate.policy.context import Context
from permgate.programs.catalog.closed import NotProven
from permgate.values import is_known, shown

_SETTINGS_FILE = r"/\.?git(/|/.+/)?config$"
_TOKEN_IN_CONFIG = r"(?i)https?://[^/\s]*@|extraheader|password|token"
_BEFORE_THE_SUBCOMMAND = ("-P", "--no-pager", "--no-optional-locks", "--version")


def check_repository(words: list[str], directory: str, context: Context) -> None:
    """`words` are git's arguments."""
    filesystem = context.filesystem.afresh()
    # This holds for an allowed command too: `-c` and `--git-dir` can each make any subcommand run code.
    while words and words[0].startswith("-"):
        option = words.pop(0)
        if option == "-C" and words:
            directory = filesystem.resolve(words.pop(0), directory)
        elif option not in _BEFORE_THE_SUBCOMMAND:
            raise NotProven(f"`git {option}` may change which settings git reads")
    if not (is_known(directory) and _is_own(directory, context, filesystem)):
        raise NotProven(f"git would run in {shown(directory)}, which may not be the project's own repository")
    if words[:1] in (["remote"], ["config"]):
        for file in (f"{context.main or context.top}/.git/config", "~/.gitconfig", "~/.config/git/config"):
            if holds_token(context.locate(file)[-1], filesystem):
                raise NotProven(f"{file} holds a token")


def _is_own(directory: str, context: Context, filesystem: Resolver) -> bool:
    own = (context.top, context.main, *context.linked_work_trees)
    if not filesystem.has_disk:
        return any(top and within(top, directory) for top in own)
    # What isn't there yet could be made a repository first.
    if not filesystem.is_directory(directory):
        return False
    # Git goes up until it finds a `.git`, or a directory that looks like a bare repository.
    while directory not in own:
        if (
            directory == "/"
            or filesystem.exists(f"{directory}/.git")
            or filesystem.exists(f"{directory}/HEAD")
        ):
            return False
        directory = os.path.dirname(directory)
    return filesystem.exists(f"{directory}/.git")


def holds_token(file: str, filesystem: Resolver) -> bool:
    """Say whether `file` has settings of git's with a token in them, as the URL of a remote may have."""
    text = re.search(_SETTINGS_FILE, file) and filesystem.text(file, FILE_SIZE.most)
    return bool(text and re.search(_TOKEN_IN_CONFIG, text))
