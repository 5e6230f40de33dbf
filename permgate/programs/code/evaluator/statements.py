"""Goes through the statements once, and binds the names in them."""

import ast
from collections.abc import Sequence

from permgate.programs.code.evaluator import conditions, containers
from permgate.programs.code.evaluator.calls import Calls
from permgate.programs.code.evaluator.effects import CodeEffects, TooMuchWork
from permgate.programs.code.evaluator.objects import (
    UNSEEN,
    Argument,
    Function,
    FunctionCall,
    Items,
    Namespace,
    String,
    Super,
    Value,
    Values,
    any_element,
    either,
    is_decorated,
    texts,
    union,
    unordered,
)
from permgate.programs.code.evaluator.scopes import Layer
from permgate.programs.code.sources import TOO_LONG, Findings
from permgate.values import Arg

_STAR_MODULES = {
    "pathlib": ("Path", "PurePath"),
    "os": ("path", "remove", "unlink", "rename", "listdir", "mkdir", "makedirs", "chdir", "system"),
    "os.path": ("join", "exists", "expanduser", "abspath", "dirname"),
    "shutil": ("copy", "copy2", "copyfile", "copytree", "move", "rmtree"),
}
_WORK_IN_FULL = 40_000
"""Past this much work, a function's earlier result is reused, to save steps for the rest of the code."""
_EXITS = frozenset({"exit", "quit", "sys.exit", "os._exit", "process.exit", "Deno.exit"})
_REFLECTION = frozenset({"globals", "locals", "vars", "getattr", "eval", "exec", "Fire"})


class _Activation:
    """A function that is under way."""

    def __init__(self, depth: int) -> None:
        self.depth = depth
        """How many layers of names there were when it was called."""
        self.returned: list[Value] = []
        self.yielded: list[Value] = []
        self.outer: dict[str, bool] = {}
        """The names that it shares with its callers, and whether each is `global`."""


