"""What permgate remembers of each sandbox that it set up. It lies in a folder that self-protection guards."""

from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from permgate.clients.payload import Json
from permgate.clients.sandbox import SANDBOX_CLIENTS
from permgate.errors import PermgateError
from permgate.storage import read_file, replace_file, state_directory


class SetupRecord(BaseModel):
    client: str = Field(pattern=f"^({'|'.join(SANDBOX_CLIENTS)})$")
    root: str
    entries: Json
    """What was merged into the client's settings."""
    before: bytes | None
    """The file's text without them, or None if there was no file."""
    after: bytes
    """Its text with them."""


class _Stored(BaseModel):
    version: Literal[1]
    sandboxes: list[SetupRecord]


def _file() -> str:
    return f"{state_directory()}/sandboxes.json"


def read_records() -> list[SetupRecord]:
    content = read_file(_file(), megabytes=64)
    try:
        return [] if content is None else _Stored.model_validate_json(content).sandboxes
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
        raise PermgateError(
            f"{_file()}: is damaged, or from a later release ({problem}); mend it or move it away"
        ) from None


def write_records(records: list[SetupRecord]) -> None:
    replace_file(_file(), _Stored(version=1, sandboxes=records).model_dump_json(indent=2).encode())
