"""The packages of a workspace, and those among them that a filter picks."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from permgate.paths.patterns import expand_braces, matches
from permgate.programs.host import Host
from permgate.programs.pathnames import last_name, under, upwards
from permgate.programs.tasks.documents import as_table, read_yaml
from permgate.programs.tasks.files import globbed
from permgate.programs.tasks.manifests import MANIFEST, manifest_of
from permgate.values import Arg, is_known

_PNPM_WORKSPACE = "pnpm-workspace.yaml"


class Workspace(NamedTuple):
    top: str
    patterns: list[str]


def workspace_of(program: Arg, host: Host) -> Workspace | None:
    for top in upwards(host.resolve(".")):
        listed = manifest_of(top, host).get("workspaces")
        with host.following(program.having(under(top, _PNPM_WORKSPACE))) as code:
            listed = (
                read_yaml(code, host).get("packages") if code else as_table(listed).get("packages", listed)
            )
        if isinstance(listed, list) and listed:
            host.spend(len(listed))
            return Workspace(top, [each for each in listed if isinstance(each, str)])
    return None


def selected_packages(
    filters: Sequence[str], program: Arg, host: Host, *, with_top: bool = False
) -> list[str]:
    """Give the directories that `filters` pick, or with none, all. `NAME...` picks no dependencies."""
    top, patterns = workspace_of(program, host) or (host.resolve("."), [])
    names = _members(top, [*patterns, "."] if with_top else patterns, host)

    def picked(text: str) -> list[str]:
        host.spend(len(names))
        pattern = re.sub(r"^\.\.\.\^?|\^?\.\.\.$|\[.*|[{}]", "", text).removesuffix("/") or "*"
        paths = [host.resolve(posixpath.join(start, pattern)) for start in (".", top)]
        found = [
            directory
            for directory, name in names.items()
            if any(matches(pattern, each) for each in (name, last_name(name)))
            or any(matches(f"{path}/*", f"{directory}/") for path in paths)
        ]
        is_path = "/" in pattern and not pattern.startswith("@") and "*" not in pattern and is_known(paths[0])
        return found or (paths[:1] if is_path or host.is_directory(pattern) else [])

    wanted = [each for each in filters if not each.startswith("!")]
    unwanted = {path for each in filters if each.startswith("!") for path in picked(each[1:])}
    chosen = [path for each in wanted for path in picked(each)] if wanted else list(names)
    return [path for path in dict.fromkeys(chosen) if path not in unwanted]


def _members(top: str, patterns: list[str], host: Host) -> dict[str, str]:
    """Give each package's name by its directory."""
    found: set[str] = set()
    unwanted = []
    for pattern in (each for braced in patterns for each in expand_braces(braced) or ()):
        if pattern.startswith("!"):
            unwanted.append(posixpath.normpath(under(top, pattern[1:])))
        else:
            manifests = globbed(f"{top}/", [*pattern.split("/"), MANIFEST], host)
            found.update(posixpath.normpath(posixpath.dirname(path)) for path in manifests)
    host.spend(len(found) * len(unwanted))
    kept = [path for path in sorted(found) if not any(matches(each, path) for each in unwanted)]
    return {path: str(manifest_of(path, host).get("name", last_name(path))) for path in kept}
