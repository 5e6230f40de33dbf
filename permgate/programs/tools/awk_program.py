"""Scans awk code for the files and commands in its redirects, pipes and `system` calls.

The code isn't parsed. Patterns find those places in a copy whose strings, regular expressions and comments
are blanked out. A variable may have any value that is assigned to it anywhere.
"""

import re

from permgate.programs.code.computed import COMPUTED, LONGEST_TEXT
from permgate.programs.code.file_functions import READS, WRITES
from permgate.programs.host import Host
from permgate.values import ANY, HOLES, Arg

_MOST_VALUES = 16
_NOT_CODE = r"""(?x)
    (?P<string> "(?:[^"\\\n]|\\[\s\S])*+"? )
    | \#.* | \\\n | (?<=,)[ \t]*+\n
    # Where no value stands before it, a slash starts a regular expression.
    | (?<![^\n({},;!~&|=?:]) [ \t]*+ / (?:\\.|\[\^?\]?(?:\[:\w{1,9}:\]|\\.|[^\]\n])*+\]?|[^/\n])*+ /?
"""
_GROUP = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"
_EXPRESSION = rf"[ \t]*+((?:[ \t]*+(?:[^\s();{{}}|&<>=,?:]|{_GROUP}))*+)"
_ASSIGNMENT = rf"(?<!\w)(\w++)\s*+=(?!=){_EXPRESSION}"
# The end of these two is optional, so that a statement without one is passed over only once.
_PRINT_TO_A_FILE = rf"\bprintf?\b(?:{_GROUP}|[^;}}\n>])*+(?:>>?{_EXPRESSION})?"
_GETLINE_FROM_A_FILE = rf"\bgetline\b[^;}}\n<)|&]*+(?:<{_EXPRESSION})?"
_COMMANDS = (
    rf"\bsystem\s*+\({_EXPRESSION}",
    rf"(?<!\|)\|(?!\|)&?+(?!\s*getline){_EXPRESSION}",
    rf"(?<![^;{{}}\n(&|=])(?:[ \t]*+(?:if|while|for)\s*+{_GROUP})?+{_EXPRESSION}[ \t]*+\|&?\s*getline",
)
_TERM = rf"""(?x)
    (?P<function> sprintf\( | ENVIRON\[ )? "(?P<string> (?:[^"\\\n]|\\[\s\S])*+ )"? (?(function)[^)\]]*+)
    | [$\w.{HOLES}]++ (?: \([^()]*+\) | \[[^][]*+\] )?
"""


def follow(code: Arg, settings: list[Arg], host: Host) -> None:
    """Tell `host` what the code does. `settings` are the `NAME=VALUE` words of the command line."""
    blanked = re.sub(_NOT_CODE, lambda found: ("_" if found["string"] else " ") * len(found[0]), code.value)
    variables = {name: [value] for name, _, value in (each.value.partition("=") for each in settings)}

    def words(pattern: str) -> list[Arg]:
        """Give what each expression that `pattern` captures may be."""
        spans = (found.span(1) for found in re.finditer(pattern, blanked) if found[1])
        return [
            host.within(code, start, end, value)
            for start, end in spans
            for value in _values(code.value[start:end], variables, host)
        ]

    for found in re.finditer(_ASSIGNMENT, blanked):
        added = _values(code.value[found.start(2) : found.end(2)], variables, host)
        variables[found[1]] = _bounded(variables.get(found[1], []) + added)
    for pattern, use in ((_PRINT_TO_A_FILE, WRITES), (_GETLINE_FROM_A_FILE, READS)):
        for path in words(pattern):
            if path.value != "-":
                use.record(path, host)
    for pattern in _COMMANDS:
        for script in words(pattern):
            host.run_script(script.having(script.value.replace(COMPUTED, ANY)))


def _values(expression: str, variables: dict[str, list[str]], host: Host) -> list[str]:
    """Give what the terms of `expression` may be, joined end to end."""
    values = [""]
    for term in re.finditer(_TERM, expression):
        parts = variables.get(term[0], [COMPUTED]) if term["string"] is None else [_text(term, host)]
        host.spend(len(values) * len(parts))
        values = _bounded([value + part for value in values for part in parts])
    return [value or COMPUTED for value in values]


def _text(term: re.Match[str], host: Host) -> str:
    """Give the value of a string, of `sprintf` with that layout, or of the variable of that name."""
    text = re.sub(r"\\(.)", r"\1", term["string"].replace("\\n", "\n").replace("\\t", "\t"))
    if term["function"] == "ENVIRON[":
        return (host.variable(text) or ANY).replace(ANY, COMPUTED)
    return re.sub(r"%[-+ #0-9.]{0,9}[a-zA-Z]", COMPUTED, text) if term["function"] else text


def _bounded(values: list[str]) -> list[str]:
    """Keep the values few and short."""
    distinct = list(dict.fromkeys(v if len(v) <= LONGEST_TEXT else v[:256] + COMPUTED for v in values))
    return distinct if len(distinct) <= _MOST_VALUES else [ANY]
