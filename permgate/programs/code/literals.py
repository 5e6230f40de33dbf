"""Inline code that isn't parsed: finds the string literals that go straight to a file function."""

import re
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
_TOKENS = rf"|(?P<token>{_STRING}|<(?:ARGV)?>|[\w$]+|[=!]=+|\S)"
_LONGEST_CALL = 48


def follow(language_name: str, code: Arg, host: Host) -> bool:
    """Tell `host` what the code does to files. Say whether it reads those that its arguments name."""
    host.spend(len(code.value) // 5)
    language = _LANGUAGES[language_name]
    functions = by_name(language.functions)
    tokens = [found for found in re.finditer(language.ignored + _TOKENS, code.value) if found["token"]]
    variables: dict[str, str] = {}

    def value_of(argument: list[re.Match[str]]) -> str:
        """Give the text of an expression that starts with a literal, or with a name bound to one."""
        first = argument[0][0] if argument else ""
        if first[:1] not in ("'", '"', "`"):
            value = variables.get(first, COMPUTED)
        else:
            value = re.sub(language.interpolation, COMPUTED, first[1:].removesuffix(first[0]))
            value = re.sub(r"""\\([\\'"/])""", r"\1", value)
        is_extended = len(argument) > 1 and argument[1][0] in ("+", ".")
        return value + COMPUTED if is_extended else value

    for index, token in enumerate(tokens):
        name = token[0]
        if name == "=" and index:
            variables[tokens[index - 1][0]] = value_of(tokens[index + 1 : index + 3])
            continue
        owner = tokens[index - 2][0] if index > 1 and tokens[index - 1][0] == "." else ""
        roles = functions.get(f"{owner}.{name}") or functions.get(name)
        if roles is None or (SpecialUse.IMPORTS in roles and owner):
            continue
        arguments = _arguments(tokens[index + 1 : index + _LONGEST_CALL])
        values = [value_of(argument) for argument in arguments]
        for position, (role, argument) in enumerate(zip(roles, arguments, strict=False)):
            value = values[position]
            if role is SpecialUse.OPENS:
                role, value, argument = _opened(values[position:], arguments[position:])
            if argument:
                host = _record(role, host.within(code, *argument[0].span(), value), host)
    return any(token[0] in ("<>", "<ARGV>", "ARGF") for token in tokens)


def _arguments(tokens: list[re.Match[str]]) -> list[list[re.Match[str]]]:
    """Split what follows a function's name. Perl and Ruby don't need the parentheses."""
    arguments: list[list[re.Match[str]]] = [[]]
    depth = 0
    for token in tokens[1:] if tokens and tokens[0][0] == "(" else tokens:
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0 or token[0] == ";":
            break
        if token[0] == "," and not depth:
            arguments.append([])
        else:
            arguments[-1].append(token)
    return arguments


def _opened(values: list[str], arguments: list[list[re.Match[str]]]) -> tuple[Role, str, list[re.Match[str]]]:
    """Give the role and the path in `PATH, MODE`, or in Perl's `MODE, PATH` and `">PATH"`."""
    first, second = [*values, ""][:2]
    path = first.lstrip("+<>")
    if first.startswith(("|", "-|")) or first.endswith("|"):
        role: Role = SpecialUse.RUNS_IN_SHELL
        path = first.strip("|")
    elif path == first:
        return WRITES if set(second.partition(":")[0]) & set("wax+") else READS, first, arguments[0]
    else:
        # With `&`, Perl duplicates a handle.
        role = None if path.startswith("&") else READS if first[0] == "<" else WRITES
    return (role, second, arguments[1]) if second else (role, path.strip(), arguments[0])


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
