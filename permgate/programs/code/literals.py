"""Inline code that isn't parsed: finds the string literals that go straight to a file function."""

import re
from typing import NamedTuple

from permgate.programs.code.computed import COMPUTED, touch_named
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
    functions: dict[str, str]
    """Names, by the roles of their arguments: read, write, use, open, module, chdir, shell, none."""


_LANGUAGES = {
    "perl": _Language(
        rf"(?<!\S)#.*|{_PERL_QUOTING}|{_PATTERN_LITERAL}",
        r"[$@](?:\w+(?:\{\w+\})?|\{\w+\})",
        {
            "-o": "open",
            "-r": "opendir",
            "r": "read_file",
            "w": "mkdir rmdir make_path remove_tree rmtree write_file",
            "wwww": "unlink",
            "-www": "chmod",
            "rw": "copy",
            "ww": "rename move",
            "c": "chdir",
            "s": "system exec",
        },
    ),
    "ruby": _Language(
        rf"(?<!\S)#.*|{_PATTERN_LITERAL}",
        r"#\{[^}]*+\}?",
        {
            "r": """File.read File.binread File.readlines File.foreach File.exist File.size IO.read
                IO.readlines Dir.entries Dir.children load_file""",
            "w": """File.write File.binwrite File.delete File.unlink IO.write Dir.mkdir FileUtils.mkdir_p
                FileUtils.touch FileUtils.rm FileUtils.rm_f FileUtils.rm_r FileUtils.rm_rf""",
            "rw": "FileUtils.cp FileUtils.cp_r",
            "ww": "File.rename FileUtils.mv",
            "o": "open File.new",
            "m": "require require_relative load",
            "c": "Dir.chdir",
            "s": "system exec",
        },
    ),
    # For code that this Python can't parse, as a newer one may.
    "python": _Language(
        r"#.*",
        r"\{[^}]*+\}?",
        {
            "o": "open",
            "u": "Path",
            "r": "os.listdir os.walk os.stat",
            "w": "os.remove os.unlink os.mkdir os.makedirs os.rmdir shutil.rmtree",
            "rw": "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree",
            "ww": "os.rename os.replace shutil.move",
            "c": "os.chdir",
            "s": "os.system",
        },
    ),
}
_STRING = r""""(?:[^"\\\n]|\\[\s\S])*+"?|'(?:[^'\\\n]|\\[\s\S])*+'?|`(?:[^`\\]|\\[\s\S])*+`?"""
_TOKENS = rf"|(?P<token>{_STRING}|<(?:ARGV)?>|[\w$]+|[=!]=+|\S)"
_KINDS = {"r": Kind.READ, "w": Kind.WRITE, "u": Kind.USE}
_LONGEST_CALL = 48


def follow(language_name: str, code: Arg, host: Host) -> bool:
    """Tell `host` what the code does to files. Say whether it reads those that its arguments name."""
    host.spend(len(code.value) // 5)
    language = _LANGUAGES[language_name]
    roles = by_name(language.functions)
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
        letters = roles.get(f"{owner}.{name}") or roles.get(name)
        if letters is None or (letters == "m" and owner):
            continue
        arguments = _arguments(tokens[index + 1 : index + _LONGEST_CALL])
        values = [value_of(argument) for argument in arguments]
        for position, (letter, argument) in enumerate(zip(letters, arguments, strict=False)):
            value = values[position]
            if letter == "o":
                letter, value, argument = _opened(values[position:], arguments[position:])
            if argument:
                host = _record(letter, host.within(code, *argument[0].span(), value), host)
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


def _opened(values: list[str], arguments: list[list[re.Match[str]]]) -> tuple[str, str, list[re.Match[str]]]:
    """Give the role and the path in `PATH, MODE`, or in Perl's `MODE, PATH` and `">PATH"`."""
    first, second = [*values, ""][:2]
    path = first.lstrip("+<>")
    if first.startswith(("|", "-|")) or first.endswith("|"):
        return ("s", second, arguments[1]) if second else ("s", first.strip("|"), arguments[0])
    if path == first:
        return "w" if set(second.partition(":")[0]) & set("wax+") else "r", first, arguments[0]
    letter = "r" if first[0] == "<" else "w"
    if path.startswith("&"):
        return "-", "", []
    return (letter, second, arguments[1]) if second else (letter, path.strip(), arguments[0])


def _record(letter: str, argument: Arg, host: Host) -> Host:
    """Give the host for the code after it."""
    if letter == "-" or argument.value[:1] in ("", COMPUTED):
        return host
    if letter == "c":
        return host.at(argument.having(argument.value.replace(COMPUTED, TOKEN)))
    if letter == "s":
        host.run_script(argument.having(argument.value.replace(COMPUTED, TOKEN)))
    elif letter != "m":
        touch_named(host, argument, _KINDS[letter])
    elif argument.value.startswith(("./", "../", "/")):
        host.touch_if_path(argument.having(argument.value.partition(COMPUTED)[0]), Kind.READ)
    return host
