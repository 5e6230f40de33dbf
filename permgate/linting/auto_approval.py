"""Count the calls that `auto_approve` would approve, and propose the command rules that would add most."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import product
from typing import NamedTuple

from permgate.clients.table import CLIENT_FILES, client_named
from permgate.linting.lint_report import AutoApproval, SuggestedRule
from permgate.policy import Policy
from permgate.policy.rules.commands import Match, match
from permgate.policy.settings.tables import AutoApprove
from permgate.results import Analysis

_MOST_RULES = 8


class Approvable(NamedTuple):
    """What it takes to auto-approve one call."""

    level: AutoApprove
    rules: frozenset[str] = frozenset()
    """Those that `commands.allow` would have to gain."""


def approvable(analysis: Analysis, policy: Policy, *, try_rules: bool) -> Approvable | None:
    """Say what it takes to approve a call that the policy has passed, or give None if nothing would."""
    if level := policy.auto_approval_level(analysis, has_passed=True)[0]:
        return Approvable(level)
    rules = frozenset(_rules_matching(analysis, policy) if try_rules else ())

    def approves(tried: frozenset[str]) -> bool:
        return bool(
            tried and policy.allowing_commands(tried).auto_approval_level(analysis, has_passed=True)[0]
        )

    if not approves(rules):
        return None
    # One rule may cover what another matches, as `uv run pytest` covers `pytest`.
    for rule in sorted(rules):
        if approves(rules - {rule}):
            rules -= {rule}
    return Approvable(AutoApprove.EDITS, rules)


@cache
def can_approve_in(client: str) -> bool:
    """Say whether `auto_approve` has an effect. A harness with no hook can use `serve` or the library."""
    return client not in CLIENT_FILES or client_named(client).takes_allow


def _rules_matching(analysis: Analysis, policy: Policy) -> Iterator[str]:
    evidence = analysis.evidence
    for run in evidence.runs:
        for words in suggestible_rules().get(run.words[0].rpartition("/")[2], ()):
            if match(words, run.words, policy.catalog) is Match.SURE:
                yield " ".join(words)
    if evidence.unreached:
        yield from _rules_matching(evidence.unreached, policy)


@cache
def suggestible_rules() -> dict[str, list[tuple[str, ...]]]:
    """Give the words of each rule, by its program."""
    rules = defaultdict(list)
    for line in (files("permgate.linting") / "suggestible_commands.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            for words in product(*(choices.split(",") for choices in line.split())):
                rules[words[0]].append(words)
    return rules


def added_up(calls: Counter[Approvable]) -> AutoApproval:
    reads = calls[Approvable(AutoApprove.READS)]
    needing = {each.rules: count for each, count in calls.items() if each.rules}
    return AutoApproval(reads, reads + calls[Approvable(AutoApprove.EDITS)], tuple(_best_rules(needing)))


def _best_rules(calls: dict[frozenset[str], int]) -> Iterator[SuggestedRule]:
    """Choose greedily. `calls` counts the calls by the rules that they need."""
    chosen: set[str] = set()
    while True:
        gains: Counter[frozenset[str]] = Counter()
        for rules, count in calls.items():
            if rules - chosen and len(rules | chosen) <= _MOST_RULES:
                gains[rules - chosen] += count
        if not gains:
            return
        # A call may need several rules, so they are chosen in groups. It counts for the last of them.
        best = min(gains, key=lambda group: (-gains[group] / len(group), sorted(group)))
        for rule in sorted(best):
            chosen.add(rule)
            yield SuggestedRule(
                rule, sum(n for rules, n in calls.items() if rule in rules and rules <= chosen)
            )
