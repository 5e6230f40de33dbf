"""Find, add and remove the hook in a client's files."""

import copy
import json
import os
import re
import shutil
from importlib import resources

from permgate.clients.client import Client, Hook
from permgate.clients.payload import Json
from permgate.clients.table import CLIENT_NAMES, client_named
from permgate.errors import PermgateError
from permgate.hook.command import is_hook_command
from permgate.hook.json_document import JsonDocument
from permgate.storage import read_file, replace_file
from permgate.text import decoded


class HookList:
    """A JSON file that lists hooks by event, beside settings that are not ours."""

    def __init__(self, client: Client, path: str) -> None:
        self._client, self._path = client, path
        self._document = JsonDocument(path, client)
        events = self._document.content.get("hooks", {})
        if not isinstance(events, dict):
            raise self._document.refusal('"hooks" must be an object')
        self._events: Json = events
        self._entries = {event: copy.deepcopy(events.get(event, [])) for event in client.hook_entries("")}
        for event, entries in self._entries.items():
            if not isinstance(entries, list):
                raise self._document.refusal(f'"hooks.{event}" must be a list')

    def hooks(self, event: str | None = None) -> list[Hook]:
        return [
            Hook(self._path, name, command, str(entry.get("matcher") or ""), (index, inner))
            for name, entries in self._entries.items()
            if event in (None, name)
            for index, entry in enumerate(entries)
            for inner, handler in enumerate(_handlers(entry))
            if (command := _our_command(handler))
        ]

    def add(self, command: str) -> bool:
        """Say whether that changes the file. Codex trusts a hook by its position, so no other one moves."""
        for event, wanted in self._client.hook_entries(command).items():
            entries, found = self._entries[event], self.hooks(event)
            self._drop(found[1:])
            index, inner = found[0].position if found else (0, 0)
            if found and len(_handlers(entries[index])) == 1:
                entries[index] = wanted
            elif found and len(self._client.seen_by(found[0])) == len(self._client.tools.watched):
                entries[index]["hooks"][inner] = _handlers(wanted)[0]
            else:
                # A wider matcher on a shared entry would send other people's hooks more tools.
                self._drop(found[:1])
                entries.append(wanted)
        return any(entries != self._events.get(event) for event, entries in self._entries.items())

    def remove(self) -> bool:
        found = self.hooks()
        self._drop(found)
        return bool(found)

    def save(self) -> None:
        blank, content = self._client.blank_hook_file(), self._document.content
        content.update({key: value for key, value in blank.items() if key not in content})
        content["hooks"] = events = dict(self._events)
        for event, entries in self._entries.items():
            if entries:
                events[event] = entries
            elif events.get(event):
                del events[event]
        if not events and "hooks" not in blank:
            del content["hooks"]
        if content == blank and os.path.basename(self._path) == "permgate.json":
            os.unlink(self._path)
        else:
            self._document.save()

    def _drop(self, hooks: list[Hook]) -> None:
        for hook in reversed(hooks):
            entries, (index, inner) = self._entries[hook.event], hook.position
            handlers = _handlers(entries[index])
            if len(handlers) == 1:
                del entries[index]
            else:
                del handlers[inner]


def _handlers(entry: object) -> list[object]:
    """Some clients group handlers under a matcher; for the others an entry is its own handler."""
    grouped = entry.get("hooks") if isinstance(entry, dict) else None
    return grouped if isinstance(grouped, list) else [entry]


def _our_command(handler: object) -> str | None:
    command = (handler.get("command") or handler.get("bash")) if isinstance(handler, dict) else None
    return command if is_hook_command(command) else None


class Extension:
    """For a client that has no hooks: a whole file that is ours, with the hook's command written into it."""

    _CONSTANT = re.compile(
        r'^const (COMMAND|MATCHER) = ("(?:[^"\\]|\\["\\]|\\u[0-9a-f]{4})*");', re.MULTILINE
    )

    def __init__(self, client: Client, path: str) -> None:
        self._client, self._path = client, path
        self._source = decoded(read_file(path) or b"")

    def hooks(self) -> list[Hook]:
        constants = {
            name: json.loads(value, strict=False) for name, value in self._CONSTANT.findall(self._source)
        }
        if not is_hook_command(constants.get("COMMAND")):
            return []
        # The extension of version 0.1 has no matcher: it sends only shell calls, and no approvals.
        events = (self._client.event, *(self._client.post_events if "MATCHER" in constants else ()))
        return [
            Hook(self._path, event, constants["COMMAND"], constants.get("MATCHER", "bash"))
            for event in events
        ]

    def add(self, command: str) -> bool:
        if self._source and not self.hooks():
            raise PermgateError(f"{self._path}: permgate didn't write this file; move it away and try again")
        clients = resources.files("permgate.clients")
        constants = {"COMMAND": command, "MATCHER": self._client.matcher}
        parts = (clients / "bridge.js", clients / self._client.name / "extension.js")
        before, template = self._source, "\n".join(part.read_text("utf-8") for part in parts)
        self._source = self._CONSTANT.sub(
            lambda line: f"const {line[1]} = {json.dumps(constants[line[1]])};", template
        )
        return self._source != before

    def remove(self) -> bool:
        found, self._source = self.hooks(), ""
        return bool(found)

    def save(self) -> None:
        if self._source:
            replace_file(self._path, self._source.encode())
        else:
            os.unlink(self._path)


def open_hook_file(client: Client, path: str) -> HookList | Extension:
    """Raises `PermgateError` for a file that can't be understood. Nothing is written until `save`."""
    return Extension(client, path) if path.endswith(".js") else HookList(client, path)


def is_installed(client: Client) -> bool:
    return os.path.isdir(client.folder()) or any(map(shutil.which, client.programs))


def clients_named(name: str | None) -> list[Client]:
    """Give that client, or all of them."""
    return [client_named(each) for each in ([name] if name else CLIENT_NAMES)]
