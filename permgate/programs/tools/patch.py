"""`patch` and `apply_patch`: the files that the headers of an inline patch name."""

import re

from permgate.programs.arguments import Invocation
from permgate.programs.code.sources import text_on_stdin
from permgate.programs.codex_patch import patched_files
from permgate.programs.host import Host
from permgate.programs.roles import apply_operands
from permgate.programs.tool import Tool
from permgate.results import Kind

_UNIFIED_HEADER = r"(?m)^--- ([^\t\n]++).*+\n\+\+\+ ([^\t\n]++).*+\n@@"


def patch(invocation: Invocation, host: Host) -> None:
    apply_operands(invocation, host)
    diff = None if invocation.operands or invocation.has("-i", "--input") else text_on_stdin(invocation, host)
    if diff is None:
        return
    kind = Kind.READ if invocation.has("--dry-run", "-C", "--check", "-o", "--output") else Kind.WRITE
    strip = invocation.number("-p", "--strip")
    for header in re.finditer(_UNIFIED_HEADER, diff.value):
        side = 1 if header[2] == "/dev/null" else 2
        path = header[side].strip().strip('"').split("/", -1 if strip is None else strip)[-1]
        host.touch(host.within(diff, *header.span(side), path), kind)


def apply_patch(invocation: Invocation, host: Host) -> None:
    patch_text = invocation.operands[0] if invocation.operands else text_on_stdin(invocation, host)
    if patch_text is None:
        return
    for file in patched_files(patch_text.value):
        path = host.within(patch_text, *file.span, file.path)
        if file.is_removed:
            host.remove(path)
        else:
            host.touch(path, Kind.WRITE)


TOOLS = {"patch": Tool(patch), "apply_patch": Tool(apply_patch)}
