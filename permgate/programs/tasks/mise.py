"""`mise run`: the tasks in its settings files, and the scripts in its task folders."""

import re
import shlex
from itertools import filterfalse, groupby

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.roles import apply_operands
from permgate.programs.tasks.documents import read_toml
from permgate.programs.tasks.files import existing, globbed
from permgate.programs.tasks.runner import Runner, TaskFile
from permgate.programs.tool import Tool

# Later ones replace the tasks of earlier ones.
_SETTINGS = """
    .config/mise/config.toml .config/mise.toml .mise/config.toml mise/config.toml mise.toml .mise.toml
    mise.{0}.toml .mise.{0}.toml mise.local.toml .mise.local.toml
"""
_FOLDERS = "mise-tasks .mise-tasks mise/tasks .mise/tasks .config/mise/tasks"
_ROOT_VARIABLES = ("MISE_PROJECT_ROOT", "MISE_CONFIG_ROOT")
# `mise NAME` runs a task unless it is one of these.
_COMMANDS = """
    activate alias backends bin-paths cache cfg completion config current deactivate doctor dr e edit en env
    fmt gen generate help i implode install latest link list ln lock ls ls-remote outdated p plugin plugins
    prepare prune registry remove reshim rm search self-update set settings sh shell sync t task tasks tool
    trust u uninstall unset unuse up upgrade use v version where which
"""


def mise(invocation: Invocation, host: Host) -> None:
    apply_operands(invocation, host)
    words = invocation.words()
    is_run = " " in invocation.entry.name or (words and words[0] not in _COMMANDS.split())
    if not is_run or invocation.has("-n", "--dry-run", "-h", "--help"):
        return
    runner = Runner(host, {})
    values, exported = {"cwd": host.resolve(".")}, [*_ROOT_VARIABLES]
    settings = _SETTINGS.format(invocation.text("-E", "--env") or host.variable("MISE_ENV"))
    for directory in reversed(host.directories_in_sight()):
        values = values | dict.fromkeys(("config_root", *_ROOT_VARIABLES), directory)
        base = TaskFile(invocation.program, invocation.program, directory, values, exported.copy())
        for folder in existing([directory], _FOLDERS, host):
            _add_scripts(folder, base, runner)
        for path in existing([directory], settings, host):
            with host.following(word := base.word.having(path)) as code:
                if code:
                    runner.add_document(base._replace(word=word, code=code), read_toml(code, host))
        exported = base.exported
    for is_separator, group in groupby(words or ["default"], ":::".__eq__):
        name, *arguments = group
        if not is_separator:
            runner.start(name, arguments[arguments[:1] == ["--"] :])


def _add_scripts(folder: str, base: TaskFile, runner: Runner) -> None:
    """`lint/go` is the task `lint:go`, and its `#MISE` comments hold its settings."""
    host = runner.host
    for path in filterfalse(host.is_directory, globbed(f"{folder}/", ["**", "*"], host)):
        word = base.word.having(path)
        comments = re.findall(r"(?m)^(?:#|//) ?(?:MISE|\[MISE\]|mise) (\w+ ?=.*)", host.text_of(path) or "")
        entry = read_toml(word.having("\n".join(comments)), host) | {"run": shlex.quote(path)}
        name = re.sub(r"(/_default)?(\.\w+)?$", "", path.removeprefix(f"{folder}/")).replace("/", ":")
        runner.add_document(base._replace(word=word), {"tasks": {name: entry}})


TOOLS = dict.fromkeys(("mise", "mise run"), Tool(mise))
