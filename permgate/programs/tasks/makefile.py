"""Reads a Makefile into variables and rules.

As in make itself, this goes a line at a time, since what a line means depends on the variables so far.
tree-sitter's grammar fails on one real Makefile in seven.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from permgate.programs.code.sources import follow_file
from permgate.programs.host import Host
from permgate.programs.tasks.make_variables import (
    UNSET,
    Macro,
    Macros,
    outside_references,
    split_at,
    stem_of,
)
from permgate.results import Kind
from permgate.values import ANY, Arg, is_known

_LINE = re.compile(r"^(?:[^\\\n]|\\\r?\n|\\.?)++", re.MULTILINE)
_MODIFIERS = r"\s*(?:(?:export|override|private)\s+)*"
_CONDITIONS = ("ifeq", "ifneq", "ifdef", "ifndef")
_INCLUDES = ("include", "-include", "sinclude")
_MOST_FILES = 32
EXPORT_ALL = ".EXPORT_ALL_VARIABLES"


class Line(NamedTuple):
    text: str
    span: tuple[int, int]
    code: Arg


class MacroAssignment(NamedTuple):
    name: str
    operator: str
    text: str


@dataclass
class MakeRule:
    prerequisites: list[str] = field(default_factory=list)
    order_only: list[str] = field(default_factory=list)
    recipe: list[Line] = field(default_factory=list)
    assignments: list[MacroAssignment] = field(default_factory=list)
    stem: str = ""


@dataclass
class _Conditional:
    is_read: bool
    is_settled: bool
    """Whether one of its branches is sure to have been taken."""


class Makefile:
    def __init__(self, macros: Macros, host: Host, assumed: frozenset[str]) -> None:
        self.rules: dict[str, MakeRule] = {}
        self.patterns: list[tuple[str, MakeRule]] = []
        self.exported: list[str] = []
        self.undecided: list[str] = []
        """The comparisons whose sides are known only at run time. Only those in `assumed` are equal."""
        self._macros, self._host, self._assumed = macros, host, assumed
        self._open_rules: list[MakeRule] = []
        self._files = 0

    def read(self, name: str, code: Arg) -> None:
        self._host.spend(4 * code.value.count("\n") + len(code.value) // 8)
        self._macros.assign("MAKEFILE_LIST", "+=", name)
        conditionals: list[_Conditional] = []
        lines = (Line(found[0].replace("\r", ""), found.span(), code) for found in _LINE.finditer(code.value))
        for line in lines:
            is_read = not conditionals or conditionals[-1].is_read
            prefix = self._macros.defined.get(".RECIPEPREFIX", Macro("")).text[:1] or "\t"
            if line.text.startswith(prefix) and self._open_rules:
                for rule in self._open_rules if is_read else ():
                    self._host.spend(1)
                    rule.recipe.append(line._replace(text=line.text[1:].replace(f"\\\n{prefix}", "\\\n")))
                continue
            uncommented = re.split(r"(?<!\\)#", line.text.replace("\\\n", " "), maxsplit=1)[0]
            statement = uncommented.replace("\\#", "#").strip()
            if not statement:
                continue
            self._macros.origin = self._host.within(code, *line.span, "")
            if self._conditional(statement, conditionals):
                continue
            if heading := re.match(_MODIFIERS + r"define\s+([^\s:+?=]+)\s*(\S*)", statement):
                statement = f"{heading[1]} {heading[2] or '='} " + "\n".join(_definition(lines))
            if is_read:
                self._statement(statement, line)

    def _conditional(self, statement: str, conditionals: list[_Conditional]) -> bool:
        """Follow a line such as `ifeq` or `else`, if it is one."""
        found = re.match(rf"endif\b|(else\b\s*)?(?:({'|'.join(_CONDITIONS)})\b(.*))?", statement)
        if not (found and found[0]):
            return False
        is_outer_read = not conditionals or conditionals[-1].is_read
        if found[1] or not found[2]:
            last = conditionals.pop() if conditionals else _Conditional(is_read=True, is_settled=False)
            is_outer_read = not last.is_settled
        if found[1] or found[2]:
            holds = is_outer_read and (self._holds(found[2], found[3].strip()) if found[2] else True)
            conditionals.append(_Conditional(holds, holds or not is_outer_read))
        return True

    def _holds(self, keyword: str, test: str) -> bool:
        if keyword.endswith("def"):
            macro = self._macros.find("".join(self._macros.words(test)))
            return bool(macro and macro.text) == (keyword == "ifdef")
        quoted = re.findall(r"""["']([^"']*)["']""", test)
        sides = split_at(test[1:-1], ",") if test.startswith("(") else quoted
        values = [" ".join(self._macros.words(side)) for side in sides]
        if len(values) != 2 or not is_known("".join(values)) or "*" in "".join(values):
            self.undecided.append(test)
            return (test in self._assumed) == (keyword == "ifeq")
        return (values[0] == values[1]) == (keyword == "ifeq")

    def _statement(self, statement: str, line: Line) -> None:
        self._open_rules = []
        modifiers, statement = _without_modifiers(statement)
        keyword, *rest = statement.split(maxsplit=1)
        if assignment := self._assignment(statement):
            if "override" in modifiers and assignment.name in self._macros.fixed:
                self._macros.defined[assignment.name] = self._macros.fixed.pop(assignment.name)
            self._macros.assign(*assignment)
            # A variable that came from the environment stays in it.
            if "export" in modifiers or self._host.variable(assignment.name) not in (None, ANY):
                self.exported.append(assignment.name)
        elif statement == "export":
            self._rule_for(EXPORT_ALL)
        elif "export" in modifiers:
            self.exported += self._macros.words(statement)
        elif keyword in _INCLUDES:
            self._include_all(self._macros.words("".join(rest)), is_required=keyword == "include")
        elif len(parts := split_at(statement, ":")) > 1:
            self._rule(self._macros.words(parts[0]), ":".join(parts[1:]).removeprefix(":"), line)
        else:
            self._macros.expand(statement)

    def _include_all(self, words: list[str], *, is_required: bool) -> None:
        origin = self._macros.origin
        for name in (name for word in words for name in self._macros.matching(word) or [word]):
            if is_required or self._host.exists(name):
                self._host.touch(origin.having(name), Kind.READ)
                self.include(origin.having(name))

    def include(self, file: Arg) -> None:
        self._files += 1
        if self._files <= _MOST_FILES:
            follow_file(file, self._host, partial(self.read, file.value))

    def _assignment(self, statement: str) -> MacroAssignment | None:
        at = next(outside_references(statement, ":=;"), None)
        if at is None or not (sign := re.match(r":{0,3}=", statement[at : at + 4])):
            return None
        name = statement[:at].rstrip("+?!")
        operator = statement[len(name) : at + sign.end()]
        return MacroAssignment(
            "".join(self._macros.words(name)), operator, statement[at + sign.end() :].lstrip()
        )

    def _rule(self, targets: list[str], rest: str, line: Line) -> None:
        rules = [self._rule_for(target) for target in targets]
        modifiers, statement = _without_modifiers(rest)
        if assignment := self._assignment(statement):
            self.exported += [assignment.name] if "export" in modifiers else []
            for rule in rules:
                rule.assignments.append(assignment)
            return
        heading, *recipe = split_at(rest, ";")
        *pattern, needs = split_at(heading, ":")
        normal, _, later = self._macros.expand(needs).replace(UNSET, "").partition("|")
        self._host.spend(len(targets) * (1 + len(normal + later) // 16))
        for target, rule in zip(targets, rules, strict=True):
            names = normal.split()
            if pattern:
                rule.stem = stem_of(target, "".join(self._macros.words(pattern[0]))) or ""
                names = [name.replace("%", rule.stem, 1) for name in names]
            rule.prerequisites += names
            rule.order_only += later.split()
            rule.recipe += [line._replace(text=";".join(recipe))] if recipe else []
        self._open_rules = rules
        goals = [each for each in targets if "%" not in each and (each[0] != "." or "/" in each)]
        if goals and not self._macros.find(".DEFAULT_GOAL"):
            self._macros.defined[".DEFAULT_GOAL"] = Macro(goals[0])

    def _rule_for(self, target: str) -> MakeRule:
        if "%" not in target:
            return self.rules.setdefault(target.removeprefix("./"), MakeRule())
        self.patterns.append((target, rule := MakeRule()))
        return rule


def _without_modifiers(statement: str) -> tuple[list[str], str]:
    rest = re.sub(f"^{_MODIFIERS}", "", statement)
    return statement.removesuffix(rest).split(), rest


def _definition(lines: Iterator[Line]) -> Iterator[str]:
    for line in lines:
        if line.text.split()[:1] == ["endef"]:
            return
        yield line.text
