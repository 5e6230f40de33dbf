"""npm, pnpm, yarn and bun: which scripts they run, and in which packages."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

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
from permgate.programs.tasks.workspaces import selected_packages, workspace_top
from permgate.programs.tool import Tool
from permgate.results import Kind
from permgate.values import Arg, Stream

_RUNS = ("run", "run-script", "rum", "urn")
_NAMED_BY_NPM = by_name({"test": "test t tst", "start": "start", "stop": "stop", "restart": "restart"})
# The scripts that a command runs of itself.
_LIFE_CYCLES = by_name(
    {
        "preinstall install postinstall preprepare prepare postprepare": "install i ci clean-install",
        "prepack prepare postpack": "pack",
        "prepublishOnly prepack prepare postpack publish postpublish": "publish",
        "preversion version postversion": "version",
    }
)
_BUILT_INTO_BUN = ("test", "build", "pm", "init", "create", "upgrade")
_NO_LIFE_CYCLE = ("--ignore-scripts", "--package-lock-only", "-g", "--global", "--help", "-v", "--version")
_FILTERS = ("--filter", "-F", "--filter-prod", "--scope")


def package_manager(call: Invocation, host: Host) -> Stream | None:
    manager, *subcommand = call.entry.name.split()
    words = [*map(call.program.having, subcommand), *call.operands]
    if words[2:] and words[1].value in _RUNS and call.argv[1].value.startswith("-") and not subcommand:
        words = words[
            words[0].value not in {*_RUNS, "workspace", "workspaces"} :
        ]  # An unlisted option's value.
    command = words[0].value if words else "install" if manager == "yarn" else ""
    if manager == "yarn" and command in ("workspace", "workspaces"):
        return _in_yarn_workspaces(call, host)
    if command in _LIFE_CYCLES:
        if not call.has(*_NO_LIFE_CYCLE) and bool(words[1:]) == (command == "version"):
            for directory in _packages(call, host):
                run_scripts(directory, [*map(call.program.having, _LIFE_CYCLES[command].split())], {}, host)
    elif command in _RUNS and words[1:]:
        return _run(words[1], words[2:], call, host)
    elif manager == "npm":
        if command in _NAMED_BY_NPM:
            return _run(words[0].having(_NAMED_BY_NPM[command]), words[1:], call, host)
    elif (
        command
        and call.entry.title != "npm install"
        and not (manager == "bun" and command in _BUILT_INTO_BUN)
    ):
        return _run(words[0].having("test") if command == "t" else words[0], words[1:], call, host)
    return apply_operands(call, host)


def _run(name: Arg, operands: list[Arg], call: Invocation, host: Host) -> Stream | None:
    manager = call.entry.name.split()[0]
    arguments = operands if manager == "npm" else _words_after(name, call)
    packages, selection = _packages(call, host), _selected(call, host)
    if manager != "npm" and any(word.value in {*_FILTERS, "-r", "-w"} for word in arguments):
        packages += filter(None, [nearest_package(host)])  # The option may be the script's own.
    having = [directory for directory in packages if name.value in script_names(directory, host)]
    # A manifest that the command writes may hold any script.
    for directory in having or [each for each in packages if not script_names(each, host)]:
        _run_with_hooks(directory, name, arguments, host, hooks=not call.has("--ignore-scripts"))
    for there in [host.at(name.having(each), None) for each in having or selection] or [host]:
        if having:
            guess(arguments, there)
        elif call.entry.title == "pnpm node":  # A program that the catalog knows.
            there.run([name, *arguments])
        else:
            apply_operands(call, there)
    return None


def _run_with_hooks(
    directory: str, name: Arg, arguments: Sequence[Arg], host: Host, *, hooks: bool = True
) -> None:
    names = [name.having(prefix + name.value) for prefix in (("pre", "", "post") if hooks else ("",))]
    run_scripts(directory, names, {name.value: arguments}, host)


def _words_after(word: Arg, call: Invocation) -> Sequence[Arg]:
    """Options too. One `--` may part them from the package manager's own."""
    values = [each.value for each in call.argv]
    position = values.index(word.value, 1) if word.value in values[1:] else len(values)
    rest = call.argv[position + 1 :]
    return rest[1:] if rest and rest[0].value == "--" else rest


