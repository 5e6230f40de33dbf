"""What the functions of Python's library do with a path, and which paths they return."""

import posixpath
import re
from collections.abc import Callable, Iterable

from permgate.programs.code.computed import COMPUTED, is_literal
from permgate.programs.code.evaluator import containers, strings
from permgate.programs.code.evaluator.effects import CodeEffects
from permgate.programs.code.evaluator.objects import (
    UNSEEN,
    Argument,
    FunctionCall,
    Items,
    Preset,
    String,
    Value,
    Values,
    added,
    directory_of,
    either,
    joined_paths,
    matched_by,
    normalized,
    of_texts,
    texts,
    unordered,
)
from permgate.programs.code.file_functions import (
    LISTS,
    LISTS_TREE,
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
    SpecialUse,
)
from permgate.programs.code.tables import by_name
from permgate.values import ANY, BELOW, INSTALLED, NAME

# The roles of each function's first arguments. A method's first argument is its object, and an object
# of unknown type counts as a `str`. But an open archive, as in `ZipFile.write`, is not an argument.
_ROLES: dict[str, tuple[Role, ...]] = by_name(
    {
        (SpecialUse.OPENS,): """open io.open io.FileIO codecs.open gzip.open bz2.open lzma.open tarfile.open
        zipfile.ZipFile tarfile.TarFile PIL.Image.open Path.open""",
        (READS,): "runpy.run_path Path.read_text Path.read_bytes ZipFile.write",
        (READS_TREE,): "TarFile.add",
        (LISTS,): "os.listdir os.scandir Path.iterdir",
        (STATS,): """os.stat os.access os.statvfs os.path.exists os.path.isfile os.path.isdir
        os.path.getsize os.path.getmtime os.path.getctime os.path.getatime shutil.disk_usage Path.exists
        Path.is_file Path.is_dir Path.stat""",
        (STATS_LINK,): """os.lstat os.readlink os.path.islink os.path.lexists Path.lstat Path.readlink
        Path.is_symlink""",
        (LISTS_TREE,): "os.walk Path.walk",
        (READS, READS): "os.path.samefile filecmp.cmp Path.samefile",
        (WRITES,): "os.truncate os.mkfifo Path.write_text Path.write_bytes",
        (WRITES_TREE,): "ZipFile.extractall TarFile.extractall",
        (MAKES,): """os.mkdir os.makedirs os.chmod os.chown os.utime shutil.chown Path.touch Path.mkdir
        Path.chmod""",
        (REMOVES_TREE,): "shutil.rmtree",
        (REMOVES,): "os.remove os.unlink os.rmdir os.removedirs Path.unlink Path.rmdir",
        (WRITES_LINK,): "Path.symlink_to",
        (None, WRITES_TREE): "str.extractall",
        (None, WRITES): "ZipFile.extract TarFile.extract urllib.request.urlretrieve",
        (REMOVES_TREE, WRITES_LINK): "os.rename os.renames os.replace Path.rename Path.replace",
        (REMOVES_TREE, WRITES): "shutil.move Path.move Path.move_into",
        (READS, WRITES): "shutil.copy shutil.copy2 shutil.copyfile shutil.copymode shutil.copystat",
        (READS_TREE, WRITES_TREE): "shutil.copytree shutil.unpack_archive Path.copy Path.copy_into",
        (None, WRITES_LINK): "os.symlink",
        (USES, WRITES_LINK): "os.link",
        (WRITES_LINK, USES): "Path.hardlink_to",
        (USES,): "sqlite3.connect shelve.open",
    }
)
SITE_PACKAGES = f"{INSTALLED}/python/lib/site-packages"
_CONSTANTS = by_name(
    {
        "/": "os.sep os.path.sep",
        "..": "os.pardir os.path.pardir",
        ".": "os.curdir os.path.curdir",
        f"{INSTALLED}/bin/python": "sys.executable",
        f"{INSTALLED}/python": "sys.prefix sys.base_prefix sys.exec_prefix site.USER_BASE",
        SITE_PACKAGES: "site.USER_SITE",
    }
)
_LOOK_UPS = by_name(
    {
        SITE_PACKAGES: """site.getusersitepackages site.getuserbase sysconfig.get_path
        sysconfig.get_paths.__getitem__ distutils.sysconfig.get_python_lib numpy.get_include""",
        f"{SITE_PACKAGES}/certifi/cacert.pem": "certifi.where",
    }
)
_PATH_CLASSES = frozenset(f"pathlib.{name}" for name in ("Path", "PurePath", "PosixPath", "PurePosixPath"))
_SHELLS = ("os.system", "os.popen", "subprocess.getoutput", "subprocess.getstatusoutput")
_LAUNCHERS = tuple(f"subprocess.{name}" for name in ("run", "call", "check_call", "check_output", "Popen"))
_UNCHANGED = frozenset({"str", "os.fspath", "os.fsdecode", "Path.as_posix", "str.encode", "str.decode"})
_ARCHIVES = {"zipfile.ZipFile": "ZipFile", "tarfile.open": "TarFile", "tarfile.TarFile": "TarFile"}
_ARCHIVE_SUFFIXES = {
    "zip": ".zip",
    "tar": ".tar",
    "gztar": ".tar.gz",
    "bztar": ".tar.bz2",
    "xztar": ".tar.xz",
}
_EXEC = re.compile(r"os\.(?:(?P<family>exec|spawn)(?P<form>[lv])p?(?P<environment>e?)|posix_spawnp?)")
# The functions that make paths from one path.
_CONVERSIONS: dict[str, Callable[[CodeEffects, str], Iterable[str]]] = by_name(
    {
        CodeEffects.absolute: "Path.absolute",
        CodeEffects.real: "os.path.realpath Path.resolve",
        lambda effects, path: map(normalized, effects.absolute(path)): "os.path.abspath",
        lambda _, path: [normalized(path)]: "os.path.normpath",
        lambda _, path: [directory_of(path)]: "os.path.dirname",
        lambda _, path: [posixpath.basename(path)]: "os.path.basename",
        lambda effects, path: [
            effects.variable("HOME").value + path[1:] if path.partition("/")[0] == "~" else path
        ]: "os.path.expanduser Path.expanduser",
        lambda effects, path: [
            re.sub(r"\$\{?(\w+)\}?", lambda found: effects.variable(found[1]).value, path)
        ]: "os.path.expandvars",
    }
)
# The methods that make paths from a path and what their argument may be.
_RENAMINGS: dict[str, Callable[[str, Values], list[str]]] = {
    "Path.with_name": lambda path, names: joined_paths([(String(parent(path)),), names]),
    "Path.with_stem": lambda path, stems: added(
        joined_paths([(String(parent(path)),), stems]), [posixpath.splitext(path)[1]]
    ),
    "Path.with_suffix": lambda path, suffixes: added([posixpath.splitext(path)[0]], texts(suffixes)),
}
# The functions that take a string apart.
_SPLITS: dict[str, Callable[[str], Value]] = {
    "os.path.splitext": lambda path: strings.listed(posixpath.splitext(path)),
    "os.path.split": lambda path: strings.listed([directory_of(path), posixpath.basename(path)]),
    "shlex.split": lambda text: UNSEEN[0] if set(text) & set("'\"\\") else strings.listed(text.split()),
}


