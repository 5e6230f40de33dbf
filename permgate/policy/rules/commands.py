"""The `[commands]` rules: how one matches a command, and the objections of `ask` and `deny`."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from permgate.policy.decision import Action, Objection, Remedy, Severity
from permgate.policy.names import may_be_equal
from permgate.policy.settings.merge import Settings
from permgate.programs import Catalog, builtin_catalog
from permgate.programs.catalog.entry import Entry
from permgate.results import Access, Analysis, Kind, Run, Span, Verdict
from permgate.values import ANY, NAME, is_known, shown

_LONGEST_CLUSTER = len("-xdf")


class Match(IntEnum):
    NO = 0
    MAYBE = 1  # it depends on a run-time word, or on an abbreviation
    LIKELY = 2  # it does, if each option that the catalog lacks takes a value or not, as needed
    SURE = 3


class _Operand(NamedTuple):
    word: str
    may_be_value: bool
    """Whether it follows an option that the catalog lacks, and so may be that option's value."""


def match(rule: Sequence[str], words: Sequence[str], catalog: Catalog | None) -> Match:
    """Say how well a rule's words match a command's."""
    program = _is_word(rule[0].rpartition("/")[2].lower(), words[0].rpartition("/")[2].lower())
    if not program:
        return Match.NO
    wanted = [word for word in rule[1:] if word[:1] == "-"]
    options, operands = _sorted_out(words[1:], (catalog or builtin_catalog()).find_program(words[0]), wanted)
    leading = _leads_with([word for word in rule[1:] if word[:1] != "-"], operands)
    return min(program, leading, *(_has_option(option, options) for option in wanted))


def _is_word(pattern: str, word: str) -> Match:
    if not (pattern == word or may_be_equal(pattern.replace("*", NAME), word)):
        return Match.NO
    return Match.SURE if is_known(word) else Match.MAYBE


def _sorted_out(
    words: Sequence[str], entry: Entry | None, wanted: list[str]
) -> tuple[list[str], list[_Operand]]:
    """Give the options, with those of a cluster one by one, and the operands. Values are left out."""
    options: list[str] = []
    operands: list[_Operand] = []
    is_value: bool | None = False
    for index, word in enumerate(words):
        if is_value:
            is_value = False
        elif word == "--":
            return [*options, word], operands + [_Operand(each, False) for each in words[index + 1 :]]
        # An early word with a plus is an option too, as in `cargo +nightly`.
        elif (word[:1] == "-" and len(word) > 1) or (word[:1] == "+" and not operands):
            names, is_value = _options_in(word, entry)
            options += [word, *names]
            # The rule `python -m pytest` goes on with the option's value.
            is_value = False if names[-1] in wanted else is_value
        else:
            options += [ANY] * word.startswith(ANY)
            operands.append(_Operand(word, is_value is None))
            is_value = False
            entry = entry.subcommand(word) if entry and word in entry.subcommands else entry
    return options, operands


def _options_in(word: str, entry: Entry | None) -> tuple[list[str], bool | None]:
    """Give the options in one word, and whether the next word is a value. None means that it may be."""
    known = entry.options if entry else {}
    name, equals, _ = word.partition("=")
    is_whole = (
        word[1] == "-" or word[0] == "+" or name in known or "-" in name[1:] or (entry and entry.style.words)
    )
    names = []
    for each in [name] if is_whole else [f"-{letter}" for letter in name[1:]]:
        names.append(each)
        if each in known and known[each].roles:
            is_glued = equals or not (is_whole or len(names) == len(name) - 1)
            return names, not (is_glued or known[each].attached_only)
    return names or [word], False if equals or names[-1] in known else None


def _leads_with(wanted: list[str], operands: list[_Operand]) -> Match:
    if not wanted:
        return Match.SURE
    if not operands:
        return Match.NO
    first, *rest = operands
    if first.word.startswith(ANY):
        return Match.MAYBE  # unquoted, it may be any number of words
    found = min(_is_word(wanted[0], first.word), _leads_with(wanted[1:], rest))
    if not first.may_be_value:
        return found
    # In `npm --silent test` there is nothing else to be the subcommand. In `npm --tag test publish` there is.
    return max(min(found, Match.LIKELY) if rest else found, min(_leads_with(wanted, rest), Match.LIKELY))


def _has_option(wanted: str, options: list[str]) -> Match:
    found = max((_is_word(wanted, option) for option in options), default=Match.NO)
    is_cluster = wanted[1:].isalpha() and len(wanted) <= _LONGEST_CLUSTER
    if is_cluster and all(f"-{letter}" in options for letter in wanted[1:]):
        return Match.SURE
    is_abbreviated = any(len(option) > len("--x") and wanted.startswith(option) for option in options)
    return max(found, Match.MAYBE if is_abbreviated else Match.NO)


def objections(analysis: Analysis, settings: Settings) -> Iterator[Objection]:
    """None of these has a need, so no allowance lifts one and no yes to one is remembered."""
    evidence = analysis.evidence
    for run in evidence.runs:
        # Scripts often run `"$@"`, and that is no sign of any one command.
        if is_known(run.words[0]) or not run.is_from_disk:
            yield from _objections_to(run, analysis, settings)
    if evidence.unreached:
        yield from objections(evidence.unreached, settings)


def _objections_to(run: Run, analysis: Analysis, settings: Settings) -> Iterator[Objection]:
    for action, rules in ((Action.DENY, settings.commands.deny), (Action.ASK, settings.commands.ask)):
        for rule in rules:
            if found := match(rule.words, run.words, settings.catalog):
                is_sure = found >= Match.LIKELY
                verb = "matches" if is_sure else "may match"
                command = shown(" ".join(run.words))
                problem = f"runs `{command}`, which {verb} `{rule.text}` under `commands.{action}`"
                span = Span(min(run.spans).start, max(run.spans).end)
                word = analysis.command[span.start : span.end]
                access = Access(word, span, Kind.EXEC, (), (), Verdict.UNKNOWN, problem, via=run.via)
                remedy = Remedy.ASKED_EVERY_TIME if action is Action.ASK else Remedy.LIFT_THE_RULE
                yield Objection(
                    action if is_sure else Action.ASK,
                    Severity.DENIED,
                    access,
                    problem,
                    remedy if is_sure else Remedy.SPELL_IT_OUT,
                )
                if is_sure:
                    return
