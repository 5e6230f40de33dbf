"""`zip`, whose lists of patterns stand among its operands."""

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.roles import listed_names
from permgate.programs.selection import narrowed
from permgate.programs.tool import Tool
from permgate.results import Kind, Reach
from permgate.values import Arg, is_known

_ZIP_TAKES_TEXT = ("-P", "--password", "-n", "--suffixes", "-t", "-tt", "-Z", "-s", "-ds", "-TT")
_ZIP_WRITES = ("-O", "--out", "--output-file", "-b", "--temp-path", "-lf", "--logfile-path")
_ZIP_PATTERNS = {"-x": "x", "--exclude": "x", "-i": "i", "--include": "i"}


def zip_files(invocation: Invocation, host: Host) -> None:
    flags: set[str] = set()
    operands: list[Arg] = []
    patterns: dict[str, list[str]] = {"i": [], "x": []}
    listing: list[str] | None = None
    args = iter(invocation.operands)
    for arg in args:
        word = arg.value
        name, equals, attached = word.partition("=")
        if word == "--":
            operands += args
        elif word[:1] != "-" or word == "-":
            if listing is None:
                operands.append(arg)
            elif word.startswith("@"):
                host.touch(arg.having(word[1:]), Kind.READ)
                listing = None if word == "@" else listing
            else:
                listing.append(word)
        else:
            listing = patterns[_ZIP_PATTERNS[word]] if word in _ZIP_PATTERNS else None
            if name in _ZIP_TAKES_TEXT or name in _ZIP_WRITES:
                value = arg.having(attached) if equals else next(args, None)
                if value is not None and name in _ZIP_WRITES:
                    host.touch(value, Kind.WRITE)
            if word[1] == "-" or name in {*_ZIP_TAKES_TEXT, *_ZIP_WRITES, "-sf", "-dd", "-db", "-dc"}:
                flags.add(name)
            elif word[1] not in "xi":
                flags.update(f"-{letter}" for letter in word[1:])
    if not operands:
        return
    archive, *members = operands
    if archive.value != "-":
        only_reads = not flags.isdisjoint(("-sf", "--show-files", "-O", "--out", "--output-file"))
        only_reads |= "-T" in flags and not members
        is_bare = "." not in archive.value.rpartition("/")[2] and is_known(archive.value)
        path = archive.having(archive.value + ".zip") if is_bare else archive
        host.touch(path, Kind.READ if only_reads else Kind.WRITE)
    if flags.isdisjoint(("-d", "--delete", "-U", "--copy-entries")):
        kind = Kind.READ if flags.isdisjoint(("-m", "--move")) else Kind.WRITE
        follows = flags.isdisjoint(("-y", "--symlinks"))
        descends = not flags.isdisjoint(("-r", "--recurse-paths", "-R", "--recurse-patterns"))
        # A pattern is for the whole path, so only one that starts with `*` holds in every directory.
        skips = [pattern for pattern in patterns["x"] if pattern.startswith("*")]
        if [member.value for member in members] == ["."]:
            skips += [
                "/" + pattern.removeprefix("./") for pattern in patterns["x"] if pattern[:1] not in "*/"
            ]
        reach = narrowed(Reach(descends=descends, follows_links=follows and descends), patterns["i"], skips)
        for member in members + (listed_names(invocation.program.having("-"), host) if "-@" in flags else []):
            if member.value != "-":
                host.touch(member, kind, follow=follows, reach=reach)


TOOLS = {"zip": Tool(zip_files)}
