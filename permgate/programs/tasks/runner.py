"""What mise, just and Task have in common: a task, and following it with its dependencies."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from permgate.paths.patterns import matches
from permgate.programs.host import Host
from permgate.programs.roles import filled_in
from permgate.programs.tasks.documents import as_list, as_table, as_text, doubt_file, located
from permgate.programs.tasks.templates import filled
from permgate.results import Kind
from permgate.values import Arg, is_known

MOST_FILES = 32
_DEEPEST = 32
_SYSTEMS = r"\b(?:linux|unix|macos|darwin|windows|\w+bsd)\b"
# mise and Task lay a task out alike, with different names for the keys.
_STEP_KEYS = "deps depends depends_post preconditions status run file cmds cmd"
# How to run a script, by a word in its `#!` line.
_INTERPRETERS = {
    "python|uv": "python -c",
    "node|bun|deno": "node -e",
    "ruby": "ruby -e",
    "perl": "perl -e",
    "zsh": "zsh -c",
    "": "bash -c",
}


class TaskFile(NamedTuple):
    word: Arg
    """Its path, with the span of the word that makes the runner read it."""
    code: Arg
    directory: str
    """Where its tasks start."""
    values: dict[str, str]
    """The value of each of its variables, for filling in templates."""
    exported: list[str]
    namespace: str = ""
    """What the names of its tasks start with, if it is included."""


class Dependency(NamedTuple):
    name: str
    arguments: Sequence[object] = ()
    variables: Mapping[str, object] = {}


class Task(NamedTuple):
    """A task. Its commands, directory and variables are templates that are yet to be filled in."""

    name: str
    file: TaskFile
    steps: Sequence[str | Dependency]
    shell: str
    directory: object
    variables: Mapping[str, object]
    exported: Sequence[str]
    parameters: Sequence[str] = ()
    """The variables that its arguments set. If it has none, they are added to its last command."""
    is_variadic: bool = False


def is_for_this_system(restriction: str) -> bool:
    """Say whether a text such as `[linux, windows]` names this system, or none."""
    named = re.findall(_SYSTEMS, restriction.replace("macos", "darwin"))
    return not named or "unix" in named or os.uname().sysname.lower() in named


def _applies(fields: dict[str, Any]) -> bool:
    return is_for_this_system(" ".join(map(as_text, as_list(fields.get("platforms")))))


def _steps(entry: dict[str, Any]) -> Iterator[str | Dependency]:
    for key in _STEP_KEYS.split():
        for listed in as_list(entry.get(key)):
            step = as_table(listed).get("defer", listed)
            fields = as_table(step)
            others = fields.get("task") or fields.get("tasks") or (key.startswith("dep") and step)
            for other in as_list(others):
                name, _, arguments = re.sub(r"^(\w+=\S* )+", "", as_text(other)).partition(" ")
                yield Dependency(
                    name, arguments.split() + as_list(fields.get("args")), as_table(fields.get("vars"))
                )
            if not others and _applies(fields) and _applies(entry):
                command = as_text(fields.get("cmd") or fields.get("sh") or step)
                yield re.sub(r"^\b", "./", command) if key == "file" else command


class Runner:
    """One run of a task runner."""

    def __init__(self, host: Host, settings: dict[str, str]) -> None:
        self.host = host
        self.settings = settings
        """The variables from the command line, which a file's own don't replace."""
        self.tasks: dict[str, Task] = {}
        self.files: list[TaskFile] = []
        self._seen: set[str] = set()

    def define(self, file: TaskFile, variables: Mapping[str, object]) -> None:
        """Work out variables that hold for the whole of `file`."""
        there = self.host.at(file.word.having(file.directory), None)
        for name, template in variables.items():
            origin = located(file.code, name, "", there)
            file.values[name] = self.settings.get(name) or filled(template, file.values, origin, there)

    def add_document(self, file: TaskFile, document: dict[str, Any]) -> None:
        """Take in the variables and tasks of one of mise's or Task's files."""
        self.files.append(file)
        environment = as_table(document.get("env"))
        file.exported.extend(environment)
        for _ in range(2):  # Either table may use the other's values.
            self.define(file, as_table(document.get("vars")) | environment)
        defaults = as_table(document.get("task_config"))
        for name, entry in as_table(document.get("tasks")).items():
            self.add_task(file, name, defaults | (as_table(entry) or {"run": entry}))

    def add_task(self, file: TaskFile, name: str, fields: dict[str, Any]) -> None:
        environment = as_table(fields.get("env"))
        variables = as_table(fields.get("vars")) | environment
        shell = as_text(fields.get("shell", "bash -ec"))
        task = Task(name, file, [*_steps(fields)], shell, fields.get("dir"), variables, [*environment])
        for alias in [name, *as_list(fields.get("alias") or fields.get("aliases"))]:
            self.tasks[file.namespace + as_text(alias)] = task

    def start(self, name: str, arguments: Sequence[str] = ()) -> None:
        """Follow a task that the command line names."""
        for task in self._named(name):
            with self.host.following(task.file.word):  # so that the work counts against that file's limits
                self._follow(task, arguments, {}, 0)

    def _named(self, name: str) -> list[Task]:
        if task := self.tasks.get(name) or self.tasks.get(f"{name}:default"):
            return [task]
        self.host.spend(len(self.tasks))
        # mise takes a pattern for the tasks to run, and Task takes one as a task's name.
        found = [
            task
            for key, task in self.tasks.items()
            if is_known(name) and (matches(name, key) or ("*" in key and matches(key, name)))
        ]
        for file in () if found else self.files:
            doubt_file(file.code, "doesn't plainly have the task to run", self.host)
        return found

    def _follow(self, task: Task, arguments: Sequence[str], passed: dict[str, str], depth: int) -> None:
        file, key = task.file, repr((task.file.namespace, task.name, arguments, passed))
        if key in self._seen:
            return
        if depth == _DEEPEST:
            doubt_file(file.code, "has too long a chain of tasks", self.host)
            return
        self._seen.add(key)
        origin = located(file.code, task.name, "", self.host)
        host = self.host.at(origin.having(file.directory), None)
        # The last parameter takes all the remaining arguments.
        last = len(task.parameters) - 1
        bound = dict(zip(task.parameters, [*arguments[:last], " ".join(arguments[last:])], strict=False))
        values = file.values | passed
        for name, template in task.variables.items():
            values[name] = bound.get(name) or filled(template, values, origin, host)
        if task.directory:
            directory = filled_in(filled(task.directory, values, origin, host), host)
            host = host.at(origin.having(directory), Kind.CHDIR)
        for step in task.steps:
            if isinstance(step, str):
                _run_command(task, step, arguments, values, host)
                continue
            name, *words = (filled(each, values, origin, host) for each in (step.name, *step.arguments))
            variables = {name: filled(each, values, origin, host) for name, each in step.variables.items()}
            for other in self._named(name[1:] if name.startswith(":") else file.namespace + name):
                self._follow(other, words, variables, depth + 1)


def _run_command(
    task: Task, command: str, arguments: Sequence[str], values: dict[str, str], host: Host
) -> None:
    origin = located(task.file.code, task.name, command, host)
    script, shell = filled(command.strip(), values, origin, host), task.shell
    if first_line := re.match("#!.*", script):
        shell = next(line for words, line in _INTERPRETERS.items() if re.search(words, first_line[0]))
    elif arguments and not task.parameters and command is task.steps[-1]:
        script += ' "$@"'
    # A shell takes the word after its code as `$0`.
    words = [*shell.split(), script, *([task.name] if "sh " in shell else []), *arguments]
    env = {name: origin.having(values[name]) for name in (*task.file.exported, *task.exported)}
    host.run([*map(origin.having, words)], env)
