"""Add and remove allowances in the user's settings file, keeping its comments and layout."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from permgate.errors import PermgateError
from permgate.policy.context import Context
from permgate.policy.settings.entries import PathEntry, located
from permgate.policy.settings.schema import validate
from permgate.storage import locked_folder, read_file, replace_file, settings_file
from permgate.text import decoded_for_editing, encoded_like


class _Draft:
    """The file's text, and beside it the settings that the text should come to hold."""

    def __init__(self, file: str, content: bytes, context: Context) -> None:
        self.context = context
        self.settings = validate(file, content)
        self.text = decoded_for_editing(content, file)
        self.is_changed = False

    def project(self) -> str | None:
        """Give the name of the root's own table."""
        names = self.settings.get("projects", {})
        return next((name for name in names if self.path_of(name) == self.context.root), None)

    def rules(self, project: str | None) -> dict[str, Any]:
        rules: dict[str, Any] = self.settings if project is None else self.settings["projects"][project]
        return rules

    def path_of(self, entry: str) -> str:
        return str(next(located([PathEntry(entry, "")], self.context, is_guard=False)))

    def add(self, project: str | None, key: str, entries: list[str]) -> None:
        if project is not None:
            self.settings.setdefault("projects", {}).setdefault(project, {})
        self.rules(project).setdefault(key, []).extend(entries)
        self.is_changed = True
        text = self.text.removesuffix("\n") + "\n" if self.text else ""
        table = document = tomlkit.parse(text)
        if project is not None:
            projects = document.get("projects", {})
            if project not in projects and not isinstance(projects, InlineTable):
                # Append the table by hand. Next to dotted keys, tomlkit may put it above other keys,
                # which would then become part of it.
                self.text = text + "\n" * bool(text) + tomlkit.dumps({"projects": {project: {key: entries}}})
                return
            table = projects.setdefault(project, tomlkit.inline_table())
        table.setdefault(key, tomlkit.array()).extend(entries)
        self.text = tomlkit.dumps(document)

    def remove(self, project: str | None, key: str, entry: str) -> None:
        self.rules(project)[key].remove(entry)
        self.is_changed = True
        document: Any = tomlkit.parse(self.text)
        (document if project is None else document["projects"][project])[key].remove(entry)
        self.text = tomlkit.dumps(document)


@contextmanager
def _editing(context: Context) -> Iterator[_Draft]:
    file = settings_file()
    with locked_folder(os.path.dirname(file)):
        content = read_file(file) or b""
        draft = _Draft(file, content, context)
        yield draft
        if draft.is_changed:
            edited = encoded_like(content, draft.text)
            if validate(file, edited) != draft.settings:
                raise PermgateError(f"{file}: its layout can't be edited safely; change it by hand")
            replace_file(file, edited)


def add_allowances(paths: list[str], key: str, context: Context, *, everywhere: bool) -> list[str]:
    """List the resolved `paths` under `key`, for the root or everywhere. Give those that are new."""
    with _editing(context) as draft:
        project = None if everywhere else draft.project()
        listed = draft.rules(project).get(key, []) if everywhere or project else []
        # A relative entry for all projects means a different path in each, so it doesn't count as listed.
        known = {draft.path_of(each) for each in listed if project or each.startswith(("/", "~", "$"))}
        added = [path for path in dict.fromkeys(paths) if path not in known]
        if added:
            table = None if everywhere else project or context.portable(context.root)
            draft.add(table, key, [context.portable(path) for path in added])
    return added


def remove_allowances(
    paths: list[str], keys: tuple[str, ...], context: Context, *, everywhere: bool
) -> list[str]:
    """Take the resolved `paths` out of the lists `keys`. Give those that were in one."""
    with _editing(context) as draft:
        project = None if everywhere else draft.project()
        rules = draft.rules(project) if everywhere or project else {}
        found = [
            (key, entry) for key in keys for entry in rules.get(key, ()) if draft.path_of(entry) in paths
        ]
        for key, entry in found:
            draft.remove(project, key, entry)
        return [draft.path_of(entry) for _, entry in found]