def _packages(call: Invocation, host: Host) -> list[str]:
    """Give the directories of the packages whose scripts are meant."""
    if call.entry.name.startswith("npm") and (prefix := call.last("--prefix", "-C")):
        host = host.at(prefix, None)
    return _selected(call, host) or list(filter(None, [nearest_package(host)]))


def _selected(call: Invocation, host: Host) -> list[str]:
    """Give the directories of the workspace's packages that the options pick, if any do."""
    is_npm, is_pnpm = call.entry.name.startswith(("npm", "npx")), call.entry.name.startswith("pnpm")
    filters = [arg.value for arg in (call.all("-w", "--workspace") if is_npm else call.all(*_FILTERS))]
    if filters or call.has("--workspaces", "--ws", "-ws") or (is_pnpm and call.has("-r", "--recursive")):
        return selected_packages(filters, host)
    return list(filter(None, [workspace_top(host)])) if is_pnpm and call.has("-w", "--workspace-root") else []


def _in_yarn_workspaces(call: Invocation, host: Host) -> Stream | None:
    """`workspace NAME COMMAND`, `workspaces run SCRIPT` and `workspaces foreach [OPTIONS] COMMAND`."""
    command, *rest = call.operands
    if command.value == "workspace" and rest:
        directories, words = selected_packages([rest[0].value], host), _words_after(rest[0], call)
    elif rest[1:] and rest[0].value in ("run", "foreach"):
        first = next((word for word in rest if word.value in ("run", "exec")), rest[1])
        directories, words = selected_packages([], host), [first, *_words_after(first, call)]
    else:
        directories, words = [], []
    for directory in directories if words else ():
        host.at(command.having(directory), None).run([call.program, *words])
    return None if directories else apply_operands(call, host)


def execute(call: Invocation, host: Host) -> Stream | None:
    """`exec` runs a command in each package that is selected."""
    for directory in (directories := _selected(call, host)):
        there = host.at(call.program.having(directory), None)
        there.touch_here(call.program, Kind.USE)
        apply_operands(call, there)
    return None if directories else apply_operands(call, host)


def edit_manifest(call: Invocation, host: Host) -> None:
    """`npm pkg set scripts.NAME=TEXT` adds a script, which the command may go on to run."""
    settings = [re.fullmatch(r"(?s)scripts\.([^=]+)=(.*)", operand.value) for operand in call.operands]
    if scripts := {found[1]: found[2] for found in settings if found}:
        for directory in _packages(call, host):
            set_scripts(directory, scripts, call.program, host)


def run_all(call: Invocation, host: Host) -> None:
    """`npm-run-all` takes patterns of script names, in which `:` parts the levels."""
    guess(call.operands, host)
    if (directory := nearest_package(host)) is None:
        return
    for task in call.operands[: call.dashes]:
        pattern, _, rest = task.value.partition(" ")
        arguments = [task.having(word) for word in rest.split() if word != "--"]
        for name in script_names(directory, host):
            if fnmatchcase(name, pattern) and ("**" in pattern or name.count(":") == pattern.count(":")):
                _run_with_hooks(directory, task.having(name), arguments, host)


def run_across(call: Invocation, host: Host) -> None:
    """`turbo` and `lerna` run the scripts of that name in a workspace's packages."""
    apply_operands(call, host)
    tasks = [task for task in call.operands[: call.dashes] if task.value != "run"]
    if call.entry.name == "turbo" or (call.entry.name == "lerna" and len(tasks) < len(call.operands)):
        for directory in selected_packages([arg.value for arg in call.all(*_FILTERS)], host):
            for task in tasks:
                _run_with_hooks(directory, task, [], host)


TOOLS = {
    **dict.fromkeys(("npm", "pnpm", "npm install", "pnpm node"), Tool(package_manager)),
    **dict.fromkeys(("npx", "pnpm exec"), Tool(execute)),
    "npm view": Tool(edit_manifest),
    "npm-run-all": Tool(run_all),
    "turbo": Tool(run_across),
}
