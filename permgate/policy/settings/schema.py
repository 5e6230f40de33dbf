"""The settings files' format. Importing this is slow, so the hook does so only when a file has changed."""

import difflib
import json
import os
import re
import tomllib
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from permgate.errors import PermgateError
from permgate.policy.settings.entries import alternatives, with_variables
from permgate.text import decoded_strictly

_MOST_ERRORS = 3
_MISTAKES = {
    r"^\$|\$[{(]|\$[A-Z_]{2,}\b|%[A-Z_]{2,}%": (
        'has a variable that is not expanded; only $HOME, at the start, and $USER are, so use "~" or the path'
    ),
    r"^[A-Za-z]:\\|^(~|\.\.?)\\|^\w+://": 'is not a Unix path; write one such as "~/reference"',
    r"[^/]\*\*|\*\*[^/]": 'has ** inside a name; write "**/*.ext" for any depth',
    r"[*?].*/\.\.(/|$)": "goes up with .. after a wildcard; write the path without it",
}


def check_path(path: str) -> str:
    """Refuse an entry that would silently match nothing, or not what it seems to."""
    if not path.strip() or "\0" in path:
        raise ValueError(f'{path!r} is not a path; write one such as "~/reference"')
    try:
        return _check_meaning(path)
    except ValueError:
        # A real name may look like a mistake, as `$RECYCLE.BIN` does.
        if path.startswith(("/", "~/")) and os.path.lexists(os.path.expanduser(path)):
            return path
        raise


def _check_meaning(path: str) -> str:
    for reading in alternatives(path):
        plain = with_variables(reading, "user")
        for mistake, fix in _MISTAKES.items():
            if re.search(mistake, plain):
                raise ValueError(f"{path!r} {fix}")
        if re.match("~[^/]", plain) and os.path.expanduser(plain) == plain:
            raise ValueError(f'{path!r} names no user\'s home; start it with "~/", or with "./" for a file')
    return path


def _check_exceptions(paths: list[str]) -> list[str]:
    """Refuse a `!x` that looks meant as an exception to another entry. Any other is a name with a `!`."""
    for path in (each for each in paths if each.lstrip().startswith("!")):
        rest = path.lstrip()[1:]
        if any("*" in other or rest.startswith(f"{other.rstrip('/')}/") for other in paths):
            fix = 'list what is meant, or write "./!"'
            raise ValueError(f'{path!r} starts with "!", but an entry can\'t make an exception; {fix}')
    return paths


def _check_project(path: str) -> str:
    if not with_variables(check_path(path).strip(), "user").startswith(("/", "~")):
        raise ValueError('a project is named by its whole path; start it with "~" or "/"')
    return path


_IN_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_Action = Annotated[Literal["pass", "ask", "deny"], _IN_ANY_CASE]
_Mode = Annotated[Literal["enforce", "audit"], _IN_ANY_CASE]
_Paths = Annotated[list[Annotated[str, AfterValidator(check_path)]], AfterValidator(_check_exceptions)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Switches(_Table):
    """The built-in allowances. Set one to false to turn it off."""

    temp: bool = Field(True, description="Use temp directories, except one that holds the root.")
    system: bool = Field(
        True, description="Read system directories such as /usr, and facts about the machine."
    )
    dependencies: bool = Field(True, description="Read the sources of installed dependencies.")
    toolchains: bool = Field(
        True, description="Run and read installed tools, their libraries and their logs."
    )
    repository: bool = Field(
        True, description="Read the rest of the repository that the root is a folder in."
    )
    client_files: bool = Field(
        True, description="Read the client's skills and plugins; write its plans and this project's memory."
    )
    added_directories: bool = Field(True, description="Use the directories that were added in the client.")
    worktrees: bool = Field(
        True, description="Read the repository's other work trees; write to them from the main checkout."
    )


class Rules(_Table):
    """The rules for one project."""

    outside_read: _Action = Field("ask", description="For reading, or changing to, a path outside the root.")
    outside_write: _Action = Field(
        "ask", description="For writing or running a path outside, or giving it to an unfamiliar program."
    )
    unknown: _Action = Field("ask", description="For a path or code that is known only at run time.")
    unknown_read: _Action | None = Field(None, description="In place of `unknown`, for reading such a path.")
    unknown_write: _Action | None = Field(None, description="In place of `unknown`, for writing such a path.")
    allow_read: _Paths = Field([], description="Paths and patterns that may be read.")
    allow_exec: _Paths = Field([], description="Paths and patterns that may be read and run.")
    allow_write: _Paths = Field([], description="Paths and patterns that may be read, written and run.")
    ask: _Paths = Field(
        [], description="Paths and patterns that are always asked about, inside the root too."
    )
    deny: _Paths = Field([], description="Paths and patterns that are refused, whatever is allowed.")
    mode: _Mode = Field(
        "enforce", description="With audit, the hook logs what it would stop and stops nothing."
    )
    remember: bool = Field(True, description="Whether an approval lasts for the session.")
    defaults: Switches = Switches.model_validate({})


class SettingsFile(Rules):
    """permgate's config.toml, or a project's .permgate.toml."""

    model_config = ConfigDict(title="permgate settings")

    version: Literal[1] = Field(1, description="The version of this format.")
    resident: bool = Field(True, description="Whether the hook may use a resident process.")
    projects: dict[Annotated[str, AfterValidator(_check_project)], Rules] = Field(
        {}, description="Rules for single projects, by their root. Paths in them are relative to that root."
    )


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **SettingsFile.model_json_schema()}


