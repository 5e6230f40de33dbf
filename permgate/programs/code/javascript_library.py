"""What the functions of Node, Bun and Deno do with a path, and which paths they return."""

import posixpath
import re
from collections.abc import Callable

from permgate.programs.code import python_library
from permgate.programs.code.computed import COMPUTED, is_literal
from permgate.programs.code.evaluator import containers, strings
from permgate.programs.code.evaluator.containers import member
from permgate.programs.code.evaluator.effects import CodeEffects
from permgate.programs.code.evaluator.objects import (
    UNSEEN,
    Argument,
    Dictionary,
    FunctionCall,
    Items,
    String,
    Value,
    Values,
    either,
    of_texts,
    texts,
    union,
)
from permgate.programs.code.evaluator.strings import directory_of, joined_paths, normalized
from permgate.programs.code.file_functions import (
    LISTS,
    MAKES,
    READS,
    READS_TREE,
    REMOVES,
    REMOVES_TREE,
    STATS,
    STATS_LINK,
    USES,
    WRITES,
    WRITES_LINK,
    WRITES_TREE,
    Role,
)
from permgate.programs.code.tables import by_name
from permgate.programs.pathnames import last_name, upwards
from permgate.values import INSTALLED

FILE_URL = "file://"
_ALIASES = by_name(
    {
        "fs": "fs/promises fs.promises fs-extra graceful-fs fse Deno",
        "path": "path/posix path.posix pathe",
        "Bun": "bun",
        "process.env": "Bun.env fs.env import.meta.env",
        "process.argv": "Bun.argv",
        "process.chdir": "fs.chdir zx.cd",
        "process.cwd": "fs.cwd",
        "process.exit": "fs.exit",
        "require": "module.require",
        "URL": "url.URL",
        "$": "zx.$ Bun.$ execa.$ execa.execaCommand execa.execaCommandSync shelljs.exec",
        "child_process.spawn": "execa.execa execa.execaSync cross-spawn cross-spawn.sync",
        "fs.rm": "rimraf rimraf.sync rimraf.rimraf rimraf.rimrafSync",
        "fs.mkdir": "mkdirp mkdirp.sync mkdirp.mkdirp",
    }
)
# The roles of the first arguments of each function of `fs`. A name may also end in `Sync`.
_FILE_FUNCTIONS: dict[str, tuple[Role, ...]] = by_name(
    {
        (READS,): "readFile createReadStream readTextFile readJson readJSON openAsBlob",
        (LISTS,): "readdir readDir opendir",
        (STATS,): "stat statfs access exists pathExists realpath realPath watch watchFile",
        (STATS_LINK,): "lstat readlink readLink",
        (WRITES,): """writeFile appendFile createWriteStream truncate writeTextFile create writeJson
            writeJSON outputFile outputJson""",
        (MAKES,): "mkdir chmod chown utimes mkdirp mkdirs ensureDir ensureFile",
        (REMOVES_TREE,): "rm rmdir remove",
        (REMOVES,): "unlink",
        (READS, WRITES): "copyFile",
        (READS_TREE, WRITES_TREE): "cp copy",
        (WRITES_TREE,): "emptyDir",
        (REMOVES_TREE, WRITES_LINK): "rename",
        (REMOVES_TREE, WRITES): "move",
        (USES, WRITES_LINK): "link",
    }
)
_OTHER_ROLES: dict[str, tuple[Role, ...]] = by_name(
    {
        (READS,): "Bun.file process.loadEnvFile",
        (WRITES,): "Bun.write Path.write Path.writer",
        (REMOVES,): "Path.delete",
        (USES,): "sqlite.Database bun:sqlite.Database sqlite3.Database better-sqlite3",
    }
)
# These do what one of Python's functions does.
_AS_IN_PYTHON = by_name(
    {
        "open": "fs.open",
        "os.chdir": "process.chdir",
        "os.getcwd": "process.cwd",
        "os.getenv": "process.env.get",
        "os.path.realpath": "fs.realpath",
        "os.symlink": "fs.symlink",
        "tempfile.gettempdir": "os.tmpdir",
    }
)
_SHELLS = ("child_process.exec", "$")
_LAUNCHERS = ("child_process.spawn", "child_process.execFile", "Bun.spawn", "fs.Command")
# The functions that make a string from one string. `str` stands for those that change nothing.
_CONVERSIONS: dict[str, Callable[[str], str]] = by_name(
    {
        str: "String String.raw Buffer.from str.toString str.valueOf Path.toString decodeURIComponent",
        lambda path: _normal(path): "path.normalize",
        lambda path: directory_of(path.rstrip("/") or "/") or ".": "path.dirname",
        lambda url: url.removeprefix(FILE_URL): "url.fileURLToPath",
    }
)


def canonical(name: str) -> str:
    """Give the one name of a module or a function that has several."""
    name = (
        name.removeprefix("node:")
        .removeprefix("globalThis.")
        .removeprefix("global.")
        .removesuffix(".default")
    )
    return _ALIASES.get(name, name)


