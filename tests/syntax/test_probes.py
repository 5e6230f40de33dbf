import subprocess
import sys
from pathlib import Path

import pytest

import permgate
from grammar_probes.probes import QUIRKS, SHAPES
from grammar_probes.trees import raw_syntax_tree, shape, skeleton
from permgate.shell import semantics
from permgate.syntax import lower, nodes
from permgate.syntax.skeleton import bash_language

# A handler reads these as parts of its own node.
PARTS = "case_item command_name do_group extglob_pattern list program variable_name word"
# No skeleton holds the text that these need.
MASKED = """
    ansi_c_string arithmetic_expansion array binary_expression brace_expression command_substitution comment
    concatenation declaration_command expansion file_descriptor file_redirect heredoc_body heredoc_content
    heredoc_end heredoc_redirect heredoc_start herestring_redirect negated_command number
    parenthesized_expression pipeline postfix_expression process_substitution raw_string redirected_statement
    regex simple_expansion special_variable_name string string_content subscript ternary_expression
    test_operator translated_string unary_expression unset_command variable_assignment variable_assignments
"""


@pytest.mark.parametrize("probe", SHAPES, ids=lambda probe: probe.name)
def test_a_skeleton_has_the_shape_that_lowering_expects(probe):
    assert shape(raw_syntax_tree(skeleton(probe.snippet))) == probe.syntax_tree


@pytest.mark.parametrize("probe", QUIRKS, ids=lambda probe: probe.name)
def test_the_grammar_still_has_the_quirk(probe):
    assert shape(raw_syntax_tree(probe.snippet)) == probe.syntax_tree


def test_every_node_kind_of_the_grammar_is_accounted_for():
    language = bash_language()
    kinds = {
        language.node_kind_for_id(number)
        for number in range(language.node_kind_count)
        if language.node_kind_is_named(number) and language.node_kind_is_visible(number)
    }
    assert kinds == {*lower.HANDLERS, *lower.CLAUSES, *PARTS.split(), *MASKED.split()}


def test_every_node_of_the_ir_has_a_handler_in_the_walk():
    kinds = {*nodes.Node.__subclasses__(), *nodes.Enclosure.__subclasses__()} - {nodes.Enclosure}
    assert len(set(map(semantics.handler_for, kinds))) == len(kinds)


def test_a_node_kind_without_a_handler_is_unknown_and_its_commands_still_count(monkeypatch):
    monkeypatch.delitem(lower.HANDLERS, "subshell")
    analysis = permgate.analyze("(cat a)", "/p", filesystem=False)
    assert analysis.verdict == "unknown"
    assert "`subshell`, which has no handler" in analysis.accesses[0].reason
    assert analysis.accesses[1].paths == ("/p/a",)


def test_nodes_are_equal_only_if_their_types_and_fields_are():
    inner = nodes.Block([])
    assert nodes.Block([inner]) == nodes.Block([nodes.Block([])])
    assert nodes.Block([inner]) != nodes.Block([])
    assert nodes.Block([inner]) != nodes.Pipeline([inner])
    assert nodes.Subshell(inner) != nodes.Background(inner)


@pytest.mark.programs
def test_the_tool_prints_the_raw_tree_beside_the_lowered_form():
    command = [sys.executable, "-m", "grammar_probes", "cd a && x > f"]
    lines = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True).splitlines()
    assert [cell.strip() for cell in lines[1].split("|")] == ["program", "AndOr"]
    assert lines[2].split("|")[0].strip() == "redirected_statement"
    assert lines[-1] == "SKELETON  x && x"
