"""The handler of each kind of statement. Handlers call back into the walk, so the walk is handed this."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar, cast

from permgate.shell.state.world import Flow, World
from permgate.shell.walk import Handler, Walk
from permgate.syntax import nodes

N = TypeVar("N", bound=nodes.Node)


def _handled(kind: type[N], handler: Callable[[Walk, N, list[World]], Flow]) -> tuple[type, Handler]:
    """Have the type checker see that `handler` takes this kind, which is the only one that it is given."""
    return kind, cast(Handler, handler)


@cache
def handler_for(kind: type) -> Handler:
    """The hook pays for each module that it loads, so the rarer handlers load only if one is needed."""
    return dict(_usual()).get(kind) or dict(_rarer())[kind]


def _usual() -> list[tuple[type, Handler]]:
    from permgate.shell.statements import lists, simple

    return [
        _handled(nodes.Simple, simple.run_simple),
        _handled(nodes.Pipeline, lists.run_pipeline),
        _handled(nodes.AndOr, lists.run_and_or),
        _handled(nodes.Block, lists.run_block),
        _handled(nodes.Subshell, lists.run_subshell),
        _handled(nodes.Background, lists.run_background),
        _handled(nodes.Negation, lists.run_negation),
    ]


def _rarer() -> list[tuple[type, Handler]]:
    from permgate.shell.statements import compounds, functions, loops, redirects

    return [
        _handled(nodes.Function, functions.run_definition),
        _handled(nodes.Redirected, redirects.run_redirected),
        _handled(nodes.If, compounds.run_if),
        _handled(nodes.Case, compounds.run_case),
        _handled(nodes.Conditional, compounds.run_conditional),
        _handled(nodes.ArithmeticCommand, compounds.run_arithmetic),
        _handled(nodes.While, loops.run_while),
        _handled(nodes.For, loops.run_for),
        _handled(nodes.ArithmeticFor, loops.run_arithmetic_for),
    ]
