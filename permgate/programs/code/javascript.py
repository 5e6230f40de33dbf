"""JavaScript and TypeScript: follows literal paths, and the names bound to them, into functions."""

import ast
import posixpath

from permgate.programs.code import javascript_library
from permgate.programs.code.computed import COMPUTED, is_literal
from permgate.programs.code.evaluator import conditions, containers, strings
from permgate.programs.code.evaluator.containers import any_element
from permgate.programs.code.evaluator.effects import CodeEffects
from permgate.programs.code.evaluator.objects import (
    MISSING,
    UNSEEN,
    Argument,
    Dictionary,
    FunctionCall,
    Items,
    String,
    Value,
    Values,
    either,
    of_texts,
    texts,
    union,
    unordered,
)
from permgate.programs.code.evaluator.statements import Statements
from permgate.programs.code.file_functions import READS
from permgate.programs.code.javascript_library import FILE_URL, canonical
from permgate.programs.code.javascript_translation import span_of, translate
from permgate.programs.code.sources import TOO_LONG, Findings
from permgate.programs.host import Host
from permgate.syntax.javascript import parse_javascript
from permgate.values import ANY, INSTALLED, Arg

# Python's names for some methods of a string.
_AS_IN_PYTHON = {"trim": "strip", "toLowerCase": "lower", "toUpperCase": "upper", "replaceAll": "replace"}


