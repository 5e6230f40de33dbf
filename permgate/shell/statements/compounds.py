"""Branches and tests: `if`, `case`, `[[ ]]` and `(( ))`."""

from functools import partial

from permgate.shell.expand import WordExpansion, outcomes
from permgate.shell.state.joining import distinct, either, gathered
from permgate.shell.state.world import Flow, World
from permgate.shell.statements.conditions import matches, run_test
from permgate.shell.walk import Walk
from permgate.syntax import nodes
from permgate.values import ANY, Arg, is_known


def run_if(walk: Walk, node: nodes.If, worlds: list[World]) -> Flow:
    flows = []
    for condition, body in node.branches:
        chosen, worlds = walk.test(condition, worlds)
        flows.append(walk.run(body, chosen))
    flows.append(Flow(worlds, []) if node.otherwise is None else walk.run(node.otherwise, worlds))
    return gathered(flows)


def run_case(walk: Walk, node: nodes.Case, worlds: list[World]) -> Flow:
    flows = []
    for world in worlds:
        for expansion, subject in outcomes(walk, world, lambda expansion: expansion.string(node.subject)):
            flows += _case_items(walk, node.items, subject, expansion.narrowed())
    return gathered(flows)


def _case_items(walk: Walk, items: list[nodes.CaseItem], subject: str, start: World) -> list[Flow]:
    flows: list[Flow] = []
    unmatched = [start]
    falling: list[World] = []
    for item in items:
        testing, chosen, unmatched = unmatched, falling, []
        for world in testing:
            for expansion, verdicts in outcomes(walk, world, partial(_match_item, item, subject)):
                chosen += [expansion.world] if verdicts != {False} else []
                unmatched += [expansion.world] if True not in verdicts else []
        flow = walk.run(item.body, distinct(chosen))
        falling = list(either(flow)) if item.terminator == ";&" else []
        if item.terminator == ";;&":
            unmatched = distinct(unmatched + either(flow))
        if item.terminator == ";;" or item is items[-1]:
            flows.append(flow)
    # What went on after `;;&` and matched nothing more keeps its last status.
    return [*flows, Flow(unmatched, unmatched if any(item.terminator == ";;&" for item in items) else [])]


def _match_item(item: nodes.CaseItem, subject: str, expansion: WordExpansion) -> set[bool | None]:
    return {matches(expansion.world, subject, expansion.pattern(word)) for word in item.patterns}


def run_conditional(walk: Walk, node: nodes.Conditional, worlds: list[World]) -> Flow:
    def expand(expansion: WordExpansion) -> list[Arg]:
        args = []
        for index, word in enumerate(node.words):
            is_pattern = index > 1 and node.words[index - 1].literal in ("=", "==", "!=")
            value = expansion.pattern(word) if is_pattern else expansion.string(word)
            if index and node.words[index - 1].literal == "=~" and _has_quotes(word):
                value = ANY  # what is quoted matches itself, which isn't followed
            args.append(Arg(value, word.span))
        return args

    expanded = [outcome for world in worlds for outcome in outcomes(walk, world, expand)]
    flows = [run_test(walk, expansion.narrowed(), args, node.is_bare) for expansion, args in expanded]
    return walk.checked(gathered(flows))


def _has_quotes(word: nodes.Word) -> bool:
    return any(
        isinstance(part, nodes.Text | nodes.Parameter | nodes.Substitution) and part.quoted
        for part in word.parts
    )


def run_arithmetic(walk: Walk, node: nodes.ArithmeticCommand, worlds: list[World]) -> Flow:
    flow = Flow([], [])
    for world in worlds:
        for expansion, value in outcomes(
            walk, world, lambda expansion: expansion.arithmetic(node.expression)
        ):
            after = expansion.narrowed()
            if value != "0":
                flow.succeeded.append(after)
            if value == "0" or not is_known(value):
                flow.failed.append(after)
    return walk.checked(flow)
