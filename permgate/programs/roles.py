"""Tells the host what each argument of an invocation is for, going by its role."""

from collections.abc import Iterable, Mapping, Sequence

from permgate.programs.arguments import Invocation, OptionValue
from permgate.programs.catalog.entry import Entry
from permgate.programs.catalog.forms import is_installed_program
from permgate.programs.catalog.notation import TEMP, TOP, Role, RoleAction, with_reach
from permgate.programs.environment import HOLD_OPTIONS, meaningful_names, path_in_variable
from permgate.programs.host import Host, temp_folder
from permgate.programs.streams import STANDARD_INPUT
from permgate.results import ITSELF, Kind, Reach
from permgate.values import ANY, UNKNOWN_STREAM, Arg, Stream

_KINDS = {
    RoleAction.READ: Kind.READ,
    RoleAction.INSPECT: Kind.READ,
    RoleAction.NAMES: Kind.READ,
    RoleAction.WRITE: Kind.WRITE,
    RoleAction.REPLACE: Kind.WRITE,
    RoleAction.REMOVE: Kind.WRITE,
    RoleAction.MKDIR: Kind.WRITE,
    RoleAction.USE: Kind.USE,
    RoleAction.EXEC: Kind.EXEC,
}
# These are compared with most arguments, and looking up an enum's member is slow.
_DIR, _EXEC, _HERE, _MKDIR = RoleAction.DIR, RoleAction.EXEC, RoleAction.HERE, RoleAction.MKDIR
_NAMES, _REMOVE, _USE, _WRITE = RoleAction.NAMES, RoleAction.REMOVE, Kind.USE, Kind.WRITE
_ON_THE_LINK_ITSELF = (RoleAction.INSPECT, RoleAction.REPLACE)
_EVERY_VARIABLE = ("",)
"""The prefixes that the name of any variable starts with."""


def _apply(role: Role, arg: Arg, host: Host, kind_here: Kind = Kind.USE, reach: Reach = ITSELF) -> None:
    """Record one option value, operand or variable."""
    if role.also:
        _apply(role.also, arg, host, kind_here, reach)
    action = role.action
    if action is _NAMES:
        for name in listed_names(arg, host):
            host.touch(name, Kind.READ, reach=reach)
    kind = kind_here if action is _HERE else _KINDS.get(action)
    for part in map(arg.having, role.form(arg.value)) if role.form else (arg,):
        if part.value in ("", "-"):
            continue
        if kind:
            _touch(role, part, kind, reach, host)
        elif action is RoleAction.SHELL and not (role.only_if_path and ANY in part.value):
            host.run_script(part)


def _touch(role: Role, path: Arg, kind: Kind, reach: Reach, host: Host) -> None:
    if role.action is _EXEC and is_installed_program(path.value):
        return
    if kind is _WRITE and reach.opens:
        reach = ITSELF  # copying a tree into a directory leaves the rest of that directory alone
    if role.only_if_path:
        host.touch_if_path(path, kind, reach=reach)
    elif role.action is _REMOVE:
        host.remove(path)
    elif role.action is _MKDIR:
        host.make_directory(path, parents=True)
    else:
        follow = role.action not in _ON_THE_LINK_ITSELF or path.value.endswith("/")
        host.touch(path, kind, follow=follow, reach=reach)


def touch_file(file: Arg, kind: Kind, host: Host) -> None:
    """Record a use of `file`, unless it is `-`, which stands for standard input or output."""
    if file.value != "-":
        host.touch(file, kind)


def unpack_into(directory: Arg, host: Host) -> None:
    """Record that files which are out of sight are put into `directory`, even if it is inside the root."""
    host.tidies = True  # it stays a directory
    host.touch(directory, Kind.WRITE)


def hidden_members(members: list[Arg]) -> list[Arg]:
    """Give those of an archive's named members that may be guarded settings, as `.git/config` is."""
    return [arg for arg in members if arg.value.removeprefix("./").startswith(".") and ".." not in arg.value]


def listed_names(listing: Arg, host: Host) -> list[Arg]:
    """Give the paths in a list of files, if it is piped in. A list on the disk isn't read."""
    if listing.value in STANDARD_INPUT and not host.stdin_is_file:
        return [listing.having(line) for line in host.stdin.lines()]
    return [listing.having(ANY)] if listing.value.startswith("/dev/fd/") else []