def follow_javascript(
    code: Arg,
    arguments: list[str],
    host: Host,
    *,
    file: str = "",
    is_typed: bool = False,
    prints: bool = False,
) -> Findings:
    """Tell `host` what the code does to files. If it `prints`, it runs under `node -p`."""
    host.spend(len(code.value) // 64)
    program = parse_javascript(code.value, is_typed=is_typed)
    host.spend_on_reading(code, program.size if program else len(code.value))
    try:
        statements = translate(program, prints=prints) if program else None
    except RecursionError:
        statements = None
    if statements is None:
        host.doubt(code, TOO_LONG)
        return Findings()
    return _JavaScript(CodeEffects(code, host, span_of), arguments, file).run(statements, code)


class _JavaScript(Statements):
    keeps_locals = True

    def __init__(self, effects: CodeEffects, arguments: list[str], file: str) -> None:
        path = effects.host.resolve(file or "[eval]").replace(ANY, COMPUTED)
        super().__init__(effects, ["node", *([path] if file else []), *arguments])
        self._directory = strings.directory_of(path)
        self._constants = {
            **dict.fromkeys(("__filename", "import.meta.filename", "import.meta.path"), path),
            **dict.fromkeys(("__dirname", "import.meta.dirname", "import.meta.dir"), self._directory),
            "import.meta.url": FILE_URL + path,
            "process.execPath": f"{INSTALLED}/bin/node",
            "path.sep": "/",
        }
        for name in ("__filename", "__dirname"):
            self.names[name] = (String(self._constants[name]),)
        self._first_argument = 2 if file else 1

    def library_attribute(self, value: Value, name: str) -> Values:
        if isinstance(value, String) and value.is_path and name == "pathname":
            return (String(value.value),)
        if not isinstance(value, str):
            return containers.length((value,)) if name == "length" else UNSEEN
        if value == "process.env" and name != "get":
            return (self.effects.variable(name),)
        match dotted := javascript_library.qualified(value, name):
            case "os.userInfo().homedir":
                return (self.effects.variable("HOME"),)
            case "process.argv":
                return (self.argv,)
            case "fs.args":
                return (Items(self.argv.elements[self._first_argument :], self.argv.is_argv),)
        return (String(self._constants[dotted]) if dotted in self._constants else dotted,)

    def library_call(self, function_call: FunctionCall, node: ast.expr) -> Values:
        function_call = function_call._replace(name=canonical(function_call.name))
        match function_call.name, function_call.positional():
            case "require" | "<import>", [_, *_]:
                return self._modules(function_call.arguments[0])
            case "require.resolve" | "import.meta.resolve", [names, *_]:
                return of_texts(
                    javascript_library.module_file(each, self._directory, self.effects)
                    for each in texts(names)
                )
            case "<default>", [values, default]:
                return either(values + default) if UNSEEN[0] in values or MISSING in values else values
            case "console.log" | "process.stdout.write", [values]:
                return self.print(values)
            case "util.promisify" | "Object.freeze" | "Promise.resolve" | "structuredClone", [values, *_]:
                return values
            case "Object.keys" | "Object.values" | "Object.entries" | "Object.assign" as name, [values, *_]:
                method = FunctionCall(name.removeprefix("Object."), function_call.arguments[1:], {})
                owners = [each if isinstance(each, Dictionary) else Dictionary() for each in values]
                return union(containers.dictionary_method(owner, method) for owner in owners)
        return self._by_last_name(function_call, node) or javascript_library.invoke(
            function_call, self.effects
        )

    def _by_last_name(self, function_call: FunctionCall, node: ast.expr) -> Values:
        """Follow a method that is the same whatever object it belongs to."""
        owner, _, name = function_call.name.rpartition(".")
        match name, function_call.positional():
            case "createRequire", _:
                return ("require",)
            case "bind", _ if owner != "str":
                return (owner,)
            case "__getitem__", [keys]:
                return union(self.library_attribute(owner, key) for key in texts(keys))
            case "then", [subject, callbacks, *_] if owner in ("str", "Path"):
                return self.call_each(callbacks, [subject], node)
            case "then", [callbacks, *_]:
                return self.call_each(callbacks, [(owner,)], node)
        return _string_method(name, function_call) if owner == "str" else ()

    def _modules(self, names: Argument) -> Values:
        """A module that is named by its path is read, but what it does isn't followed."""
        for name in texts(names.values):
            self.unknown_functions.note_import(name)
            if name.startswith((".", "/", FILE_URL)):
                file = posixpath.join(self._directory, name.removeprefix(FILE_URL).partition(COMPUTED)[0])
                self.effects.touch(of_texts([file]), names.node, READS)
        return either(name for name in texts(names.values) if is_literal(name) and not name.endswith(".json"))

    def list_method(self, container: Items, function_call: FunctionCall, node: ast.expr) -> Values:
        elements, first = union(container.elements), function_call.values(0)
        match name := function_call.name:
            case "includes" | "has":
                return conditions.answer(conditions.contains((container,), first))
            case "slice":
                return containers.element(container, _slice(function_call.arguments))
            case "at":
                return elements
            case "join":
                return strings.joined([*texts(first), ","][0], container.elements)
            case "concat" | "flat":
                parts = container.elements if name == "flat" else [(container,), *function_call.positional()]
                lists = (
                    containers.in_order(part) if isinstance(part[0], Items) else [part] for part in parts
                )
                return (Items([element for each in lists for element in each]),)
            case (
                "forEach"
                | "map"
                | "flatMap"
                | "filter"
                | "find"
                | "findLast"
                | "findIndex"
                | "some"
                | "every"
            ):
                results = self.call_each(
                    first, [elements], function_call.arguments[0].node if first else node
                )
                if name in ("map", "flatMap", "filter"):
                    return unordered({"map": results, "flatMap": any_element(results)}.get(name, elements))
                return either(elements + UNSEEN) if name in ("find", "findLast") else UNSEEN
        return super().list_method(container, function_call, node)


def _string_method(name: str, function_call: FunctionCall) -> Values:
    subjects = texts(function_call.values(0))
    match name, function_call.positional():
        case "concat", parts:
            return strings.joined("", parts)
        case "slice" | "substring", _:
            return of_texts(strings.sliced(text, _slice(function_call.arguments[1:])) for text in subjects)
        case "repeat", _:
            return of_texts(map(strings.with_unknown_end, subjects))
        case "replace", [_, old, new]:
            return of_texts(_replaced(text, old[0], texts(new)[0]) for text in subjects)
    return strings.method(_AS_IN_PYTHON.get(name, name), function_call)


def _replaced(text: str, old: Value, new: str) -> str:
    """Do as `replace` does. A regular expression that ends in `$` is taken to change only the last name."""
    if isinstance(old, String) and COMPUTED not in old.value:
        return text.replace(old.value, new, 1)
    if old == "/^~/":
        return new + text[1:] if text.startswith("~") else text
    return strings.with_unknown_end(text) if isinstance(old, str) and old.endswith("$/") else COMPUTED


def _slice(bounds: list[Argument]) -> ast.Slice:
    lower, upper, *_ = [*(bound.node for bound in bounds), None, None]
    return ast.Slice(lower, upper, None)
