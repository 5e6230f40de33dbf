"""Python: follows literal paths, and the names bound to them, into the functions that use them."""

import ast
import posixpath
import re
import threading
import warnings
from functools import partial

from permgate.programs.code import literals, python_library
from permgate.programs.code.evaluator import containers
from permgate.programs.code.evaluator.effects import CodeEffects
from permgate.programs.code.evaluator.expressions import LETTERS_FOR_HOLES
from permgate.programs.code.evaluator.objects import (
    UNSEEN,
    FunctionCall,
    String,
    Value,
    Values,
    union,
    unordered,
)
from permgate.programs.code.evaluator.statements import Statements
from permgate.programs.code.sources import Findings
from permgate.programs.host import Host
from permgate.values import ANY, HOLES, Arg

_FILE_NAME = "<permgate inline code>"
_parsing = threading.Lock()
"""Python 3.11 keeps the parser's depth in state that threads share."""


def follow_python(code: Arg, argv: list[str], host: Host, *, is_file: bool = False) -> Findings:
    """Tell `host` what the code does to files. A file's own name is the first of `argv`."""
    host.spend_on_reading(code, sum(map(code.value.count, "\n,;=.")) + 4 * sum(map(code.value.count, "([")))
    source = code.value.translate(str.maketrans(HOLES, LETTERS_FOR_HOLES))
    if (module := _parse(source)) is None:
        literals.follow("python", code, host)
        return Findings()
    line_starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", source))]
    evaluator = _Python(CodeEffects(code, host, partial(_span, source, line_starts)), argv)
    if is_file and ANY not in (file := evaluator.effects.absolute(argv[0])[0]):
        evaluator.names["__file__"] = (String(file),)
    return evaluator.run(module.body, code)


def _parse(source: str) -> ast.Module | None:
    with _parsing:
        warnings.filterwarnings("ignore", module=_FILE_NAME)
        try:
            return ast.parse(source, _FILE_NAME)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def _span(source: str, line_starts: list[int], node: ast.expr) -> tuple[int, int]:
    def offset(line: int, column: int) -> int:
        start = line_starts[min(line, len(line_starts)) - 1]
        # `ast` counts columns in bytes.
        return start + len(source[start : start + column].encode()[:column].decode(errors="ignore"))

    start = offset(node.lineno, node.col_offset)
    return start, max(start, offset(node.end_lineno or node.lineno, node.end_col_offset or 0))


class _Python(Statements):
    def library_attribute(self, value: Value, name: str) -> Values:
        if isinstance(value, str):
            dotted = f"{value}.{name}".removeprefix("builtins.").replace("posixpath.", "os.path.")
            return (self.argv,) if dotted == "sys.argv" else python_library.constant(dotted, self.effects)
        if isinstance(value, String) and value.is_path and name == "parent":
            return (String(python_library.parent(value.value), is_path=True),)
        if isinstance(value, String) and value.is_path and name == "name":
            return (String(posixpath.basename(value.value)),)
        return (value,) if name == "value" else UNSEEN  # As in an enum.

    def subscript(self, node: ast.Subscript) -> Values:
        """Follow `path.parents[2]`. A loop over `parents` is a search upwards, and is out of sight."""
        match node:
            case ast.Subscript(ast.Attribute(path, "parents"), ast.Constant(int(level))) if level < 32:
                for _ in range(level + 1):
                    path = ast.Attribute(path, "parent")
                return self.evaluate(path)
        return super().subscript(node)

    def library_call(self, function_call: FunctionCall, node: ast.expr) -> Values:
        match function_call.name, function_call.positional():
            case "print", [values] if not function_call.keywords:
                return self.print(values)
            case "map" | "filter" as name, [functions, *lists]:
                elements = list(map(containers.any_element, lists))
                results = self.call_each(functions, elements, node)
                return unordered(results if name == "map" else union(elements))
            case name, [_, *_] if name.startswith("pathlib.Path."):
                function_call = function_call._replace(name=name.removeprefix("pathlib."))
        return python_library.invoke(function_call, self.effects)
