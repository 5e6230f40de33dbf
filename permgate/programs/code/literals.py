"""Inline code that isn't parsed: finds the string literals that go straight to a file function."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from permgate.programs.code.computed import COMPUTED
from permgate.programs.code.file_functions import (
    LISTS,
    MAKES,
    READS,
    READS_TREE,
    REMOVES,
    REMOVES_TREE,
    STATS,
    USES,
    WRITES,
    WRITES_TREE,
    ArgumentUse,
    Role,
    SpecialUse,
)
from permgate.programs.code.tables import by_name
from permgate.programs.host import Host
from permgate.results import Kind
from permgate.values import TOKEN, Arg

_PATTERN_LITERAL = r"(?:^|(?<=[(,=~!&|{;])|(?<=[,=~&|;] )|(?<=if )|(?<=unless ))/(?:\\.|[^/\n])*+/?"
_PERL_PART = r"(?:\\.|(?!(?P=mark))[\s\S])*+(?P=mark)?"
_PERL_QUOTING = (
    rf"(?<![\w$])(?:(?P<two>s|tr|y)|m|qr)(?P<mark>[/|#!,~@%:]){_PERL_PART}(?(two){_PERL_PART})"
    r"|(?<![\w$])(?:s|m|qr)(?:\{(?:\\.|[^}])*+\}?){1,2}"
)


class _Language(NamedTuple):
    ignored: str
    """Comments and patterns, whose text may look like a call."""
    interpolation: str
    functions: dict[tuple[Role, ...], str]
    """The functions' names, under the roles of their arguments."""


_LANGUAGES = {
    "perl": _Language(
        rf"(?<!\S)#.*|{_PERL_QUOTING}|{_PATTERN_LITERAL}",
        r"[$@](?:\w+(?:\{\w+\})?|\{\w+\})",
        {
            (None, SpecialUse.OPENS): "open",
            (None, LISTS): "opendir",
            (READS,): "read_file",
            (WRITES,): "write_file",
            (MAKES,): "mkdir make_path",
            (None, MAKES, MAKES, MAKES): "chmod",
            (REMOVES,): "rmdir",
            (REMOVES,) * 4: "unlink",
            (REMOVES_TREE,): "remove_tree rmtree",
            (READS, WRITES): "copy",
            (REMOVES_TREE, WRITES): "rename move",
            (SpecialUse.CHDIR,): "chdir",
            (SpecialUse.RUNS_IN_SHELL,): "system exec",
        },
    ),
    "ruby": _Language(
        rf"(?<!\S)#.*|{_PATTERN_LITERAL}",
        r"#\{[^}]*+\}?",
        {
            (READS,): "File.read File.binread File.readlines File.foreach IO.read IO.readlines load_file",
            (STATS,): "File.exist File.size",
            (LISTS,): "Dir.entries Dir.children",
            (WRITES,): "File.write File.binwrite IO.write",
            (MAKES,): "Dir.mkdir FileUtils.mkdir_p FileUtils.touch",
            (REMOVES,): "File.delete File.unlink FileUtils.rm FileUtils.rm_f",
            (REMOVES_TREE,): "FileUtils.rm_r FileUtils.rm_rf",
            (READS, WRITES): "FileUtils.cp",
            (READS_TREE, WRITES_TREE): "FileUtils.cp_r",
            (REMOVES_TREE, WRITES): "File.rename FileUtils.mv",
            (SpecialUse.OPENS,): "open File.new",
            (SpecialUse.IMPORTS,): "require require_relative load",
            (SpecialUse.CHDIR,): "Dir.chdir",
            (SpecialUse.RUNS_IN_SHELL,): "system exec",
        },
    ),
    # For code whose syntax is too new for the Python that runs permgate.
    "python": _Language(
        r"#.*",
        r"\{[^}]*+\}?",
        {
            (SpecialUse.OPENS,): "open",
            (USES,): "Path",
            (READS,): "os.listdir os.walk os.stat",
            (WRITES,): "os.remove os.unlink os.mkdir os.makedirs os.rmdir",
            (REMOVES_TREE,): "shutil.rmtree",
            (READS, WRITES): "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree",
            (REMOVES_TREE, WRITES): "os.rename os.replace shutil.move",
            (SpecialUse.CHDIR,): "os.chdir",
            (SpecialUse.RUNS_IN_SHELL,): "os.system",
        },
    ),
}
_STRING = r""""(?:[^"\\\n]|\\[\s\S])*+"?|'(?:[^'\\\n]|\\[\s\S])*+'?|`(?:[^`\\]|\\[\s\S])*+`?"""
_NAME = r"[\w$]++"
# The start of an expression, and whether more is joined to it.
_VALUE = rf"(?P<start>{_STRING}|{_NAME}|)(?P<more>\s*+[+.])?"
# One argument, up to the comma after it. Perl and Ruby don't need parentheses around the arguments.
_ARGUMENT = rf"[\s(]*+{_VALUE}(?:{_STRING}|\([^()]*+\)|[^,;()\n]){{0,64}}+(?P<comma>,)?"
_TOKENS = (
    rf"|{_STRING}|(?P<reads><(?:ARGV)?>|ARGF)"
    rf"|(?P<owner>{_NAME}\.)?(?P<name>{_NAME})(?P<is_set>\s*+=(?![=~>]))?"
)
_MOST_ARGUMENTS = 4


