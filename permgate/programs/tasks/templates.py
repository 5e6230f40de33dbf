"""The `{{...}}` templates of mise, just and Task. All but plain variables and strings are run-time values."""

import re
from collections.abc import Mapping

from permgate.programs.host import Host
from permgate.programs.tasks.documents import as_table, as_text
from permgate.values import ANY, Arg

_TEMPLATE = re.compile(r"\{\{((?:(?!\{\{|\}\}).)*+)\}\}|\{%[^%]*%\}", re.DOTALL)
_TERM = re.compile(
    r"""
    (?P<quote>["']) (?P<string>[^\\\n]*?) (?P=quote)
    | `(?P<command>[^`]+)`
    | (?P<slash>/) | [+()]                            # just joins terms with these
    | (?: \. | env\. | vars\. | env\w*+\(["'] )?      # .NAME, env.NAME, vars.NAME or env('NAME')
      (?P<name>[\w-]+ (?:\(\))?)
      (?: (?: ["'], | \s*\|\s*default (?:\(value=)? ) \s* ["'](?P<default>[^"']*) )?
      (?: ["']\)? )?
    | (?P<other>\S)
    """,
    re.VERBOSE,
)


def output_of(script: Arg, host: Host) -> str:
    """Follow shell code, and give what it prints as one line."""
    shell = host.at(script.having("."), None)
    shell.captured = True
    output = shell.run_script(script).text
    return ANY if output is None else " ".join(output.split())


def filled(template: object, values: Mapping[str, str], origin: Arg, host: Host) -> str:
    """Give the text of a template that stands at `origin`, or of Task's `{sh: COMMAND}`."""

    def term(found: re.Match[str]) -> str:
        text = found["string"] or found["slash"] or ""
        if found["command"]:
            text = output_of(origin.having(found["command"]), host)
        elif name := found["name"]:
            text = values.get(name, host.variable(name) or ANY)
            # The environment could have a variable that nothing here sets, but most likely doesn't.
            text = found["default"] if found["default"] and name not in values and text == ANY else text
        host.spend(2 + len(text) // 32)
        return text

    def expression(found: re.Match[str]) -> str:
        terms = list(_TERM.finditer((found[1] or "%").strip("-")))
        text = "".join(map(term, terms))
        return ANY if any(each["other"] for each in terms) else text

    if command := as_table(template).get("sh"):
        return output_of(origin.having(filled(as_text(command), values, origin, host)), host)
    host.spend(1 + len(as_text(template)) // 32)
    return _TEMPLATE.sub(expression, as_text(template))
