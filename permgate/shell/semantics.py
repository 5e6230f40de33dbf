"""The handler of each kind of statement."""

from collections.abc import Callable
from typing import Any

from permgate.shell.builtins import BASH_BUILTINS, ZSH_BUILTINS
from permgate.shell.state.world import Flow, World
from permgate.shell.statements import compounds, functions, lists, loops, redirects, simple
from permgate.shell.walk import Semantics, Walk
from permgate.syntax import nodes

HANDLERS: dict[type, Callable[[Walk, Any, list[World]], Flow]] = {
    nodes.Simple: simple.run_simple,
    nodes.Pipeline: lists.run_pipeline,
    nodes.AndOr: lists.run_and_or,
    nodes.Block: lists.run_block,
    nodes.Subshell: lists.run_subshell,
    nodes.Background: lists.run_background,
    nodes.Negation: lists.run_negation,
    nodes.Function: functions.run_definition,
    nodes.Redirected: redirects.run_redirected,
    nodes.If: compounds.run_if,
    nodes.Case: compounds.run_case,
    nodes.Conditional: compounds.run_conditional,
    nodes.ArithmeticCommand: compounds.run_arithmetic,
    nodes.While: loops.run_while,
    nodes.For: loops.run_for,
    nodes.ArithmeticFor: loops.run_arithmetic_for,
}
SEMANTICS = Semantics(HANDLERS, BASH_BUILTINS, ZSH_BUILTINS)
