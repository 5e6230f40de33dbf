"""The intermediate representation (IR) that the walk runs over.

Every span counts characters of the outermost command, also in nested code.
"""

from typing import TypeAlias

from permgate.results import Doubt
from permgate.values import Arg

Span: TypeAlias = tuple[int, int]


class Element:
    """Compares and prints by its fields, as a dataclass would. Importing those would slow the hook."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.__getstate__() == self.__getstate__()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.__getstate__()})"


class Part(Element):
    """A stretch of a word."""


class Node(Element):
    """A statement."""


class Word(Element):
    """If nothing in the word expands, `literal` is its value and `parts` may be empty."""

    def __init__(self, span: Span, literal: str | None, parts: tuple[Part, ...] = ()) -> None:
        self.span, self.literal, self.parts = span, literal, parts


class Text(Part):
    def __init__(self, text: str, quoted: bool) -> None:
        self.text, self.quoted = text, quoted


class Parameter(Part):
    """`$name`, or `${<prefix><name>[<subscript>]<operator><operand>/<replacement>}`."""

    def __init__(self, name: str, quoted: bool) -> None:
        self.name, self.quoted = name, quoted
        self.is_braced = False
        self.flags = ""
        """Zsh's flags, before the name: `=`, `~`, `(j:/:)`."""
        self.modifiers: tuple[str, ...] = ()
        """Zsh's modifiers, after the name: `h` for `:h`."""
        self.prefix = self.operator = ""
        self.subscript: Word | None = None
        self.operand: Word | None = None
        self.replacement: Word | None = None


class Substitution(Part):
    def __init__(self, body: Node, quoted: bool) -> None:
        self.body, self.quoted = body, quoted


class ProcessSubstitution(Part):
    """`<( body )` if `reads`, and otherwise `>( body )`."""

    def __init__(self, body: Node, reads: bool) -> None:
        self.body, self.reads = body, reads


class Arithmetic(Part):
    def __init__(self, expression: Word, quoted: bool) -> None:
        self.expression, self.quoted = expression, quoted


class Assignment(Element):
    """`value` is a list for `name=(...)`."""

    def __init__(
        self, span: Span, name: str, subscript: Word | None, appends: bool, value: Word | list[Word]
    ) -> None:
        self.span, self.name, self.subscript, self.appends, self.value = span, name, subscript, appends, value


class Heredoc(Element):
    """`body` is filled in when the scan reaches the line after the operator."""

    def __init__(self, delimiter: str, *, expands: bool, strips_tabs: bool, span: Span) -> None:
        self.delimiter, self.expands, self.strips_tabs = delimiter, expands, strips_tabs
        self.body = Word(span, "")


class Redirect(Element):
    """`descriptor` is a number, `{name}`, or empty."""

    def __init__(self, descriptor: str, operator: str, target: Word | Heredoc) -> None:
        self.descriptor, self.operator, self.target = descriptor, operator, target


class Simple(Node):
    def __init__(self) -> None:
        self.span: Span = (0, 0)
        self.literals: list[Arg] = []
        """The leading words in which nothing expands."""
        self.words: list[Word] = []
        """The words after those."""
        self.assignments: list[Assignment] = []
        self.redirects: list[Redirect] = []
        self.declared: list[Assignment] = []
        """The assignments among the arguments of `export`, `local` and their like."""
        self.globs = True
        """False after zsh's `noglob`."""


class Pipeline(Node):
    def __init__(self, stages: list[Node]) -> None:
        self.stages = stages


class AndOr(Node):
    """Each of the `rest` comes with the `&&` or `||` before it."""

    def __init__(self, first: Node, rest: list[tuple[str, Node]]) -> None:
        self.first, self.rest = first, rest


class Block(Node):
    def __init__(self, statements: list[Node]) -> None:
        self.statements = statements


class Enclosure(Node):
    def __init__(self, body: Node) -> None:
        self.body = body


class Subshell(Enclosure):
    """`( body )`"""


class Background(Enclosure):
    """`body &`"""


class Negation(Enclosure):
    """`! body`"""


class Redirected(Node):
    def __init__(self, body: Node, redirects: list[Redirect]) -> None:
        self.body, self.redirects = body, redirects


class If(Node):
    """Each branch is a condition with its body."""

    def __init__(self, branches: list[tuple[Node, Node]], otherwise: Node | None) -> None:
        self.branches, self.otherwise = branches, otherwise


class While(Node):
    def __init__(self, condition: Node, body: Node, until: bool) -> None:
        self.condition, self.body, self.until = condition, body, until


class For(Node):
    """`words` is None without `in`."""

    def __init__(self, name: str, words: list[Word] | None, body: Node, selects: bool) -> None:
        self.name, self.words, self.body, self.selects = name, words, body, selects


class ArithmeticFor(Node):
    def __init__(self, header: Word, body: Node) -> None:
        self.header, self.body = header, body


class CaseItem(Element):
    def __init__(self, patterns: list[Word], body: Node, terminator: str) -> None:
        self.patterns, self.body, self.terminator = patterns, body, terminator


class Case(Node):
    def __init__(self, subject: Word, items: list[CaseItem]) -> None:
        self.subject, self.items = subject, items


class Function(Node):
    def __init__(self, name: str, body: Node) -> None:
        self.name, self.body = name, body


class Conditional(Node):
    """`[[ ]]`. Its operators are among the words. Only an unquoted word, which `is_bare`, can be one."""

    def __init__(self, words: list[Word], is_bare: list[bool]) -> None:
        self.words, self.is_bare = words, is_bare


class ArithmeticCommand(Node):
    def __init__(self, expression: Word) -> None:
        self.expression = expression


_NOTHING = Block([])


class Problem(Element):
    def __init__(self, span: Span, cause: str, doubt: Doubt = Doubt.CODE) -> None:
        self.span, self.cause, self.doubt = span, cause, doubt


class Script(Element):
    def __init__(self) -> None:
        self.body: Node = _NOTHING
        self.problems: list[Problem] = []
        """What wasn't understood. `body` holds the rest."""
        self.commands: list[Simple] = []
        """Every simple command, whether or not anything leads to it."""
        self.parameters: set[str] = set()
        """The names of the parameters that it expands."""
