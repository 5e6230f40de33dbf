"""Print for the user. Lines may quote commands and paths, so their control characters are escaped."""

import json
import sys

from permgate.printable import printable


def say(*lines: str) -> None:
    print("\n".join(map(printable, lines)))


def say_json(document: object) -> None:
    print(json.dumps(document, indent=2))


def say_error(message: object) -> None:
    print(printable(f"permgate: {message}"), file=sys.stderr)


def warn(*warnings: str) -> None:
    for warning in warnings:
        say_error(f"warning: {warning}")