def qualified(owner: str, name: str) -> str:
    return _ALIASES.get(f"{owner}.{name}") or canonical(f"{canonical(owner)}.{name}")


def invoke(function_call: FunctionCall, effects: CodeEffects) -> Values:
    """Record what the function does, and give its result. Give nothing if it isn't known."""
    owner, _, function = function_call.name.rpartition(".")
    # A name such as `writeFileSync` says what it does, even if where it comes from is unknown.
    if owner in ("", "str") and function.endswith(("Sync", "File")):
        function_call = function_call._replace(arguments=function_call.arguments[owner == "str" :])
        owner = "child_process" if function.startswith(("exec", "spawn")) else "fs"
    function = function.removesuffix("Sync")
    name = f"{owner}.{function}".lstrip(".")
    roles = _FILE_FUNCTIONS.get(function, ()) if owner == "fs" else _OTHER_ROLES.get(name, ())
    effects.apply(roles, function_call)
    if name in _AS_IN_PYTHON:
        return python_library.invoke(function_call._replace(name=_AS_IN_PYTHON[name]), effects)
    if (first := function_call.at(0)) is None:
        return _without_arguments(name, effects)
    if name in _SHELLS or name in _LAUNCHERS:
        _launch(name, function_call, first, effects)
        return UNSEEN
    if name == "fs.rm" and isinstance(first.values[0], Items):  # `rimraf` takes a list.
        effects.touch(containers.any_element(first.values), first.node, REMOVES_TREE)
    return _path(name, function_call, first.values, effects) or (UNSEEN if roles else ())


def _launch(name: str, function_call: FunctionCall, first: Argument, effects: CodeEffects) -> None:
    options = union(function_call.positional())
    listed = member(options, "args") or tuple(
        each for each in function_call.values(1) if not isinstance(each, Dictionary)
    )
    words = [
        first.values,
        *(containers.in_order(listed) if any(isinstance(each, Items) for each in listed) else []),
    ]
    is_shell = name in _SHELLS or member(options, "shell") not in ((), ("false",))
    if name == "Bun.spawn":
        commands = member(options, "cmd") or first.values
    elif is_shell:
        commands = strings.joined(" ", words)
    else:
        commands = (Items(words),)
    effects.run(
        Argument(commands, first.node), shell=is_shell, cwd=member(options, "cwd"), env=member(options, "env")
    )


def _without_arguments(name: str, effects: CodeEffects) -> Values:
    if name == "path.resolve":
        return of_texts(effects.directories)
    if name == "os.homedir":
        return (effects.variable("HOME"),)
    return ("os.userInfo()",) if name == "os.userInfo" else ()


def _path(name: str, function_call: FunctionCall, first: Values, effects: CodeEffects) -> Values:
    """Give what a function returns that makes a path or a URL from its arguments."""
    parts, paths = function_call.positional(), texts(first)
    match name:
        case "path.join":
            parts = [part for part in parts if part != (String(""),)]
            return of_texts(map(_normal, texts(strings.joined("/", parts))))
        case "path.resolve":
            return of_texts(
                normalized(whole) for path in joined_paths(parts) for whole in effects.absolute(path)
            )
        case "path.basename" if len(parts) == 1:
            return of_texts(map(last_name, paths))
        case "path.relative" if paths in (["."], effects.absolute(".")):
            return of_texts(texts(function_call.values(1)))
        case "fs.createWriteStream":
            return ("open()",)
        case "url.pathToFileURL" | "Bun.file":
            return of_texts(paths, is_path=True)
        case "URL":
            return either(_url(path, base) for path in paths for base in function_call.values(1) or UNSEEN)
    return of_texts(map(_CONVERSIONS[name], paths)) if name in _CONVERSIONS else ()


def _normal(path: str) -> str:
    return normalized(re.sub("^/+", "/", path)) + "/" * (path.endswith("/") and is_literal(path))


def _url(reference: str, base: Value) -> String:
    """Do as `new URL` does. A `file:` URL becomes a path object, and any other is out of sight."""
    if reference.startswith(FILE_URL):
        return String(reference.removeprefix(FILE_URL), is_path=True)
    is_file = isinstance(base, String) and (base.is_path or base.value.startswith(FILE_URL))
    if not is_file or re.match(rf"\w+:|{COMPUTED}", reference):
        return String(COMPUTED)
    directory = posixpath.dirname(texts((base,))[0].removeprefix(FILE_URL))
    closing = "/" if reference.rpartition("/")[2] in (".", "..") else ""
    return String(_normal(posixpath.join(directory, reference) + closing), is_path=True)


def module_file(name: str, directory: str, effects: CodeEffects) -> str:
    """Do as `require.resolve` does, for code in `directory`."""
    if name.startswith((".", "/", COMPUTED)):
        return normalized(posixpath.join(directory, name)) if name[0] != COMPUTED else COMPUTED
    package = "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
    candidates = (f"{each}/node_modules" for each in upwards(directory))
    modules = next(
        (each for each in candidates if effects.host.exists(f"{each}/{package}")), f"{INSTALLED}/node_modules"
    )
    return f"{modules}/{name}/index.js" if name == package else f"{modules}/{name}"
