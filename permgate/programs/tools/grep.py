"""Programs that search files: which files they take in, and the lines or the names that they print."""

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.pathnames import under
from permgate.programs.roles import apply_operands
from permgate.programs.selection import narrowed, patterns_of_type, without_braces
from permgate.programs.streams import any_of, has_line_with
from permgate.programs.tool import Tool
from permgate.results import ITSELF, Reach
from permgate.values import ANY, BELOW, EMPTY_STREAM, TOKEN, Stream

_RECURSIVE = ("-r", "-R", "--recursive", "--dereference-recursive")
_NO_SEARCH = ("-V", "--version", "-h", "--help", "--type-list", "--generate")
_NAMES_ONLY = ("-l", "--files-with-matches", "--files-without-match", "--files")
_LISTS_THE_REST = ("-L", "--files-without-match")
_CONTEXT = ("-A", "-B", "-C", "--after-context", "--before-context", "--context")
_REWRITES = ("-o", "--only-matching", "-b", "--byte-offset", "-H", "--with-filename", "--json", "--replace")


def grep(invocation: Invocation, host: Host) -> None:
    if not _is_recursive(invocation):
        apply_operands(invocation, host, ITSELF)
        return
    filters = [value for value in invocation.values if value.option in ("--include", "--exclude")]
    # A file that no pattern matches is searched, unless the first of them is an `--include`.
    only = invocation.texts("--include") if filters and filters[0].option == "--include" else []
    skips = [f"{name.rstrip('/')}/" for name in invocation.texts("--exclude-dir")]
    # The last pattern that matches wins, so only an `--exclude` after every `--include` is sure to hold.
    while filters and filters[-1].option == "--exclude":
        skips.append(filters.pop().arg.value)
    names = [name for name in skips if "/" not in name[:-1]]
    reach = invocation.reach()._replace(descends=True)
    apply_operands(invocation, host, narrowed(reach, only, names))


def ripgrep(invocation: Invocation, host: Host) -> None:
    globs = invocation.texts("-g", "--glob", "--iglob")
    wanted = [name for glob in globs if glob[:1] != "!" for name in without_braces(glob)]
    types = [pattern for name in invocation.texts("-t", "--type") for pattern in patterns_of_type(name)]
    skips = []
    while globs and globs[-1][:1] == "!":  # the last that matches wins
        skips += [name for name in without_braces(globs.pop()[1:]) if name != "*"]
    if invocation.paths():  # a glob with a slash starts from the current directory
        skips = [name for name in skips if name[:1] != "/"]
    reach = narrowed(invocation.reach(), () if invocation.has("--type-add") else wanted + types, skips)
    if wanted or types:  # either brings in a hidden file, and a glob an ignored one too
        reach = reach._replace(skips_hidden=False, skips_ignored=reach.skips_ignored and not wanted)
    _search(invocation, host, reach, searches=not invocation.has(*_NO_SEARCH))


def silver_searcher(invocation: Invocation, host: Host) -> None:
    reach = invocation.reach()
    if invocation.entry.name != "ag":  # `ack` and `ugrep` search hidden or ignored files unasked
        reach = reach._replace(skips_hidden=False, skips_ignored=False)
    _search(invocation, host, reach)


def _is_recursive(invocation: Invocation) -> bool:
    return (
        invocation.has(*_RECURSIVE)
        or "recurse" in invocation.texts("-d", "--directories")
        or invocation.entry.name == "rgrep"
    )


def _is_piped(invocation: Invocation, host: Host) -> bool:
    return host.stdin != EMPTY_STREAM and not invocation.has("--files") and not invocation.paths()


def _search(invocation: Invocation, host: Host, reach: Reach, *, searches: bool = True) -> None:
    descends = searches and not _is_piped(invocation, host)
    apply_operands(invocation, host, reach._replace(descends=True) if descends else ITSELF)


def grep_output(invocation: Invocation, host: Host) -> Stream | None:
    return _matches(
        invocation, host, recursive=_is_recursive(invocation), names_only=invocation.has("-L", *_NAMES_ONLY)
    )


def ripgrep_output(invocation: Invocation, host: Host) -> Stream | None:
    if invocation.has("-r", "--path-separator"):
        return None
    return _matches(
        invocation, host, recursive=not _is_piped(invocation, host), names_only=invocation.has(*_NAMES_ONLY)
    )


def unformatted(invocation: Invocation, host: Host) -> Stream | None:
    """`gofmt -l` lists files, as `grep -rl` does."""
    if not invocation.has("-l") or invocation.has("-d"):
        return None
    return any_of(_searched([arg.value for arg in invocation.paths()], host, recursive=True))


def _matches(invocation: Invocation, host: Host, *, recursive: bool, names_only: bool) -> Stream | None:
    paths = [arg.value for arg in invocation.paths()]
    if names_only:
        return any_of(
            _searched(paths, host, recursive=recursive), fails_if_empty=not invocation.has(*_LISTS_THE_REST)
        )
    is_one_file = len(paths) == 1 and (not recursive or host.is_directory(paths[0]) is False)
    reads_stdin = not recursive and paths in ([], ["-"])
    if invocation.has("-c", "--count") and (is_one_file or reads_stdin):
        return any_of([TOKEN], is_filled=not recursive)
    if reads_stdin:
        return _piped_lines(invocation, host.stdin)
    if invocation.has("-h", "--no-filename", "-I", "--heading", "--json", *_CONTEXT):
        return None
    names = _searched(paths, host, recursive=recursive)
    if len(paths) == 1 and not (invocation.has("-H") or (recursive and host.is_directory(paths[0]))):
        # For a single file no name is printed, so a line has a known start only with `-n`.
        names = [*names, TOKEN] if invocation.has("-n") else []
    return any_of([f"{name}:{ANY}" for name in names], fails_if_empty=True) if names else None


def _piped_lines(invocation: Invocation, source: Stream) -> Stream | None:
    if invocation.has("-n", "--line-number", *_REWRITES):
        return None
    lines = (*source.lines(), "--") if invocation.has(*_CONTEXT) else source.lines()
    is_plain = invocation.has_only("-i", "-E") and bool(invocation.operands)
    is_filled = is_plain and has_line_with(source, invocation.operands[0].value)
    return any_of(lines, is_filled=is_filled, fails_if_empty=True)


def _searched(paths: list[str], host: Host, *, recursive: bool) -> list[str]:
    """Give what the name of a searched file may be."""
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
