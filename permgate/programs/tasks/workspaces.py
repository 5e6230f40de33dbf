"""The packages of a workspace, and those among them that a filter picks."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from permgate.paths.patterns import matches
from permgate.programs.host import Host
from permgate.programs.pathnames import last_name, under, upwards
from permgate.programs.tasks.manifests import MANIFEST, manifest_of
from permgate.values import is_known

_PNPM_WORKSPACE = "pnpm-workspace.yaml"
_DEEPEST = 4


def workspace_top(host: Host) -> str | None:
    return next((top for top in upwards(host.resolve(".")) if _patterns(top, host)), None)


def selected_packages(filters: Sequence[str], host: Host) -> list[str]:
    """Give the directories that `filters` pick, or with none, all. `NAME...` picks no dependencies."""
    top = workspace_top(host)
    names = _members(top, host) if top else {}

    def picked(text: str) -> list[str]:
        host.spend(len(names))
        pattern = re.sub(r"^\.\.\.\^?|\^?\.\.\.$|\[.*|[{}]", "", text).removesuffix("/") or "*"
        paths = [host.resolve(posixpath.join(start, pattern)) for start in (".", top or ".")]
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


def _members(top: str, host: Host) -> dict[str, str]:
    """Give each package's name by its directory."""
    patterns = _patterns(top, host)
    found = {
        path
        for each in patterns
        if not each.startswith("!")
        for path in _packages_under(top, each.split("/"), host)
    }
    unwanted = [posixpath.normpath(under(top, each[1:])) for each in patterns if each.startswith("!")]
    kept = [path for path in sorted(found) if not any(matches(each, path) for each in unwanted)]
    return {path: str(manifest_of(path, host).get("name", last_name(path))) for path in kept}


def _patterns(directory: str, host: Host) -> list[str]:
    if settings := host.text_of(under(directory, _PNPM_WORKSPACE)):
        listing = re.search(r"(?ms)^packages:(.*?)(?=^\w|\Z)", re.sub("#.*", "", settings))
        return [
            word for word in re.findall(r"""[^\s"',\[\]]+""", listing[1] if listing else "") if word != "-"
        ]
    listed = manifest_of(directory, host).get("workspaces")
    listed = listed.get("packages") if isinstance(listed, dict) else listed
    return [each for each in listed if isinstance(each, str)] if isinstance(listed, list) else []


def _packages_under(directory: str, pattern: list[str], host: Host) -> Iterator[str]:
    """Give the packages that `pattern`, a list of names, finds under `directory`."""
    host.spend(4)
    if not pattern:
        yield from [posixpath.normpath(directory)] if host.exists(under(directory, MANIFEST)) else []
    elif pattern[0] == "**":
        for depth in range(_DEEPEST):
            yield from _packages_under(directory, ["*"] * depth + pattern[1:], host)
    elif "*" not in pattern[0]:
        yield from _packages_under(under(directory, pattern[0]), pattern[1:], host)
    else:
        for name in host.names_in(directory):
            if matches(pattern[0], name) and name != "node_modules" and not name.startswith("."):
                yield from _packages_under(under(directory, name), pattern[1:], host)
