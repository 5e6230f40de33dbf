"""Goes through the statements once, and binds the names in them."""

import ast
from collections.abc import Sequence

from permgate.programs.code.evaluator import conditions, containers
from permgate.programs.code.evaluator.containers import any_element
from permgate.programs.code.evaluator.effects import CodeEffects, TooMuchWork
from permgate.programs.code.evaluator.expressions import Expressions, is_decorated
from permgate.programs.code.evaluator.objects import (
    UNSEEN,
    Argument,
    Dictionary,
    Function,
    FunctionCall,
    Items,
    Values,
    either,
    of_texts,
    texts,
    union,
    weight,
)
from permgate.programs.code.evaluator.scopes import Layer
from permgate.programs.code.sources import TOO_LONG, Findings
from permgate.values import Arg

_STAR_MODULES = {
    "pathlib": "Path PurePath",
    "os": "path remove unlink rename listdir mkdir makedirs chdir system",
    "os.path": "join exists expanduser abspath dirname",
    "shutil": "copy copy2 copyfile copytree move rmtree",
}
_SMALL_PROGRAM = 4_000
"""Past this much work, a method that is called in just the same way isn't followed again."""
_WORK_IN_FULL = 40_000
"""Past this much work, a function's earlier result is reused, to save steps for the rest of the code."""
_EXITS = {"exit", "quit", "sys.exit", "os._exit", "process.exit", "Deno.exit"}
_REFLECTION = {"globals", "locals", "getattr", "eval", "exec", "Fire"}
"""With one of these, the code may call a function without naming it."""


