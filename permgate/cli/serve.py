"""`permgate serve`: `check` for programs in other languages, with one line of JSON each way."""

import argparse
import json
import os
import sys
import time
from collections.abc import Iterator
from typing import Any, BinaryIO, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError
from pydantic_core import from_json

from permgate import validation
from permgate.analyzer import path_uses
from permgate.cli.output import say_json, warn
from permgate.clients.call import Call
from permgate.errors import PermgateError
from permgate.gate import check_call
from permgate.policy import Policy
from permgate.report.check import check_json
from permgate.text import decoded_strictly

EXAMPLES = """\
echo '{"id": 1, "command": "cat ../notes.txt", "root": "."}' | permgate serve
permgate serve --schema"""

_LONGEST_LINE = 16 << 20
_MOST_PROBLEMS = 3
_POLICY_SECONDS = 1  # a policy also depends on symlinks and work trees, whose changes aren't watched


class Request(BaseModel):
    """One line of input to `permgate serve`."""

    model_config = ConfigDict(title="permgate request", extra="forbid", strict=True, allow_inf_nan=False)

    id: JsonValue = Field(description="Any value. The reply repeats it.")
    command: str | list[str] | None = Field(
        None, description="Shell text, or a list of words that are taken as they are."
    )
    read: list[str] = Field([], description="In place of a command: the files that a tool reads.")
    write: list[str] = Field([], description="In place of a command: the paths that a tool changes.")
    listed: list[str] = Field([], description="In place of a command: directories whose names a tool lists.")
    searched: list[str] = Field([], description="In place of a command: trees whose contents a tool reads.")
    root: str = Field(description="The project root.")
    cwd: str | None = Field(None, description="Where the command starts, taken from the root.")
    env: dict[str, str] | None = Field(
        None, description="The variables known to be set. By default, HOME and a few others of the server's."
    )
    shell: Literal["bash", "zsh"] = "bash"
    filesystem: bool = Field(True, description="Whether the root is on this disk, which is then consulted.")
    version: Literal[1] = Field(1, description="The version of this format.")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--schema", action="store_true", help="print the JSON Schema of a request, and end")


def run(options: argparse.Namespace) -> int:
    if options.schema:
        dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
        say_json(dialect | Request.model_json_schema())
        return 0
    if sys.stdin is None:
        raise PermgateError("standard input is closed")
    policies = _Policies()
    for line in _lines(sys.stdin.buffer):
        sys.stdout.write(json.dumps(_reply(line, policies)) + "\n")
        sys.stdout.flush()
    return 0


def _lines(stream: BinaryIO) -> Iterator[bytes]:
    """Give the lines. One that is over the limit is cut short, and its rest is dropped."""
    while line := stream.readline(_LONGEST_LINE + 1):
        yield line
        while line and not line.endswith(b"\n"):
            line = stream.readline(_LONGEST_LINE)


def _reply(line: bytes, policies: "_Policies") -> dict[str, object]:
    fields: dict[str, Any] = {}
    try:
        fields = _parse(line)
        return _check(Request.model_validate(fields), policies)
    except ValidationError as error:
        return {"id": None if _is_about_id(error) else fields.get("id"), "error": _problems(error)}
    except Exception as error:
        is_expected = isinstance(error, ValueError | OSError)
        cause = str(error) if is_expected else f"internal error: {type(error).__name__}: {error}"
        return {"id": fields.get("id"), "error": cause}


def _check(request: Request, policies: "_Policies") -> dict[str, object]:
    uses = path_uses(read=request.read, write=request.write, listed=request.listed, searched=request.searched)
    if bool(uses) == (request.command is not None):
        raise PermgateError("give either command, or paths in read, write, listed or searched")
    command = None if request.command is None else validation.command_text(request.command)
    root, cwd = validation.root_and_cwd(request.root, request.cwd)
    resolver = validation.resolver_for(request.filesystem, root)
    call = Call("serve", command, root, cwd, uses, request.shell)
    checked = check_call(call, policies.for_root(root), resolver, request.env)
    return {"id": request.id, **check_json(checked.analysis, checked.decision, checked.auto_approved)}


def _parse(line: bytes) -> dict[str, Any]:
    if len(line) > _LONGEST_LINE:
        raise PermgateError(f"the line is over the size limit of {_LONGEST_LINE >> 20} MB")
    try:
        fields = from_json(decoded_strictly(line, "standard input"), allow_inf_nan=False)
    except ValueError as error:
        raise PermgateError(
            f"the line is not JSON in UTF-8: {error}" if line.strip() else "the line is empty"
        ) from None
    if not isinstance(fields, dict):
        raise PermgateError("a request must be a JSON object")
    return fields


def _is_about_id(error: ValidationError) -> bool:
    return any(each["loc"][0] == "id" for each in error.errors())


def _problems(error: ValidationError) -> str:
    problems: dict[int | str, str] = {}
    for each in error.errors():
        field = each["loc"][0]
        if each["type"] == "extra_forbidden":
            problems[field] = f"is not a field; use {', '.join(Request.model_fields)}"
        elif field == "command":
            problems[field] = "must be a string, or a list of strings"
        else:
            problems[field] = each["msg"]
    return "; ".join(f"{field}: {problem}" for field, problem in [*problems.items()][:_MOST_PROBLEMS])


class _Policies:
    """Loading a policy takes longer than a request, so each is kept while its settings stay the same."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Policy, list[object]]] = {}
        self._expiry = 0.0
        self._warned: set[str] = set()

    def for_root(self, root: str) -> Policy:
        if (now := time.monotonic()) > self._expiry:
            self._kept, self._expiry = {}, now + _POLICY_SECONDS
        policy, stamps = self._kept.get(root, (None, []))
        if policy is None or stamps != _stamps(policy):
            policy = Policy.load(root)
            self._kept[root] = policy, _stamps(policy)
            warn(*(each for each in policy.warnings if each not in self._warned))
            self._warned.update(policy.warnings)
        return policy


def _stamps(policy: Policy) -> list[object]:
    found = (os.stat(path) if os.access(path, os.F_OK) else None for path in policy.sources)
    return [each and (each.st_ino, each.st_size, each.st_ctime_ns) for each in found]