def constant(name: str, effects: CodeEffects) -> Values:
    """Give the value of a dotted name. A module's file is in the project if it has one, or else installed."""
    if name.endswith((".__file__", ".__path__", ".__spec__.origin")):
        module = name.partition(".__")[0].replace(".", "/")
        host, top = effects.host, module.partition("/")[0]
        own = [
            each for each in (".", "src") if host.exists(f"{each}/{top}") or host.exists(f"{each}/{top}.py")
        ]
        path = f"{host.resolve(own[0]) if own else SITE_PACKAGES}/{module}"
        if name.endswith(".__path__"):
            return (strings.listed([path]),)
        return (String(f"{path}.py" if own and host.exists(f"{path}.py") else f"{path}/__init__.py"),)
    return (String(_CONSTANTS[name]) if name in _CONSTANTS else name,)


def invoke(function_call: FunctionCall, effects: CodeEffects) -> Values:
    """Record what the function does, and give its result."""
    name, first = function_call.name, function_call.at(0)
    effects.apply(_roles(function_call), function_call)
    if name in _LOOK_UPS:
        return (String(_LOOK_UPS[name]),)
    if first is None:
        return _without_arguments(name, effects)
    if name in ("os.chdir", "contextlib.chdir"):
        effects.directories = effects.moved(first.values, first.node)
    elif name in _SHELLS or name in _LAUNCHERS:
        shell = function_call.keywords.get("shell")
        is_shell = name in _SHELLS or (shell is not None and bool(getattr(shell.node, "value", True)))
        effects.run(
            first.values,
            first.node,
            shell=is_shell,
            cwd=function_call.values(9, "cwd"),
            env=function_call.values(9, "env"),
        )
    elif found := _EXEC.fullmatch(name):
        effects.run(_command(function_call, found), first.node, shell=False)
    elif name == "shutil.make_archive":
        return _make_archive(function_call, first, effects)
    elif name == "os.symlink":
        effects.link(first.values, function_call.values(1), first.node)
    elif name == "Path.symlink_to":
        effects.link(function_call.values(1), first.values, first.node)
    elif name in ("glob.glob", "glob.iglob", "Path.glob", "Path.rglob"):
        return _matches(function_call, first, effects)
    return _result(function_call, first.values, effects)


def _roles(function_call: FunctionCall) -> tuple[Role, ...]:
    if function_call.name == "os.open":
        return (READS if function_call.values(1, "flags") == ("os.O_RDONLY",) else WRITES,)
    if function_call.name.startswith("pandas.read_"):
        return (READS,)
    if SpecialUse.OPENS not in (roles := _ROLES.get(function_call.name, ())):
        return roles
    modes = "".join(mode.partition(":")[0] for mode in texts(function_call.values(1, "mode")))
    return (WRITES if set(modes) & set("wax+") else USES if COMPUTED in modes or ANY in modes else READS,)


