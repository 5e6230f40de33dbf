"""npm, pnpm, yarn and bun: which scripts they run, and in which packages."""

import re
from collections.abc import Sequence

from permgate.paths.patterns import matches
from permgate.programs.arguments import Invocation
from permgate.programs.code.tables import by_name
from permgate.programs.host import Host
from permgate.programs.roles import apply_operands, guess
from permgate.programs.tasks.manifests import (
    nearest_package,
    run_scripts,
    script_names,
    set_scripts,
)
from permgate.programs.tasks.workspaces import selected_packages, workspace_of
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import Arg, Stream

_RUNS = ("run", "run-script", "rum", "urn")
_NAMED_BY_NPM = by_name({"test": "test t tst", "start": "start", "stop": "stop", "restart": "restart"})
_AT_INSTALL = "preinstall install postinstall prepublish preprepare prepare postprepare dependencies"
# The life cycle scripts that each command runs.
_LIFE_CYCLES = by_name(
    {
        _AT_INSTALL: "install i ci clean-install it install-test rebuild rb",
        "prepack prepare postpack": "pack",
        "prepublishOnly prepack prepare postpack publish postpublish": "publish",
        "preversion version postversion": "version",
    }
)
_BUILT_INTO_BUN = ("test", "build", "pm", "init", "create", "upgrade")
_NO_LIFE_CYCLE = ("--ignore-scripts", "--package-lock-only", "-g", "--global", "--help", "-v", "--version")
_FILTERS = ("--filter", "-F", "--filter-prod", "--scope")


def package_manager(invocation: Invocation, host: Host) -> Stream | None:
    manager = invocation.entry.name.split()[0]
    words = _command_words(invocation)
    command = words[0].value if words else "install" if manager == "yarn" else ""
    if manager == "yarn" and command in ("workspace", "workspaces"):
        return _in_yarn_workspaces(invocation, host)
    if command in _LIFE_CYCLES:
        if not invocation.has(*_NO_LIFE_CYCLE) and bool(words[1:]) == (command == "version"):
            _run_life_cycle(_LIFE_CYCLES[command], invocation, host)
    elif command in _RUNS and words[1:]:
        return _run(words[1], words[2:], invocation, host)
    elif script := _script_named(command, manager, invocation):
        return _run(words[0].having(script), words[1:], invocation, host)
    return apply_operands(invocation, host)


def _run_life_cycle(scripts: str, invocation: Invocation, host: Host) -> None:
    directories = _packages(invocation, host)
    if scripts == _AT_INSTALL and directories and not _filters(invocation):
        # Installing in any package of a workspace may install all of them.
        there = host.at(invocation.program.having(directories[0]), None)
        whole = selected_packages([], invocation.program, there, with_top=True)
        directories = whole if directories[0] in whole else directories
    for directory in directories:
        run_scripts(directory, [*map(invocation.program.having, scripts.split())], {}, host)


def _command_words(invocation: Invocation) -> list[Arg]:
    """Give the package manager's command, and the operands after it."""
    subcommand = invocation.entry.name.split()[1:]
    words = [*map(invocation.program.having, subcommand), *invocation.operands]
    # In `npm --unlisted VALUE run x`, the first operand is really the option's value.
    if words[2:] and words[1].value in _RUNS and invocation.argv[1].value.startswith("-") and not subcommand:
        return words if words[0].value in {*_RUNS, "workspace", "workspaces"} else words[1:]
    return words


def _script_named(command: str, manager: str, invocation: Invocation) -> str | None:
    """Give the script that a command runs without `run`, as in `npm t` and `pnpm build`."""
    if manager == "npm":
        return _NAMED_BY_NPM.get(command)
    is_buns_own = manager == "bun" and command in _BUILT_INTO_BUN and not _filters(invocation)
    if invocation.entry.title == "npm install" or is_buns_own:
        return None
    return _NAMED_BY_NPM.get(command, command)


def _run(name: Arg, operands: list[Arg], invocation: Invocation, host: Host) -> Stream | None:
    manager = invocation.entry.name.split()[0]
    arguments = operands if manager == "npm" else _words_after(name, invocation)
    packages, selection = _packages(invocation, host), _selected(invocation, host)
    if manager != "npm" and any(word.value in {*_FILTERS, "-r", "-w"} for word in arguments):
        packages += filter(None, [nearest_package(host)])  # The option may be the script's own.
    owners = [directory for directory in packages if name.value in script_names(directory, host)]
    # A manifest that the command writes may hold any script.
    for directory in owners or [each for each in packages if not script_names(each, host)]:
        _run_with_hooks(directory, name, arguments, host, hooks=not invocation.has("--ignore-scripts"))
    for there in [host.at(name.having(each), None) for each in owners or selection] or [host]:
        if owners:
            guess(arguments, there)
        elif invocation.entry.title == "pnpm node":  # A program that the catalog knows.
            there.run([name, *arguments])
        else:
            apply_operands(invocation, there)
    return None


def _run_with_hooks(
    directory: str, name: Arg, arguments: Sequence[Arg], host: Host, *, hooks: bool = True
) -> None:
    names = [name.having(prefix + name.value) for prefix in (("pre", "", "post") if hooks else ("",))]
    run_scripts(directory, names, {name.value: arguments}, host)


