"""`cargo clean`, which deletes the target folder wherever the environment or the settings have put it."""

import posixpath
import re

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.tool import Tool
from permgate.values import ANY

_SETTING = r"""(?m)^\s*(?:build\.)?target-dir\s*=\s*["'](.*?)["']"""


def clean(invocation: Invocation, host: Host) -> None:
    if invocation.has("-n", "--dry-run", "-h", "--help", "--target-dir"):
        return
    targets = [host.variable("CARGO_TARGET_DIR"), host.variable("CARGO_BUILD_TARGET_DIR")]
    for top in (".", host.work_tree()):
        settings = host.text_of(f"{top}/.cargo/config") or host.text_of(f"{top}/.cargo/config.toml") or ""
        targets += [posixpath.join(top, target) for target in re.findall(_SETTING, settings)]
    # Where the environment isn't known, it is taken to leave the folder in the project.
    if target := next((target for target in targets if target and target != ANY), None):
        host.remove(invocation.program.having(target))


TOOLS = {"cargo clean": Tool(clean)}
