"""Programs that say where something is installed, and need more than a `prints` line to do so."""

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.pathnames import under
from permgate.programs.streams import any_of, one_line
from permgate.programs.tool import Tool
from permgate.values import ANY, BELOW, INSTALLED, NAME, TOKEN, Stream

# No path here is deeper below `INSTALLED` than the real directory is below the home directory.
# Otherwise a path such as `$GOBIN/../..` could reach the home directory and still seem to be installed.
_GO_VARIABLES = {
    **dict.fromkeys(("GOROOT", "GOPATH"), INSTALLED),
    **dict.fromkeys(("GOOS", "GOARCH", "GOHOSTOS", "GOHOSTARCH", "GOVERSION", "GOEXE", "CGO_ENABLED"), TOKEN),
    "GOBIN": f"{INSTALLED}/bin",
    "GOCACHE": f"{INSTALLED}/go-build",
    "GOMODCACHE": f"{INSTALLED}/pkg/mod",
    "GOTOOLDIR": f"{INSTALLED}/pkg/tool",
}
_GO_NAMES = ("{{.ImportPath}}", "{{.Path}}", "{{.Name}}", "{{.Version}}")


def which(invocation: Invocation, host: Host) -> Stream | None:
    names = invocation.words()
    paths = [name if "/" in name else f"{INSTALLED}/bin/{name.replace(ANY, NAME)}" for name in names]
    return one_line(paths[0]) if len(paths) == 1 else any_of(paths)


def go_env(invocation: Invocation, host: Host) -> Stream | None:
    if len(invocation.operands) != 1 or invocation.has("-json", "-changed", "-w", "-u"):
        return None
    name = invocation.operands[0].value
    if assigned := host.assigned(name):
        return one_line(assigned[0].value if len(assigned) == 1 else ANY)
    if name in ("GOMODCACHE", "GOBIN") and (assigned := host.assigned("GOPATH")):
        return any_of(path.value + _GO_VARIABLES[name].removeprefix(INSTALLED) for path in assigned)
    if name == "GOMOD":
        return one_line(under(host.work_tree(), "go.mod"))
    return one_line(_GO_VARIABLES[name]) if name in _GO_VARIABLES else None


def go_list(invocation: Invocation, host: Host) -> Stream | None:
    option = invocation.last("-f")
    layout = option.value.replace(" ", "") if option else _GO_NAMES[0]
    if invocation.has("-json"):
        return None
    if layout in _GO_NAMES:
        return any_of([BELOW])
    if layout not in ("{{.Dir}}", "{{.Module.Dir}}", "{{.GoMod}}"):
        return None
    paths = []
    for package in invocation.words() or ["."]:
        if not package.startswith((".", "/")):
            paths.append(under(INSTALLED, f"pkg/mod/{BELOW}"))
        elif invocation.has("-m") or layout != "{{.Dir}}":
            paths += [host.work_tree(), under(host.work_tree())]
        else:
            paths.append(host.resolve(package.replace("/...", f"/{BELOW}")))
    is_one = len(paths) == 1 and not any(word.endswith("...") or word == "all" for word in invocation.words())
    return one_line(paths[0]) if is_one else any_of(paths)


TOOLS = {"which": Tool(prints=which), "go env": Tool(prints=go_env), "go list": Tool(prints=go_list)}
