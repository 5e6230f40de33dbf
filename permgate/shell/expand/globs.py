"""Pathname expansion."""

import re
from typing import NamedTuple

from permgate.limits import SEARCHED_NAMES
from permgate.paths import patterns
from permgate.shell.expand.expansion import Expansion
from permgate.shell.files.overlay import Overlay
from permgate.shell.state.world import World
from permgate.syntax.nodes import Span
from permgate.values import ANY, BELOW, NAME, Arg, is_known

_QUALIFIERS = r"(?:[./@*=pUGFrwxRWXNDn^,-]|[oO][nLlmacdN]|[amcL][Mwhmskg]?[-+]?[0-9]+|\[[-0-9,]+\])*"
"""Those of zsh's that only select or sort."""
_MOST_LISTED = 128
"""Past this many matches, only those that go through a link are listed. A hole stands for the rest."""


class _Match(NamedTuple):
    written: str
    """As bash gives it, with a `/` after it until the last name."""
    resolved: str
    through_link: bool


def expand_glob(expansion: Expansion, pattern: str, span: Span) -> list[str]:
    """Give the matches of `pattern`. Where the disk can't tell, holes stand for the wildcards."""
    world, overlay = expansion.world, expansion.shell.overlay
    overlay.steps.spend(4 + len(pattern) // 8)
    takes_links = True
    if world.is_zsh:
        pattern, world, takes_links = _as_in_bash(expansion, pattern, span)
    searched = _first_searched(pattern, world, overlay)
    matches = _matches(expansion, world, pattern, searched, takes_links)
    for resolved in sorted(searched):
        expansion.shell.list_directory(world, Arg(resolved, span))
    if "failglob" in world.options:
        expansion.may_interrupt()
    if world.is_zsh and not is_known(matches[0]):
        expansion.shell.abort(expansion.world)  # a glob that matches nothing is an error
    may_vanish = "nullglob" in world.options and (expansion.inexact or not is_known(matches[0]))
    return expansion.choose((matches, []), [ANY]) if may_vanish else matches


def _as_in_bash(expansion: Expansion, pattern: str, span: Span) -> tuple[str, World, bool]:
    """Give a pattern and options with which bash matches all that zsh does, and whether links match."""
    world = expansion.world
    qualified = re.fullmatch(r"(?s)(.+)(?<!\\)\(((?:\\.|\([^()]*\)|[^|()\\])*+)\)", pattern)
    if "***" in pattern or pattern[:2] == "=(" or (qualified and not re.fullmatch(_QUALIFIERS, qualified[2])):
        expansion.shell.doubt(span, "this glob of zsh's is not followed")
    if qualified:
        expansion.inexact = True  # qualifiers pick some of the matches, in any order
        options = {"dotglob"} if "D" in qualified[2] else set()
        pattern = qualified[1]
        world = world.but(options=world.options | options | ({"nullglob"} if "N" in qualified[2] else set()))
    skips_links = qualified and re.search("[./]", qualified[2]) and not re.search("[-^,]", qualified[2])
    return patterns.with_bash_groups(pattern), world, not skips_links


def _matches(
    expansion: Expansion, world: World, pattern: str, searched: set[str], takes_links: bool
) -> list[str]:
    """What bash looks at behind a symlink that it matched is added to `searched`."""
    names, overlay = pattern.split("/"), expansion.shell.overlay
    options = world.options
    if not (overlay.filesystem.live and is_known(pattern) and (world.cwd != ANY or not names[0])):
        return _with_holes(names, options)
    matches = [_Match("", world.cwd, False)] if names[0] else [_Match("/", "/", False)]
    has_begun = False
    for index, name in enumerate(names):
        last = index == len(names) - 1
        if name and has_begun:
            below = "" if patterns.has_wildcard(name) else f"/{patterns.unescape(name)}"
            searched.update(
                overlay.resolve(world, match.resolved + below)[0] for match in matches if match.through_link
            )
        has_begun = has_begun or patterns.has_wildcard(name)
        if index or name:
            matches = [found for match in matches for found in _step(match, name, last, world, overlay)]
    if not takes_links:
        overlay.steps.spend(2 * len(matches))
        matches = [
            match
            for match in matches
            if not overlay.filesystem.read_link(overlay.resolve(world, match.written, follow=False)[0])
        ]
    found = [match.resolved for match in matches[:_MOST_LISTED]] or overlay.resolve(
        world, patterns.unescape(pattern)
    )
    overlay.globbed.update(dict.fromkeys(found, overlay.resolve(world, _with_holes(names, options)[0])[0]))
    if len(matches) > _MOST_LISTED:
        return [*_with_holes(names, options), *(match.written for match in matches if match.through_link)]
    if matches and (overlay.filesystem.current or "nullglob" not in options):
        expansion.inexact |= not overlay.is_untouched and not all(
            overlay.is_sure(world, m.resolved) for m in matches
        )
        return sorted(match.written for match in matches)
    # Files may appear before the pattern is expanded.
    may_match = "nullglob" in options or not overlay.is_untouched or world.is_zsh
    return _with_holes(names, options) if may_match else [patterns.unescape(pattern)]


def _first_searched(pattern: str, world: World, overlay: Overlay) -> set[str]:
    """Give the resolved directories in which bash begins to look for matches."""
    names = pattern.split("/")
    count = next(index for index, name in enumerate([*names, "*"]) if patterns.has_wildcard(name))
    directory, filesystem = (
        patterns.unescape("".join(f"{name}/" for name in names[:count])),
        overlay.filesystem,
    )
    if not (directory and is_known(directory)):
        return set()
    if directory[0] == "/" and not filesystem.is_top_level(directory.split("/")[1] or "tmp"):
        return set()
    resolved_paths = overlay.resolve(world, directory)
    return {
        resolved for resolved in resolved_paths if not filesystem.current or filesystem.is_directory(resolved)
    }


def _with_holes(names: list[str], options: frozenset[str]) -> list[str]:
    def sketch(name: str) -> str:
        if name == "**" and "globstar" in options:
            return BELOW
        if patterns.is_plain(name):
            return name.replace("**", "*").replace("*", NAME).replace("?", NAME)
        return "".join(NAME if patterns.is_wildcard(part) else part[-1] for part in patterns.elements(name))

    sketches = ["/".join(map(sketch, names))]
    if "globstar" in options and "**" in names[:-1]:
        sketches.append("/".join(sketch(name) for name in names if name != "**"))
    if any(_matches_parent(name, options) for name in names):
        sketches.append("/".join(".." if _matches_parent(name, options) else sketch(name) for name in names))
    return sketches


def _matches_parent(name: str, options: frozenset[str]) -> bool:
    return "globskipdots" in options and name[:1] == "." and bool(patterns.matcher(name).fullmatch(".."))


def _step(match: _Match, name: str, last: bool, world: World, overlay: Overlay) -> list[_Match]:
    """Take `match` one name further."""
    filesystem, options, budget = overlay.filesystem, world.options, overlay.glob_entries
    separator = "" if last else "/"

    def child(parent: _Match, entry: str, may_be_link: bool) -> _Match:
        path = f"{parent.resolved.rstrip('/')}/{entry}"
        resolved = overlay.resolve(world, path)[0] if may_be_link else path
        return _Match(parent.written + entry + separator, resolved, parent.through_link or resolved != path)

    if not patterns.has_wildcard(name):
        budget.spend(4)
        found = child(match, patterns.unescape(name), True)
        is_link = (found.through_link and not match.through_link) or BELOW in found.resolved
        return (
            [found]
            if is_link or filesystem.exists(found.resolved) or overlay.is_new(world, found.resolved)
            else []
        )

    shows_hidden = (
        name.startswith((".", "\\.")) or "dotglob" in options or bool(world.variables.get("GLOBIGNORE"))
    )
    matches = patterns.matcher(name, ignore_case="nocaseglob" in options).fullmatch
    recursive = name == "**" and "globstar" in options and not (world.is_zsh and last)
    results = [match] if recursive and not last else []
    if BELOW in match.resolved:
        return [child(match, _with_holes([name], options)[0], False)]
    pending = [match]
    looked_at = 0
    while pending:
        parent = pending.pop()
        if looked_at > SEARCHED_NAMES:
            # The rest of a large tree is not looked through. `**` follows no link on its way down.
            return [
                *results[:_MOST_LISTED],
                _Match(match.written + BELOW + separator, f"{match.resolved}/{BELOW}", False),
            ]
        entries = filesystem.entries(parent.resolved)
        budget.spend(8 + len(entries))
        looked_at += 8 + len(entries)
        overlay.steps.spend(len(entries) // 4)
        made = {
            *overlay.new_names(world, parent.resolved),
            *([".."] if _matches_parent(name, options) else []),
        }
        made.difference_update(() if overlay.links else entries)
        results += [
            child(parent, new, True) for new in made if matches(new) and (shows_hidden or new[0] != ".")
        ]
        for entry, kind in entries.items():
            if matches(entry) and (shows_hidden or entry[0] != ".") and entry not in made:
                is_link, is_directory = kind == "link", kind == "directory"
                found = child(parent, entry, is_link)
                enters = (
                    is_link and not (recursive and world.is_zsh) and filesystem.is_directory(found.resolved)
                )
                if last or is_directory or enters:
                    results.append(found)
                if recursive and is_directory:
                    pending.append(found._replace(written=f"{parent.written}{entry}/"))
    return results
