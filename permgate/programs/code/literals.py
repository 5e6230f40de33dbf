"""Inline code that isn't parsed: finds the string literals that go straight to a file function.

Any other literal counts as a use if it looks like an outside path, unless it is printed or compared.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from permgate.programs.catalog.forms import is_installed_program
from permgate.programs.code.computed import COMPUTED, MAY_LEAD_OUT, named_part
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
    runs_backticks: bool = True


_MOST_ARGUMENTS = 4
_TEXT = (None,) * _MOST_ARGUMENTS
_HOME = r"""\$ENV\{['"]?HOME['"]?\}|#\{(?:ENV\[['"]HOME['"]\]|Dir\.home)\}"""

_LANGUAGES = {
    "perl": _Language(
        rf"(?<!\S)#.*|{_PERL_QUOTING}|{_PATTERN_LITERAL}",
        r"[$@](?:\w+(?:\{\w+\})?|\{\w+\})",
        {
            _TEXT: "print printf say warn die eq ne index split is like",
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
            _TEXT: "p pp print puts warn raise abort sub gsub split include start_with end_with",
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
            _TEXT: "print replace split startswith endswith",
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
        runs_backticks=False,
    ),
}
_STRING = r""""(?:[^"\\\n]|\\[\s\S])*+"?|'(?:[^'\\\n]|\\[\s\S])*+'?|`(?:[^`\\]|\\[\s\S])*+`?"""
_NAME = r"[\w$]++"
# The start of an expression, and whether more is joined to it.
_VALUE = rf"(?P<start>{_STRING}|{_NAME}|)(?P<more>\s*+[+.])?"
# One argument, up to the comma after it. Perl and Ruby don't need parentheses around the arguments.
_ARGUMENT = rf"[!?]?[\s(]*+{_VALUE}(?:{_STRING}|\([^()]*+\)|[^,;()\n]){{0,64}}+(?P<comma>,)?"
_TOKENS = (
    rf"|(?P<string>{_STRING})|(?P<reads><(?:ARGV)?>|ARGF)"
    rf"|(?P<owner>{_NAME}\.)?(?P<name>{_NAME})(?P<is_set>\s*+=(?![=~>]))?"
)


def follow(language_name: str, code: Arg, host: Host, *, edits_text: bool = False) -> bool:
    """Tell `host` what the code does to files. Say whether it reads those that its arguments name.

    Where it `edits_text`, as under `perl -pi`, quotes are mostly part of that text. So only a known
    function's literals count there.
    """
    host.spend(len(code.value) // 5)
    language = _LANGUAGES[language_name]
    functions, scan = by_name(language.functions), _Scan(language, code, host)
    tokens = list(re.finditer(language.ignored + _TOKENS, code.value))
    for token in tokens:
        if token["string"] and not edits_text:
            scan.literal(token)
        elif token["is_set"]:
            scan.assignment(token)
        elif roles := functions.get(token[0]) or functions.get(token["name"]):
            scan.function_call(token, roles)
    return any(token["reads"] for token in tokens)


class _Scan:
    def __init__(self, language: _Language, code: Arg, host: Host) -> None:
        self._language, self._code, self._host = language, code, host
        self._variables: dict[str, str] = {}
        self._taken: set[int] = set()
        """Where each argument of a known function starts, and each value that a name is given."""

    def literal(self, token: re.Match[str]) -> None:
        host, is_command = self._host, token[0][0] == "`" and self._language.runs_backticks
        if token.start() in self._taken and not is_command:
            return
        value = self._value_of(token[0])
        start = value.partition(COMPUTED)[0]
        if is_command:
            _record(SpecialUse.RUNS_IN_SHELL, host.within(self._code, *token.span(), value), host)
        elif re.search(MAY_LEAD_OUT, start) and not is_installed_program(start):
            host.touch_if_path(host.within(self._code, *token.span(), named_part(value, host)))

    def assignment(self, token: re.Match[str]) -> None:
        self._variables[token["name"]] = self._as_arg(next(self._arguments_after(token))).value

    def function_call(self, token: re.Match[str], roles: tuple[Role, ...]) -> None:
        if SpecialUse.IMPORTS in roles and token["owner"]:
            return
        found = list(islice(self._arguments_after(token), _MOST_ARGUMENTS))
        arguments = [] if roles == _TEXT else list(map(self._as_arg, found))
        if (
            SpecialUse.RUNS_IN_SHELL in roles
            and arguments[1:]
            and re.fullmatch(r"[\w./-]+", arguments[0].value)
        ):
            # Given several words, `system` runs them with no shell.
            self._host.run([each.having(each.value.replace(COMPUTED, TOKEN)) for each in arguments])
            return
        for at, (role, argument) in enumerate(zip(roles, arguments, strict=False)):
            use = _opened(*arguments[at:]) if role is SpecialUse.OPENS else (role, argument)
            self._host = _record(*use, self._host)

    def _arguments_after(self, token: re.Match[str]) -> Iterator[re.Match[str]]:
        position = token.end()
        while found := re.compile(_ARGUMENT).match(self._code.value, position):
            self._taken.add(found.start("start"))
            yield found
            if not found["comma"]:
                return
            position = found.end()

    def _as_arg(self, argument: re.Match[str]) -> Arg:
        value = self._value_of(argument["start"]) + (COMPUTED if argument["more"] else "")
        return self._host.within(self._code, *argument.span("start"), value)

    def _value_of(self, start: str) -> str:
        """Give the text of a literal, or of a name that is bound to one."""
        if not start.startswith(("'", '"', "`")):
            return self._variables.get(start, COMPUTED)
        text = start[1:].removesuffix(start[0])
        text = re.sub(_HOME, lambda _: self._host.variable("HOME") or COMPUTED, text)
        return re.sub(r"""\\([\\'"/])""", r"\1", re.sub(self._language.interpolation, COMPUTED, text))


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