class Statements(Expressions):
    keeps_locals = False
    """Whether a function's names outlive it. That models closures, if each variable has a unique name."""

    def __init__(self, effects: CodeEffects, argv: list[str]) -> None:
        super().__init__(effects, argv)
        self._running: set[Function] = set()
        self._shared: set[str] = set()
        """The names that the function under way declares `global` or `nonlocal`."""
        self._classes: dict[Function, Dictionary] = {}
        """What `self` is in each method."""
        self._results: dict[tuple[object, ...], Values] = {}
        self._method_calls: set[tuple[object, ...]] = set()
        self._is_cut_short = False

    def run(self, statements: Sequence[ast.stmt], code: Arg) -> Findings:
        try:
            self._block(statements)
            self.open_branches += 1
            while waiting := list(filter(self._may_be_called, self.uncalled)):
                self.effects.spend(len(self.uncalled))
                for function in filter(self.uncalled.__contains__, reversed(waiting)):
                    self._follow(function, FunctionCall("", [], {}))
        except (RecursionError, TooMuchWork):
            self._is_cut_short = True
        self.effects.host.spend(self.effects.work // 2)
        if self._is_cut_short:
            self.effects.host.doubt(code, TOO_LONG)
        return Findings(self.effects.paths, None if self._is_cut_short else self.effects.output())

    def _may_be_called(self, function: Function) -> bool:
        """Say whether a library may call it, in some way that isn't followed."""
        if isinstance(function, ast.Lambda) or function.decorator_list or function.name.startswith("__"):
            return True
        return not self.mentioned.isdisjoint([function.name, *_REFLECTION])

    def bind(self, target: ast.expr, values: Values) -> None:
        self.effects.spend(len(values))
        match target:
            case ast.Name(name):
                self.names[name] = values
            case ast.Tuple(parts) | ast.List(parts):
                self._unpack(parts, values)
            case ast.Attribute(owner, name):
                self._store(owner, of_texts([name]), values)
            case ast.Subscript(owner, index):
                self._store(owner, self.evaluate(index), values)

    def _unpack(self, targets: list[ast.expr], values: Values) -> None:
        rows = [value for value in values if isinstance(value, Items)]
        shift = 0
        for position, part in enumerate(targets):
            index: ast.expr = ast.Constant(position + shift)
            if isinstance(part, ast.Starred):  # What comes after it is counted from the end.
                part, index, shift = part.value, ast.Slice(index, None, None), -len(targets)
            self.effects.spend(len(rows))
            self.bind(part, union(containers.element(row, index) for row in rows))

    def _store(self, node: ast.expr, keys: Values, values: Values) -> None:
        owners = self.owners(node)
        self.effects.spend(len(owners) * len(keys) * len(values))
        for owner in owners:
            if isinstance(owner, Dictionary):
                # In a function, the owner may be a class, which stands for many instances.
                owner.put(keys, values, replaces=not (owners[1:] or self.open_branches or self._running))
            elif isinstance(owner, Items):
                self.effects.spend(weight(owner))
                owner.elements, owner.is_argv = [union([*owner.elements, values])], False
            elif owner in ("os.environ", "process.env"):
                self.effects.environment.update(dict.fromkeys(texts(keys), values))
            if isinstance(owner, str):  # Setting `sys.path`, say, hands the value to unknown code.
                self.unknown_functions.record(
                    FunctionCall(owner, [], {texts(keys)[0]: Argument(values, node)})
                )

    def enter(self, function: Function, function_call: FunctionCall) -> Values:
        if function in self._running:
            return UNSEEN
        values = function_call.all_values()
        key = (function, *texts(values))
        if self.effects.work > _WORK_IN_FULL and key in self._results:
            self._is_cut_short = True
        elif not self._is_repeated(function, values):
            self._results[key] = self._follow(function, function_call)
        return self._results.get(key, UNSEEN)

    def _is_repeated(self, function: Function, values: Values) -> bool:
        """Say whether it is a method that has had these arguments since its object last grew."""
        if self.effects.work < _SMALL_PROGRAM or function not in self._classes:
            return False
        sizes = map(weight, values)
        state = (function, self._classes[function].size, *self.effects.directories, *values, *sizes)
        is_repeated = state in self._method_calls
        self._method_calls.add(state)
        return is_repeated

    def _follow(self, function: Function, function_call: FunctionCall) -> Values:
        self.uncalled.pop(function, None)
        callers = self.returned, self._shared
        self.returned, self._shared = [], set()
        layer = self.names.enter(self._parameters(function, function_call))
        self._running.add(function)
        self._block([ast.Return(function.body)] if isinstance(function, ast.Lambda) else function.body)
        self._running.remove(function)
        self.names.leave()
        if self.keeps_locals:
            self.effects.spend(len(layer))
            self.names.update(layer)
        for name in self._shared.intersection(layer):
            self.names.share(name, layer[name])
        results = either(self.returned)
        self.returned, self._shared = callers
        return results

    def _parameters(self, function: Function, function_call: FunctionCall) -> Layer:
        signature, passed = function.args, function_call.positional()
        if function in self._classes:
            passed.insert(0, (self._classes[function],))
        positional = [parameter.arg for parameter in signature.posonlyargs + signature.args]
        named = [parameter.arg for parameter in signature.kwonlyargs]
        names: Layer = dict.fromkeys(positional + named, UNSEEN)
        self.effects.spend(len(names))
        defaults = zip(reversed(positional), reversed(signature.defaults), strict=False)
        for name, default in [*defaults, *zip(named, signature.kw_defaults, strict=True)]:
            names[name] = self.evaluate(default) if default else UNSEEN
        names.update(zip(positional, passed, strict=False))
        names.update(
            (name, argument.values) for name, argument in function_call.keywords.items() if name in names
        )
        if signature.kwarg:
            names[signature.kwarg.arg] = (Dictionary(containers.named(function_call)),)
        if signature.vararg:
            names[signature.vararg.arg] = (Items(passed[len(positional) :]),)
        return names

    def _block(self, statements: Sequence[ast.stmt]) -> bool:
        """Say whether it is sure to end in a return or an exit."""
        for statement in statements:
            self.effects.spend(1)
            if self._statement(statement) or isinstance(statement, ast.Return | ast.Raise):
                return True
        return False

    def _statement(self, node: ast.stmt) -> bool:
        """Follow one statement. Say whether it is sure to end in a return or an exit."""
        match node:
            case ast.Expr(ast.Call(ast.Name() | ast.Attribute(ast.Name()) as callee)):
                self.evaluate(node.value)
                return _EXITS.issuperset(self.evaluate(callee))
            case ast.If(test, body, other):
                if (truth := conditions.truth(self.evaluate(test))) is not None:
                    return self._block(body if truth else other)
                self._branches(body, other)
            case ast.For(target, source, body, other) | ast.AsyncFor(target, source, body, other):
                self.bind(target, any_element(self.evaluate(source)))
                self._branches(body, [])
                self._block(other)
            case ast.While(test, body, other):
                self.evaluate(test)
                self._branches(body, other, may_climb=True)
            case ast.With() | ast.AsyncWith():
                self._with(node)
            case ast.Try() | ast.TryStar():
                self._branches(node.body + node.orelse, *(handler.body for handler in node.handlers))
                self._block(node.finalbody)
            case ast.Match(subject, cases):
                self.evaluate(subject)
                self._branches(*(case.body for case in cases), [])
            case _:
                self._binding(node)
        return False

    def _binding(self, node: ast.stmt) -> None:
        """Follow a statement that binds a name or a result. Of any other, evaluate the parts."""
        match node:
            case ast.Assign(targets, source):
                values = self.evaluate(source)
                for target in targets:
                    self.bind(target, values)
            case ast.AnnAssign(target, value=default):
                self.bind(target, self.evaluate(default) if default else UNSEEN)
            case ast.AugAssign(target, operator, source):
                self.bind(target, self.evaluate(ast.BinOp(target, operator, source)))
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.evaluate_parts(node)  # Its decorators, which may declare options.
                self.names[node.name] = (node,)
                self.uncalled[node] = None
            case ast.ClassDef():
                self._class(node)
            case ast.Global(names) | ast.Nonlocal(names):
                self._shared.update(names)
            case ast.Return(ast.expr() as source):
                self.returned.extend(self.evaluate(source))
            case _:
                self.evaluate_parts(node)

    def _class(self, node: ast.ClassDef) -> None:
        """Add the members to the dictionary of its first base that the code defines, or to a new one."""
        bases = [value for value in union(map(self.evaluate, node.bases)) if isinstance(value, Dictionary)]
        members = bases[0] if bases else Dictionary()
        layer = self.names.enter({})
        self._block(node.body)
        self.names.leave()
        for keys, values in containers.entries(tuple(bases[1:])):
            members.put(keys, values)
        for name, values in layer.items():
            members.put(of_texts([name]), values)
        for part in node.body:
            if isinstance(part, Function) and not is_decorated(part, "staticmethod"):
                self._classes[part] = members
        if len(bases) < len(node.bases):  # A class of the library may call any method.
            self.mentioned.update(layer)
        self.names[node.name] = (members,)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        self.effects.spend(len(node.names))
        for alias in node.names:
            if isinstance(node, ast.Import):
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                self.names[alias.asname or module] = (module,)
            else:
                module = node.module or ""
                for name in _STAR_MODULES.get(module, "").split() if alias.name == "*" else [alias.name]:
                    self.names[alias.asname or name] = self.library_attribute(module, name)
            self.unknown_functions.note_import(module)

    def _with(self, node: ast.With | ast.AsyncWith) -> None:
        before = self.effects.directories
        for item in node.items:
            self.bind(item.optional_vars or ast.Tuple([]), self.evaluate(item.context_expr))
        is_moved = self.effects.directories is not before  # by `contextlib.chdir`
        self._block(node.body)
        if is_moved:
            self.effects.directories = before

    def _branches(self, *branches: Sequence[ast.stmt], may_climb: bool = False) -> None:
        """Follow each from the same state. Afterwards a name may be what any of them left."""
        effects = self.effects
        before, after, outcomes = effects.directories, {}, []
        self.open_branches += 1
        for branch in branches:
            effects.directories = before
            outcomes.append(self.names.enter({}))
            self._block(branch)
            self.names.leave()
            after.update(effects.directories)
        self.open_branches -= 1
        effects.directories = after
        effects.spend(len(outcomes) * sum(len(values) for layer in outcomes for values in layer.values()))
        if may_climb:
            self.names.forget_climbs(outcomes[0])
        self.names.merge(outcomes)
