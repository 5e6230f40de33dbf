"""What the functions of Python's library do with a path, and which paths they return."""

import posixpath
import re
from collections.abc import Callable

from permgate.programs.code.computed import COMPUTED, is_literal
from permgate.programs.code.evaluator import containers, strings
from permgate.programs.code.evaluator.effects import CodeEffects
from permgate.programs.code.evaluator.objects import (
    UNSEEN,
    Argument,
    CallSite,
    Given,
    Items,
    String,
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
from permgate.programs.code.tables import by_name
from permgate.values import ANY, BELOW, INSTALLED, NAME

# The roles of the first arguments, as for `CodeEffects.apply`, with `o` for a path that a mode follows.
# A method's first argument is its object, and an object of unknown type counts as a `str`. An open
# archive is known by the name of its class, and is no argument of its methods.
_ROLES = by_name(
    {
        "o": """open io.open io.FileIO codecs.open gzip.open bz2.open lzma.open tarfile.open zipfile.ZipFile
        tarfile.TarFile PIL.Image.open Path.open""",
        "r": "runpy.run_path Path.read_text Path.read_bytes ZipFile.write",
        "a": "TarFile.add",
        "l": "os.listdir os.scandir Path.iterdir",
        "s": """os.stat os.access os.statvfs os.path.exists os.path.isfile os.path.isdir
        os.path.getsize os.path.getmtime os.path.getctime os.path.getatime shutil.disk_usage Path.exists
        Path.is_file Path.is_dir Path.stat""",
        "S": "os.lstat os.readlink os.path.islink os.path.lexists Path.lstat Path.readlink Path.is_symlink",
        "t": "os.walk Path.walk",
        "rr": "os.path.samefile filecmp.cmp Path.samefile",
        "w": "os.truncate os.mkfifo Path.write_text Path.write_bytes",
        "f": "ZipFile.extractall TarFile.extractall",
        "m": "os.mkdir os.makedirs os.chmod os.chown os.utime shutil.chown Path.touch Path.mkdir Path.chmod",
        "d": "shutil.rmtree",
        "e": "os.remove os.unlink os.rmdir os.removedirs Path.unlink Path.rmdir",
        "W": "Path.symlink_to",
        "-f": "str.extractall",
        "-w": "ZipFile.extract TarFile.extract urllib.request.urlretrieve",
        "dW": "os.rename os.renames os.replace Path.rename Path.replace",
        "dw": "shutil.move Path.move Path.move_into",
        "rw": "shutil.copy shutil.copy2 shutil.copyfile shutil.copymode shutil.copystat",
        "af": "shutil.copytree shutil.unpack_archive Path.copy Path.copy_into",
        "-W": "os.symlink",
        "uW": "os.link",
        "Wu": "Path.hardlink_to",
        "u": "sqlite3.connect shelve.open",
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


def constant(name: str, effects: CodeEffects) -> Values:
    """Give the value of a dotted name. Where a module lies is told by whether the project has it."""
    if name.endswith((".__file__", ".__path__", ".__spec__.origin")):
        module = name.partition(".__")[0].replace(".", "/")
        host, top = effects.host, module.partition("/")[0]
        own = [
            each for each in (".", "src") if host.exists(f"{each}/{top}") or host.exists(f"{each}/{top}.py")
        ]
        place = f"{host.resolve(own[0]) if own else SITE_PACKAGES}/{module}"
        if name.endswith(".__path__"):
            return (strings.listed([place]),)
        return (String(f"{place}.py" if own and host.exists(f"{place}.py") else f"{place}/__init__.py"),)
    return (String(_CONSTANTS[name]) if name in _CONSTANTS else name,)


def invoke(call: CallSite, effects: CodeEffects) -> Values:
    """Namespace what the call does, and give its result."""
    name, first = call.name, call.at(0)
    effects.apply(_roles(call), call)
    if name in _LOOK_UPS:
        return (String(_LOOK_UPS[name]),)
    if first is None:
        return _without_arguments(name, effects)
    if name in ("os.chdir", "contextlib.chdir"):
        effects.directories = effects.moved(first.values, first.node)
    elif name in _SHELLS or name in _LAUNCHERS:
        shell = call.keywords.get("shell")
        is_shell = name in _SHELLS or (shell is not None and bool(getattr(shell.node, "value", True)))
        effects.run(
            first.values, first.node, shell=is_shell, cwd=call.values(9, "cwd"), env=call.values(9, "env")
        )
    elif found := _EXEC.fullmatch(name):
        effects.run(_command(call, found), first.node, shell=False)
    elif name == "shutil.make_archive":
        return _make_archive(call, first, effects)
    elif name == "os.symlink":
        effects.link(first.values, call.values(1), first.node)
    elif name == "Path.symlink_to":
        effects.link(call.values(1), first.values, first.node)
    elif name in ("glob.glob", "glob.iglob", "Path.glob", "Path.rglob"):
        return _matches(call, first, effects)
    return _result(call, first.values, effects)


def _roles(call: CallSite) -> str:
    if call.name == "os.open":
        flags = call.at(1, "flags")
        return "r" if flags and flags.values == ("os.O_RDONLY",) else "w"
    if call.name.startswith("pandas.read_"):
        return "r"
    letters = _ROLES.get(call.name, "")
    if letters != "o":
        return letters
    modes = "".join(mode.partition(":")[0] for mode in texts(call.values(1, "mode")))
    return "w" if set(modes) & set("wax+") else "u" if COMPUTED in modes or ANY in modes else "r"


def _command(call: CallSite, function: re.Match[str]) -> Values:
    """Give what `os.exec*` or `os.spawn*` runs: the program takes the place of the first word."""
    given = [argument.values for argument in call.arguments[function["family"] == "spawn" :]]
    if len(given) < 2:
        return ()
    if function["form"] == "l":
        return (Items([given[0], *given[2 : -1 if function["environment"] else None]]),)
    return tuple(Items([given[0], *containers.in_order((words,)).elements[1:]]) for words in given[1])


def _make_archive(call: CallSite, base: Argument, effects: CodeEffects) -> Values:
    suffixes = [_ARCHIVE_SUFFIXES.get(form, "." + COMPUTED) for form in texts(call.values(1, "format"))]
    archives = of_texts(added(texts(base.values), suffixes))
    effects.touch(archives, base.node, "w")
    if parts := [part for part in (call.at(2, "root_dir"), call.at(3, "base_dir")) if part]:
        effects.touch(of_texts(joined_paths(part.values for part in parts)), parts[-1].node, "a")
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


def _matches(call: CallSite, first: Argument, effects: CodeEffects) -> Values:
    is_method = call.name.startswith("Path.")
    parts = [first.values, call.values(1)] if is_method else [call.values(9, "root_dir"), first.values]
    if call.name == "Path.rglob":
        parts.insert(1, (String("**"),))
    patterns = joined_paths(part for part in parts if part)
    found = of_texts(map(matched_by, patterns), is_path=is_method)
    effects.touch(found, first.node, "l")
    return (unordered(found),)


def _result(call: CallSite, first: Values, effects: CodeEffects) -> Values:
    name = call.name
    is_method = name.startswith("Path.")

    def each(change: Callable[[str], list[str]]) -> Values:
        return of_texts((new for old in texts(first) for new in change(old)), is_path=is_method)

    if name in _PATH_CLASSES or name in ("os.path.join", "Path.joinpath"):
        paths = joined_paths(argument.values for argument in call.arguments)
        return of_texts(paths, is_path=name != "os.path.join")
    if name in _UNCHANGED:
        return of_texts(texts(first))
    if name in _ARCHIVES:
        return (_ARCHIVES[name],)
    if name in ("os.path.expanduser", "Path.expanduser"):
        home = effects.variable("HOME").value
        return each(lambda path: [home + path[1:] if path.partition("/")[0] == "~" else path])
    if name == "os.path.expandvars":
        return each(
            lambda path: [re.sub(r"\$\{?(\w+)\}?", lambda found: effects.variable(found[1]).value, path)]
        )
    if name in ("os.path.abspath", "os.path.normpath"):
        whole = each(effects.absolute) if name.endswith("abspath") else first
        return of_texts(map(normalized, texts(whole)))
    if name in ("os.path.realpath", "Path.resolve", "Path.absolute"):
        return each(effects.absolute if "absolute" in name else effects.real)
    if name == "os.path.dirname":
        return each(lambda path: [directory_of(path)])
    if name == "os.path.basename":
        return each(lambda path: [posixpath.basename(path)])
    if name == "os.path.splitext":
        return either(strings.listed(posixpath.splitext(path)) for path in texts(first))
    if name == "os.path.split":
        return either(strings.listed([directory_of(path), posixpath.basename(path)]) for path in texts(first))
    if name == "os.path.relpath" and not call.at(1, "start"):
        return of_texts(texts(first))
    if name == "str.get":  # A dictionary that is out of sight may lack the key.
        return either(UNSEEN + call.values(2, "default"))
    if name in ("os.getenv", "os.environ.get", "os.environ.__getitem__"):
        values = [effects.variable(key) for key in texts(first)]
        return either([*values, *(() if all(isinstance(each, Given) for each in values) else call.values(1))])
    if name in ("inspect.getfile", "inspect.getsourcefile") and isinstance(first[0], str):
        return constant(f"{first[0]}.__file__", effects)
    if name == "importlib.util.find_spec":
        return either(f"{module}.__spec__" for module in texts(first) if is_literal(module))
    if name == "Path.with_name":
        return of_texts(joined_paths([each(lambda path: [parent(path)]), call.values(1)]), is_path=True)
    if name == "Path.with_stem":
        stems = call.values(1, "stem")
        return each(
            lambda path: added(joined_paths([(String(parent(path)),), stems]), [posixpath.splitext(path)[1]])
        )
    if name == "Path.with_suffix":
        return each(lambda path: added([posixpath.splitext(path)[0]], texts(call.values(1))))
    if name in ("os.walk", "Path.walk"):
        directories = each(lambda path: [path, posixpath.join(path, BELOW)])
        return (unordered((Items([directories, UNSEEN, UNSEEN]),)),)
    if name == "Path.iterdir":
        return (unordered(each(lambda path: [posixpath.join(path, NAME)])),)
    if name == "shlex.split":
        return either(
            strings.listed(text.split()) if not set(text) & set("'\"\\") else UNSEEN[0]
            for text in texts(first)
        )
    return strings.method(call, first) if name.startswith("str.") else UNSEEN
