"""A compact way to write a table in which many names share a value."""

from typing import TypeVar

T = TypeVar("T")


def by_name(table: dict[T, str]) -> dict[str, T]:
    """Turn `{value: "name other"}` into `{"name": value, "other": value}`."""
    return {name: value for value, names in table.items() for name in names.split()}
