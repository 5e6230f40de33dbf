"""Programs that save a download under its own name, which the command may go on to run."""

import re

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.pathnames import under
from permgate.programs.roles import apply_operands
from permgate.programs.tool import Tool
from permgate.values import Arg, is_known


def _save(sources: list[Arg], directory: Arg | None, host: Host) -> None:
    for source in sources:
        name = re.split("[?#]", source.value.partition(":")[2])[0].rpartition("/")[2]
        if is_known(name) and name.strip(".") and "*" not in name:
            host.overwrite(under(directory.value, name) if directory else name, source)


def curl(invocation: Invocation, host: Host) -> None:
    apply_operands(invocation, host)
    if invocation.has("-O", "--remote-name", "--remote-name-all"):
        _save(invocation.operands + invocation.all("--url"), invocation.last("--output-dir"), host)


def wget(invocation: Invocation, host: Host) -> None:
    if not invocation.has("-O", "--output-document", "--spider"):
        _save(invocation.operands, invocation.last("-P", "--directory-prefix"), host)


def scp(invocation: Invocation, host: Host) -> None:
    apply_operands(invocation, host)
    if invocation.operands and host.is_directory(invocation.operands[-1].value):
        _save(invocation.operands[:-1], invocation.operands[-1], host)


TOOLS = {"curl": Tool(curl), "wget": Tool(wget), "scp": Tool(scp)}