def _command(function_call: FunctionCall, function: re.Match[str]) -> Values:
    """Give what `os.exec*` or `os.spawn*` runs: the program takes the place of the first word."""
    values = [argument.values for argument in function_call.arguments[function["family"] == "spawn" :]]
    if len(values) < 2:
        return ()
    if function["form"] == "l":
        return (Items([values[0], *values[2 : -1 if function["environment"] else None]]),)
    return tuple(Items([values[0], *containers.in_order((words,)).elements[1:]]) for words in values[1])


def _make_archive(function_call: FunctionCall, base: Argument, effects: CodeEffects) -> Values:
    suffixes = [
        _ARCHIVE_SUFFIXES.get(form, "." + COMPUTED) for form in texts(function_call.values(1, "format"))
    ]
    archives = of_texts(added(texts(base.values), suffixes))
    effects.touch(archives, base.node, WRITES)
    if parts := [part for part in (function_call.at(2, "root_dir"), function_call.at(3, "base_dir")) if part]:
        effects.touch(of_texts(joined_paths(part.values for part in parts)), parts[-1].node, READS_TREE)
    return archives


def _without_arguments(name: str, effects: CodeEffects) -> Values:
    if name in _PATH_CLASSES:
        return (String(".", is_path=True),)
    if name == "pathlib.Path.home":
        return of_texts([effects.variable("HOME").value], is_path=True)
    if name in ("os.getcwd", "pathlib.Path.cwd"):
        return of_texts(effects.absolute("."), is_path=name != "os.getcwd")
    if name == "tempfile.gettempdir":
        return of_texts([effects.temporary_directory()])
    if name == "site.getsitepackages":
        return (strings.listed([SITE_PACKAGES]),)
    return (name,) if name == "sysconfig.get_paths" else UNSEEN


def parent(path: str) -> str:
    """Do as `Path.parent` does, which only drops the last name."""
    head, _, name = path.rstrip("/").rpartition("/")
    if COMPUTED in name and not head:
        return COMPUTED
    return head or ("/" if path.startswith("/") else ".")


def _matches(function_call: FunctionCall, first: Argument, effects: CodeEffects) -> Values:
    is_method = function_call.name.startswith("Path.")
    parts = (
        [first.values, function_call.values(1)]
        if is_method
        else [function_call.values(9, "root_dir"), first.values]
    )
    if function_call.name == "Path.rglob":
        parts.insert(1, (String("**"),))
    patterns = joined_paths(part for part in parts if part)
    found = of_texts(map(matched_by, patterns), is_path=is_method)
    effects.touch(found, first.node, LISTS)
    return (unordered(found),)


def _result(function_call: FunctionCall, first: Values, effects: CodeEffects) -> Values:
    """Give what a function returns that works on the text of its first argument."""
    name, paths = function_call.name, texts(first)
    is_method = name.startswith("Path.")
    if name in _PATH_CLASSES or name in ("os.path.join", "Path.joinpath"):
        paths = joined_paths(argument.values for argument in function_call.arguments)
        return of_texts(paths, is_path=name != "os.path.join")
    if name in _UNCHANGED or (name == "os.path.relpath" and not function_call.at(1, "start")):
        return of_texts(paths)
    if name in _CONVERSIONS:
        return of_texts((new for old in paths for new in _CONVERSIONS[name](effects, old)), is_path=is_method)
    if name in _RENAMINGS:
        argument = function_call.values(1, "name", "stem", "suffix")
        return of_texts((new for old in paths for new in _RENAMINGS[name](old, argument)), is_path=True)
    if name in _SPLITS:
        return either(map(_SPLITS[name], paths))
    if name in ("os.walk", "Path.walk"):
        below = [posixpath.join(path, BELOW) for path in paths]
        return (unordered((Items([of_texts(paths + below, is_path=is_method), UNSEEN, UNSEEN]),)),)
    if name == "Path.iterdir":
        return (unordered(of_texts((posixpath.join(path, NAME) for path in paths), is_path=True)),)
    return _looked_up(function_call, first, effects)


def _looked_up(function_call: FunctionCall, first: Values, effects: CodeEffects) -> Values:
    """Give what a function returns that looks its first argument up."""
    name = function_call.name
    if name in _ARCHIVES:
        return (_ARCHIVES[name],)
    if name == "str.get":  # A dictionary that is out of sight may lack the key.
        return either(UNSEEN + function_call.values(2, "default"))
    if name in ("os.getenv", "os.environ.get", "os.environ.__getitem__"):
        values = [effects.variable(key) for key in texts(first)]
        return either(
            [*values, *(() if all(isinstance(each, Preset) for each in values) else function_call.values(1))]
        )
    if name in ("inspect.getfile", "inspect.getsourcefile") and isinstance(first[0], str):
        return constant(f"{first[0]}.__file__", effects)
    if name == "importlib.util.find_spec":
        return either(f"{module}.__spec__" for module in texts(first) if is_literal(module))
    return strings.method(function_call, first) if name.startswith("str.") else UNSEEN
