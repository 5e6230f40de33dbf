"""`yq`, whose verb and expression may each be left out."""

import re

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.roles import touch_file
from permgate.programs.tool import Tool
from permgate.results import Kind

_VERBS = ("e", "eval", "ea", "eval-all")
_DOCUMENTS = (".yaml", ".yml", ".json", ".toml", ".xml", ".csv", ".tsv", ".properties")


def yq(invocation: Invocation, host: Host) -> None:
    files = invocation.operands
    if files and files[0].value in _VERBS:
        files = files[1:]
    expressions = invocation.all("--expression")
    # The first operand is the expression, unless it looks like a file.
    if files and not expressions and not invocation.has("--from-file") and not _is_document(files[0].value):
        expressions, files = files[:1], files[1:]
    for expression in expressions:
        if "load" in expression.value:
            for found in re.finditer(r'\bload(?:_\w{1,9})?\("([^"]*+)"\)', expression.value):
                host.touch(host.within(expression, *found.span(1), found[1]), Kind.READ)
    in_place = invocation.has("-i", "--inplace", "--in-place")
    for index, file in enumerate(files):
        touch_file(file, Kind.WRITE if in_place and index == 0 else Kind.READ, host)


def _is_document(word: str) -> bool:
    is_path = word.startswith(("/", "./", "../"))
    return is_path or (word.endswith(_DOCUMENTS) and word[0] != "." and " " not in word)


TOOLS = {"yq": Tool(yq)}
