"""What each role means to the host."""

from collections.abc import Iterable, Mapping, Sequence

from permgate.programs.arguments import Invocation
from permgate.programs.catalog.forms import is_installed_program
from permgate.programs.catalog.notation import TOP, Role, with_reach
from permgate.programs.environment import path_in_variable
from permgate.programs.host import Host
from permgate.programs.streams import STANDARD_INPUT
from permgate.results import ITSELF, Kind, Reach
from permgate.values import ANY, UNKNOWN_STREAM, Arg, Stream

_KINDS = {
    "read": Kind.READ,
    "inspect": Kind.READ,
    "names": Kind.READ,
    "write": Kind.WRITE,
    "replace": Kind.WRITE,
    "remove": Kind.WRITE,
    "mkdir": Kind.WRITE,
    "use": Kind.USE,
    "exec": Kind.EXEC,
}
_ON_THE_LINK = ("inspect", "replace")
_ALL_NAMES = ("",)


def apply(role: Role, arg: Arg, host: Host, kind_here: Kind = Kind.USE, reach: Reach = ITSELF) -> None:
    """Record one option value or operand."""
    if role.also is not None:
        apply(role.also, arg, host, kind_here, reach)
    action = role.action
    if action == "names":
        for name in listed_names(arg, host):
            host.touch(name, Kind.READ, reach=reach)
    kind = kind_here if action == "here" else _KINDS.get(action)
    if kind is None and action != "shell":
        return
    if kind is Kind.WRITE and reach.opens:
        reach = ITSELF  # a tree that is put in a directory leaves the rest of it alone
    for path in (arg,) if role.form is None else map(arg.having, role.form(arg.value)):
        if not path.value or path.value == "-":
            continue
        if action == "exec" and is_installed_program(path.value):
            continue
        if kind is None:
            if not role.only_if_path or ANY not in path.value:
                host.run_script(path)
        elif role.only_if_path:
            host.touch_if_path(path, kind, reach=reach)
        elif action == "remove":
            host.remove(path)
        elif action == "mkdir":
            host.make_directory(path, parents=True)
        else:
            follow = action not in _ON_THE_LINK or path.value.endswith("/")
            host.touch(path, kind, follow=follow, reach=reach)


def listed_names(listing: Arg, host: Host) -> list[Arg]:
    """Give the paths in a list that comes from the command itself. One in a file is out of sight."""
    if listing.value in STANDARD_INPUT and not host.stdin_is_file:
        return [listing.having(line) for line in host.stdin.lines()]
    return [listing.having(ANY)] if listing.value.startswith("/dev/fd/") else []


def apply_options(invocation: Invocation, host: Host) -> Host:
    """Record all but the operands. Give the host that those start from."""
    kind = invocation.kind_here()
    for _, role, value in invocation.values:
        if role.action == "dir" and value.value:
            host = host.at(_from_home(value, invocation, host))
    for _, role, value in invocation.values:
        if role.action != "text":
            apply(role, _from_home(value, invocation, host), host, kind or Kind.USE)
    # A program that may do anything in its directory runs code that may use any variable.
    heard = _ALL_NAMES if kind is Kind.USE else invocation.entry.heard
    if heard or invocation.entry.variables:
        _apply_environment(invocation.entry.variables, heard, host, kind or Kind.USE)
    guess(invocation.strays, host)
    if kind is not None:
        host.touch_here(invocation.program, kind, reach=with_reach(invocation.reach(), "itself"))
    if invocation.entry.changes and not invocation.has("--help", "--dry-run"):
        facts = invocation.facts.union(f"${name}" for name in host.assigned_names())
        for condition, place in invocation.entry.changes:
            if condition.holds(facts):
                host.touch(invocation.program.having(filled_in(place, host)), Kind.WRITE)
    return host


def _apply_environment(
    variables: Mapping[str, Role], heard: tuple[str, ...], host: Host, kind_here: Kind
) -> None:
    for name in host.assigned_names():
        host.spend(1)
        if name in variables:
            for value in host.assigned(name):
                apply(variables[name], value, host, kind_here)
        elif name.startswith(heard):
            for value in host.assigned(name):
                if kind := path_in_variable(name, value.value):
                    host.touch_if_path(value, kind)


def filled_in(template: str, host: Host) -> str:
    if template.startswith("~"):
        return (host.variable("HOME") or ANY) + template[1:]
    return template.replace(TOP, host.work_tree()) if TOP in template else template


def _from_home(value: Arg, invocation: Invocation, host: Host) -> Arg:
    """bash leaves the `~` in `--prefix=~/x` alone, but npm, pip, ssh and many more expand it themselves."""
    if not value.value.startswith("~/") or "gnu" in invocation.entry.style:
        return value
    return value.having(filled_in(value.value, host))


def apply_operands(invocation: Invocation, host: Host, reach: Reach | None = None) -> Stream | None:
    """Record the operands. If they hold a nested command, give its output."""
    operands, reach = invocation.operands, reach or invocation.reach()
    if reach.descends and not invocation.paths() and (kind := invocation.kind_here()):
        host.touch(
            invocation.program.having("."), kind, reach=reach
        )  # what it holds matters inside the root too
    for index, role in enumerate(invocation.roles()):
        action = role.action
        if action == "text":
            continue
        if action == "command":
            return host.run(operands[index:])
        if action == "package":
            return host.run([_program_of(operands[index]), *operands[index + 1 :]])
        if action == "shell" and role.repeats:
            return host.run_script(joined(operands[index:]))
        if action == "args":
            guess(operands[index:], host)
            break
        if action == "dir":
            host = host.at(operands[index])
        else:
            apply(role, operands[index], host, reach=reach)
    return None


def unfamiliar(argv: Sequence[Arg], host: Host) -> Stream:
    """Record a run of a program that has no entry."""
    host.touch_here(argv[0], Kind.USE)
    guess(argv[1:], host)
    _apply_environment({}, _ALL_NAMES, host, Kind.USE)
    return UNKNOWN_STREAM


def guess(args: Iterable[Arg], host: Host) -> None:
    """Record those arguments of an unfamiliar program that look like paths."""
    for arg in args:
        host.touch_if_path(arg)


def joined(words: Sequence[Arg]) -> Arg:
    """Join words with spaces, as programs do that hand their operands to a shell."""
    if len(words) == 1:
        return words[0]
    spans = [word.span for word in words]
    return Arg(" ".join(word.value for word in words), (min(spans)[0], max(spans)[1]))


def _program_of(package: Arg) -> Arg:
    """Give the program that `@scope/name@version` or `name==version` provides."""
    name = package.value
    if name.startswith((".", "/")):
        return package
    name = name.rpartition("/")[2].partition("@")[0].partition("==")[0]
    return package.having(name) if name else package
