"""`task`: a Taskfile, and those that it includes."""

import posixpath
import shlex

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.roles import apply_operands
from permgate.programs.tasks.documents import as_list, as_table, as_text, located, read_yaml
from permgate.programs.tasks.files import existing
from permgate.programs.tasks.runner import MOST_FILES, Runner, TaskFile
from permgate.programs.tasks.templates import filled
from permgate.programs.tool import Tool

_NAMES = """
    Taskfile.yml taskfile.yml Taskfile.yaml taskfile.yaml
    Taskfile.dist.yml taskfile.dist.yml Taskfile.dist.yaml taskfile.dist.yaml
"""
_RUNS_NOTHING = (
    "-l --list -a --list-all -n --dry --summary --status -i --init -g --global -h --help --version"
)


def task(invocation: Invocation, host: Host) -> None:
    apply_operands(invocation, host)
    named = invocation.text("-t", "--taskfile")
    path = named or next(existing(host.directories_in_sight(), _NAMES, host), None)
    if not path or invocation.has(*_RUNS_NOTHING.split()):
        return
    words = invocation.words()[: invocation.dashes]
    settings = dict(word.split("=", 1) for word in words if "=" in word)
    word = invocation.program.having(_file_at(host.resolve(path), host))
    directory = (
        host.resolve(".") if named and invocation.has("-d", "--dir") else posixpath.dirname(word.value)
    )
    passed = shlex.join(invocation.words()[len(words) :])
    values = {"ROOT_DIR": directory, "USER_WORKING_DIR": host.resolve("."), "CLI_ARGS": passed}
    runner = Runner(host, settings)
    _read(TaskFile(word, word, directory, values | settings, []), runner)
    for name in [word for word in words if "=" not in word] or ["default"]:
        runner.start(name)


def _file_at(path: str, host: Host) -> str:
    return next(existing([path], _NAMES, host), path) if host.is_directory(path) else path


def _read(file: TaskFile, runner: Runner) -> None:
    host, folder = runner.host, posixpath.dirname(file.word.value)
    with host.following(file.word) as code:
        if code is None or len(runner.files) == MOST_FILES:
            return
        document = read_yaml(code, host)
        file = file._replace(code=code, values=file.values | {"TASKFILE_DIR": folder})
        runner.add_document(file, document)
        for name, entry in as_table(document.get("includes")).items():
            fields, origin = as_table(entry) or {"taskfile": entry}, located(code, name, "", host)
            path, directory = (
                posixpath.join(folder, filled(each, file.values, origin, host))
                for each in (fields.get("taskfile"), fields.get("dir", file.directory))
            )
            word = origin.having(_file_at(path, host))
            for alias in [name, *as_list(fields.get("aliases"))]:
                namespace = file.namespace + ("" if fields.get("flatten") == "true" else f"{as_text(alias)}:")
                included = TaskFile(
                    word, code, directory, file.values.copy(), file.exported.copy(), namespace
                )
                runner.define(included, as_table(fields.get("vars")))
                _read(included, runner)


TOOLS = {"task": Tool(task)}
