"""Python: follows literal paths, and the names bound to them, into the file functions."""

import ast
import posixpath
import re
import threading
import warnings
from functools import partial

from permgate.programs.code import literals, python_library
from permgate.programs.code.evaluator import containers
from permgate.programs.code.evaluator.effects import CodeEffects
from permgate.programs.code.evaluator.objects import (
    AS_LETTERS,
    UNSEEN,
    Argument,
    FunctionCall,
    Items,
    Namespace,
    Partial,
    String,
    Value,
    Values,
    any_element,
    either,
    texts,
    unordered,
)
from permgate.programs.code.evaluator.statements import Statements
from permgate.programs.code.sources import Findings
from permgate.programs.host import Host
from permgate.values import ANY, Arg

_FILE_NAME = "<permgate inline code>"
_parsing = threading.Lock()
"""Python 3.11 keeps the parser's depth in state that threads share."""

# An executor or a pool is an object of unknown type, which counts as a `str`.
_MAPS = ("map", "str.map", "str.imap", "str.imap_unordered")
_FORWARDERS = ("str.submit", "asyncio.to_thread", "atexit.register")
_WORKERS = ("threading.Thread", "multiprocessing.Process")
_NAMESPACES = ("types.SimpleNamespace", "argparse.Namespace")


def follow_python(code: Arg, argv: list[str], host: Host, *, is_file: bool = False) -> Findings:
    """Tell `host` what the code does to files. A file's own name is the first of `argv`."""
    host.spend(sum(map(code.value.count, "\n,;=.")) + 4 * sum(map(code.value.count, "([")))
    source = code.value.translate(AS_LETTERS)
    if (module := _parse(source)) is None:
        literals.follow("python", code, host)
        return Findings()
    line_starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", source))]
    evaluator = _Python(CodeEffects(code, host, partial(_span, source, line_starts)), argv)
    if is_file and ANY not in (file := evaluator.effects.absolute(argv[0])[0]):
        evaluator.scopes.assign("__file__", (String(file),))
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
        return UNSEEN

    def subscript(self, node: ast.Subscript) -> Values:
        """Follow `path.parents[2]`. A loop over `parents` is a search upwards, and is out of sight."""
        match node:
            case ast.Subscript(ast.Attribute(path, "parents"), ast.Constant(int(level))) if level < 32:
                for _ in range(level + 1):
                    path = ast.Attribute(path, "parent")
                return self.evaluate(path)
        return super().subscript(node)

    def container_method(
        self, container: Items, function_call: FunctionCall, node: ast.expr, *, is_certain: bool
    ) -> Values:
        return containers.method(container, function_call, is_certain=is_certain)

    def library_call(self, function_call: FunctionCall, node: ast.expr) -> Values:
        if function_call.name.startswith("pathlib.Path.") and function_call.arguments:
            function_call = function_call._replace(name=function_call.name.removeprefix("pathlib."))
        name, arguments, keywords = function_call
        own = arguments[1:] if name.startswith("str.") else arguments
        if name in ("__import__", "importlib.import_module"):
            return either(
                each.partition(".")[0] if name == "__import__" else each
                for each in texts(function_call.values(0))
            )
        if name == "print" and len(arguments) == 1 and not keywords:
            return self.print(arguments[0].values)
        if name in _NAMESPACES:
            return (self.instance(Namespace([], is_class=True), [], keywords, node),)
        return (
            self._with_callback(function_call, own, node)
            or containers.built(function_call)
            or python_library.invoke(function_call, self.effects)
        )

    def _with_callback(
        self, function_call: FunctionCall, arguments: list[Argument], node: ast.expr
    ) -> Values:
        """Follow the function that a library function is passed to call. Give the result, if it is known."""
        name, _, keywords = function_call
        first, rest = arguments[0].values if arguments else (), arguments[1:]
        if name in _MAPS and rest:
            return self.map(first, rest, node)
        if name == "filter" and rest:
            self.map(first, rest, node)
            return (unordered(any_element(rest[0].values)),)
        if name in _FORWARDERS:
            self.call_each(first, rest, keywords, node)
        elif name in _WORKERS and "target" in keywords:
            passed = (
                containers.in_order(function_call.values(3, "args")).elements if "args" in keywords else []
            )
            self.call_each(keywords["target"].values, [Argument(each, node) for each in passed], {}, node)
        elif name == "functools.partial":
            return (Partial(first, rest, keywords),)
        return ()
