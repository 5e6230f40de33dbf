"""Text in, IR out: scan the text, parse its skeleton with tree-sitter, and lower the syntax tree."""

from permgate.limits import NESTING, SIZE, Budget, LimitReached
from permgate.results import Doubt
from permgate.syntax.alignment import Placement, unmoved
from permgate.syntax.lexicon import Dialect
from permgate.syntax.lower import Lowering
from permgate.syntax.nodes import Block, Node, Problem, Script
from permgate.syntax.reader import ParseState, Reader, TooManyProblems
from permgate.syntax.scan import Scanner
from permgate.syntax.skeleton import parse_skeleton


def parse(
    text: str, budget: Budget, placement: Placement = unmoved, dialect: Dialect = Dialect.BASH
) -> Script:
    """Parse `text`, whatever it holds. `placement` maps its offsets to the outermost command's."""
    state = ParseState(budget, _read_script, dialect)
    script, reader = state.script, Reader(text, placement, state)
    try:
        if len(text) > SIZE.most:
            raise LimitReached(SIZE)
        script.body = _read_script(reader, None)
        return script
    except TooManyProblems:
        pass
    except (LimitReached, RecursionError) as error:
        limit = error.limit if isinstance(error, LimitReached) else NESTING
        end = max(1, min(reader.position, len(text)))
        script.problems.append(Problem(placement(end - 1, end), limit.reason(), Doubt.LIMIT))
    # The structure is lost, but the commands read so far may still show an escape.
    script.body = Block([*script.commands[:1000]])
    return script


def _read_script(reader: Reader, opened_at: int | None) -> Node:
    scanner = Scanner(reader, opened_at)
    state = reader.state
    depth = state.depth
    state.descend()
    try:
        scanner.scan()
    except Exception:
        scanner.end_command()  # so that `parse` can keep the command that was being read
        raise
    state.depth = depth
    skeleton = scanner.skeleton
    state.budget.spend(len(skeleton.pieces))
    return Lowering(skeleton, reader).program(parse_skeleton(skeleton.text()))
