"""Guess whether an operand of an unfamiliar program is a path."""

import os
import re
from collections.abc import Sequence

from permgate.programs.catalog.forms import paths_in_url
from permgate.shell.record.ledger import Ledger
from permgate.shell.state.world import World
from permgate.syntax.nodes import Span
from permgate.values import ANY, Arg

_OPTION_PREFIX = (
    r"-[A-Za-z](?=/\w|\.\./)"  # -I../include
    r"|-W[alp],(?!-+rpath)"  # -Wl,-Map,../a.map. An rpath is only stored in the program.
    r"|(?:-[\w.-]+:|/\w+:(?=\w+=))?"  # -javaagent:../a.jar and /p:Out=../a
    r"(?:[\w.:-]+=)?"  # --out=../a and name=../a
)
# In JavaScript projects, `@scope/name` is a package and `@/lib/a` is the project's own `lib/a`.
_MODULE_NAME = r"@(?:[\w-]+/[\w-]+(?:@|$)|/(?:lib|app|src)\b)"
_SEPARATOR = re.compile("[,;=]")
_LONGEST = 4_096


def paths_in(ledger: Ledger, world: World, operand: Arg) -> list[str]:
    """Give what looks like a path in the operand: its value after `--option=`, or the items of that."""
    value = operand.value
    if value[:1] == "-" or "=" in value:
        value = re.sub(_OPTION_PREFIX, "", value, count=1)
    if len(value) > _LONGEST or "\n" in value or (value == operand.value and value[:1] == "-"):
        return []
    items = _SEPARATOR.split(value)
    # A comma may be part of a name or a sentence, so a value is a list only if a later item calls for it.
    if "/" in value[len(items[0]) :] and " " not in value and "://" not in items[0]:
        ledger.overlay.steps.spend(len(items) - 1)
    else:
        items = [value]
    paths = []
    for item in items:
        for candidate in _unwrapped(item):
            if path := _as_path(ledger, world, candidate, operand.span):
                paths.append(path)
    return paths


def _unwrapped(value: str) -> Sequence[str]:
    """Take the path out of `@file` or of a URL. A URL on another machine has none."""
    if value[:1] == "@" and not re.match(_MODULE_NAME, value):
        return (value[1:],)
    if ":" not in value:
        return (value,)
    return paths_in_url(value) or (() if "://" in value else (value,))


def _as_path(ledger: Ledger, world: World, value: str, span: Span) -> str | None:
    if not value:
        return None
    if value.startswith("~/"):
        return (world.text("HOME") or ANY) + value[1:]
    if value[0] == "/":
        is_path = _starts_at_a_real_top(ledger, value)
    elif ".." in value and ".." in value.split("/"):
        is_path = True
    elif ANY in value:
        # A run-time value is too common to count, but for a home directory that isn't known.
        is_path = ledger.sources.written(span).startswith("~")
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
