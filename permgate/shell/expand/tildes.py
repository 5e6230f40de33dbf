"""Tilde expansion."""

import re
from collections.abc import Sequence

from permgate.shell.expand.expansion import Expansion
from permgate.shell.expand.fields import Mode, Piece
from permgate.syntax.nodes import Part, Text
from permgate.values import ANY, is_known


def expand_tildes(expansion: Expansion, parts: Sequence[Part], index: int, assigned: bool) -> list[Piece]:
    first, part = parts[0], parts[index]
    assert isinstance(part, Text)
    text = part.text
    starts = [] if index else ["^"]
    # Bash treats any word that looks like an assignment as one, as in `dd if=~/x`.
    name = re.match(r"[A-Za-z_]\w*\+?=", first.text) if isinstance(first, Text) and not first.quoted else None
    name = None if expansion.world.is_zsh else name
    if assigned or name:
        starts.append("(?<=:)")
    if name and not (assigned or index):
        starts.append(f"(?<=^.{{{name.end()}}})")
    end = "(?=[/:])" if index + 1 < len(parts) else "(?=[/:]|$)"
    pieces: list[Piece] = []
    split = re.split(f"(?:{'|'.join(starts)})~([^/:]*+){end}", text) if starts else [text]
    for position, piece in enumerate(split):
        value = _value(expansion, piece) if position % 2 else None
        pieces.append(
            Piece(value, Mode.QUOTED)
            if value is not None
            else Piece("~" * (position % 2) + piece, Mode.PLAIN)
        )
    return pieces


def _value(expansion: Expansion, name: str) -> str | None:
    """Give what `~name` stands for, or None if it stays as it is."""
    world = expansion.world
    if variable := {"": "HOME", "+": "PWD", "-": "OLDPWD"}.get(name):
        value = expansion.variable(variable)
        return value if isinstance(value, str) else ANY
    if re.fullmatch(r"[-+]?[0-9]{1,9}", name):
        if world.stack is None:
            return ANY
        entries = (world.logical_cwd, *world.stack)
        index = abs(int(name))
        return None if index >= len(entries) else entries[-1 - index if name[0] == "-" else index]
    if not re.fullmatch(r"\w[\w.@-]*", name) and is_known(name):
        return None
    if world.is_zsh and name in world.variables:
        return ANY  # a variable that holds a path names that directory
    if not (expansion.shell.overlay.filesystem.is_current and is_known(name)):
        return ANY
    import pwd

    try:
        return pwd.getpwnam(name).pw_dir
    except (KeyError, ValueError):
        return ANY if world.is_zsh else None