def follow(language_name: str, code: Arg, host: Host) -> bool:
    """Tell `host` what the code does to files. Say whether it reads those that its arguments name."""
    host.spend(len(code.value) // 5)
    language = _LANGUAGES[language_name]
    functions = by_name(language.functions)
    tokens = list(re.finditer(language.ignored + _TOKENS, code.value))
    variables: dict[str, str] = {}

    def arguments_after(position: int) -> Iterator[Arg]:
        """Give each one's text, if it starts with a literal or with a name that is bound to one."""
        while found := re.compile(_ARGUMENT).match(code.value, position):
            start, position = found["start"], found.end()
            value = variables.get(start, COMPUTED)
            if start.startswith(("'", '"', "`")):
                value = re.sub(language.interpolation, COMPUTED, start[1:].removesuffix(start[0]))
                value = re.sub(r"""\\([\\'"/])""", r"\1", value)
            yield host.within(code, *found.span("start"), value + COMPUTED if found["more"] else value)
            if not found["comma"]:
                return

    for token in tokens:
        if token["is_set"]:
            variables[token["name"]] = next(arguments_after(token.end())).value
        elif roles := functions.get(token[0]) or functions.get(token["name"]):
            if SpecialUse.IMPORTS in roles and token["owner"]:
                continue
            arguments = list(islice(arguments_after(token.end()), _MOST_ARGUMENTS))
            for at, (role, argument) in enumerate(zip(roles, arguments, strict=False)):
                host = _record(
                    *(_opened(*arguments[at:]) if role is SpecialUse.OPENS else (role, argument)), host
                )
    return any(token["reads"] for token in tokens)


def _opened(first: Arg, *others: Arg) -> tuple[Role, Arg]:
    """Give the role and the path in `PATH, MODE`, or in Perl's `MODE, PATH` and `">PATH"`."""
    text, path = first.value, first.value.lstrip("+<>")
    if text.startswith(("|", "-|")) or text.endswith("|"):
        role: Role = SpecialUse.RUNS_IN_SHELL
        path = text.strip("|")
    elif path == text:
        return WRITES if others and re.match("[^:]*[wax+]", others[0].value) else READS, first
    else:
        # With `&`, Perl duplicates a handle.
        role = None if path.startswith("&") else READS if text[0] == "<" else WRITES
    return role, others[0] if others else first.having(path.strip())


def _record(role: Role, argument: Arg, host: Host) -> Host:
    """Tell `host` what a function does with `argument`. Give the host for the code that follows."""
    if argument.value[:1] in ("", COMPUTED):
        return host
    with_holes = argument.having(argument.value.replace(COMPUTED, TOKEN))
    if role is SpecialUse.CHDIR:
        return host.at(with_holes)
    if role is SpecialUse.RUNS_IN_SHELL:
        host.run_script(with_holes)
    elif isinstance(role, ArgumentUse):
        role.record(argument, host)
    elif role is SpecialUse.IMPORTS and argument.value.startswith(("./", "../", "/")):
        host.touch_if_path(argument.having(argument.value.partition(COMPUTED)[0]), Kind.READ)
    return host
