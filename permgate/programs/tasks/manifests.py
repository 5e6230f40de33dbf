"""`package.json`: where a package lies, and its scripts."""

import json
import re
from collections.abc import Sequence
from typing import Any

from permgate.programs.host import Host
from permgate.programs.pathnames import under, upwards
from permgate.programs.tasks.documents import as_table
from permgate.values import Arg, Stream

MANIFEST = "package.json"


def _strings(value: object) -> dict[str, str]:
    return {key: text for key, text in as_table(value).items() if isinstance(text, str)}


def _decoded(text: str | None, host: Host) -> dict[str, Any]:
    host.spend(len(text or "") // 128)
    try:
        return as_table(json.loads(text or ""))
    except (ValueError, RecursionError):
        return {}


def manifest_of(directory: str, host: Host) -> dict[str, Any]:
    return _decoded(host.text_of(under(directory, MANIFEST)), host)


def nearest_package(host: Host) -> str | None:
    return next(
        (directory for directory in upwards(host.resolve(".")) if host.exists(under(directory, MANIFEST))),
        None,
    )


def main_file(directory: str, host: Host) -> str:
    return under(directory, _strings(manifest_of(directory, host)).get("main", "index.js"))


def set_scripts(directory: str, scripts: dict[str, str], word: Arg, host: Host) -> None:
    manifest = manifest_of(directory, host)
    manifest["scripts"] = _strings(manifest.get("scripts")) | scripts
    content = Stream(json.dumps(manifest, indent=2, ensure_ascii=False))
    host.write(word.having(under(directory, MANIFEST)), content, append=False)


def script_names(directory: str, host: Host) -> list[str]:
    return list(_strings(manifest_of(directory, host).get("scripts")))


def run_scripts(
    directory: str, names: Sequence[Arg], arguments: dict[str, Sequence[Arg]], host: Host
) -> None:
    """Follow those of the scripts that the package has, each with the `arguments` under its name."""
    with host.following(names[0].having(under(directory, MANIFEST))) as code:
        if code is None:
            return
        manifest = _decoded(code.value, host)
        if not manifest:
            host.doubt(code, f"runs a script from a {MANIFEST} that can't be read")
        scripts = _strings(manifest.get("scripts"))
        variables = {
            f"npm_package_config_{key}": text for key, text in _strings(manifest.get("config")).items()
        }
        variables |= {
            f"npm_package_{key}": text
            for key, text in _strings(manifest).items()
            if key in ("name", "version")
        }
        variables["INIT_CWD"] = host.resolve(".")
        for name in (name.value for name in names if name.value in scripts):
            passed = arguments.get(name, ())
            script = host.within(
                code, *_span_of(name, code.value), scripts[name] + (' "$@"' if passed else "")
            )
            shell, env = script.having("sh"), {key: script.having(text) for key, text in variables.items()}
            host.at(script.having(directory), None).run(
                [shell, script.having("-c"), script, shell, *passed], env
            )


def _span_of(name: str, text: str) -> tuple[int, int]:
    """Find a script in the manifest's text, since `json` gives no positions."""
    entry = re.compile(rf'"{re.escape(name)}"\s*:\s*"((?:[^"\\]|\\.)*+)')
    found = entry.search(text, max(0, text.find('"scripts"')))
    return found.span(1) if found else (0, len(text))
