"""One client's sandbox settings in one project: bring them up to date with a policy, or restore them."""

import copy
import os
from contextlib import suppress
from importlib import import_module

from permgate.clients.payload import Json
from permgate.clients.sandbox import ClientSandbox, Sandbox, for_globs
from permgate.hook.json_document import JsonDocument, refusal
from permgate.hook.sandbox.entries import add_entries, remove_entries
from permgate.hook.sandbox.git_exclude import ExcludeBlock, placeholders
from permgate.hook.sandbox.records import SetupRecord, read_records, write_records
from permgate.hook.sandbox.toml_document import TomlDocument
from permgate.policy import Policy
from permgate.policy.settings.project import PROJECT_FILE, PROJECT_FOLDER
from permgate.policy.settings.tables import AutoApprove
from permgate.storage import locked_folder, read_file, replace_file, state_directory

_BLANK_SETTINGS = b"# permgate's settings for this project. The sandbox can guard only a file that exists.\n"


class SandboxSetup:
    """Raises `PermgateError` for a file that can't be understood, before anything is written."""

    sandbox: Sandbox
    """The lists that the last `update` went by."""

    def __init__(self, client: str, root: str) -> None:
        self.back_end: ClientSandbox = import_module(f"permgate.clients.{client}.sandbox").SANDBOX
        self.client, self.root, self.file = client, root, self.back_end.file(root)
        self.record = next(filter(self._is_own, read_records()), None)
        self._text = read_file(self.file, megabytes=8)
        self._exclude = ExcludeBlock(root, client)
        self._own_file, self._own_folder = f"{root}/{PROJECT_FILE}", f"{root}/{PROJECT_FOLDER}"

    def is_intact(self) -> bool:
        """Say whether the file still holds all that permgate put there."""
        if self.record is None:
            return False
        present = self._document(self._text).content
        return self._with(copy.deepcopy(present), self.record.entries) == present

    def update(self, policy: Policy, *, dry_run: bool = False) -> bool:
        """Say whether that changes anything."""
        self.sandbox = self.back_end.fitted(policy.sandbox(), (self.file, self._own_file, self._own_folder))
        entries = self.back_end.settings(
            for_globs(self.sandbox), auto_approves=policy.settings.auto_approve is not AutoApprove.OFF
        )
        is_current = self.record is not None and self.record.entries == entries and self.is_intact()
        if is_current and self._exclude.text_with(self._uncommitted()) is None:
            return False
        before = self._restored()
        document = self._document(before)
        self._with(document.content, entries)
        after = document.edited()
        if not dry_run:
            record = SetupRecord(
                client=self.client, root=self.root, entries=entries, before=before, after=after
            )
            self._save(after, record)
            if not self.back_end.guards_missing:
                with suppress(FileExistsError):
                    os.mkdir(self._own_folder)
                with suppress(FileExistsError), open(self._own_file, "xb") as file:
                    file.write(_BLANK_SETTINGS)
            self._exclude.save(self._uncommitted())
        return True

    def remove(self, *, dry_run: bool = False) -> None:
        restored = self._restored()
        if dry_run:
            return
        self._save(restored, None)
        self._exclude.save(())
        if not self.back_end.guards_missing:
            with suppress(OSError):  # the user has put something there
                os.rmdir(self._own_folder)
            if read_file(self._own_file) == _BLANK_SETTINGS:
                os.unlink(self._own_file)

    def _is_own(self, record: SetupRecord) -> bool:
        return (record.client, record.root) == (self.client, self.root)

    def _document(self, text: bytes | None) -> JsonDocument | TomlDocument:
        if self.file.endswith(".toml"):
            return TomlDocument(self.file, text or b"")
        return JsonDocument(self.file, self.back_end.client, text or b"")

    def _with(self, settings: Json, entries: Json) -> Json:
        try:
            add_entries(settings, entries)
        except ValueError as error:
            raise refusal(self.file, str(error)) from None
        return settings

    def _restored(self) -> bytes | None:
        """Give the file's text without permgate's entries, or None for no file."""
        if self.record is None or self._text is None:
            return self._text
        before = self.record.before
        if self._text == self.record.after:
            return before
        document = self._document(self._text)
        remove_entries(document.content, self.record.entries, self._document(before).content)
        return document.edited()

    def _uncommitted(self) -> list[str]:
        """Give what git must leave out. The settings file holds this machine's paths."""
        _, read_only, unreadable, _ = self.sandbox
        guarded = [*(f"{self.root}/{name}" for name in self.back_end.placeholders), *read_only, *unreadable]
        own = [self.file, self._own_file] if read_file(self._own_file) == _BLANK_SETTINGS else [self.file]
        return own + placeholders(guarded, unreadable)

    def _save(self, text: bytes | None, record: SetupRecord | None) -> None:
        with locked_folder(state_directory()):
            # The record goes first, so that the file never has entries that can't be taken out.
            records = read_records()
            write_records([*(each for each in records if not self._is_own(each)), *filter(None, [record])])
            try:
                self._write(text)
            except BaseException:
                write_records(records)
                raise

    def _write(self, text: bytes | None) -> None:
        if text is not None:
            replace_file(self.file, text)
        elif self._text is not None:
            os.unlink(os.path.realpath(self.file))
            with suppress(OSError):  # the folder holds more
                os.rmdir(os.path.dirname(self.file))