def apply_options(invocation: Invocation, host: Host) -> Host:
    """Record all but the operands. Give a host in the directory that the operands start from."""
    entry, kind = invocation.entry, invocation.kind_here()
    for value in invocation.values:
        if value.role.action is _DIR and value.arg.value:
            host = host.at(_with_home(value.arg, entry, host))
    for value in invocation.values:
        if not value.role.is_text:
            _apply(value.role, _with_home(value.arg, entry, host), host, kind or _USE)
        elif value.arg.value.startswith("../") and _may_be_an_operand(value, entry, host):
            host.touch(value.arg, _USE)
    # A program that may do anything in its directory runs code that may use any variable.
    prefixes = _EVERY_VARIABLE if kind is _USE else entry.variable_prefixes
    if prefixes or entry.variables:
        _apply_environment(entry.variables, prefixes, host, kind or _USE)
    if invocation.unlisted:
        guess(invocation.unlisted, host)
    if kind:
        host.touch_here(invocation.program, kind, reach=with_reach(invocation.reach(), "itself"))
    if entry.unnamed_paths and not invocation.has("--help", "--dry-run"):
        _apply_unnamed_paths(invocation, host)
    return host


def _may_be_an_operand(value: OptionValue, entry: Entry, host: Host) -> bool:
    """Where several programs share an entry, a letter that takes text in one may be a flag in another."""
    path, (role,) = value.arg.value, entry.operand_roles.roles(1)
    return entry.is_shared and len(value.option) == 2 and not role.ignores(path) and bool(host.exists(path))


def _apply_unnamed_paths(invocation: Invocation, host: Host) -> None:
    # Earlier on the line these may mean something else, as in `gem install --version 2 rake`.
    if invocation.argv[-1].value in ("-h", "--version") and invocation.has(invocation.argv[-1].value):
        return
    facts = invocation.facts.union(f"${name}" for name in meaningful_names(host))
    for condition, path, kind in invocation.entry.unnamed_paths:
        if condition.holds(facts):
            reach = ITSELF if kind is _WRITE else invocation.reach()
            host.touch(invocation.program.having(filled_in(path, host)), kind, reach=reach)


def _apply_environment(
    variables: Mapping[str, Role], prefixes: tuple[str, ...], host: Host, kind_here: Kind
) -> None:
    for name in meaningful_names(host):
        host.spend(1)
        if name in variables:
            for value in host.assigned(name):
                _apply(variables[name], value, host, kind_here)
        elif name.startswith(prefixes):
            for value in host.assigned(name):
                if name.endswith(HOLD_OPTIONS):
                    guess(map(value.having, value.value.split()), host)
                elif kind := path_in_variable(name, value.value):
                    host.touch_if_path(value, kind)


def filled_in(template: str, host: Host) -> str:
    """Put in the home directory for a leading `~`, and the folders that `{temp}` and `{top}` stand for."""
    if TEMP in template:
        return template.replace(TEMP, temp_folder(host))
    if template.startswith("~"):
        return (host.variable("HOME") or ANY) + template[1:]
    return template.replace(TOP, host.work_tree()) if TOP in template else template


def _with_home(value: Arg, entry: Entry, host: Host) -> Arg:
    """bash leaves the `~` in `--prefix=~/x` alone, but npm, pip, ssh and many more expand it themselves."""
    if not value.value.startswith("~/") or entry.style.gnu:
        return value
    return value.having(filled_in(value.value, host))


def apply_operands(invocation: Invocation, host: Host, reach: Reach | None = None) -> Stream | None:
    """Record the operands. If they hold a nested command, give its output."""
    operands, reach = invocation.operands, reach or invocation.reach()
    if reach.descends and not invocation.paths() and (kind := invocation.kind_here()):
        # `touch_here` records nothing inside the root, where the search may still meet a denied file.
        host.touch(invocation.program.having("."), kind, reach=reach)
    for index, role in enumerate(invocation.roles() if operands else ()):
        if role.is_text:
            continue
        if role.starts_command and role.action is not RoleAction.REMOTE:
            return _run_nested(role.action, operands[index:], host)
        if role.action is _DIR:
            host = host.at(operands[index])
        elif index in invocation.possible_outputs and role.action is RoleAction.READ:
            _apply(role.as_use(), operands[index], host, reach=reach)
        else:
            _apply(role, operands[index], host, reach=reach)
    return None


def _run_nested(action: RoleAction, words: list[Arg], host: Host) -> Stream | None:
    if action is RoleAction.COMMAND:
        return host.run(words)
    if action is RoleAction.PACKAGE:
        return host.run([_program_of(words[0]), *words[1:]])
    if action is RoleAction.SHELL:
        return host.run_script(joined(words))
    guess(words, host)
    return None


def unfamiliar(argv: Sequence[Arg], host: Host) -> Stream:
    """Record a run of a program that has no entry."""
    host.touch_here(argv[0], Kind.USE)
    guess(argv[1:], host)
    _apply_environment({}, _EVERY_VARIABLE, host, Kind.USE)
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
