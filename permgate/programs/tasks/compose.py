"""`docker compose up` and `run`: the bind mounts of the services that start."""

import posixpath
import re
from typing import Any, NamedTuple

from permgate.programs.arguments import Invocation
from permgate.programs.code.sources import follow_file, follow_stdin
from permgate.programs.host import Host
from permgate.programs.roles import filled_in
from permgate.programs.tasks.documents import as_list, as_table, as_text, located, read_yaml
from permgate.programs.tasks.files import existing
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import ANY, Arg

_NAMES = "compose.yaml compose.yml docker-compose.yml docker-compose.yaml"
_OVERRIDES = _NAMES.replace(".y", ".override.y")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w++)(?::?-([^${}]*+)|[^${}]*+)\}")


class _Service(NamedTuple):
    """What one file says of a service."""

    name: str
    fields: dict[str, Any]
    code: Arg


def compose(invocation: Invocation, host: Host) -> None:
    listed = [path for each in host.assigned("COMPOSE_FILE") for path in each.value.split(":")]
    paths = invocation.texts("-f", "--file") or listed or _usual_files(invocation, host)
    if not paths or invocation.entry.name.endswith("exec") or invocation.has("--help", "--dry-run"):
        return
    services: list[_Service] = []

    def read(code: Arg) -> None:
        for name, fields in as_table(read_yaml(code, host).get("services")).items():
            services.append(_Service(name, as_table(fields), code))

    for path in paths:
        if path == "-":
            follow_stdin(invocation, host, read)
        else:
            follow_file(invocation.program.having(path), host, read)
    directory = invocation.text("--project-directory") or posixpath.dirname(paths[0])
    project = host.at(invocation.program.having(directory), None)
    env_file = host.text_of(invocation.text("--env-file") or posixpath.join(directory, ".env"))
    settings = dict(re.findall(r"""(?m)^(?:export )?(\w+) *= *["']?([^\s"']*)""", env_file or ""))
    started = _started(services, invocation, host)
    for service in services:
        for volume in as_list(service.fields.get("volumes")) if service.name in started else ():
            _mount(volume, service, settings, project)


def _mount(volume: object, service: _Service, settings: dict[str, str], host: Host) -> None:
    """Record a volume in its short or long form, unless the engine manages it."""
    fields = as_table(volume)
    written = as_text(fields.get("source", volume))
    source, colon, rest = _interpolated(written, settings, host).partition(":")
    if fields.get("type") == "bind" or (colon and source.startswith((".", "/", "~", ANY))):
        is_read_only = "ro" in re.split("[:,]", rest) or fields.get("read_only") == "true"
        word = located(service.code, service.name, written, host).having(filled_in(source, host))
        host.touch(word, Kind.READ if is_read_only else Kind.USE)


def _usual_files(invocation: Invocation, host: Host) -> list[str]:
    directories = invocation.texts("--project-directory") or host.directories_in_sight()
    for path in existing(directories, _NAMES, host):
        return [path, *existing([posixpath.dirname(path)], _OVERRIDES, host)]
    return []


def _started(services: list[_Service], invocation: Invocation, host: Host) -> list[str]:
    """Give the services that are named, or else all, and what they depend on. Any profile starts all."""
    named = invocation.words()[: 1 if invocation.entry.name.endswith("run") else None]
    has_profile = invocation.all("--profile") or host.assigned("COMPOSE_PROFILES")
    started = [service.name for service in services if service.name in named]
    started = started or [name for name, fields, _ in services if has_profile or "profiles" not in fields]
    for name in started:  # The list grows on the way.
        host.spend(len(services))
        for needs in (each.fields.get("depends_on") for each in services if each.name == name):
            started += [other for other in as_table(needs) or as_list(needs) if other not in started]
    return started


def _interpolated(text: str, settings: dict[str, str], host: Host) -> str:
    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        known = host.variable(name)
        # The environment could have a variable that nothing here sets, but most likely doesn't.
        result = known if known and known != ANY else settings.get(name) or found[3] or ANY
        host.spend(1 + len(result) // 32)
        return result

    # A default, or a line of `.env`, may hold a variable in turn.
    for _ in range(3):
        text = _VARIABLE.sub(value, text)
    return text


TOOLS = dict.fromkeys(("docker-compose up", "docker-compose run"), Tool(compose))
