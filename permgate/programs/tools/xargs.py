"""`xargs` and `parallel`: commands whose arguments come from a stream."""

import re
from collections.abc import Sequence

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.pathnames import final_name_of, parents_of
from permgate.programs.roles import joined
from permgate.programs.streams import any_output
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import ANY, EMPTY_STREAM, UNKNOWN_STREAM, Arg, Stream, is_known

_PLACEHOLDER = r"\{\d{0,2}(|\.|/|//|/\.)\}"
_ESCAPED_DELIMITERS = {"\\n": "\n", "\\t": "\t", "\\0": "\0"}
_REPLACES = ("-I", "-i", "--replace", "-J")
_ONE_LINE_EACH = ("-L", "-l", "--max-lines")


def xargs(invocation: Invocation, host: Host) -> Stream | None:
    source = UNKNOWN_STREAM if invocation.has("-a", "--arg-file") else host.stdin
    origin = host.stdin_word() or invocation.program
    command = invocation.operands or [invocation.program.having("echo")]
    host.spend(len(source.text or "") // 4)
    if invocation.has(*_REPLACES):
        marker = invocation.text(*_REPLACES) or "{}"
        items = dict.fromkeys(_items(invocation, source, words=invocation.has("-J")))
        outputs = [
            host.maybe_run(replaced(command, marker, item, host), stdin=EMPTY_STREAM) for item in items
        ]
    else:
        batches = dict.fromkeys(map(tuple, _batches(invocation, source)))
        outputs = [
            host.maybe_run([*command, *map(origin.having, batch)], stdin=EMPTY_STREAM) for batch in batches
        ]
    ran_once = source.text is not None and (len(source.lines()) == 1 or not invocation.names)
    if ran_once and len(outputs) == 1:
        return outputs[0]
    is_filled = source.has_lines() and bool(outputs) and all(map(Stream.has_lines, outputs))
    return any_output(outputs)._replace(is_filled=is_filled)


def replaced(command: Sequence[Arg], marker: str, item: str, host: Host) -> list[Arg]:
    host.spend(sum(word.value.count(marker) for word in command) * len(item) // 256)
    return [word.having(word.value.replace(marker, item)) for word in command]


def _items(invocation: Invocation, source: Stream, *, words: bool) -> list[str]:
    """Split the input into items: at the delimiter, or else into lines or `words`."""
    separator = "\0" if invocation.has("-0", "--null") else invocation.text("-d", "--delimiter")
    if separator:
        separator = _ESCAPED_DELIMITERS.get(separator, separator)
        if len(separator) > 1 or not is_known(separator):
            return [ANY]
        texts = source.records if source.text is None else [source.text]
        return [item for text in texts for item in text.split(separator) if item]
    return [item for line in source.lines() for item in _unquoted(line, words=words)]


def _unquoted(line: str, *, words: bool) -> list[str]:
    if "'" not in line and '"' not in line and "\\" not in line:
        return line.split() if words else [line.lstrip()] if line.strip() else []
    import shlex

    try:
        parts = shlex.split(line) if len(line) < 8_192 else [ANY]
    except ValueError:
        return [ANY]
    return parts if words else [" ".join(parts)]


def _batches(invocation: Invocation, source: Stream) -> list[list[str]]:
    """Give the groups of items that the command may be run with."""
    items = _items(invocation, source, words=True)
    if not items:
        return [] if invocation.has("-r", "--no-run-if-empty") else [[]]
    count = invocation.number("-n", "--max-args")
    if count == 1 or (count and source.text is not None):
        return [items[start : start + count] for start in range(0, len(items), count)]
    if source.text is not None and not invocation.has("-n", "--max-args", *_ONE_LINE_EACH):
        return [items]
    # Their order isn't known, and an operand's role may depend on its position.
    # So each item stands first, in the middle and last.
    distinct = list(dict.fromkeys(items))
    if len(distinct) > 8:
        return [[item] * 3 for item in distinct]
    return [[item, *distinct, item] for item in distinct]


def filled(command: Sequence[Arg], item: str, origin: Arg, host: Host) -> list[list[Arg]]:
    """Give what `command` may become once `{}`, `{.}`, `{/}`, `{//}` and `{/.}` stand for `item`."""
    if not any(re.search(_PLACEHOLDER, word.value) for word in command):
        return [[*command, origin.having(item)]]
    host.spend(sum(word.value.count("{") for word in command) * (1 + len(item) // 256))
    name = final_name_of(item)
    commands = []
    for parent in parents_of(item):
        parts = {"": item, ".": _stem(item), "/": name, "//": parent, "/.": _stem(name)}
        commands.append([word.having(_fill(word.value, parts)) for word in command])
    return commands


def _fill(text: str, parts: dict[str, str]) -> str:
    return re.sub(_PLACEHOLDER, lambda found: parts[found[1]], text)


def _stem(path: str) -> str:
    head, dot, extension = path.rpartition(".")
    return head if dot and "/" not in extension and head.rpartition("/")[2].strip(".") else path


def parallel(invocation: Invocation, host: Host) -> Stream | None:
    command: list[Arg] = []
    items: list[Arg] = []
    marker = ""
    for arg in invocation.operands:
        if arg.value in (":::", ":::+", "::::", "::::+"):
            marker = arg.value.rstrip("+")
        elif marker == "::::":
            host.touch(arg, Kind.READ)
            items.append(arg.having(ANY))
        else:
            (items if marker else command).append(arg)
    if not marker:
        source = UNKNOWN_STREAM if invocation.has("-a", "--arg-file") else host.stdin
        items = [invocation.program.having(line) for line in source.lines()]
    if not command:
        return any_output([host.run_script(item) for item in items])
    template = joined(command)
    if custom := invocation.text("-I"):
        template = template.having(template.value.replace(custom, "{}"))
    # It quotes each item for the shell, so the item is passed as an argument and never read as code.
    spellings = {"": '"$1"', ".": '"$2"', "/": '"$3"', "//": '"$4"', "/.": '"$5"'}
    script = _fill(template.value, spellings)
    template = template.having(script if script != template.value else f'{script} "$1"')
    fields = [template.having(f"{{{field}}}") for field in spellings]
    return any_output(
        [
            host.run_script(template, [invocation.program, *arguments])
            for item in dict.fromkeys(items)
            for arguments in filled(fields, item.value, item, host)
        ]
    )


TOOLS = {"xargs": Tool(xargs), "parallel": Tool(parallel)}
