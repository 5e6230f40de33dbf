"""JavaScript and TypeScript: follows literal paths, and the names bound to them, into the file functions."""

import ast
import posixpath

from permgate.programs.code import javascript_library
from permgate.programs.code.computed import COMPUTED, is_literal
from permgate.programs.code.evaluator import conditions, containers, strings
from permgate.programs.code.evaluator.effects import CodeEffects
from permgate.programs.code.evaluator.objects import (
    MISSING,
    UNSEEN,
    Argument,
    Function,
    FunctionCall,
    Items,
    String,
    Value,
    Values,
    any_element,
    directory_of,
    either,
    of_texts,
    texts,
    union,
    unordered,
)
from permgate.programs.code.evaluator.statements import Statements
from permgate.programs.code.file_functions import (
    READS,
)
from permgate.programs.code.javascript_library import FILE_URL, canonical
from permgate.programs.code.javascript_translation import DEFAULT, span_of, translate
from permgate.programs.code.sources import TOO_LONG, Findings
from permgate.programs.code.tables import by_name
from permgate.programs.host import Host
from permgate.syntax.javascript import parse_javascript
from permgate.values import ANY, INSTALLED, Arg

# The methods and functions that do what one of Python's does.
_AS_IN_PYTHON = by_name(
    {
        "append": "push",
        "appendleft": "unshift",
        "popleft": "shift",
        "list": "Array.from Set Promise.all",
        "dict": "Map Object.fromEntries",
        "items": "entries",
        "str.strip": "str.trim",
        "str.lower": "str.toLowerCase",
        "str.upper": "str.toUpperCase",
        "str.replace": "str.replaceAll",
    }
)
_TAKE_A_CALLBACK = ("forEach", "map", "flatMap", "filter", "find", "findLast", "some", "every", "findIndex")
_GIVE_THEIR_ARGUMENT = ("util.promisify", "Object.freeze", "Promise.resolve", "structuredClone")
_PRINTERS = ("console.log", "process.stdout.write")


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
    host.spend(program.size if program else len(code.value))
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
        self._directory = directory_of(path)
        self._constants = {
            **dict.fromkeys(("__filename", "import.meta.filename", "import.meta.path"), path),
            **dict.fromkeys(("__dirname", "import.meta.dirname", "import.meta.dir"), self._directory),
            "import.meta.url": FILE_URL + path,
            "process.execPath": f"{INSTALLED}/bin/node",
            "path.sep": "/",
        }
        for name in ("__filename", "__dirname"):
            self.scopes.assign(name, (String(self._constants[name]),))
        self._first_argument = 2 if file else 1

    def library_attribute(self, value: Value, name: str) -> Values:
        if isinstance(value, Items):
            if value.keys is None:
                return containers.length((value,)) if name == "length" else UNSEEN
            return either(javascript_library.member((value,), name))
        if isinstance(value, String):
            return (String(value.value),) if value.is_path and name == "pathname" else UNSEEN
        if not isinstance(value, str):
            return UNSEEN
        dotted = javascript_library.qualified(value, name)
        if value == "process.env" and name != "get":
            return (self.effects.variable(name),)
        if dotted == "os.userInfo.homedir":
            return (self.effects.variable("HOME"),)
        if dotted in ("process.argv", "fs.args"):
            own = self.argv.elements[self._first_argument :]
            return (self.argv if dotted == "process.argv" else Items(own, is_argv=self.argv.is_argv),)
        return (String(self._constants[dotted]) if dotted in self._constants else dotted,)

    def library_call(self, function_call: FunctionCall, node: ast.expr) -> Values:
        name = canonical(function_call.name)
        first, second = function_call.values(0), function_call.values(1)
        if name in ("require", "<import>") and function_call.arguments:
            return self._modules(function_call.arguments[0])
        if name in ("require.resolve", "import.meta.resolve"):
            return of_texts(
                javascript_library.module_file(each, self._directory, self.effects) for each in texts(first)
            )
        if name == DEFAULT:
            return first if UNSEEN[0] not in first and MISSING not in first else either(first + second)
        if name in _PRINTERS and first and not second:
            return self.print(first)
        if name in _GIVE_THEIR_ARGUMENT:
            return either(first)
        return self._member_call(function_call._replace(name=name), node)

    def _member_call(self, function_call: FunctionCall, node: ast.expr) -> Values:
        """Follow a function that is known by its own name, whatever object it belongs to."""
        owner, _, function = function_call.name.rpartition(".")
        first = function_call.values(0)
        if function in ("bind", "call") and owner != "str":
            return (
                (owner,)
                if function == "bind"
                else self.call_each((owner,), function_call.arguments[1:], {}, node)
            )
        if function == "createRequire":
            return ("require",)
        if function == "__getitem__":
            return union(self.library_attribute(owner, key) for key in texts(first))
        if function == "then" and function_call.arguments:
            subject = Argument(first if owner in ("str", "Path") else (owner,), node)
            return self._call_back(function_call.arguments[owner in ("str", "Path") :][:1], [subject], node)
        if owner == "Object" and function in ("keys", "values", "entries", "assign"):
            return self._of_object(function, function_call)
        self._call_back(function_call.arguments, [], node)
        in_python = function_call._replace(name=_AS_IN_PYTHON.get(function_call.name, ""))
        if in_python.name in ("list", "dict"):
            return containers.built(in_python)
        if owner == "str" and (results := self._of_string(function, in_python, first)):
            return results
        return javascript_library.invoke(function_call, self.effects)

    def _modules(self, names: Argument) -> Values:
        """A module that is named by its path is read, but what it does isn't followed."""
        files = [
            name.removeprefix(FILE_URL)
            for name in texts(names.values)
            if name.startswith((".", "/", FILE_URL))
        ]
        found = [posixpath.join(self._directory, file.partition(COMPUTED)[0]) for file in files]
        self.effects.touch(of_texts(found), names.node, READS)
        return UNSEEN if files else either(name for name in texts(names.values) if is_literal(name))

    def _call_back(self, callbacks: list[Argument], arguments: list[Argument], node: ast.expr) -> Values:
        functions = tuple(
            each for argument in callbacks for each in argument.values if isinstance(each, Function)
        )
        self.open_branches += 1
        results = self.call_each(functions, arguments, {}, node)
        self.open_branches -= 1
        return results

    def _of_object(self, function: str, function_call: FunctionCall) -> Values:
        sources = function_call.arguments if function == "assign" else function_call.arguments[:1]
        pairs = self.entries(tuple(value for source in sources for value in source.values))
        whole = containers.dictionary(pairs)
        method = FunctionCall(_AS_IN_PYTHON.get(function, function), [], {})
        return (whole,) if function == "assign" else containers.method(whole, method, is_certain=True)

    def _of_string(self, function: str, function_call: FunctionCall, subject: Values) -> Values:
        rest = function_call.arguments[1:]
        if function == "concat":
            return strings.joined([""], Items([argument.values for argument in function_call.arguments]))
        if function in ("slice", "substring"):
            return of_texts(strings.sliced(text, _slice(rest)) for text in texts(subject))
        if function == "repeat" and rest:
            return of_texts(
                strings.repeated(text, containers.integer(rest[0].node)) for text in texts(subject)
            )
        if function == "replace" and len(rest) == 2:
            return of_texts(
                _replaced(text, rest[0].values[0], texts(rest[1].values)[0]) for text in texts(subject)
            )
        if function == "split":
            return strings.method(FunctionCall("str.split", function_call.arguments[:2], {}), subject)
        return strings.method(function_call, subject) if function_call.name else ()

    def container_method(
        self, container: Items, function_call: FunctionCall, node: ast.expr, *, is_certain: bool
    ) -> Values:
        name, arguments, whole = function_call.name, function_call.arguments, (container,)
        if functions := javascript_library.member(whole, name) if container.keys else ():
            return self.call_each(functions, arguments, {}, node)
        if name == "set" and len(arguments) == 2:
            containers.store(container, arguments[0], arguments[1].values, is_certain=is_certain)
            return whole
        if name in _TAKE_A_CALLBACK and arguments:
            return self._over_elements(container, name, arguments[0], node)
        if name in ("includes", "has"):
            return conditions.answer(conditions.contains(whole, function_call.values(0)))
        if name in ("slice", "at") and container.keys is None:
            index = _slice(arguments) if name == "slice" or not arguments else arguments[0].node
            return containers.element(container, Argument(UNSEEN, index))
        if name == "join" and container.elements:
            return strings.joined(texts(function_call.values(0)) or [","], container)
        if name in ("concat", "flat"):
            return _flattened(
                container.elements if name == "flat" else [whole, *(each.values for each in arguments)]
            )
        return self._as_in_python(container, function_call, node, is_certain=is_certain)

    def _as_in_python(
        self, container: Items, function_call: FunctionCall, node: ast.expr, *, is_certain: bool
    ) -> Values:
        name, arguments, _ = function_call
        self._call_back(arguments if name not in ("push", "add") else [], [], node)
        in_python = function_call._replace(name=_AS_IN_PYTHON.get(name, name))
        calls = (
            [in_python._replace(arguments=[each]) for each in arguments] if name == "push" else [in_python]
        )
        results = union(containers.method(container, each, is_certain=is_certain) for each in calls)
        return (container,) if name in ("sort", "reverse") else results

    def _over_elements(self, container: Items, name: str, callback: Argument, node: ast.expr) -> Values:
        elements = union(container.elements)
        self.open_branches += 1
        results = self.call_each(callback.values, [Argument(elements, callback.node)], {}, node)
        self.open_branches -= 1
        if name in ("map", "flatMap", "filter"):
            return (unordered({"map": results, "flatMap": any_element(results)}.get(name, elements)),)
        return either(elements + UNSEEN) if name in ("find", "findLast") else UNSEEN


def _flattened(parts: list[Values]) -> Values:
    lists = [containers.in_order(part) if isinstance(part[0], Items) else Items([part]) for part in parts]
    elements = [element for each in lists for element in each.elements]
    return (Items(elements, is_ordered=all(each.is_ordered for each in lists)),)


def _replaced(text: str, old: Value, new: str) -> str:
    """Do as `replace` does. A regular expression that ends in `$` is taken to change only the last name."""
    if isinstance(old, String) and COMPUTED not in old.value:
        return text.replace(old.value, new, 1)
    if old == "/^~/":
        return new + text[1:] if text.startswith("~") else text
    return (text[: text.rfind("/") + 1] if isinstance(old, str) and old.endswith("$/") else "") + COMPUTED


def _slice(bounds: list[Argument]) -> ast.Slice:
    lower, upper, *_ = [*(bound.node for bound in bounds), None, None]
    return ast.Slice(lower, upper, None)
