"""Builtins that set variables from input."""

import re
from functools import partial
from typing import NamedTuple

from permgate.shell.builtins.declaring import can_store, store
from permgate.shell.expand.fields import delimiter
from permgate.shell.state.world import (
    OPTIONS_LEFT,
    UNKNOWN_ARRAY,
    Array,
    Flow,
    Value,
    World,
    ends_as,
    fails,
    may_fail,
    one_of,
    restore,
)
from permgate.shell.statements.execution import Execution
from permgate.values import ANY, TOKEN, UNKNOWN_STREAM, Arg, Stream, is_inert, is_known

# A character after a backslash is moved to a private-use plane while the line is split, and then back.
_HIDDEN = {code: 0x10FF00 + code for code in range(128)}
_SHOWN = {hidden: code for code, hidden in _HIDDEN.items()}


def _records(execution: Execution, options: dict[str, str]) -> tuple[str, ...]:
    """Give what the next record on standard input may be."""
    source = execution.walk.frame.inputs.get(options.get("u", "0"))
    stream = source.stream if source else UNKNOWN_STREAM
    separator = options.get("d", "\n")[:1] or "\0"
    if "N" in options or stream.text == "":
        return (ANY,)
    if stream.text is None:
        return (stream.records if separator in "\n\0" else ()) or (ANY,)
    execution.walk.steps.spend(stream.text.count(separator))
    return tuple(stream.text.removesuffix(separator).split(separator))


def _split(record: str, separators: str | None, count: int) -> list[str]:
    """Split into at most `count` fields, the last taking the rest. 0 is no limit."""
    separators = " \t\n" if separators is None else separators
    if not is_known(separators):
        return [ANY] * max(count, 1)
    blanks = "".join(blank for blank in " \t\n" if blank in separators)
    record = record.strip(blanks)
    if not separators or not record or (count == 1 and blanks == separators):
        return [record] if record else []
    if count != 1 and not is_inert(record) and (ANY in record or blanks != separators):
        return _unknown_fields(record, separators, count)
    return _known_fields(record, separators, count)


def _unknown_fields(record: str, separators: str, count: int) -> list[str]:
    """A hole may hold separators. But in a line that `grep` prints, the file's name still comes first."""
    if count > 1 and separators == ":" and record.endswith(f":{ANY}") and ANY not in record[:-1]:
        return [record.partition(":")[0], *[ANY] * (count - 1)]
    return [ANY] * max(count, 1)


def _known_fields(record: str, separators: str, count: int) -> list[str]:
    fields = delimiter(separators).split(record, max(count - 1, 0))[::2] if count != 1 else [record]
    # A separator ends a field, so no empty field comes after the last one.
    if not count:
        return fields if fields[-1] else fields[:-1]
    last = delimiter(separators).split(fields[-1])
    return [*fields[:-1], last[0]] if len(last) == 3 and not last[2] else fields


def _unescaped(record: str) -> str:
    """Take out the backslashes, and hide what each protected among the private-use characters."""
    return re.sub(r"(?s)\\(.)", lambda found: found[1].translate(_HIDDEN), record)


def _fields(record: str, separators: str | None, count: int) -> list[str]:
    return [field.translate(_SHOWN) for field in _split(record, separators, count)]


def _read(execution: Execution) -> Flow:
    options, operands = execution.options(with_value="adinNptu")
    after = partial(_stored, execution, options, operands)
    records = (ANY,) if "n" in options else _records(execution, options)
    stream = execution.walk.frame.inputs["0"].stream
    is_first = _is_first_read(execution, options) and not options.keys() & set("dunNt")
    if options.keys() - set("adeinNprstu") or not all(
        can_store(execution.world, name.value) for name in operands
    ):
        return may_fail(after((ANY,)))
    if is_first and stream.text == "" and "0" in execution.opened.inputs:
        return fails(after(("",)))
    if is_first and stream.text and is_known(stream.text):
        # It fails on a line with no end. A final backslash joins the next line, which may have none.
        return ends_as(after(records[:1]), "\n" in stream.text and (records[0][-1:] != "\\" or None))
    if options.get("t") == "0":
        return may_fail(execution.world)  # it only looks for input
    if records == (ANY,) or (is_first and stream.has_lines() and not execution.walk.frame.tested):
        return may_fail(after(records))
    return Flow([after(records)], [after(_left_at_the_end(stream, options, records))])


