"""Pathname expansion."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from permgate.limits import SEARCHED_NAMES
from permgate.paths import patterns
from permgate.paths.filesystem import FileKind
from permgate.shell.expand.expansion import Expansion
from permgate.shell.files.overlay import Overlay, may_be_new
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
    """Give the words that `pattern` becomes. The directories that it looks in are added to `searched`."""
    names, overlay, options = pattern.split("/"), expansion.shell.overlay, world.options
    if not (overlay.filesystem.has_disk and is_known(pattern) and (world.cwd != ANY or not names[0])):
        return _with_holes(names, options)
    matches = _search(overlay, world, names, searched)
    if not takes_links:
        overlay.steps.spend(2 * len(matches))
        matches = [match for match in matches if not _is_link(overlay, world, match.written)]
    found = [match.resolved for match in matches[:_MOST_LISTED]] or overlay.resolve(
        world, patterns.unescape(pattern)
    )
    glob = overlay.resolve(world, _with_holes(names, options)[0])[0]
    expansion.globbed.update(dict.fromkeys(found, frozenset({glob})))
    return _as_words(expansion, world, pattern, matches)


def _as_words(expansion: Expansion, world: World, pattern: str, matches: list[_Match]) -> list[str]:
    overlay, options = expansion.shell.overlay, world.options
    may_have_changed = world.side_effects.may_have_written
    with_holes = _with_holes(pattern.split("/"), options)
    if len(matches) > _MOST_LISTED:
        return [*with_holes, *(match.written for match in matches if match.through_link)]
    if matches and (overlay.filesystem.is_current or "nullglob" not in options):
        expansion.inexact |= may_have_changed and not all(
            overlay.exists(world, match.resolved) for match in matches
        )
        return sorted(match.written for match in matches)
    # Nothing matches now, but files may appear before the pattern is expanded.
    may_match = "nullglob" in options or may_have_changed or world.is_zsh
    return with_holes if may_match else [patterns.unescape(pattern)]


def _is_link(overlay: Overlay, world: World, path: str) -> bool:
    return overlay.filesystem.read_link(overlay.resolve(world, path, follow=False)[0]) is not None


def _search(overlay: Overlay, world: World, names: list[str], searched: set[str]) -> list[_Match]:
    """Match one name after another. What bash looks at behind a matched symlink is added to `searched`."""
    matches = [_Match("", world.cwd, False)] if names[0] else [_Match("/", "/", False)]
    has_begun = False
    for index, name in enumerate(names):
        if name and has_begun:
            below = "" if patterns.has_wildcard(name) else f"/{patterns.unescape(name)}"
            searched.update(
                overlay.resolve(world, match.resolved + below)[0] for match in matches if match.through_link
            )
        has_begun = has_begun or patterns.has_wildcard(name)
        if index or name:
            level = _Level(overlay, world, name, is_last=index == len(names) - 1)
            matches = [found for match in matches for found in level.under(match)]
    return matches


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
        resolved
        for resolved in resolved_paths
        if not filesystem.is_current or filesystem.is_directory(resolved)
    }


def _with_holes(names: list[str], options: frozenset[str]) -> list[str]:
    """Give the paths that a glob may match, with a hole for each wildcard."""

    def with_hole(name: str) -> str:
        if name == "**" and "globstar" in options:
            return BELOW
        if patterns.is_plain(name):
            return name.replace("**", "*").replace("*", NAME).replace("?", NAME)
        return "".join(NAME if patterns.is_wildcard(part) else part[-1] for part in patterns.elements(name))

    paths = ["/".join(map(with_hole, names))]
    if "globstar" in options and "**" in names[:-1]:
        paths.append("/".join(with_hole(name) for name in names if name != "**"))
    if any(_matches_parent(name, options) for name in names):
        paths.append("/".join(".." if _matches_parent(name, options) else with_hole(name) for name in names))
    return paths


def _matches_parent(name: str, options: frozenset[str]) -> bool:
    return "globskipdots" in options and name[:1] == "." and bool(patterns.matcher(name).fullmatch(".."))


class _Level:
    """One name of a glob, matched in the directories that the names before it found."""

    def __init__(self, overlay: Overlay, world: World, name: str, *, is_last: bool) -> None:
        self._overlay, self._world, self._name, self._is_last = overlay, world, name, is_last
        options = world.options
        self._separator = "" if is_last else "/"
        self._is_recursive = name == "**" and "globstar" in options and not (world.is_zsh and is_last)
        self._shows_hidden = (
            name.startswith((".", "\\.")) or "dotglob" in options or bool(world.variables.get("GLOBIGNORE"))
        )

    def under(self, match: _Match) -> list[_Match]:
        if not patterns.has_wildcard(self._name):
            return self._named(match)
        if BELOW in match.resolved:
            return [self._child(match, _with_holes([self._name], self._world.options)[0], False)]
        results = [match] if self._is_recursive and not self._is_last else []
        pending, looked_at = [match], 0
        while pending:
            if looked_at > SEARCHED_NAMES:
                # A hole stands for the rest of a large tree. That hides no link, since `**` follows none.
                rest = _Match(match.written + BELOW + self._separator, f"{match.resolved}/{BELOW}", False)
                return [*results[:_MOST_LISTED], rest]
            parent = pending.pop()
            entries = self._overlay.filesystem.entries(parent.resolved)
            self._overlay.glob_entries.spend(8 + len(entries))
            self._overlay.steps.spend(len(entries) // 4)
            looked_at += 8 + len(entries)
            results += self._listed(parent, entries, pending)
        return results

    def _named(self, parent: _Match) -> list[_Match]:
        """Look for a name with no wildcard."""
        self._overlay.glob_entries.spend(4)
        found = self._child(parent, patterns.unescape(self._name), True)
        is_link = (found.through_link and not parent.through_link) or BELOW in found.resolved
        may_exist = self._overlay.filesystem.exists(found.resolved) or may_be_new(self._world, found.resolved)
        return [found] if is_link or may_exist else []

    def _listed(self, parent: _Match, entries: Mapping[str, FileKind], pending: list[_Match]) -> list[_Match]:
        """Give the matches in one directory. For `**`, its subdirectories are added to `pending`."""
        world = self._world
        new = set(self._overlay.new_names(world, parent.resolved))
        new.update([".."] if _matches_parent(self._name, world.options) else [])
        # The command may have replaced an entry of the disk with a link.
        new.difference_update(() if world.side_effects.links else entries)
        results = [self._child(parent, entry, True) for entry in self._matching(new)]
        for entry in self._matching(entry for entry in entries if entry not in new):
            is_link, is_directory = entries[entry] == "link", entries[entry] == "directory"
            found = self._child(parent, entry, is_link)
            may_enter_link = is_link and not (self._is_recursive and world.is_zsh)
            if (
                self._is_last
                or is_directory
                or (may_enter_link and self._overlay.filesystem.is_directory(found.resolved))
            ):
                results.append(found)
            if self._is_recursive and is_directory:
                pending.append(found._replace(written=f"{parent.written}{entry}/"))
        return results

    def _matching(self, entries: Iterable[str]) -> list[str]:
        matches = patterns.matcher(self._name, ignore_case="nocaseglob" in self._world.options).fullmatch
        return [entry for entry in entries if matches(entry) and (self._shows_hidden or entry[0] != ".")]

    def _child(self, parent: _Match, entry: str, may_be_link: bool) -> _Match:
        path = f"{parent.resolved.rstrip('/')}/{entry}"
        resolved = self._overlay.resolve(self._world, path)[0] if may_be_link else path
        return _Match(
            parent.written + entry + self._separator, resolved, parent.through_link or resolved != path
        )
