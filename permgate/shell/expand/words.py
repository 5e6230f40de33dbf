"""Word expansion, in bash's order: braces, tilde, parameters and substitutions, splitting, globs."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from permgate.limits import VALUE_LENGTH, LimitReached
from permgate.shell.expand.enclosing_shell import EnclosingShell
from permgate.shell.expand.expansion import Expansion, ExpansionError, Fork
from permgate.shell.expand.fields import Mode, Piece, split_fields
from permgate.shell.state.joining import output_of, with_changes
from permgate.shell.state.world import Array, World
from permgate.syntax.nodes import (
    Arithmetic,
    Parameter,
    Part,
    ProcessSubstitution,
    Span,
    Substitution,
    Text,
    Word,
)
from permgate.values import ANY, TOKEN, UNKNOWN_STREAM, Arg, Stream

T = TypeVar("T")


def outcomes(
    shell: EnclosingShell, world: World, job: Callable[["WordExpansion"], T]
) -> list[tuple["WordExpansion", T]]:
    """Do `job` once for each combination of the values that it meets.

    The code that expands a word deals with one value at a time, and calls `choose` where there are several.
    The choices count up like the digits of a number, until every combination has had its turn.
    """
    results = []
    forks: list[Fork] = []
    substituted: dict[tuple[int, int], _Substituted] = {}
    while True:
        expansion = WordExpansion(shell, world, forks, substituted)
        try:
            results.append((expansion, job(expansion)))
        except ExpansionError:
            shell.abort(expansion.world)
        if expansion.globbed:
            # This comes last, since a world that changes sooner would miss its entries in `substituted`.
            effects = expansion.world.side_effects
            shell.steps.spend(len(effects.globbed) // 256)
            globbed = {**effects.globbed, **expansion.globbed}
            expansion.world = expansion.world.with_side_effects(effects._replace(globbed=globbed))
        while forks and forks[-1].taken + 1 == forks[-1].size:
            forks.pop()
        if not forks:
            return results
        forks[-1].taken += 1


def _with_computed_ranges(pieces: list[Piece]) -> list[Piece]:
    """Zsh expands `{1..$n}`, which bash leaves as it is, to any number of numbers."""
    text = "".join(piece.text for piece in pieces)
    counted = re.sub(r"\{[^{}/.]+\.\.[^{}/]+\}", TOKEN, text)
    return pieces if counted == text else [Piece(counted, Mode.PLAIN)]


class _Substituted:
    """What one command substitution comes to. It is worked out once for all the ways through a command."""

    def __init__(self, shell: EnclosingShell, part: Substitution, world: World, span: Span) -> None:
        self.before = world  # its `id` is part of a key, so it must stay alive
        flow = shell.substitute(part.body, world)
        ended = flow.succeeded + flow.failed
        self.after = with_changes(world, ended)
        self.is_list = any((inner.output or UNKNOWN_STREAM).text is None for inner in ended)
        # In a file from the disk only definite escapes count, so a search is taken to find something.
        finds = shell.is_from_disk(span)
        self.on_success, self.on_failure = _values(flow.succeeded, finds), _values(flow.failed, finds)
        self.values = list(self.on_success | self.on_failure)


def _values(worlds: list[World], is_sure_to_find: bool) -> dict[str, None]:
    """Give what a substitution that ended in `worlds` may come to, as a set that keeps its order."""
    values = {}
    for world in worlds:
        output = world.output or UNKNOWN_STREAM
        records = output.records if output.text is None else (output.text,)
        values.update(dict.fromkeys(record.replace("\0", "").rstrip("\n") for record in records))
        if not (
            records and (output.text is not None or output.is_filled or is_sure_to_find or ANY in records)
        ):
            values[""] = None
    return values


class WordExpansion(Expansion):
    def __init__(
        self,
        shell: EnclosingShell,
        world: World,
        forks: list[Fork],
        substituted: dict[tuple[int, int], "_Substituted"],
    ) -> None:
        super().__init__(shell, world, forks)
        self.can_succeed, self.can_fail = True, False
        """How the last command substitution may have ended."""
        self.processes: dict[Span, Stream] = {}
        """The output of each word that is a `<( )`."""
        self._substituted = substituted

    def args(self, words: Sequence[Word], *, globs: bool = True) -> list[Arg]:
        args = []
        for word in words:
            if word.literal is not None:
                args.append(Arg(word.literal, word.span))
            else:
                args += [Arg(value, word.span) for value in self.fields(word, globs=globs)]
        return args

    def fields(self, word: Word, *, globs: bool = True) -> list[str]:
        if word.literal is not None:
            return [word.literal]
        self.span = word.span
        words: Sequence[Sequence[Part]] = [word.parts]
        has_brace = any(type(part) is Text and not part.quoted and "{" in part.text for part in word.parts)
        if has_brace and "braceexpand" not in self.world.options:
            from permgate.shell.expand.braces import expand_braces

            words = expand_braces(word.parts, self.shell.steps, is_zsh=self.world.is_zsh)
        fields = []
        for parts in words:
            pieces = self.pieces(parts)
            if has_brace and self.world.is_zsh:
                pieces = _with_computed_ranges(pieces)
            separators = (
                self.variable("IFS")
                if any(mode in (Mode.SPLITS, Mode.UNGLOBBED) for _, mode in pieces)
                else None
            )
            for value, pattern in split_fields(pieces, ANY if isinstance(separators, Array) else separators):
                if pattern and globs and "noglob" not in self.world.options:
                    from permgate.shell.expand.globs import expand_glob

                    fields += expand_glob(self, pattern, word.span)
                else:
                    fields.append(value)
        self.shell.steps.spend(len(fields))
        return fields

    def pieces(self, parts: Sequence[Part], assigned: bool = False) -> list[Piece]:
        pieces: list[Piece] = []
        for index, part in enumerate(parts):
            if isinstance(part, Text):
                if part.quoted or "~" not in part.text:
                    pieces.append(Piece(part.text, Mode.QUOTED if part.quoted else Mode.PLAIN))
                else:
                    from permgate.shell.expand.tildes import expand_tildes

                    pieces += expand_tildes(self, parts, index, assigned)
            elif isinstance(part, Parameter) and self.world.is_zsh:
                from permgate.shell.expand.zsh_parameters import expand_zsh_parameter

                pieces += expand_zsh_parameter(self, part)
            elif isinstance(part, Parameter):
                from permgate.shell.expand.parameters import expand_parameter

                pieces += expand_parameter(self, part)
            elif isinstance(part, Substitution):
                splits = Mode.UNGLOBBED if self.world.is_zsh else Mode.SPLITS
                pieces.append(Piece(self._substitute(part), Mode.QUOTED if part.quoted else splits))
            elif isinstance(part, Arithmetic):
                pieces.append(
                    Piece(
                        self.arithmetic(part.expression),
                        Mode.QUOTED if part.quoted or self.world.is_zsh else Mode.SPLITS,
                    )
                )
            elif isinstance(part, ProcessSubstitution):
                inner = self.shell.process(part, self.world)
                # It runs beside the command, so what it changes may or may not be there yet.
                self.world = with_changes(self.world, [self.world, *inner])
                self.processes[self.span] = output_of(inner) if len(parts) == 1 else UNKNOWN_STREAM
                pieces.append(Piece(f"/dev/fd/{TOKEN}", Mode.QUOTED))
        length = 0
        for text, _ in pieces:
            length += len(text)
            if ANY in text:
                self.shell.note_unproven(self.span, "a word is known only at run time")
        if length > VALUE_LENGTH.most:
            raise LimitReached(VALUE_LENGTH)
        self.shell.steps.spend(3 + len(pieces) + length // 256)
        return pieces

    def _substitute(self, part: Substitution) -> str:
        key = (id(part), id(self.world))
        if key not in self._substituted:
            self._substituted[key] = _Substituted(self.shell, part, self.world, self.span)
        found = self._substituted[key]
        self.shell.steps.spend(4)
        self.world = found.after
        value = self.choose(found.values, ANY)
        self.inexact |= found.is_list and not part.quoted and bool(value)
        self.can_succeed = value == ANY or value in found.on_success
        self.can_fail = value == ANY or value in found.on_failure
        return value
