"""The settings files' format. Importing this is slow, so the hook does so only when a file has changed."""

import difflib
import json
import os
import re
import shlex
import tomllib
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from permgate import __version__
from permgate.errors import PermgateError
from permgate.policy.settings.entries import GUARDS, alternatives, is_exception, with_variables
from permgate.storage import floor_file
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
_RULE_MISTAKES = {
    r"^\s*(Bash|Shell|run_shell_command)\(": (
        'is spelled as in a client\'s own settings; write only the words, as in "git push"'
    ),
    r"[;&|<>()`\n\0]|\$[\w{]": 'has shell syntax; a rule is the words of one command, as in "git push -f"',
    # A task's name may hold a colon, as in `npm run test:*`.
    r"^(?!\s*(yarn|pnpm|bun|rake|rails|just|task|make|nx|turbo) |.* (run|task|artisan) ).*:\*\s*$": (
        "ends in :*, which a rule doesn't need; leave it out, or quote the word if the colon is part of it"
    ),
    r"^\s*(-|!|\w+=)": 'must start with a program\'s name, as in "git push -f"',
    r"(^|\s)[\u2013\u2014\u2018\u201c]": "has a typographic dash or quote; write plain ones, as in --force",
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


def _check_guard(entry: str) -> str:
    path = entry.lstrip().removeprefix("!")
    if entry.strip() == "!":
        raise ValueError(f'{entry!r} names no path; write an exception such as "!**/.env.example"')
    check_path(path)
    return entry


def _check_allowances(paths: list[str]) -> list[str]:
    for path in paths:
        if is_exception(path, paths):
            fix = 'list that path under `ask` or `deny`, or write "./!" for a name'
            raise ValueError(f'{path!r} starts with "!", but an allowance can\'t have an exception; {fix}')
    return paths


def _check_order(key: str, entries: list[str], earlier: list[str]) -> None:
    """Refuse an exception that comes before all that it could apply to."""
    for index, entry in enumerate(entries):
        before = [each for each in earlier + entries[:index] if not each.lstrip().startswith("!")]
        if is_exception(entry, entries) and not (before and is_exception(entry, before)):
            fix = "put it after the entry that it is an exception to, in the same file"
            raise ValueError(f"{key}: {entry!r} is an exception to no earlier entry; {fix}")


def _check_rule(rule: str) -> str:
    try:
        words = shlex.split(rule)
    except ValueError:
        raise ValueError(f"{rule!r} has a quote that isn't closed, or ends in a backslash") from None
    if not words or not words[0]:
        raise ValueError(f'{rule!r} names no command; write one such as "git push"')
    unquoted = re.sub(r"""\\.|"[^"]*"|'[^']*'""", "x", rule)
    for mistake, fix in _RULE_MISTAKES.items():
        if re.search(mistake, unquoted):
            raise ValueError(f"{rule!r} {fix}")
    return rule


def _check_name(name: str) -> str:
    if not re.fullmatch(r"[^\s,|]+", name):
        raise ValueError(f"{name!r} is not one name; spell it as the client does, with no blank, comma or |")
    return name


def _check_log_file(path: str) -> str:
    plain = with_variables(check_path(path).strip(), "user")
    if not plain.startswith(("/", "~/")) or plain.endswith("/"):
        raise ValueError(f'{path!r} is not the whole path of a file; write one such as "~/permgate.jsonl"')
    return path


def _check_project(path: str) -> str:
    if not with_variables(check_path(path).strip(), "user").startswith(("/", "~")):
        raise ValueError('a project is named by its whole path; start it with "~" or "/"')
    return path


_IN_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_Action = Annotated[Literal["pass", "ask", "deny"], _IN_ANY_CASE]
_Mode = Annotated[Literal["enforce", "audit"], _IN_ANY_CASE]
_Paths = Annotated[list[Annotated[str, AfterValidator(check_path)]], AfterValidator(_check_allowances)]
_Guards = list[Annotated[str, AfterValidator(_check_guard)]]
_Level = Annotated[Literal["off", "reads", "edits"], _IN_ANY_CASE]
_CommandRules = list[Annotated[str, AfterValidator(_check_rule)]]
_Name = Annotated[str, AfterValidator(_check_name)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Switches(_Table):
    """The built-in allowances. Set one to false to turn it off."""

    all: bool = Field(True, description="Every default that this table doesn't name, also later ones.")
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


class Commands(_Table):
    """Rules for commands, each a program and some of its words. deny beats ask, which beats allow."""

    allow: _CommandRules = Field([], description="Commands that are auto-approved too, unless that is off.")
    ask: _CommandRules = Field([], description="Commands that are always asked about.")
    deny: _CommandRules = Field([], description="Commands that are refused.")


class ToolArguments(_Table):
    """What a tool does with its arguments."""

    read: list[_Name] = Field([], description="The arguments that name paths which it reads.")
    write: list[_Name] = Field([], description="The arguments that name paths which it changes.")
    command: _Name | None = Field(None, description="The argument that holds a shell command.")
    cwd: _Name | None = Field(None, description="The argument that names the command's directory.")
    ignore: bool = Field(False, description="Whether its calls go unchecked.")

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if self.cwd and not self.command:
            raise ValueError("has cwd without command; name the argument that holds the command too")
        forms = sum(map(bool, (self.read or self.write, self.command, self.ignore)))
        if forms > 1 or not (forms or "ignore" in self.model_fields_set):
            raise ValueError("needs just one of these: read and write, or command and cwd, or ignore = true")
        return self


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
    ask: _Guards = Field(
        [], description="Paths and patterns that are always asked about, inside the root too."
    )
    deny: _Guards = Field([], description="Paths and patterns that are refused, whatever is allowed.")
    ask_write: _Guards = Field([], description="Like `ask`, but only for changing them.")
    deny_write: _Guards = Field([], description="Like `deny`, but only for changing them.")
    auto_approve: _Level = Field("off", description="Which harmless calls skip the client's own prompt.")
    mode: _Mode = Field(
        "enforce", description="With audit, the hook logs what it would stop and stops nothing."
    )
    remember: bool = Field(True, description="Whether an approval lasts for the session.")
    defaults: Switches = Switches.model_validate({})
    commands: Commands = Commands.model_validate({})
    tools: dict[_Name, ToolArguments] = Field(
        {}, description="Tools, such as an MCP server's, by a pattern over their name."
    )


class SettingsFile(Rules):
    """permgate's config.toml, or a project's .permgate.toml."""

    model_config = ConfigDict(title="permgate settings")

    version: Literal[1] = Field(1, description="The version of this format.")
    resident: bool = Field(True, description="Whether the hook may use a resident process.")
    log_file: Annotated[str, AfterValidator(_check_log_file)] | None = Field(
        None, description="Where the hook logs its decisions. It never counts in a project's file."
    )
    projects: dict[Annotated[str, AfterValidator(_check_project)], Rules] = Field(
        {}, description="Rules for single projects, by their root. Paths in them are relative to that root."
    )

    @model_validator(mode="after")
    def _has_exceptions_in_order(self) -> Self:
        for key in GUARDS:
            _check_order(key, getattr(self, key), [])
            for name, rules in self.projects.items():
                _check_order(_key(("projects", name, key)), getattr(rules, key), getattr(self, key))
        return self


# What one item of a table's lists is called, and an example.
_PATH_ITEM = ("path", '"~/path"')
_ITEMS: dict[type[_Table], tuple[str, str]] = {
    Commands: ("command", '"git push"'),
    ToolArguments: ("name", '"path"'),
}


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
        errors = error.errors()[:_MOST_ERRORS]
        problems = [f"{_key(each['loc'])}: {_fix(each)}".removeprefix(": ") for each in errors]
        if source == floor_file() and any(each["type"] == "extra_forbidden" for each in errors):
            # One floor serves many machines, and some may not have been upgraded.
            problems[-1] += f" (permgate {__version__} is installed; a newer one may know the key)"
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


def _table_of(location: tuple[int | str, ...]) -> type[_Table]:
    """Give the table that holds the key at `location`."""
    in_project = location[0] == "projects" and len(location) > 2
    names = location[2:] if in_project else location
    inner: dict[int | str, type[_Table]] = {
        "defaults": Switches,
        "commands": Commands,
        "tools": ToolArguments,
    }
    if names[0] in inner and len(names) > 1:
        return inner[names[0]]
    return Rules if in_project else SettingsFile


def _fix(error: Mapping[str, Any]) -> str:
    location, value = error["loc"], error["input"]
    shown = json.dumps(value, default=str, ensure_ascii=False)[:80]
    match error["type"]:
        case "extra_forbidden":
            return f"is not a setting; {_misplaced_key(location)}"
        case "literal_error":
            return _choices(location[-1], shown)
        case "list_type":
            item, example = _ITEMS.get(_table_of(location), _PATH_ITEM)
            example = shown if isinstance(value, str) else example
            return f"must be a list of {item}s; write {location[-1]} = [{example}]"
        case "string_type":
            item, _ = _ITEMS.get(_table_of(location), _PATH_ITEM)
            how_many = "each" if isinstance(location[-1], int) else "one"
            return f"{shown} is not a {item}; put {how_many} {item} in quotes"
        case "bool_type":
            return f"{shown} is not a switch; write true or false, without quotes"
        case "dict_type" | "model_type":
            return f"must be a table; put its keys under a line [{_header(location)}]"
    return str(error["msg"]).removeprefix("Value error, ")


def _header(location: tuple[str, ...]) -> str:
    if location[-2:-1] == ("tools",) and location[-1] in ToolArguments.model_fields:
        location = location[:-1]  # the tool's name was left out
    return _key(location) + {"projects": '."~/path"', "tools": '."NAME"'}.get(location[-1], "")


def _choices(key: str, shown: str) -> str:
    match key:
        case "version":
            return f"this permgate reads version 1, not {shown}; upgrade permgate"
        case "mode":
            return f'{shown} is not a mode; use "enforce" or "audit"'
        case "auto_approve":
            return f'{shown} is not a level; write "reads", "edits" or "off", with the quotes'
    meant = ' (did you mean "pass"?)' if shown == '"allow"' else ""
    return f'{shown} is not an action; use "pass", "ask" or "deny"{meant}'


def _misplaced_key(location: tuple[str, ...]) -> str:
    table, key = _table_of(location), location[-1]
    if table not in (Rules, SettingsFile):
        if key in SettingsFile.model_fields:
            return f"move it above the [{_key(location[:-1])}] line"
    elif key in SettingsFile.model_fields:
        return "it holds for all projects, so move it to the top of the file"
    elif key in Switches.model_fields:
        return "move it under a line [defaults]"
    elif key in Commands.model_fields:
        return "for commands, move it under a line [commands]; for paths, use allow_read or allow_write"
    return _suggestion(key, list(table.model_fields))


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
