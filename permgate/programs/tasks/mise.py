"""`mise run`: the tasks in its settings files, and the scripts in its task folders."""

import re
import shlex
from itertools import filterfalse, groupby

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.roles import apply_operands
from permgate.programs.tasks.documents import doubt_file, parsed_toml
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
    prepare prune registry remove reshim rm search self-update set settings sh shell sync tool
    trust u uninstall unset unuse up upgrade use v version where which
"""


def mise(invocation: Invocation, host: Host) -> None:
    apply_operands(invocation, host)
    words = invocation.words()
    if invocation.entry.title == "mise run":
        if invocation.has("-n", "--dry-run", "-h", "--help"):
            return
    elif not words or words[0] in _COMMANDS.split():
        return
    runner = Runner(host, {})
    values, exported = {"cwd": host.resolve(".")}, [*_ROOT_VARIABLES]
    settings = _SETTINGS.format(invocation.text("-E", "--env") or host.variable("MISE_ENV"))
    for directory in reversed(host.directories_in_sight()):
        # One listing is quicker than a look for each name.
        if not any("mise" in name or name == ".config" for name in host.names_in(directory)):
            continue
        values = values | dict.fromkeys(("config_root", *_ROOT_VARIABLES), directory)
        base = TaskFile(invocation.program, invocation.program, directory, values, exported.copy())
        for folder in existing([directory], _FOLDERS, host):
            _add_scripts(folder, base, runner)
        for path in existing([directory], settings, host):
            with host.following(word := base.word.having(path)) as code:
                if code:
                    if (document := parsed_toml(code.value, host)) is None:
                        doubt_file(code, "can't be read as TOML", host)
                    runner.add_document(base._replace(word=word, code=code), document or {})
        exported = base.exported
    for is_separator, group in groupby(words or ["default"], ":::".__eq__):
        name, *arguments = group
        if not is_separator:
            runner.start(name, arguments[arguments[:1] == ["--"] :])


def _add_scripts(folder: str, base: TaskFile, runner: Runner) -> None:
    """`lint/go` is the task `lint:go`, and its `#MISE` comments hold its settings."""
    host = runner.host
    for path in filterfalse(host.is_directory, globbed(f"{folder}/", ["**", "*"], host)):
        comments = re.findall(
            r"(?m)^(?:#|//) ?(?:MISE|\[MISE\]|mise(?= \w+ ?=)) (.*)", host.text_of(path) or ""
        )
        entry = parsed_toml("\n".join(comments), host) or {}
        name = re.sub(r"(/_default)?(\.\w+)?$", "", path.removeprefix(f"{folder}/")).replace("/", ":")
        runner.add_task(base._replace(word=base.word.having(path)), name, entry | {"run": shlex.quote(path)})


TOOLS = dict.fromkeys(("mise", "mise run"), Tool(mise))
