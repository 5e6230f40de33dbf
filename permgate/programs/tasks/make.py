"""`make`: the recipes of its goals and of their prerequisites."""

import os
import re
import shlex
from dataclasses import replace
from functools import partial

from permgate.programs.arguments import Invocation
from permgate.programs.code.sources import TOO_LONG, follow_file, follow_stdin
from permgate.programs.host import Host
from permgate.programs.pathnames import last_name
from permgate.programs.roles import apply_operands
from permgate.programs.streams import STANDARD_INPUT
from permgate.programs.tasks.make_variables import UNSET, Macro, Macros, for_shell, stem_of
from permgate.programs.tasks.makefile import EXPORT_ALL, Line, Makefile, MakeRule
from permgate.programs.tool import Tool
from permgate.values import ANY, Arg

_USUAL_NAMES = ("GNUmakefile", "makefile", "Makefile")
_RUNS_NOTHING = ("-n", "--just-print", "--dry-run", "--recon", "-q", "--question", "-t", "--touch")
_DEEPEST = 64


def make(invocation: Invocation, host: Host) -> None:
    apply_operands(invocation, host)
    files = invocation.all("-f", "--file", "--makefile")
    files = files or [invocation.program.having(name) for name in _USUAL_NAMES if host.exists(name)][:1]
    if not files or invocation.has("-v", "--version", "-h", "--help"):
        return
    if files[0].value in STANDARD_INPUT:
        follow_stdin(invocation, host, partial(_build, files, invocation, host))
    else:
        follow_file(files[0], host, partial(_build, files, invocation, host))


def _build(files: list[Arg], invocation: Invocation, host: Host, code: Arg) -> None:
    """Go through the Makefile once, and again for each comparison that may come out the other way."""
    ways: list[frozenset[str]] = [frozenset()]
    met: set[str] = set()
    followed: set[Arg] = set()
    for assumed in ways:  # The list grows on the way.
        for test in _build_one_way(files, invocation, host, code, assumed, followed).undecided:
            if test not in met:
                met.add(test)
                ways.append(assumed | {test})


def _build_one_way(
    files: list[Arg],
    invocation: Invocation,
    host: Host,
    code: Arg,
    assumed: frozenset[str],
    followed: set[Arg],
) -> Makefile:
    settings = [arg.value for arg in invocation.operands if "=" in arg.value]
    goals = [arg.value for arg in invocation.operands if "=" not in arg.value]
    macros = Macros(host, code)
    for name in host.assigned_names() if invocation.has("-e", "--environment-overrides") else ():
        macros.fixed[name] = Macro(host.variable(name) or "")
    for name, _, text in (setting.partition("=") for setting in settings):
        macros.fixed[name.rstrip(":+?")] = Macro(text, is_expanded=False)
    # A nested make gets the same settings.
    macros.defined["MAKE"] = Macro(shlex.join(["make", *settings]))
    macros.defined.update(CURDIR=Macro(host.resolve(".")), MAKECMDGOALS=Macro(" ".join(goals)))
    makefile = Makefile(macros, host, assumed)
    for line in invocation.all("-E", "--eval"):
        makefile.read("", line)
    makefile.read(files[0].value, code)
    for file in files[1:]:
        makefile.include(file)
    build = _Build(makefile, macros, host, followed, is_forced=invocation.has("-B", "--always-make"))
    for goal in () if invocation.has(*_RUNS_NOTHING) else goals or macros.words("$(.DEFAULT_GOAL)"):
        build.update(goal)
    return makefile


