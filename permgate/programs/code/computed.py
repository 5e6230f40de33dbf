"""Strings of which the code computes a part."""

from permgate.programs.host import Host
from permgate.values import BELOW, is_known

COMPUTED = "\0"
"""Stands for text that the code works out itself. Unlike a hole, it doesn't make the verdict `unknown`."""
LONGEST_TEXT = 4_096
MAY_LEAD_OUT = r"(?:^|[=:@])(?:~/|/\w)|:/{3,4}\w|^(?!/)(?:.*[=:@/])?\.\.(?:/|$)"
"""A cheap test for text that may be an outside path."""


def is_literal(text: str) -> bool:
    return is_known(text) and COMPUTED not in text


def named_part(path: str, host: Host) -> str:
    """Give `path` with holes for its computed parts, or nothing if even its start is computed."""
    start, computed, rest = path.partition(COMPUTED)
    if not start or not computed:
        return start
    # In `directory + name`, the computed name must be the one that brings the slash.
    if not start.endswith("/") and (host.is_directory(start) or host.resolve(start) == host.work_tree()):
        start += "/"
    return start + BELOW + rest.replace(COMPUTED, BELOW)
