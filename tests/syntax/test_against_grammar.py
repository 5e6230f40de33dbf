"""The scan beside tree-sitter's parse of the unmasked text. Where they differ, a known quirk is the cause."""

import json
from pathlib import Path

from grammar_probes.trees import raw_syntax_tree
from permgate.limits import TOKENS, Budget
from permgate.syntax import nodes
from permgate.syntax.parser import parse
from tests.shell.test_specs import CASES
from tests.syntax.test_traps import TRAPS

COMMANDS = [*TRAPS, *(case.values[0] for case in CASES if case.values[2] == "bash")]
SCRIPTS = {command: script for command in COMMANDS if not (script := parse(command, Budget(TOKENS))).problems}
PINNED = json.loads(Path(__file__).with_name("disagreements.json").read_text())
_KEYWORD_COMMANDS = ("declaration_command", "unset_command")


def scanned(script):
    """Give the spans of each command's words, and of the redirects' targets."""
    commands, targets = [], []
    pending = [script.body]
    while pending:
        node = pending.pop()
        if isinstance(node, nodes.Simple) and (words := [*node.literals, *node.words, *node.declared]):
            commands.append(sorted(word.span for word in words))
        if isinstance(node, nodes.Redirect) and isinstance(node.target, nodes.Word):
            targets.append(node.target.span)
        if isinstance(node, nodes.Element):
            pending += node.__getstate__().values()
        elif isinstance(node, list | tuple):
            pending += node
    return commands, targets


def parsed(command):
    """Give the same from the grammar's own tree, or None if that has an error."""
    commands, targets = [], []
    pending = [raw_syntax_tree(command)]
    if pending[0].has_error:
        return None
    while pending:
        node = pending.pop()
        pending += node.children
        words = []
        if node.type == "command":
            words = [node.child_by_field_name("name"), *node.children_by_field_name("argument")]
        elif node.type in _KEYWORD_COMMANDS:
            words = node.children
        elif node.type == "file_redirect":
            targets += [word.byte_range for word in node.children_by_field_name("destination")]
        elif node.type == "herestring_redirect":
            targets.append(node.children[-1].byte_range)
        if words:
            commands.append([word.byte_range for word in words])
    return commands, targets


def comparable(command, commands, targets):
    # The grammar reads `[ ]` as an expression, and `>&-` as one token.
    commands = [spans for spans in commands if command[slice(*spans[0])] != "["]
    return sorted(commands), sorted(span for span in targets if command[slice(*span)] != "-")


def disagrees(command):
    theirs = parsed(command)
    return theirs is None or comparable(command, *theirs) != comparable(command, *scanned(SCRIPTS[command]))


def test_every_disagreement_is_a_pinned_quirk_of_the_grammar():
    pinned = {command for commands in PINNED.values() for command in commands}
    assert len(SCRIPTS) > 2 * len(pinned)
    assert set(filter(disagrees, SCRIPTS)) == pinned
