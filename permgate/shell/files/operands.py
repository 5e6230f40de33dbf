"""Guess whether an operand of an unfamiliar program is a path."""

import os
import re

from permgate.shell.record.ledger import Ledger
from permgate.shell.state.world import World
from permgate.values import ANY, Arg

_OPTION_PREFIX = re.compile(r"-{0,2}[\w.-]+=|-[A-Za-z](?=/\w|\.\./)")
_LONGEST = 4_096


def path_in(ledger: Ledger, world: World, operand: Arg) -> str | None:
    """Give the operand, or its value after `--option=`, if that looks like a path."""
    value = operand.value
    if (value[:1] == "-" or "=" in value) and (prefix := _OPTION_PREFIX.match(value)):
        value = value[prefix.end() :]
    elif value[:1] == "-":
        return None
    if not value or len(value) > _LONGEST or "\n" in value or "://" in value:
        return None
    if value.startswith("~/"):
        return (world.text("HOME") or ANY) + value[1:]
    if value[0] == "/":
        is_path = _starts_at_a_real_top(ledger, value)
    elif ".." in value and ".." in value.split("/"):
        is_path = True
    elif ANY in value:
        # A run-time value is too common to count, but for a home directory that isn't known.
        is_path = ledger.sources.written(operand.span).startswith("~")
    else:
        is_path = world.cwd != ANY and _is_a_relative_path(ledger, world, value)
    return value if is_path else None


def _starts_at_a_real_top(ledger: Ledger, path: str) -> bool:
    """Tell `/etc/hosts` from a route such as `/api/users`."""
    top, root = path.split("/", 2)[1], ledger.root
    is_real = top in (".", "..") or path == "/" or ledger.overlay.filesystem.is_top_level(top)
    return is_real or path.startswith(root) or top == root.split("/")[1]


def _is_a_relative_path(ledger: Ledger, world: World, value: str) -> bool:
    overlay, effects = ledger.overlay, world.side_effects
    if overlay.filesystem.has_disk or effects.links:
        plain = os.path.normpath(f"{world.cwd}/{value}")
        if "/" not in value and overlay.filesystem.exists(plain):
            return True
        if "/" in value or effects.may_add_links():
            overlay.steps.spend(1 + len(value) // 32)
            if overlay.resolve(world, value) != [plain] or overlay.filesystem.exists(plain):
                return True
    # Outside the root, a word that names nothing is more likely a branch such as `origin/main`.
    return (value[0] == "." or "/" in value) and ledger.is_inside(world.cwd)
