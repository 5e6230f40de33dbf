"""Passes what the code does on to the host, with the span of the text that does it."""

import ast
import posixpath
from collections.abc import Callable, Iterator

from permgate.limits import CODE_STEPS
from permgate.programs.code.computed import COMPUTED, named_part
from permgate.programs.code.evaluator.containers import entries
from permgate.programs.code.evaluator.objects import (
    Directory,
    FunctionCall,
    Items,
    Preset,
    String,
    Values,
    either,
    texts,
)
from permgate.programs.code.file_functions import (
    ArgumentUse,
    Role,
)
from permgate.programs.host import Host
from permgate.results import Kind
from permgate.values import ANY, INSTALLED, TOKEN, Arg, Stream, is_known

_MOST_CHDIRS = 16


class TooMuchWork(Exception):
    """Ends the reading of this piece of code. The rest of the command is still walked."""


class CodeEffects:
    def __init__(self, code: Arg, host: Host, locate: Callable[[ast.expr], tuple[int, int]]) -> None:
        self.host = host
        self.paths: set[str] = set()
        """The paths that reached a file function."""
        self.printed: list[Values] = []
        """What each function call may have printed."""
        self.directories: Values = (Directory(),)
        self.environment: dict[str, Values] = {}
        """The variables that the code sets."""
        self._code, self._locate = code, locate
        self._hosts: dict[Directory, Host] = {Directory(): host}
        self._spans: dict[ast.expr, Arg] = {}
        self.work = 0

    def spend(self, amount: int) -> None:
        self.work += amount
        if self.work > CODE_STEPS:
            raise TooMuchWork

    def output(self) -> Stream | None:
        match self.printed:
            case [(String(text),)] if COMPUTED not in text:
                return Stream(text + "\n")
        return None

    def hosts(self, directories: Values | None = None) -> Iterator[Host]:
        """Give a host for each possible directory, leaving out those that the code computes."""
        for directory in directories or self.directories:
            if isinstance(directory, Directory):
                yield self._hosts[directory]

    def variable(self, name: str) -> String:
        if name in self.environment:
            return String(texts(self.environment[name])[0])
        value = self.host.variable(name) or ANY
        return Preset(value) if is_known(value) else String(value.replace(ANY, COMPUTED))

    def temporary_directory(self) -> str:
        return (self.host.variable("TMPDIR") or "/tmp").replace(ANY, COMPUTED)

    def absolute(self, path: str) -> list[str]:
        if path.startswith(("/", COMPUTED)):
            return [path]
        return [posixpath.join(host.resolve("."), path).removesuffix("/.") for host in self.hosts()]

    def real(self, path: str) -> list[str]:
        return self.absolute(path) if COMPUTED in path else [host.resolve(path) for host in self.hosts()]

    def apply(self, roles: tuple[Role, ...], function_call: FunctionCall) -> None:
        """Record what a function does with its first arguments."""
        for position, role in enumerate(roles):
            if isinstance(role, ArgumentUse) and (argument := function_call.at(position)):
                self.touch(argument.values, argument.node, role)

    def touch(self, paths: Values, node: ast.expr, use: ArgumentUse) -> None:
        for path in texts(paths):
            # Reading the interpreter's own installation is no more an access than an import is.
            if path.startswith(INSTALLED) and use.kind is Kind.READ:
                continue
            for host in self._hosts_for(path):
                if use.record(self._argument(node, path), host):
                    self.paths.add(path)

    def _hosts_for(self, path: str) -> Iterator[Host]:
        return self.hosts((Directory(),) if path.startswith("/") else None)

    def link(self, targets: Values, paths: Values, node: ast.expr) -> None:
        self.spend(len(targets) * len(paths))
        for path in texts(paths):
            for host in self._hosts_for(path):
                for target in texts(targets):
                    if COMPUTED not in path + target:
                        host.make_link(self._argument(node, path), target)

    def moved(self, paths: Values, node: ast.expr) -> Values:
        """Give the directories after a `chdir`."""
        after: list[Directory | String] = []
        for path in (each.replace(INSTALLED, COMPUTED) for each in texts(paths)):
            for start in (Directory(),) if path.startswith("/") else self.directories:
                self.spend(1)
                if not isinstance(start, Directory) or not (named := named_part(path, self._hosts[start])):
                    after.append(String(COMPUTED))
                    continue
                if len(start.steps) == _MOST_CHDIRS or len(after) > _MOST_CHDIRS**2:
                    raise TooMuchWork
                directory = Directory((*start.steps, (named, node)))
                self._hosts[directory] = self._hosts[start].at(self._argument(node, named))
                self.paths.add(path)
                after.append(directory)
        return either(after)

    def run(
        self, commands: Values, node: ast.expr, *, shell: bool, cwd: Values = (), env: Values = ()
    ) -> None:
        directories = self.moved(cwd, node) if cwd else None
        assigned = self.environment | {name: values for keys, values in entries(env) for name in texts(keys)}
        self.spend(len(assigned))
        variables = {
            name: self._argument(node, texts(each)[0].replace(COMPUTED, TOKEN))
            for name, each in assigned.items()
        }
        for command in commands:
            if isinstance(command, Items):
                choices = [texts(element) for element in command.elements]
            else:
                choices = [texts((command,))]
            # Each value of each word is tried once. Every combination of them would be too many.
            for turn in range(max(map(len, choices), default=0)):
                self.spend(len(choices))
                words = [options[min(turn, len(options) - 1)] for options in choices]
                words = [word.replace(f"{INSTALLED}/bin/", "").replace(INSTALLED, COMPUTED) for word in words]
                if words[0].startswith(COMPUTED):
                    continue
                words = ["sh", "-c", *words] if shell else words
                argv = [self._argument(node, word.replace(COMPUTED, TOKEN)) for word in words]
                for host in self.hosts(directories):
                    host.run(argv, variables)

    def _argument(self, node: ast.expr, value: str) -> Arg:
        if node not in self._spans:
            self._spans[node] = self.host.within(self._code, *self._locate(node), "")
        return self._spans[node].having(value)
