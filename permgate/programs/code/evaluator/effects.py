"""Passes what the code does on to the host, with the span of the text that does it."""

import ast
import posixpath
from collections.abc import Callable, Iterable
from functools import cache

from permgate.limits import CODE_STEPS, POSSIBLE_DIRECTORIES
from permgate.programs.code.computed import COMPUTED, named_part
from permgate.programs.code.evaluator.containers import entries
from permgate.programs.code.evaluator.objects import (
    Argument,
    FunctionCall,
    Items,
    Preset,
    String,
    Values,
    texts,
)
from permgate.programs.code.file_functions import ArgumentUse, Role
from permgate.programs.host import Host, temp_folder
from permgate.results import Kind
from permgate.values import ANY, INSTALLED, TOKEN, Arg, Stream, is_known


class TooMuchWork(Exception):
    """Ends the reading of this piece of code. The rest of the command is still walked."""


class CodeEffects:
    def __init__(self, code: Arg, host: Host, locate: Callable[[ast.expr], tuple[int, int]]) -> None:
        self.host = host
        self.paths: set[str] = set()
        """The paths that reached a file function."""
        self.printed: list[Values] = []
        """What each function call may have printed."""
        self.directories = {host.resolve("."): host}
        """A host for each directory that the code may be in. One whose path it computes is left out."""
        self.environment: dict[str, Values] = {}
        """The variables that the code sets."""
        self.work = 0
        self._word_of = cache(lambda node: host.within(code, *locate(node), ""))

    def spend(self, amount: int) -> None:
        self.work += amount
        if self.work > CODE_STEPS:
            raise TooMuchWork

    def word(self, node: ast.expr, value: str) -> Arg:
        """Give `value` the span of `node`."""
        return self._word_of(node).having(value)

    def output(self) -> Stream | None:
        match self.printed:
            case [(String(text),)] if COMPUTED not in text:
                return Stream(text + "\n")
        return None

    def variable(self, name: str) -> String:
        if name in self.environment:
            return String(texts(self.environment[name])[0])
        value = self.host.variable(name) or ANY
        return Preset(value) if is_known(value) else String(value.replace(ANY, COMPUTED))

    def temporary_directory(self) -> str:
        return temp_folder(self.host).replace(ANY, COMPUTED)

    def hosts_for(self, path: str) -> Iterable[Host]:
        """Give a host for each directory that `path` may start from."""
        return [self.host] if path.startswith("/") else self.directories.values()

    def absolute(self, path: str) -> list[str]:
        if path.startswith(("/", COMPUTED)):
            return [path]
        return [posixpath.join(directory, path).removesuffix("/.") for directory in self.directories]

    def real(self, path: str) -> list[str]:
        return (
            self.absolute(path) if COMPUTED in path else [host.resolve(path) for host in self.hosts_for(path)]
        )

    def apply(self, roles: tuple[Role, ...], function_call: FunctionCall) -> None:
        """Record what a function does with its first arguments."""
        for position, role in enumerate(roles):
            if isinstance(role, ArgumentUse) and (argument := function_call.at(position)):
                self.touch(*argument, role)

    def touch(self, paths: Values, node: ast.expr, use: ArgumentUse) -> None:
        for path in texts(paths):
            # Reading the interpreter's own installation is no more an access than an import is.
            if path.startswith(INSTALLED) and use.kind is Kind.READ:
                continue
            for host in self.hosts_for(path):
                if use.record(self.word(node, path), host):
                    self.paths.add(path)

    def link(self, targets: Values, paths: Values, node: ast.expr) -> None:
        self.spend(len(targets) * len(paths))
        for path in texts(paths):
            for host in self.hosts_for(path):
                for target in texts(targets):
                    if COMPUTED not in path + target:
                        host.make_link(self.word(node, path), target)

    def moved(self, paths: Values, node: ast.expr) -> dict[str, Host]:
        """Give the directories after a `chdir`."""
        after = {}
        for path in texts(paths):
            for start in self.hosts_for(path):
                if named := named_part(path.replace(INSTALLED, COMPUTED), start):
                    host = start.at(self.word(node, named))
                    after[host.resolve(".")] = host
                    self.paths.add(path)
            if len(after) > POSSIBLE_DIRECTORIES.most:
                raise TooMuchWork
        return after

    def run(self, command: Argument, *, shell: bool, cwd: Values = (), env: Values = ()) -> None:
        """Follow a command, which is a list of words or a single one."""
        node = command.node
        directories = self.moved(cwd, node) if cwd else self.directories
        assigned = self.environment | {name: values for keys, values in entries(env) for name in texts(keys)}
        self.spend(len(assigned))
        variables = {
            name: self.word(node, texts(each)[0].replace(COMPUTED, TOKEN)) for name, each in assigned.items()
        }
        for value in command.values:
            choices = list(map(texts, value.elements if isinstance(value, Items) else [(value,)]))
            # Each value of each word is tried once. Every combination of them would be too many.
            for turn in range(max(map(len, choices), default=0)):
                self.spend(len(choices))
                words = [
                    options[min(turn, len(options) - 1)]
                    .replace(f"{INSTALLED}/bin/", "")
                    .replace(INSTALLED, COMPUTED)
                    for options in choices
                ]
                if words[0].startswith(COMPUTED):
                    continue
                argv = [
                    self.word(node, word.replace(COMPUTED, TOKEN)) for word in ["sh", "-c"] * shell + words
                ]
                for host in directories.values():
                    host.run(argv, variables)