class Statements(Calls):
    keeps_locals = False
    """Whether a function's names outlive it. That models closures, if each variable has a unique name."""

    def __init__(self, effects: CodeEffects, argv: list[str]) -> None:
        super().__init__(effects, argv)
        self._uncalled: dict[Function, list[Argument]] = {}
        self._running: dict[Function, _Activation] = {}
        self._results: dict[tuple[object, ...], Values] = {}
        self._is_cut_short = False

    def run(self, statements: Sequence[ast.stmt], code: Arg) -> Findings:
        try:
            self._block(statements)
            self.open_branches += 1
            while waiting := list(filter(self._may_be_called, self._uncalled)):
                self.effects.spend(len(self._uncalled))
                for function in reversed(waiting):
                    if function in self._uncalled:
                        self._follow(function, FunctionCall("", self._uncalled[function], {}), None)
        except (RecursionError, TooMuchWork):
            self._is_cut_short = True
        self.effects.host.spend(self.effects.work // 2)
        if self._is_cut_short:
            self.effects.host.doubt(code, TOO_LONG)
        return Findings(self.effects.paths, None if self._is_cut_short else self.effects.output())

    def _may_be_called(self, function: Function) -> bool:
        """Say whether a library may call it, in some way that isn't followed."""
        if isinstance(function, ast.Lambda) or function.decorator_list or function.name in self.mentioned:
            return True
        # As in `globals()["do_" + verb]`.
        is_spelled = not self.spelled.isdisjoint((function.name, function.name.split("_", 1)[-1]))
        return function.name.startswith("__") or (is_spelled and not _REFLECTION.isdisjoint(self.mentioned))

    def bind(self, target: ast.expr, values: Values) -> None:
        if isinstance(target, ast.Name):
            self.scopes.assign(target.id, values)
        elif isinstance(target, ast.Tuple | ast.List):
            self._unpack(target.elts, values)
        elif isinstance(target, ast.Starred):
            self.bind(target.value, values)
        elif isinstance(target, ast.Attribute):
            owners = self.evaluate(target.value)
            for key in [(owner, target.attr) for owner in owners if isinstance(owner, Namespace)]:
                self.effects.spend(len(values))
                self.scopes.assign(key, either(self.scopes.look_up(key) + values) if owners[1:] else values)
            self._store(owners, Argument((String(target.attr),), target), values)
        elif isinstance(target, ast.Subscript):
            # `evaluate` charges for every element, which is too much for a script that fills a dictionary.
            owner = target.value
            owners = self.scopes.look_up(owner.id) if isinstance(owner, ast.Name) else self.evaluate(owner)
            self._store(owners, Argument(self.evaluate(target.slice), target.slice), values)

    def _unpack(self, targets: list[ast.expr], values: Values) -> None:
        count = len(targets)
        star = next((index for index, part in enumerate(targets) if isinstance(part, ast.Starred)), None)
        rows = []
        for row in [value.keys or value.elements for value in values if isinstance(value, Items)]:
            self.effects.spend(count + sum(map(len, row)))
            if star is not None and len(row) >= count - 1:
                end = star + len(row) - count + 1
                rows.append([*row[:star], (Items(row[star:end]),), *row[end:]])
            elif len(row) == count:
                rows.append(row)
        self.effects.spend(count)
        for position, part in enumerate(targets):
            self.bind(part, union(row[position] for row in rows))

    def _store(self, owners: Values, index: Argument, values: Values) -> None:
        self.effects.spend(len(owners))
        for container in owners:
            if isinstance(container, Items):
                self.effects.spend(len(values) + len(container.elements) // 64)
                containers.store(container, index, values, is_certain=self.is_certain(owners))
            elif container in ("os.environ", "process.env"):
                self.effects.environment.update(dict.fromkeys(texts(index.values), values))

    def emit(self, values: Values) -> None:
        if self._running:
            next(reversed(self._running.values())).yielded += values

    def enter(self, function: Function, function_call: FunctionCall, parent: Super | None) -> Values:
        if function in self._running:
            return UNSEEN
        key = (
            function,
            *(
                text
                for each in [*function_call.arguments, *function_call.keywords.values()]
                for text in texts(each.values)
            ),
        )
        if self.effects.work > _WORK_IN_FULL and key in self._results:
            self._is_cut_short = True
        else:
            self._results[key] = self._follow(function, function_call, parent)
        return self._results[key]

    def _follow(self, function: Function, function_call: FunctionCall, parent: Super | None) -> Values:
        self._uncalled.pop(function, None)
        frame = _Activation(len(self.scopes.layers))
        self.scopes.layers.append(self._parameters(function.args, function_call))
        if parent:
            self.scopes.assign("super", (parent,))
        self._running[function] = frame
        if isinstance(function, ast.Lambda):
            frame.returned += self.evaluate(function.body)
        else:
            self._block(function.body)
        module_depth = next(iter(self._running.values())).depth
        del self._running[function]
        for name, values in self.scopes.leave().items():
            if self.keeps_locals:
                self.scopes.assign(name, values)
            elif name in frame.outer:
                depth = module_depth if frame.outer[name] else self.scopes.depth_of(name)
                self.scopes.assign_outer(name, values, depth)
        if not frame.yielded:
            return either(frame.returned)
        yielded = either(frame.yielded)
        return yielded if is_decorated(function, "contextmanager") else (unordered(yielded),)

    def _parameters(self, signature: ast.arguments, function_call: FunctionCall) -> Layer:
        positional = [parameter.arg for parameter in signature.posonlyargs + signature.args]
        named = [parameter.arg for parameter in signature.kwonlyargs]
        self.effects.spend(1 + len(positional) + len(named))
        names: Layer = dict.fromkeys(positional + named, UNSEEN)
        defaults = zip(reversed(positional), reversed(signature.defaults), strict=False)
        for name, default in [*defaults, *zip(named, signature.kw_defaults, strict=True)]:
            names[name] = self.evaluate(default) if default else UNSEEN
        passed = [argument.values for argument in function_call.arguments]
        names.update(zip(positional, passed, strict=False))
        extra = {name: argument for name, argument in function_call.keywords.items() if name not in names}
        for name, argument in function_call.keywords.items():
            if name not in extra:
                names[name] = argument.values
        if signature.kwarg:
            names[signature.kwarg.arg] = (containers.dictionary(containers.named(extra)),)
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
            case ast.If():
                if (truth := conditions.truth(self.evaluate(node.test))) is not None:
                    return self._block(node.body if truth else node.orelse)
                self._branches(node.body, node.orelse)
            case ast.For() | ast.AsyncFor():
                self.bind(node.target, any_element(self.evaluate(node.iter)))
                self._branches(node.body, [])
                self._block(node.orelse)
            case ast.While():
                self.evaluate(node.test)
                self._branches(node.body, [], may_climb=True)
                self._block(node.orelse)
            case ast.With() | ast.AsyncWith():
                self._with(node)
            case ast.Try() | ast.TryStar():
                self._branches(node.body + node.orelse, *(handler.body for handler in node.handlers))
                self._block(node.finalbody)
            case ast.Match():
                self.evaluate(node.subject)
                self._branches(*(case.body for case in node.cases), [])
            case _:
                self._binding(node)
        return False

    def _binding(self, node: ast.stmt) -> None:
        """Follow a statement that binds a name or a result. Of any other, evaluate the parts."""
        match node:
            case ast.Assign():
                values = self.evaluate(node.value)
                for target in node.targets:
                    self.bind(target, values)
            case ast.AnnAssign(value=ast.expr() as value):
                self.bind(node.target, self.evaluate(value))
            case ast.AugAssign():
                self.bind(node.target, self.evaluate(ast.BinOp(node.target, node.op, node.value)))
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.scopes.assign(node.name, (node,))
                self._uncalled[node] = []
            case ast.ClassDef():
                self._class(node)
            case ast.Global() | ast.Nonlocal() if self._running:
                self.effects.spend(len(node.names))
                outer = next(reversed(self._running.values())).outer
                outer.update(dict.fromkeys(node.names, isinstance(node, ast.Global)))
            case ast.Return(value=ast.expr() as value) if self._running:
                next(reversed(self._running.values())).returned.extend(self.evaluate(value))
            case _:
                self.evaluate_parts(node)

    def _class(self, node: ast.ClassDef) -> None:
        bases = [
            value for base in node.bases for value in self.evaluate(base) if isinstance(value, Namespace)
        ]
        kind = Namespace(bases, is_class=True)
        self.effects.spend(sum(len(base.lineage) + len(base.fields) for base in bases))
        annotated = [part.target for part in node.body if isinstance(part, ast.AnnAssign)]
        inherited = [name for base in reversed(bases) for name in base.fields]
        kind.fields = list(
            dict.fromkeys(inherited + [each.id for each in annotated if isinstance(each, ast.Name)])
        )
        self.scopes.layers.append({})
        self._block(node.body)
        for name, values in self.scopes.leave().items():
            self.scopes.assign((kind, name), values)
        self.scopes.assign(node.name, (kind,))
        # A method that is never seen to be called still has the attributes of its class.
        receiver = Argument((Namespace([kind]),), ast.copy_location(ast.Name(node.name), node))
        for part in node.body:
            if (
                isinstance(part, Function)
                and part in self._uncalled
                and not is_decorated(part, "staticmethod")
            ):
                self._uncalled[part] = [receiver]
                if len(bases) < len(node.bases):  # A class of the library may call it.
                    self.mentioned.add(getattr(part, "name", ""))

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        names = self.scopes.layers[-1]
        self.effects.spend(len(node.names))
        for alias in node.names:
            if isinstance(node, ast.Import):
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                names[alias.asname or module] = (module,)
                continue
            module = node.module or ""
            for name in _STAR_MODULES.get(module, ()) if alias.name == "*" else [alias.name]:
                names[alias.asname or name] = self.library_attribute(module, name)

    def _with(self, node: ast.With | ast.AsyncWith) -> None:
        before = self.effects.directories
        managers: list[tuple[Namespace, ast.expr]] = []
        for item in node.items:
            source, entered = item.context_expr, list[Value]()
            for value in self.evaluate(source):
                if isinstance(value, Namespace):
                    managers.append((value, source))
                    entered += self.call_each(self.member(value, "__enter__", source), [], {}, source)
                else:
                    entered.append(value)
            if item.optional_vars:
                self.bind(item.optional_vars, either(entered))
        is_moved = self.effects.directories is not before  # by `contextlib.chdir`
        self._block(node.body)
        for manager, source in reversed(managers):
            self.call_each(self.member(manager, "__exit__", source), [], {}, source)
        if is_moved:
            self.effects.directories = before

    def _branches(self, *branches: Sequence[ast.stmt], may_climb: bool = False) -> None:
        """Follow each from the same state. Afterwards a name may be what any of them left."""
        before = self.effects.directories
        directories: list[Value] = []
        outcomes = []
        self.open_branches += 1
        for branch in branches:
            self.effects.directories = before
            self.scopes.layers.append({})
            self._block(branch)
            outcomes.append(self.scopes.layers.pop())
            directories += self.effects.directories
        self.open_branches -= 1
        self.effects.directories = either(directories)
        if may_climb:
            self.scopes.forget_climbs(outcomes[0])
        self.scopes.merge(outcomes)