def validate(path: str, content: bytes) -> dict[str, Any]:
    """Give the keys that the file sets, or raise an error that names the key and the likely fix."""
    text = decoded_strictly(content, path)
    try:
        settings = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise PermgateError(f"{path}: {_syntax_problem(text, str(error))}") from None
    except RecursionError:
        raise PermgateError(f"{path}: is nested too deeply to be settings") from None
    return validate_keys(path, settings)


def validate_keys(source: str, settings: dict[str, Any]) -> dict[str, Any]:
    try:
        return SettingsFile.model_validate(settings).model_dump(exclude_unset=True, exclude_none=True)
    except ValidationError as error:
        problems = [f"{_key(each['loc'])}: {_fix(each)}" for each in error.errors()[:_MOST_ERRORS]]
        raise PermgateError(f"{source}: {'; also '.join(problems)}") from None


def _syntax_problem(text: str, message: str) -> str:
    lines = text.rstrip().split("\n")
    number = message.partition("(at line ")[2].partition(",")[0]
    line = lines[min(int(number), len(lines)) - 1 if number.isdigit() else -1].strip()[:80]
    if "overwrite" in message or "twice" in message:
        fix = "give each key and table only once"
    else:
        fix = 'write key = "text" or key = ["text"], with straight quotes, all closed'
    return f"is not valid TOML: {message} in `{line}`; {fix}"


def _key(location: tuple[int | str, ...]) -> str:
    names = [name for name in location if isinstance(name, str) and name != "[key]"]
    return ".".join(name if name.isidentifier() else json.dumps(name) for name in names)


def _suggestion(word: object, choices: list[str]) -> str:
    close = difflib.get_close_matches(str(word).lower(), choices, n=1)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(choices)}"


def _fix(error: Mapping[str, Any]) -> str:
    location, value = error["loc"], error["input"]
    shown = json.dumps(value, default=str, ensure_ascii=False)[:80]
    match error["type"]:
        case "extra_forbidden":
            return f"is not a setting; {_misplaced_key(location)}"
        case "literal_error" if location == ("version",):
            return f"this permgate reads version 1, not {shown}; upgrade permgate"
        case "literal_error" if location[-1] == "mode":
            return f'{shown} is not a mode; use "enforce" or "audit"'
        case "literal_error":
            meant = ' (did you mean "pass"?)' if value == "allow" else ""
            return f'{shown} is not an action; use "pass", "ask" or "deny"{meant}'
        case "list_type":
            example = shown if isinstance(value, str) else '"~/path"'
            return f"must be a list of paths; write {location[-1]} = [{example}]"
        case "string_type":
            return f"{shown} is not a path; put each path in quotes"
        case "bool_type":
            return f"{shown} is not a switch; write true or false, without quotes"
        case "dict_type" | "model_type":
            header = '[projects."~/path"]' if location == ("projects",) else f"[{_key(location)}]"
            return f"must be a table; put its keys under a line {header}"
    return str(error["msg"]).removeprefix("Value error, ")


def _misplaced_key(location: tuple[str, ...]) -> str:
    *tables, key = location
    if tables[-1:] == ["defaults"]:
        if key in SettingsFile.model_fields:
            return "move it above the [defaults] line"
        return _suggestion(key, list(Switches.model_fields))
    if key in SettingsFile.model_fields:
        return "it holds for all projects, so move it to the top of the file"
    if key in Switches.model_fields:
        return "move it under a line [defaults]"
    return _suggestion(key, list((Rules if tables else SettingsFile).model_fields))


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