def _left_at_the_end(stream: Stream, options: dict[str, str], records: tuple[str, ...]) -> tuple[str, ...]:
    """At the end of the input the variables are emptied, or get a last line that has no newline."""
    is_ended = stream.text is None or (stream.text.endswith("\n") and not options.keys() & set("dut"))
    return ("",) if is_ended else ("", *records)


def _is_first_read(execution: Execution, options: dict[str, str]) -> bool:
    """Say whether nothing can have been taken from the input yet, and note that something now is."""
    frame = execution.walk.frame
    source = frame.inputs.get(options.get("u", "0"), frame.inputs["0"])
    is_first, source.is_unread = source.is_unread, False
    return is_first and (source.open_loops == frame.open_loops)


def _stored(
    execution: Execution, options: dict[str, str], operands: list[Arg], records: tuple[str, ...]
) -> World:
    """Give the world after one of `records` has been read."""
    world = execution.world
    names = [operand.value for operand in operands]
    separators = world.text("IFS") if names or "a" in options else ""
    if "r" not in options:
        # A backslash joins two lines, or keeps a separator from separating.
        records = tuple(
            ANY if re.search(r"(?<!\\)(\\\\)*\\$", record) else _unescaped(record) for record in records
        )
    execution.walk.steps.spend(len(records) * (1 + len(names)))
    if "a" in options:
        arrays: list[Value] = [
            Array(tuple(_fields(record, separators, 0)), is_known(record)) for record in records
        ]
        return store(execution, world, options["a"], one_of(arrays))
    rows = [_fields(record, separators, len(names) or 1) for record in records]
    for index, name in enumerate(names or ["REPLY"]):
        world = store(
            execution, world, name, one_of([row[index] if index < len(row) else "" for row in rows])
        )
    return world


def _mapfile(execution: Execution) -> Flow:
    options, operands = execution.options(with_value="CcdnOsu")
    if "C" in options:
        execution.doubt_all("the callback of `mapfile` is not followed")
    stdin = execution.walk.frame.inputs["0"]
    is_whole = (
        _is_first_read(execution, options) and stdin.word is not None and not options.keys() & set("nsu")
    )
    items = _records(execution, options)
    if "t" not in options:
        items = tuple(item + options.get("d", "\n")[:1] for item in items)
    array: Value = UNKNOWN_ARRAY if "O" in options else Array(items, is_whole)
    if not (stdin.stream.has_lines() or ANY in items):
        array = one_of([array, Array(())])
    return may_fail(store(execution, execution.world, operands[0].value if operands else "MAPFILE", array))


def _getopts(execution: Execution) -> Flow:
    if len(execution.argv) < 3:
        return fails(execution.world)
    world = execution.world
    _, letters, name, *words = [arg.value for arg in execution.argv]
    arguments = Array(tuple(words)) if words else world.value("@")
    index = world.text("OPTIND") or "1"
    if isinstance(arguments, Array) and arguments.exact and re.fullmatch("[1-9][0-9]?", index):
        found = _next_option(letters, arguments.items[int(index) - 1 :], world.text(OPTIONS_LEFT))
        if found:
            values = {
                "OPTIND": str(int(index) + found.words_taken),
                "OPTARG": found.value,
                OPTIONS_LEFT: found.left,
            }
            return ends_as(store(execution, restore(world, values), name, found.letter), found.letter != "?")
    return may_fail(store(execution, world.setting("OPTARG", ANY).setting("OPTIND", TOKEN), name, TOKEN))


class _Option(NamedTuple):
    letter: str
    """`?` at the end of the options."""
    words_taken: int
    value: str | None = None
    left: str = ""
    """The letters of the same word that are yet to be read."""


def _next_option(letters: str, words: tuple[str, ...], left: str | None) -> _Option | None:
    """Give what `getopts` finds next, or None if that can't be told."""
    word, *rest = words or ("",)
    word = f"-{left}" if left and word.endswith(left) else word
    if is_known(word[:1]) and (word[:1] != "-" or word in ("-", "--")):
        return _Option("?", int(word == "--"))
    if left == ANY or not re.fullmatch(r"-\w.*", word) or word[1] not in letters:
        return None
    letter, glued = word[1], word[2:]
    if f"{letter}:" not in letters:
        return _Option(letter, int(not glued), left=glued)
    return _Option(letter, 1, glued) if glued else _Option(letter, 2, rest[0]) if rest else None


BUILTINS = {"getopts": _getopts, "mapfile": _mapfile, "read": _read, "readarray": _mapfile}
