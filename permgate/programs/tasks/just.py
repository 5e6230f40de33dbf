"""`just`: the recipes and variables of a justfile, with its imports and modules."""

import posixpath
import re
from itertools import filterfalse
from textwrap import dedent

from permgate.programs.arguments import Invocation
from permgate.programs.host import Host
from permgate.programs.roles import apply_operands
from permgate.programs.tasks.documents import doubt_file, located
from permgate.programs.tasks.files import existing
from permgate.programs.tasks.runner import MOST_FILES, Dependency, Runner, Task, TaskFile, is_for_this_system
from permgate.programs.tool import Tool
from permgate.values import ANY

_NAMES = "justfile Justfile JUSTFILE .justfile .Justfile"
_RUNS_NOTHING = """
    -n --dry-run -l --list -s --show --summary --dump --json --evaluate --variables --groups --usage --fmt
    --init -e --edit --choose -c --command -g --global-justfile --completions -h --help -V --version
"""
_STRING = r"""(?:'{3}[\s\S]*?'{3}|"{3}[\s\S]*?"{3}|`{3}[\s\S]*?`{3}|'[^']*+'|"(?:\\.|[^"\\])*+"|`[^`]*+`)"""
_ITEM = re.compile(
    rf"""^(?:
    (?P<attributes>(?:\[.*\n(?:\#.*\n)*+){{0,32}}+)
    (?: (?:(?P<keyword>export|alias|set)[ ]+)? (?P<variable>[\w-]++) [ \t]*+ :=
        (?P<value>(?:{_STRING} | [^\n\#'"`] | (?:\#.*)?\n(?=[ \t)\]}}]))*+)
      | @?(?P<recipe>[\w-]++) (?P<parameters>(?:{_STRING}|[^:\n\#]){{0,512}}+) :
        (?P<dependencies>(?:{_STRING}|\\\n|[^\n\#])*+) .* (?P<body>(?:\n++[ \t].*)*+)
      | (?:import\?? | mod\??[ ]+(?P<module>[\w-]+)) [ ]* (?:["'](?P<path>[^"'\n]+))?
      | (?:set|unexport)[ ]+(?P<switch>[\w-]+)
      | (?P<unknown>[^\s\#].*)
      | $
    ))""",
    re.VERBOSE | re.MULTILINE,
)
_ARGUMENT = rf"{_STRING}|\([^()]*+\)|[\w-]++(?:\([^()]*+\))?"


def just(invocation: Invocation, host: Host) -> None:
    apply_operands(invocation, host)
    path = invocation.text("-f", "--justfile") or next(
        existing(host.directories_in_sight(), _NAMES, host), None
    )
    if not path or invocation.has(*_RUNS_NOTHING.split()):
        return
    word = invocation.program.having(host.resolve(path))
    top = posixpath.dirname(word.value)
    values = {
        "justfile_directory()": top,
        "invocation_directory()": host.resolve("."),
        "home_directory()": host.variable("HOME") or ANY,
    }
    directory = host.resolve(invocation.text("-d", "--working-directory") or top)
    words, overrides = invocation.words(), invocation.texts("--set")
    while words and "=" in words[0]:
        overrides += words.pop(0).split("=", 1)
    runner = Runner(host, dict(zip(overrides[::2], overrides[1::2], strict=False)))
    _read(TaskFile(word, word, directory, values, []), {}, runner)
    words = words or [""]
    while words:
        name = words.pop(0).replace("::", ":")
        while f"{name}:" in runner.tasks:  # A module, whose recipe may come next.
            name += ":" + (words.pop(0) if words else "")
        task = runner.tasks.get(name)
        count = len(task.parameters) if task and not task.is_variadic else len(words)
        runner.start(name, words[:count])
        del words[:count]


