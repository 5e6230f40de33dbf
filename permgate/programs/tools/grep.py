"""Programs that search files: which files they take in, and the lines or the names that they print."""

from permgate.programs.arguments import Invocation
from permgate.programs.catalog.notation import with_reach
from permgate.programs.host import Host
from permgate.programs.pathnames import under
from permgate.programs.roles import apply_operands
from permgate.programs.selection import narrowed, patterns_of_type, without_braces
from permgate.programs.streams import any_of, has_line_with
from permgate.programs.tool import Tool
from permgate.results import ITSELF, Reach
from permgate.values import ANY, BELOW, EMPTY_STREAM, TOKEN, Stream

_RECURSIVE = ("-r", "-R", "--recursive", "--dereference-recursive")
_RECURSING_MODES = frozenset({"-d=recurse", "--directories=recurse"})
_NO_SEARCH = ("-V", "--version", "-h", "--help", "--type-list", "--generate")
_NAMES_ONLY = ("-l", "--files-with-matches", "--files-without-match", "--files")
_LISTS_THE_REST = ("-L", "--files-without-match")
_CONTEXT = ("-A", "-B", "-C", "--after-context", "--before-context", "--context")
_REWRITES = ("-o", "--only-matching", "-b", "--byte-offset", "-H", "--with-filename", "--json", "--replace")


def grep(call: Invocation, host: Host) -> None:
    if not _is_recursive(call):
        apply_operands(call, host, ITSELF)
        return
    filters = [(name, arg.value) for name, _, arg in call.values if name in ("--include", "--exclude")]
    only = [pattern for name, pattern in filters if name == "--include"]
    skips = [f"{arg.value.rstrip('/')}/" for arg in call.all("--exclude-dir")]
    # The last pattern that matches wins, and the first decides about a file that none matches.
    while filters and filters[-1][0] == "--exclude":
        skips.append(filters.pop()[1])
    names = [name for name in skips if "/" not in name[:-1]]
    reach = with_reach(call.reach(), "tree")
    apply_operands(
        call, host, narrowed(reach, only if filters and filters[0][0] == "--include" else (), names)
    )


def ripgrep(call: Invocation, host: Host) -> None:
    globs = [arg.value for arg in call.all("-g", "--glob", "--iglob")]
    wanted = [name for glob in globs if glob[:1] != "!" for name in without_braces(glob)]
    types = [name for arg in call.all("-t", "--type") for name in patterns_of_type(arg.value)]
    skips = []
    while globs and globs[-1][:1] == "!":  # the last that matches wins
        skips += [name for name in without_braces(globs.pop()[1:]) if name != "*"]
    if call.paths():  # a glob with a slash starts from the current directory
        skips = [name for name in skips if name[:1] != "/"]
    reach = narrowed(call.reach(), () if call.has("--type-add") else wanted + types, skips)
    if wanted:  # a glob brings in a file that is hidden or ignored
        reach = reach._replace(skips_hidden=False, skips_ignored=False)
    _search(call, host, reach._replace(descends=not _is_piped(call, host) and not call.has(*_NO_SEARCH)))


def silver_searcher(call: Invocation, host: Host) -> None:
    reach = call.reach()._replace(descends=not _is_piped(call, host))
    if call.entry.name != "ag":  # `ack` and `ugrep` search hidden or ignored files unasked
        reach = reach._replace(skips_hidden=False, skips_ignored=False)
    _search(call, host, reach)


def _is_recursive(call: Invocation) -> bool:
    return call.has(*_RECURSIVE) or bool(call.facts & _RECURSING_MODES) or call.entry.name == "rgrep"


def _is_piped(call: Invocation, host: Host) -> bool:
    return host.stdin != EMPTY_STREAM and not call.has("--files") and not call.paths()


def _search(call: Invocation, host: Host, reach: Reach) -> None:
    apply_operands(call, host, reach if reach.descends else ITSELF)


def grep_output(call: Invocation, host: Host) -> Stream | None:
    recursive = _is_recursive(call)
    return _matches(call, host, recursive=recursive, names_only=call.has("-L", *_NAMES_ONLY))


def ripgrep_output(call: Invocation, host: Host) -> Stream | None:
    if call.has("-r", "--path-separator"):
        return None
    return _matches(call, host, recursive=not _is_piped(call, host), names_only=call.has(*_NAMES_ONLY))


def unformatted(call: Invocation, host: Host) -> Stream | None:
    if not call.has("-l") or call.has("-d"):
        return None
    return any_of(_searched([arg.value for arg in call.paths()], host, recursive=True))


def _matches(call: Invocation, host: Host, *, recursive: bool, names_only: bool) -> Stream | None:
    paths = [arg.value for arg in call.paths()]
    if names_only:
        return any_of(
            _searched(paths, host, recursive=recursive), fails_if_empty=not call.has(*_LISTS_THE_REST)
        )
    is_one_file = len(paths) == 1 and (not recursive or host.is_directory(paths[0]) is False)
    reads_stdin = not recursive and paths in ([], ["-"])
    if call.has("-c", "--count") and (is_one_file or reads_stdin):
        return any_of([TOKEN], is_filled=not recursive)
    if reads_stdin:
        lines = (*host.stdin.lines(), "--") if call.has(*_CONTEXT) else host.stdin.lines()
        if call.has("-n", "--line-number", *_REWRITES):
            return None
        is_sure = call.names <= {"operands", "-i", "-E"} and bool(call.operands)
        return any_of(
            lines,
            is_filled=is_sure and has_line_with(host.stdin, call.operands[0].value),
            fails_if_empty=True,
        )
    if call.has("-h", "--no-filename", "-I", "--heading", "--json", *_CONTEXT):
        return None
    names = _searched(paths, host, recursive=recursive)
    if len(paths) == 1 and not (call.has("-H") or (recursive and host.is_directory(paths[0]))):
        # The lines of a single file start with their number, or with themselves.
        names = [*names, TOKEN] if call.has("-n") else []
    return any_of([f"{name}:{ANY}" for name in names], fails_if_empty=True) if names else None


def _searched(paths: list[str], host: Host, *, recursive: bool) -> list[str]:
    if not paths:
        return [BELOW]
    if not recursive:
        return paths
    names = []
    for path in paths:
        if not (path.endswith("/") or path == "." or host.is_directory(path)):
            names.append(path)
        names.append(under(path))
    return names


TOOLS = {
    "grep": Tool(grep, grep_output),
    "rg": Tool(ripgrep, ripgrep_output),
    "ag": Tool(silver_searcher, ripgrep_output),
    "gofmt": Tool(prints=unformatted),
}
