"""The last step of parsing: turn the syntax tree of a skeleton into the IR."""

from collections.abc import Callable, Iterable

from permgate.limits import PIPELINE_STAGES
from permgate.results import Doubt
from permgate.syntax import nodes
from permgate.syntax.nodes import Block, Node, Problem
from permgate.syntax.reader import Reader
from permgate.syntax.skeleton import Skeleton, SyntaxNode
from permgate.values import TOKEN

_UNSUPPORTED = "this syntax is not supported"
# A condition that may be true or false.
_UNKNOWN_CONDITION = nodes.ArithmeticCommand(nodes.Word((0, 0), TOKEN))
# The lengths of `x` and `[[ x ]]`, which stand for these in a skeleton.
_LEAF_LENGTHS: dict[type, int] = {nodes.Simple: 1, nodes.Conditional: 7, nodes.ArithmeticCommand: 7}
# A simple command already holds its redirects, and a function's belong to its body.
_ENDS_WITH_REDIRECTS = frozenset({"command", "function_definition"})


class Lowering:
    def __init__(self, skeleton: Skeleton, reader: Reader) -> None:
        self.skeleton, self.meanings = skeleton, skeleton.meanings
        self.reader = reader
        self.problems = reader.state.script.problems

    def program(self, root: SyntaxNode) -> Node:
        if root.has_error and not self.problems:
            self._report(next((child for child in root.children if child.has_error), root), _UNSUPPORTED)
        return self._statements(root.children) if root.kind == "program" else self._salvage(root)

    def _report(self, node: SyntaxNode, cause: str) -> None:
        spans = self.skeleton.spans
        start, end = spans[max(offset for offset in spans if offset <= node.start)]
        self.problems.append(Problem(self.reader.span(start, end), cause))

    def _salvage(self, node: SyntaxNode, cause: str = _UNSUPPORTED) -> Node:
        """Keep the commands of a part that wasn't understood, as if they ran one after another."""
        if not self.problems:
            self._report(node, cause)
        meanings = map(self.meanings.get, range(node.start, node.end))
        return Block([found for found in meanings if isinstance(found, nodes.Simple | nodes.Conditional)])

    def _statements(self, children: Iterable[SyntaxNode]) -> Node:
        statements: list[Node] = []
        for child in children:
            if child.has_error:
                statements.append(self._salvage(child))
            elif child.is_named:
                statements.append(self._statement(child))
            elif statements and child.kind == "&":
                statements[-1] = nodes.Background(statements[-1])
        return statements[0] if len(statements) == 1 else Block(statements)

    def _statement(self, statement: SyntaxNode) -> Node:
        """Group a chain as bash does. The skeleton spells each operator `&&`, but `|` binds tighter."""
        chain: list[tuple[str, Node]] = []
        stages: list[Node] = []
        joiner, start = "", statement.start
        for node in statement.children if statement.kind == "list" else [statement]:
            if node.kind != "&&":
                stages.append(self._command(node))
            elif (operator := self.meanings[node.start]) in ("&&", "||"):
                chain.append((joiner, self._pipeline(stages, start)))
                stages, joiner, start = [], operator, node.end + 1
        last = self._pipeline(stages, start)
        return nodes.AndOr(chain[0][1], [*chain[1:], (joiner, last)]) if chain else last

    def _pipeline(self, stages: list[Node], start: int) -> Node:
        if len(stages) > PIPELINE_STAGES.most:
            span = self.reader.span(*self.skeleton.spans[start])
            self.problems.append(Problem(span, PIPELINE_STAGES.reason(), Doubt.LIMIT))
            del stages[PIPELINE_STAGES.most :]
        pipeline = stages[0] if len(stages) == 1 else nodes.Pipeline(stages)
        return nodes.Negation(pipeline) if start in self.skeleton.negations else pipeline

    def _command(self, node: SyntaxNode) -> Node:
        skeleton, kind = self.skeleton, node.kind
        handler = HANDLERS.get(kind)
        if handler is None:
            return self._salvage(node, f"the grammar gave a `{kind}`, which has no handler")
        command = handler(self, node)
        if kind not in _ENDS_WITH_REDIRECTS and (redirects := skeleton.redirects.get(node.end)):
            command = nodes.Redirected(command, redirects)
        if node.start in skeleton.forks and kind != "command":
            command = nodes.If([(_UNKNOWN_CONDITION, nodes.Subshell(command))], command)
        if node.start in skeleton.coprocesses:
            return nodes.Background(command)
        return command

    def _leaf(self, node: SyntaxNode) -> Node:
        leaf = self.meanings[node.start]
        if isinstance(leaf, Node) and node.end - node.start == _LEAF_LENGTHS.get(type(leaf)):
            return leaf
        return self._salvage(node)  # the grammar joined things that bash keeps apart

    def _group(self, node: SyntaxNode) -> Node:
        return Block([self._statements(node.children)])

    def _subshell(self, node: SyntaxNode) -> Node:
        return nodes.Subshell(self._statements(node.children))

    def _if(self, node: SyntaxNode) -> Node:
        own = [child for child in node.children if child.kind not in CLAUSES]
        clauses = [child for child in node.children if child.kind in CLAUSES]
        otherwise = clauses.pop() if clauses and clauses[-1].kind == "else_clause" else None
        branches = []
        for children in (own, *(clause.children for clause in clauses)):
            then = [child.kind for child in children].index("then")
            branches.append((self._statements(children[:then]), self._statements(children[then:])))
        return nodes.If(branches, self._statements(otherwise.children) if otherwise else None)

    def _while(self, node: SyntaxNode) -> Node:
        keyword, *condition, body = node.children
        return nodes.While(
            self._statements(condition), self._statements(body.children), keyword.kind == "until"
        )

    def _for(self, node: SyntaxNode) -> Node:
        name, words = self.meanings[node.start]
        keyword, *_, body = node.children
        return nodes.For(name, words, self._statements(body.children), keyword.kind == "select")

    def _arithmetic_for(self, node: SyntaxNode) -> Node:
        return nodes.ArithmeticFor(self.meanings[node.start], self._statements(node.children[-1].children))

    def _case(self, node: SyntaxNode) -> Node:
        items = []
        for item in node.children:
            if item.kind == "case_item":
                _pattern, *body = item.children
                terminator = self.meanings[body[-1].start] if body[-1].kind == ";;" else ";;"
                items.append(nodes.CaseItem(self.meanings[item.start], self._statements(body), terminator))
        return nodes.Case(self.meanings[node.start], items)

    def _function(self, node: SyntaxNode) -> Node:
        return nodes.Function(self.meanings[node.start], self._command(node.children[-1]))


HANDLERS: dict[str, Callable[[Lowering, SyntaxNode], Node]] = {
    "command": Lowering._leaf,
    "test_command": Lowering._leaf,
    "compound_statement": Lowering._group,
    "subshell": Lowering._subshell,
    "if_statement": Lowering._if,
    "while_statement": Lowering._while,
    "for_statement": Lowering._for,
    "c_style_for_statement": Lowering._arithmetic_for,
    "case_statement": Lowering._case,
    "function_definition": Lowering._function,
}
CLAUSES = frozenset({"elif_clause", "else_clause"})
