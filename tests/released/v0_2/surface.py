"""Describe the public surface of whichever permgate is imported, as a list of plain statements.

`python -m tests.released.v0_2.surface > surface.txt`, with an empty HOME, records it.
"""

import importlib
import inspect
import io
import json
import os
import sys
from enum import Enum
from pathlib import Path
from unittest import mock

import permgate
from tests.released import surface as first

MODULES = ("permgate", "permgate.policy", "permgate.linting", "permgate.paths")
COMMANDS = (*first.COMMANDS, "serve", "policy", "programs", "trust", "resident")
# No doc names these, and they take or give objects that aren't public.
INTERNAL = ("Policy.__init__", "Policy.settings", "Policy.site", "Policy.catalog", "Session.over")
SCRIPT = "cat /srv/data/a.csv /srv/logs/$NAME\n"
ESCAPE = "cd src && sh run.sh"
SETTINGS = """\
allow_read = ["/srv/a"]
allow_exec = ["/srv/b"]
allow_write = ["/srv/c"]
ask = ["infra"]
[projects."~/src/app"]
deny = [".env"]
"""


def answered(text, *arguments):
    """Give what the command prints with `text` as its input."""
    with mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode()))):
        return first.printed(*arguments)


def arguments(function, name):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, each in enumerate(parameters):
        where = "by name" if each.kind is each.KEYWORD_ONLY else f"at {position}"
        default = "" if each.default is each.empty else f"={each.default!r}"
        yield f"{name} takes {each.name}{default} {where}"
    yield f"{name} needs ({', '.join(each.name for each in parameters if each.default is each.empty)})"


def members(kind, name):
    for key, member in inspect.getmembers(kind):
        full = f"{name}.{key}"
        if (key.startswith("_") and key != "__init__") or f"{kind.__name__}.{key}" in INTERNAL:
            continue
        if (callable(member) or inspect.isdatadescriptor(member)) and not hasattr(tuple, key):
            yield full
        if (inspect.isfunction(member) or inspect.ismethod(member)) and "permgate" in member.__module__:
            yield from arguments(member, full)


def definition(value, name):
    yield name
    if not isinstance(value, type):
        yield from arguments(value, name) if inspect.isfunction(value) else ()
    elif issubclass(value, Enum):
        yield from (f"{name}.{each.name} is {each.value!r}" for each in value)
    else:
        yield from arguments(value, name) if issubclass(value, tuple) else ()
        yield from members(value, name)


def tuples(value, name):
    """Go through a result, and say how each named tuple in it unpacks."""
    if hasattr(value, "_fields"):
        yield f"{name} unpacks to {len(tuple(value))}: {' '.join(value._fields)}"
        for key in dir(value):
            if not key.startswith("_") and not callable(part := getattr(value, key)):
                yield f"{name}.{key}"
                yield from tuples(part, f"{name}.{key}") if key != "listed" else ()
    elif isinstance(value, Enum):
        yield from (f"{name} may be {each.name}={each.value}" for each in type(value))
    elif isinstance(value, tuple):
        # An access in a report or a decision is described once, in the analysis.
        for each in value:
            is_repeat = isinstance(each, permgate.Access) and not name.startswith("Analysis")
            yield from [f"{name}[] is an Access"] if is_repeat else tuples(each, f"{name}[]")


def furnish(home):
    """Make a project, settings, and a transcript that fills every field of a report."""
    root = home / "src/app"
    call = {"command": "cd src; echo 'cat /srv/data/a.csv' > b.sh; sh b.sh"}
    uses = [("Bash", call), ("Bash", call), ("Write", {"file_path": "/srv/out/a", "content": ""})]
    lines = [
        json.dumps(
            {
                "type": "assistant",
                "uuid": f"u{number}",
                "sessionId": "s",
                "cwd": str(root),
                "timestamp": "2026-01-31T12:00:00Z",
                "message": {
                    "content": [{"type": "tool_use", "id": f"c{number}", "name": tool, "input": use}]
                },
            }
        )
        for number, (tool, use) in enumerate(uses)
    ]
    files = {
        "src/app/.git/HEAD": "",
        "src/app/src/run.sh": SCRIPT,
        ".config/permgate/config.toml": SETTINGS,
        ".config/permgate/programs/a.txt": "frob: read...\n",
        ".claude/projects/app/s.jsonl": "\n".join(['{"name": "Bash", "tool_use', *lines, ""]),
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    return root, uses


def documents(root, uses):
    for tool, use in uses[1:]:
        event = {"session_id": "s", "cwd": str(root), "tool_name": tool, "tool_input": use}
        yield "hook", answered(json.dumps(event), "hook", "claude")
    request = {"version": 1, "id": 1, "command": ESCAPE, "root": str(root), "cwd": ".", "env": {}}
    yield "serve", answered(json.dumps(request | {"shell": "bash", "filesystem": True}), "serve")
    yield "serve error", answered('{"id": 1}', "serve")
    yield "check", first.printed("check", "--format=json", f"--root={root}", ESCAPE)
    yield "lint", first.printed("lint", "--format=json", "--everywhere", "--suggest", "--jobs=1")
    yield "totals", first.printed("lint", "--format=json", "--everywhere", "--summary", "--jobs=1")
    yield "sarif", first.printed("lint", "--format=sarif", "--everywhere", "--jobs=1")
    yield "projects", first.printed("projects", "--format=json", "--all")
    yield "duplicates", first.printed("projects", "--format=json", "--duplicates")
    yield "policy", first.printed("policy", "--format=json", f"--root={root}")
    yield "log", first.printed("log", "--format=json")


def statements(home):
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            yield from definition(getattr(module, name), f"{module.__name__}.{name}")
    root, uses = furnish(home)
    policy = permgate.Policy.load(root)
    yield from tuples(permgate.analyze(ESCAPE, root), "Analysis")
    yield from tuples(policy.decide(permgate.analyze("cat /srv/data/a.csv", root)), "Decision")
    yield from tuples(permgate.lint(everywhere=True, suggest=True, jobs=1), "Report")
    with mock.patch.object(first, "COMMANDS", COMMANDS):
        yield from first.flags()
    for name, text in documents(root, uses):
        yield from first.json_fields(json.loads(text), f"JSON {name}")


if __name__ == "__main__":
    print(*dict.fromkeys(statements(Path(os.environ["HOME"]))), sep="\n")