def _words_after(word: Arg, invocation: Invocation) -> Sequence[Arg]:
    """Give all the words after `word`, options included, but for a `--` that comes first."""
    values = [each.value for each in invocation.argv]
    position = values.index(word.value, 1) if word.value in values[1:] else len(values)
    rest = invocation.argv[position + 1 :]
    return rest[1:] if rest and rest[0].value == "--" else rest


def _packages(invocation: Invocation, host: Host) -> list[str]:
    """Give the directories of the packages whose scripts are meant."""
    if invocation.entry.name.startswith("npm") and (prefix := invocation.last("--prefix", "-C")):
        host = host.at(prefix, None)
    selection = _selected(invocation, host)
    # A filter that picks nothing runs nothing. With no workspace in sight, it may pick this package.
    if selection or (_filters(invocation) and workspace_of(invocation.program, host)):
        return selection
    return list(filter(None, [nearest_package(host)]))


def _filters(invocation: Invocation) -> list[str]:
    is_npm = invocation.entry.name.startswith(("npm", "npx"))
    return invocation.texts("-w", "--workspace") if is_npm else invocation.texts(*_FILTERS)


def _selected(invocation: Invocation, host: Host) -> list[str]:
    """Give the directories of the workspace's packages that the options pick, if any do."""
    is_pnpm, filters = invocation.entry.name.startswith("pnpm"), _filters(invocation)
    if (
        filters
        or invocation.has("--workspaces", "--ws", "-ws")
        or (is_pnpm and invocation.has("-r", "--recursive", "--parallel"))
    ):
        can_pick_top = is_pnpm and not all(each.startswith("!") for each in filters)
        with_top = can_pick_top or invocation.has("--include-workspace-root")
        return selected_packages(filters, invocation.program, host, with_top=with_top)
    workspace = (
        is_pnpm and invocation.has("-w", "--workspace-root") and workspace_of(invocation.program, host)
    )
    return [workspace.top] if workspace else []


def _in_yarn_workspaces(invocation: Invocation, host: Host) -> Stream | None:
    """`workspace NAME COMMAND`, `workspaces run SCRIPT` and `workspaces foreach [OPTIONS] COMMAND`."""
    command, *rest = invocation.operands
    if command.value == "workspace" and rest:
        directories, words = (
            selected_packages([rest[0].value], command, host),
            _words_after(rest[0], invocation),
        )
    elif rest[1:] and rest[0].value in ("run", "foreach"):
        first = next((word for word in rest if word.value in ("run", "exec")), rest[1])
        directories, words = selected_packages([], command, host), [first, *_words_after(first, invocation)]
    else:
        directories, words = [], []
    for directory in directories if words else ():
        host.at(command.having(directory), None).run([invocation.program, *words])
    return None if directories else apply_operands(invocation, host)


def execute(invocation: Invocation, host: Host) -> Stream | None:
    """`exec` runs a command in each package that is selected."""
    for directory in (directories := _selected(invocation, host)):
        there = host.at(invocation.program.having(directory), None)
        there.touch_here(invocation.program, Kind.USE)
        _execute_here(invocation, there)
    return None if directories else _execute_here(invocation, host)


def _execute_here(invocation: Invocation, host: Host) -> Stream | None:
    script = invocation.last("-c", "--call")
    return host.run_script(script) if script else apply_operands(invocation, host)


def edit_manifest(invocation: Invocation, host: Host) -> None:
    """`npm pkg set scripts.NAME=TEXT` adds a script, which the command may go on to run."""
    settings = [re.fullmatch(r"(?s)scripts\.([^=]+)=(.*)", operand.value) for operand in invocation.operands]
    if scripts := {found[1]: found[2] for found in settings if found}:
        for directory in _packages(invocation, host):
            set_scripts(directory, scripts, invocation.program, host)


def run_all(invocation: Invocation, host: Host) -> None:
    """`npm-run-all` takes patterns of script names, in which `*` doesn't match `:`."""
    guess(invocation.operands, host)
    if (directory := nearest_package(host)) is None:
        return
    for task in invocation.operands[: invocation.dashes]:
        pattern, _, rest = task.value.partition(" ")
        arguments = [task.having(word) for word in rest.split() if word != "--"]
        for name in script_names(directory, host):
            if matches(pattern, name) and ("**" in pattern or name.count(":") == pattern.count(":")):
                _run_with_hooks(directory, task.having(name), arguments, host)


def run_across(invocation: Invocation, host: Host) -> None:
    """`turbo` and `lerna` run the scripts of that name in a workspace's packages."""
    apply_operands(invocation, host)
    tasks = [task for task in invocation.operands[: invocation.dashes] if task.value != "run"]
    if invocation.entry.name == "turbo" or (
        invocation.entry.name == "lerna" and len(tasks) < len(invocation.operands)
    ):
        for directory in selected_packages(_filters(invocation), invocation.program, host):
            for task in tasks:
                _run_with_hooks(directory, task, [], host)


TOOLS = {
    **dict.fromkeys(("npm", "pnpm", "npm install", "pnpm node"), Tool(package_manager)),
    **dict.fromkeys(("npx", "pnpm exec"), Tool(execute)),
    "npm view": Tool(edit_manifest),
    "npm-run-all": Tool(run_all),
    "turbo": Tool(run_across),
}
