"""`mktemp`: what it makes, and the name that it prints."""

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host, temp_folder
from permgate.programs.pathnames import parents_of, under
from permgate.programs.streams import any_of, one_line
from permgate.programs.tool import Tool
from permgate.results import SHALLOW, Kind
from permgate.values import TOKEN, Arg, Stream


def mktemp(invocation: Invocation, host: Host) -> Stream | None:
    templates = invocation.operands or [invocation.program.having("tmp.XXX")]
    first, *others = [_make(template, invocation, host) for template in templates]  # BSD takes several
    return None if others else first


def _make(template: Arg, invocation: Invocation, host: Host) -> Stream:
    head, marks, tail = template.value.rpartition("XXX")
    # With `-t PREFIX`, BSD adds the random part itself.
    name = f"{head.rstrip('X')}{TOKEN}{tail}" if marks else f"{tail}.{TOKEN}"
    name += invocation.text("--suffix") or ""
    directory = invocation.last("-p", "--tmpdir")
    if directory and directory.value:
        path = directory.having(under(directory.value, name))
    elif not invocation.operands or invocation.has("-t", "-p", "--tmpdir"):
        path = template.having(under(temp_folder(host), name))
    else:
        path = template.having(name)
    parent = parents_of(path.value)[0]
    # If the directory is missing, it fails and prints nothing.
    is_missing = not host.is_directory(parent) and host.exists(parent) is False
    if invocation.has("-u", "--dry-run"):
        pass
    elif invocation.has("-d", "--directory"):
        host.make_directory(path, parents=False)
    else:
        host.touch(path, Kind.WRITE, reach=SHALLOW)
    return any_of([path.value], fails_if_empty=True) if is_missing else one_line(path.value)


TOOLS = {"mktemp": Tool(mktemp)}
