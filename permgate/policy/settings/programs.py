"""The catalog entries that a machine, a user or a project keeps in a `programs` folder."""

import os
from typing import TYPE_CHECKING

from permgate.errors import PermgateError
from permgate.storage import read_file
from permgate.text import decoded_strictly

if TYPE_CHECKING:
    from permgate.programs import Catalog


def read_programs(folder: str) -> dict[str, bytes]:
    """Give the content of each `*.txt` in `folder`, by its path."""
    try:
        names = sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise PermgateError(f"{folder}: can't be read: {error.strerror}") from None
    paths = [f"{folder}/{name}" for name in names if name.endswith(".txt") and name[0] != "."]
    return {path: read_file(path) or b"" for path in paths}


def catalog_of(files: dict[str, bytes]) -> "Catalog | None":
    """Give the built-in catalog with the entries of `files`, or None if there are none."""
    if not files:
        return None
    from permgate.programs import builtin_catalog

    catalog = builtin_catalog()
    for path, content in files.items():
        catalog = catalog.extended(decoded_strictly(content, path), path)
    return catalog
