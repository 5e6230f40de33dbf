"""YAML and TOML files as plain data. They may have mistakes, so any value may have the wrong type."""

import re
from itertools import takewhile
from typing import Any

from permgate.limits import NESTING
from permgate.programs.host import Host
from permgate.values import ANY, Arg

_QUOTING = r"""\s\\"'"""


def as_table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ANY


def doubt_file(code: Arg, cause: str, host: Host) -> None:
    """Doubt the file's last character. That counts only if this command wrote the file or added to it."""
    host.doubt(host.within(code, len(code.value) - 1, len(code.value), ""), f"uses a file that {cause}")


def parsed_toml(text: str, host: Host) -> dict[str, Any] | None:
    import tomllib

    # The time that a dotted key takes grows with the square of its length.
    most_dots = max(line.count(".") for line in text.split("\n"))
    host.spend(len(text) * (1 + most_dots // 32) // 8)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return None


def read_yaml(code: Arg, host: Host) -> dict[str, Any]:
    """Give the first document, in which each scalar is a string.

    It is built from the parser's events, because the library's own loaders have no limits: deep nesting
    crashes them, and a few lines of merge keys take for ever.
    """
    import yaml

    events = yaml.parse(code.value, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    anchors: dict[str | None, tuple[object, int]] = {}

    def build(event: Any, depth: int) -> tuple[object, int]:
        """Give the value that starts at `event`, and its size with all aliases spelled out."""
        if isinstance(event, yaml.AliasEvent):
            value, size = anchors[event.anchor]
            host.spend(size)
            return value, size
        host.spend(2)
        if depth == NESTING.most:
            raise ValueError
        if isinstance(event, yaml.ScalarEvent):
            value, size = event.value, 1
        else:
            inside = takewhile(lambda each: not isinstance(each, yaml.CollectionEndEvent), events)
            parts = [build(each, depth + 1) for each in inside]
            items, size = [item for item, _ in parts], 1 + sum(count for _, count in parts)
            value = _mapping(items) if isinstance(event, yaml.MappingStartEvent) else items
        anchors[event.anchor] = value, size
        return value, size

    try:
        document = next((build(each, 0)[0] for each in events if isinstance(each, yaml.NodeEvent)), {})
    except (yaml.YAMLError, ValueError, KeyError):
        document = None
    if not isinstance(document, dict):
        doubt_file(code, "can't be read as a YAML mapping", host)
    return as_table(document)


def _mapping(items: list[object]) -> dict[str, object]:
    mapping = dict(zip(map(as_text, items[::2]), items[1::2], strict=True))
    for merged in as_list(mapping.pop("<<", None)):
        mapping = as_table(merged) | mapping
    return mapping


def located(code: Arg, key: str, text: str, host: Host) -> Arg:
    """Give an empty word at the lines where `text` stands under `key`. Parsed values have no positions."""
    host.spend(20 + len(code.value) // 200)
    heading = re.search(rf"""(?m)^[ \t@]*(?:\[?tasks\.)?["']?{re.escape(key)}(?![\w-]).*""", code.value)
    words = f"[{_QUOTING}]++".join(map(re.escape, re.findall(f"[^{_QUOTING}]+", text[:200])))
    breaks = text.strip().count("\n")
    lines = re.compile(rf"(?m)^(?=.*?{words})(?:.*\n){{0,{breaks}}}.*")
    found = lines.search(code.value, heading.start() if heading else 0) or heading
    return host.within(code, *found.span(), "") if found else code.having("")
