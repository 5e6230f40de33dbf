"""Passes what the code does on to the host, with its place in the text."""

import ast
import posixpath
from collections.abc import Callable, Iterator

from permgate.programs.code.computed import COMPUTED, named_part
from permgate.programs.code.evaluator.containers import entries
from permgate.programs.code.evaluator.objects import (
    CallSite,
    Directory,
    Given,
    Items,
    String,
    Values,
    either,
    texts,
)
from permgate.programs.host import Host
from permgate.results import ATTRIBUTES, ITSELF, SHALLOW, WHOLE, Kind, Reach
from permgate.values import ANY, INSTALLED, TOKEN, Arg, Stream, is_known

_MOST_WORK = 200_000
_MOST_STEPS = 16
_USES = {
    "r": (Kind.READ, ITSELF),
    "w": (Kind.WRITE, ITSELF),
    "u": (Kind.USE, ITSELF),
    "a": (Kind.READ, WHOLE),  # all that it holds
    "f": (Kind.WRITE, WHOLE),  # fills it
    "s": (Kind.READ, ATTRIBUTES),  # its status
    "l": (Kind.READ, SHALLOW),  # lists it
    "t": (Kind.READ, Reach(opens=False)),  # traverses it
    "m": (Kind.WRITE, ATTRIBUTES),  # makes it, or sets its mode
}


class TooMuchWork(Exception):
    pass


class CodeEffects:
    def __init__(self, code: Arg, host: Host, locate: Callable[[ast.expr], tuple[int, int]]) -> None:
        self.host = host
        self.paths: set[str] = set()
        """Those that reached a file function."""
        self.printed: list[Values] = []
        """What each call may have printed."""
        self.directories: Values = (Directory(),)
        self.environment: dict[str, Values] = {}
        """The variables that the code sets."""
        self._code, self._locate = code, locate
        self._hosts: dict[Directory, Host] = {Directory(): host}
        self._spans: dict[ast.expr, Arg] = {}
        self.work = 0

    def spend(self, amount: int) -> None:
        self.work += amount
        if self.work > _MOST_WORK:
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
        return Given(value) if is_known(value) else String(value.replace(ANY, COMPUTED))

    def temporary_directory(self) -> str:
        return (self.host.variable("TMPDIR") or "/tmp").replace(ANY, COMPUTED)

    def absolute(self, path: str) -> list[str]:
        if path.startswith(("/", COMPUTED)):
            return [path]
        return [posixpath.join(host.resolve("."), path).removesuffix("/.") for host in self.hosts()]

    def real(self, path: str) -> list[str]:
        return self.absolute(path) if COMPUTED in path else [host.resolve(path) for host in self.hosts()]

    def apply(self, roles: str, call: CallSite) -> None:
        """Record the first arguments, each by a letter as for `touch`, or `-` for one that is no path."""
        for position, role in enumerate(roles):
            if role != "-" and (argument := call.at(position)):
                self.touch(argument.values, argument.node, role)

    def touch(self, paths: Values, node: ast.expr, role: str) -> None:
        """`role` is `d` to delete a tree, `e` to erase one entry, or one of `_USES`.

        A capital leaves a final link unfollowed.
        """
        for path in texts(paths):
            # Like its imports, what code reads of its own installation is the tool's affair.
            if path.startswith(INSTALLED) and role in "rasSlt":
                continue
            for host in self._hosts_for(path):
                if not (named := named_part(path, host)):
                    continue
                self.paths.add(path)
                if role in "de":
                    host.remove(self._argument(node, named), reach=WHOLE if role == "d" else ITSELF)
                else:
                    kind, reach = _USES[role.lower()]
                    host.touch(self._argument(node, named), kind, follow=role.islower(), reach=reach)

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
                if len(start.steps) == _MOST_STEPS or len(after) > _MOST_STEPS**2:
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
        given = self.environment | {name: values for keys, values in entries(env) for name in texts(keys)}
        self.spend(len(given))
        variables = {
            name: self._argument(node, texts(each)[0].replace(COMPUTED, TOKEN))
            for name, each in given.items()
        }
        for command in commands:
            if isinstance(command, Items):
                choices = [texts(element) for element in command.elements]
            else:
                choices = [texts((command,))]
            # Each choice is tried once, and not in every combination.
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