def _read(file: TaskFile, options: dict[str, str], runner: Runner) -> None:
    """Take in a file's variables and recipes. It shares `options`, from the `set` lines, with its imports."""
    host = runner.host
    with host.following(file.word) as code:
        if code is None or len(runner.files) == MOST_FILES:
            return
        host.spend(len(code.value) // 16)
        runner.files.append(file := file._replace(code=code))
        items = list(_ITEM.finditer(code.value.replace("\r\n", "\n")))
        variables = _variables(items, file, options, host)
        runner.define(file, variables)
        for item in items:
            if item["recipe"] and is_for_this_system(re.sub(_STRING, "", item["attributes"])):
                _add_recipe(item, file, options, runner)
        for item in items:
            if item["module"] or item["path"]:
                _include(item, file, options, runner)
        # A variable may use one that is set further down, or in an imported file.
        runner.define(file, variables)
        for item in items:
            if item["keyword"] == "alias" and (
                task := runner.tasks.get(file.namespace + item["value"].strip())
            ):
                runner.tasks[file.namespace + item["variable"]] = task


def _variables(
    items: list[re.Match[str]], file: TaskFile, options: dict[str, str], host: Host
) -> dict[str, str]:
    """Give the template of each variable. Note the options, and which variables are exported."""
    variables = {}
    for item in items:
        keyword, name = item["keyword"], item["variable"] or item["switch"]
        if keyword == "set" or item["switch"]:
            options[name] = " ".join(re.findall(r"[^][\s,\"']+", item["value"] or "true"))
        elif name and keyword != "alias":
            variables[name] = "{{" + item["value"] + "}}"
            file.exported.extend([name] if keyword else [])
        elif item["unknown"]:
            doubt_file(file.code, "can't be read as a justfile", host)
    file.exported.extend(variables if options.get("export") == "true" else [])
    return variables


def _include(item: re.Match[str], file: TaskFile, options: dict[str, str], runner: Runner) -> None:
    host, module = runner.host, item["module"]
    names = "{0} {0}.just {0}/mod.just {0}/justfile {0}/.justfile".format(item["path"] or module)
    for path in filterfalse(host.is_directory, existing([posixpath.dirname(file.word.value)], names, host)):
        word = located(file.code, "", item[0], host).having(path)
        if module:
            namespace = f"{file.namespace}{module}:"
            _read(
                TaskFile(word, word, posixpath.dirname(path), file.values.copy(), [], namespace), {}, runner
            )
        else:
            _read(file._replace(word=word), options, runner)


def _add_recipe(item: re.Match[str], file: TaskFile, options: dict[str, str], runner: Runner) -> None:
    attributes, body = item["attributes"], dedent(item["body"]).strip()
    steps: list[str | Dependency] = []
    for bracketed, plain in re.findall(rf"\(((?:{_ARGUMENT}|\s)*+)\)|([\w:-]+)", item["dependencies"]):
        name, *arguments = re.findall(_ARGUMENT, bracketed) or [plain.replace("::", ":")]
        steps.append(Dependency(name, ["{{" + each + "}}" for each in arguments]))
    if body.startswith("#!") or re.search(r"\bscript\b", attributes):
        steps.append(body)
    else:
        steps += [line.lstrip("@- \t") for line in re.split(r"(?<!\\)\n+", body)]
    parameters = re.findall(rf"(\*?\$?)([\w-]+)(?:\s*=\s*({_ARGUMENT}))?", item["parameters"])
    # A parameter such as `*rest` is empty if it has neither an argument nor a default.
    variables = {
        name: "{{" + default + "}}" if default or "*" not in marks else ""
        for marks, name, default in parameters
    }
    exported = [name for marks, name, _ in parameters if "$" in marks or options.get("export") == "true"]
    directory = options.get("working-directory", "")
    if own := re.search(r"""working-directory[(: ]+["']([^"']+)""", attributes):
        directory = posixpath.join(directory, own[1])
    elif "no-cd" in attributes:
        directory = "{{invocation_directory()}}"
    is_variadic = bool(re.search(r"\s[*+]\$?\w", item["parameters"]))
    shell = options.get("shell", "sh -c")
    task = Task(item["recipe"], file, steps, shell, directory, variables, exported, [*variables], is_variadic)
    runner.tasks[file.namespace + task.name] = task
    # The empty name is that of the recipe which runs if none is named.
    if file.namespace not in runner.tasks or re.search(r"[\[ ,]default[\],]", attributes):
        runner.tasks[file.namespace] = task


TOOLS = {"just": Tool(just)}
