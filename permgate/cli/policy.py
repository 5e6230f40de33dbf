"""`permgate policy`: show the policy in force, with each rule's source."""

import argparse
import os
from typing import Protocol

from permgate.cli.output import say, say_json, warn
from permgate.clients.call import ToolEntry
from permgate.errors import PermgateError
from permgate.paths.git import project_root
from permgate.policy import Policy
from permgate.policy.settings.programs import catalog_of

EXAMPLES = """\
permgate policy
permgate policy --root ~/src/app --format json"""


class _Options(Protocol):
    """A parser, or a group of its options."""

    def add_argument(self, name: str, /, *, metavar: str, help: str) -> object: ...


def add_root_option(options: _Options) -> None:
    options.add_argument("--root", metavar="DIR", help="the project; by default, the enclosing git work tree")


def load_policy(root: str | None, config: str | None = None) -> Policy:
    if root is not None and not os.path.isdir(root):
        raise PermgateError(f"--root {root} is not a directory")
    return Policy.load(root or project_root(), config=config)


def configure(parser: argparse.ArgumentParser) -> None:
    add_root_option(parser)
    parser.add_argument("--config", metavar="FILE", help="settings to use in place of yours")
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: argparse.Namespace) -> int:
    policy = load_policy(options.root, options.config)
    settings = policy.settings
    catalog_of(settings.programs)  # a mistake in the user's programs shows here too
    commands = {f"commands.{key}": rules for key, rules in settings.commands._asdict().items()}
    if options.format == "json":
        rules = {key: value._asdict() for key, value in settings.values.items()}
        lists = {
            key: [{"text": text, "source": source, "base": base} for text, source, base, _ in entries]
            for key, entries in settings.lists.items()
        }
        lists |= {key: [rule._asdict() for rule in entries] for key, entries in commands.items()}
        lists["tools"] = [tool._asdict() for tool in settings.tools]
        rules["log_file"] = {"value": settings.log_file, "source": settings.log_file_source}
        shown = {"root": policy.context.root, "settings": rules | lists, "programs": [*settings.programs]}
        say_json({"version": 1, **shown, "warnings": settings.warnings})
        return 0
    rows = [(key, str(value).lower(), source) for key, (value, source) in settings.values.items()]
    rows += _entry_rows(policy, tuple(settings.lists))
    rows += [(key, rule.text, rule.source) for key, rules in commands.items() for rule in rules]
    rows += [("tools", _described(tool), tool.source) for tool in settings.tools]
    if settings.log_file:
        rows.append(("log_file", settings.log_file, settings.log_file_source))
    rows += [("programs", os.path.basename(path), os.path.dirname(path)) for path in settings.programs]
    say(f"The policy for {policy.context.root}", "", *_table(rows, policy))
    warn(*policy.warnings)
    return 0


def _described(tool: ToolEntry) -> str:
    uses = {
        "read": ", ".join(tool.read),
        "write": ", ".join(tool.write),
        "command": tool.command,
        "cwd": tool.cwd,
    }
    return f"{tool.pattern}: " + (
        "; ".join(f"{key} {names}" for key, names in uses.items() if names) or "ignore"
    )


def entry_lines(policy: Policy, keys: tuple[str, ...]) -> list[str]:
    return _table(_entry_rows(policy, keys), policy)


def _entry_rows(policy: Policy, keys: tuple[str, ...]) -> list[tuple[str, str, str]]:
    return [
        (key, text, source if base in (None, os.path.dirname(source)) else f"{source}, for this project")
        for key in keys
        for text, source, base, _ in policy.settings.lists[key]
    ]


def _table(rows: list[tuple[str, str, str]], policy: Policy) -> list[str]:
    keys, values = (max((len(row[column]) for row in rows), default=0) for column in (0, 1))
    return [
        f"{key:{keys}}  {value:{values}}  {policy.context.portable(source)}" for key, value, source in rows
    ]