class _Build:
    def __init__(
        self, makefile: Makefile, macros: Macros, host: Host, followed: set[Arg], *, is_forced: bool
    ) -> None:
        self._makefile, self._macros, self._host = makefile, macros, host
        self._phony = set(makefile.rules.get(".PHONY", MakeRule()).prerequisites)
        self._is_forced = is_forced
        self._seen: set[str] = set()
        self._followed = followed
        """The commands so far, on all ways, each with its variables."""

    def update(self, target: str, depth: int = 0) -> None:
        target, macros = target.removeprefix("./"), self._macros
        if target in self._seen:
            return
        self._seen.add(target)
        if depth == _DEEPEST:
            self._host.doubt(macros.origin, TOO_LONG)
            return
        rule = self._rule(target)
        macros.defined = macros.defined.new_child()
        for assignment in rule.assignments:
            macros.assign(*assignment)
        for prerequisite in rule.prerequisites + rule.order_only:
            self.update(prerequisite, depth + 1)
        # Times aren't compared, so only a file that depends on nothing is taken to be up to date.
        if rule.recipe and (rule.prerequisites or self._is_forced or not self._is_file(target)):
            automatic = {"@": target, "*": rule.stem, "<": "".join(rule.prerequisites[:1])}
            automatic |= dict.fromkeys("^+?", " ".join(rule.prerequisites))
            macros.defined.update({name: Macro(text) for name, text in automatic.items()})
            self._run(rule.recipe)
        macros.defined = macros.defined.parents

    def _is_file(self, target: str) -> bool:
        return target not in self._phony and bool(self._host.exists(target))

    def _rule(self, target: str) -> MakeRule:
        """Give the target's own rule, completed by the first pattern that applies."""
        rules = self._makefile.rules
        own = rules.get(target, MakeRule())
        self._host.spend(1 + len(self._makefile.patterns))
        for pattern, rule in () if own.recipe or target in self._phony else self._makefile.patterns:
            stem = stem_of(target, pattern)
            if not (stem and rule.recipe) or (pattern == "%" and self._is_file(target)):
                continue
            sources = [name.replace("%", stem, 1) for name in rule.prerequisites]
            if all(name in rules or name in self._phony or self._is_file(name) for name in sources):
                return replace(own, prerequisites=sources + own.prerequisites, recipe=rule.recipe, stem=stem)
        return own

    def _run(self, recipe: list[Line]) -> None:
        is_one_shell = ".ONESHELL" in self._makefile.rules
        # macOS comes with make 3.81, which ignores `.ONESHELL`. A newer one may be installed too.
        if not is_one_shell or os.uname().sysname == "Darwin":
            for line in recipe:
                self._run_line(line, is_one_shell=False)
        if is_one_shell:
            whole = "\n".join(line.text.lstrip("@+- \t") for line in recipe)
            span = (recipe[0].span[0], recipe[-1].span[1])
            self._run_line(recipe[0]._replace(text=whole, span=span), is_one_shell=True)

    def _run_line(self, line: Line, *, is_one_shell: bool) -> None:
        macros = self._macros
        origin = macros.origin = self._host.within(line.code, *line.span, "")
        shell = next((word for word in map(last_name, macros.words("$(SHELL)")) if word != "env"), ANY)
        exported = [*self._makefile.exported, *macros.fixed]
        if EXPORT_ALL in self._makefile.rules:
            # A setting such as `PREFIX = /usr/local` would count as used by every recipe.
            exported += (
                name
                for name in filter(str.isidentifier, macros.defined)
                if name in line.text or not macros.value(name).startswith("/")
            )
        self._host.spend(len(exported))
        env = {name: origin.having(for_shell(macros.value(name))) for name in exported}
        text = macros.expand(line.text)
        # A variable may hold several lines, each of which gets a shell of its own.
        for command in [text] if is_one_shell else re.split(r"(?<!\\)\n", text):
            script = for_shell(command.lstrip(f"@+- \t{UNSET}"))
            if script and (key := origin.having(f"{env} {script}")) not in self._followed:
                self._followed.add(key)
                self._host.run(
                    [origin.having(word) for word in (shell.replace(ANY, "sh"), "-c", script)], env
                )


TOOLS = {"make": Tool(make)}
