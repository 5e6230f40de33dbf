"""What the functions of Python's library do with a path, and which paths they return."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence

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
    Values,
    either,
    of_texts,
    texts,
    union,
    unordered,
)
from permgate.programs.code.evaluator.strings import directory_of, joined_paths, matched_by, normalized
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
    ArgumentUse,
    Role,
    SpecialUse,
)
from permgate.programs.code.tables import by_name
from permgate.values import BELOW, INSTALLED, NAME

# The roles of each function's first arguments. A method's first argument is its object, and an object
# of unknown type counts as a `str`. A method of an open file is named `FUNCTION().METHOD`, and doesn't get
# its object. A function that isn't listed gets the rule for unknown functions, so a line is
# worth adding only to tell reading from writing.
_ROLES: dict[str, tuple[Role, ...]] = by_name(
    {
        (SpecialUse.OPENS,): """open io.open io.FileIO codecs.open gzip.open bz2.open lzma.open tarfile.open
            zipfile.ZipFile PIL.Image.open Path.open""",
        (READS,): """runpy.run_path Path.read_text Path.read_bytes zipfile.ZipFile().write numpy.load
            numpy.loadtxt torch.load joblib.load cv2.imread PIL.ImageFont.truetype xml.etree.ElementTree.parse
            pandas.read_csv pandas.read_excel pandas.read_json pandas.read_parquet pandas.read_pickle
            pandas.read_table sys.path.append""",
        (None, READS): "sys.path.insert importlib.util.spec_from_file_location",
        (READS_TREE,): "tarfile.open().add",
        (LISTS,): "os.listdir os.scandir Path.iterdir",
        (STATS,): """os.stat os.access os.statvfs os.path.exists os.path.isfile os.path.isdir
            os.path.getsize os.path.getmtime os.path.getctime os.path.getatime shutil.disk_usage Path.exists
            Path.is_file Path.is_dir Path.stat Path.owner Path.group Path.is_mount os.path.ismount""",
        (STATS_LINK,): """os.lstat os.readlink os.path.islink os.path.lexists Path.lstat Path.readlink
            Path.is_symlink""",
        (LISTS_TREE,): "os.walk Path.walk",
        (READS, READS): "os.path.samefile filecmp.cmp Path.samefile",
        (WRITES,): """os.truncate os.mkfifo Path.write_text Path.write_bytes numpy.save numpy.savetxt
            cv2.imwrite""",
        (WRITES_TREE,): "zipfile.ZipFile().extractall tarfile.open().extractall",
        (MAKES,): """os.mkdir os.makedirs os.chmod os.chown os.utime shutil.chown Path.touch Path.mkdir
            Path.chmod""",
        (REMOVES_TREE,): "shutil.rmtree",
        (REMOVES,): "os.remove os.unlink os.rmdir os.removedirs Path.unlink Path.rmdir",
        (WRITES_LINK,): "Path.symlink_to",
        (None, WRITES): """zipfile.ZipFile().extract tarfile.open().extract urllib.request.urlretrieve
            torch.save joblib.dump""",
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
        sysconfig.get_paths().__getitem__ distutils.sysconfig.get_python_lib numpy.get_include""",
        f"{SITE_PACKAGES}/certifi/cacert.pem": "certifi.where",
    }
)
_PATH_CLASSES = ("pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath", "pathlib.PurePosixPath")
_SHELLS = r"os\.(system|popen)|subprocess\.get(status)?output|asyncio\.create_subprocess_shell"
_LAUNCHERS = r"subprocess\.(run|call|check_call|check_output|Popen)"
_EXECS = r"os\.(?:exec|posix_spawn|(?P<mode>spawn))(?:(?P<listed>l)|v)?p?e?"
# The functions that make a path, or a list of its parts, from one path.
_CONVERSIONS: dict[str, Callable[[CodeEffects, str], Iterable[str | Sequence[str]]]] = by_name(
    {
        CodeEffects.absolute: "Path.absolute",
        CodeEffects.real: "os.path.realpath Path.resolve",
        lambda _, path: [path]: "str os.fspath os.fsdecode Path.as_posix str.encode str.decode",
        lambda effects, path: map(normalized, effects.absolute(path)): "os.path.abspath",
        lambda _, path: [normalized(path)]: "os.path.normpath",
        lambda _, path: [directory_of(path)]: "os.path.dirname",
        lambda _, path: [posixpath.basename(path)]: "os.path.basename",
        lambda _, path: [posixpath.splitext(path)]: "os.path.splitext",
        lambda _, path: [(directory_of(path), posixpath.basename(path))]: "os.path.split",
        lambda _, text: [COMPUTED if re.search(r"""['"\\]""", text) else text.split()]: "shlex.split",
        lambda effects, path: [
            effects.variable("HOME").value + path[1:] if path.partition("/")[0] == "~" else path
        ]: "os.path.expanduser Path.expanduser",
        lambda effects, path: [
            re.sub(r"\$\{?(\w+)\}?", lambda found: effects.variable(found[1]).value, path)
        ]: "os.path.expandvars",
    }
)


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
            return (strings.as_value([path]),)
        return (String(f"{path}.py" if own and host.exists(f"{path}.py") else f"{path}/__init__.py"),)
    return (String(_CONSTANTS[name]) if name in _CONSTANTS else name,)


def invoke(function_call: FunctionCall, effects: CodeEffects) -> Values:
    """Record what the function does, and give its result. Give nothing if it isn't known."""
    name, first = function_call.name, function_call.at(0)
    if name in _LOOK_UPS:
        return (String(_LOOK_UPS[name]),)
    if first is None:
        return _without_arguments(name, effects)
    roles = _ROLES.get(name, ())
    if SpecialUse.OPENS in roles or name == "os.open":
        effects.touch(*first, _use_of_opening(function_call))
        return (f"{name}()",)
    effects.apply(roles, function_call)
    if name in ("os.chdir", "contextlib.chdir"):
        effects.directories = effects.moved(*first)
    elif re.fullmatch(f"{_SHELLS}|{_LAUNCHERS}", name):
        shell = function_call.keywords.get("shell")
        is_shell = not re.fullmatch(_LAUNCHERS, name) or (
            shell is not None and bool(getattr(shell.node, "value", True))
        )
        effects.run(first, shell=is_shell, cwd=function_call.keyword("cwd"), env=function_call.keyword("env"))
    elif found := re.fullmatch(_EXECS, name):
        program, *words = function_call.positional()[found["mode"] is not None :] or [UNSEEN]
        # The program takes the place of the first word.
        words = words if found["listed"] else containers.in_order(union(words[:1]))
        effects.run(Argument((Items([program, *words[1:]]),), first.node), shell=False)
    elif name == "os.symlink":
        effects.link(first.values, function_call.values(1), first.node)
    elif name == "Path.symlink_to":
        effects.link(function_call.values(1), *first)
    else:
        return (
            _paths(function_call, first, effects)
            or _looked_up(function_call, first.values, effects)
            or (UNSEEN if roles not in ((), (USES,)) else ())
        )
    return UNSEEN


def _use_of_opening(function_call: FunctionCall) -> ArgumentUse:
    modes = function_call.values(1, "mode flags")
    if function_call.name == "os.open":
        return READS if modes == ("os.O_RDONLY",) else WRITES
    letters = "".join(mode.partition(":")[0] for mode in texts(modes))
    return WRITES if set(letters) & set("wax+") else READS if is_literal(letters) else USES


def _without_arguments(name: str, effects: CodeEffects) -> Values:
    if name in _PATH_CLASSES:
        return (String(".", is_path=True),)
    match name:
        case "pathlib.Path.home":
            return of_texts([effects.variable("HOME").value], is_path=True)
        case "os.getcwd" | "pathlib.Path.cwd":
            return of_texts(effects.directories, is_path=name != "os.getcwd")
        case "tempfile.gettempdir":
            return of_texts([effects.temporary_directory()])
        case "site.getsitepackages":
            return (strings.as_value([SITE_PACKAGES]),)
        case "sysconfig.get_paths" | "io.StringIO":
            return (f"{name}()",)
    return ()


def parent(path: str) -> str:
    """Do as `Path.parent` does, which only drops the last name."""
    head, _, name = path.rstrip("/").rpartition("/")
    if COMPUTED in name and not head:
        return COMPUTED
    return head or ("/" if path.startswith("/") else ".")


def _paths(function_call: FunctionCall, first: Argument, effects: CodeEffects) -> Values:
    """Give what a function returns that makes paths from its first argument."""
    name, paths, second = function_call.name, texts(first.values), function_call.values(1)
    is_path = name.startswith(("Path.", "pathlib.")) and name != "Path.as_posix"
    if name in _CONVERSIONS:
        results = (new for old in paths for new in _CONVERSIONS[name](effects, old))
        return either(strings.as_value(each, is_path=is_path) for each in results)
    if name in _PATH_CLASSES or name in ("os.path.join", "Path.joinpath"):
        return of_texts(joined_paths(function_call.positional()), is_path=is_path)
    match name:
        case "os.path.relpath" if not function_call.at(1, "start"):
            return first.values
        case "Path.with_name" | "Path.with_stem":
            return of_texts(joined_paths([of_texts(map(parent, paths)), second]), is_path=True)
        case "Path.with_suffix":
            return of_texts(
                strings.added([posixpath.splitext(path)[0] for path in paths], texts(second)), is_path=True
            )
        case "os.walk" | "Path.walk":
            directories = of_texts(paths + joined_paths([first.values, (String(BELOW),)]), is_path=is_path)
            return unordered((Items([directories, UNSEEN, UNSEEN]),))
        case "glob.glob" | "glob.iglob" | "Path.glob" | "Path.rglob" | "Path.iterdir":
            pattern = {"Path.rglob": BELOW, "Path.iterdir": NAME}.get(name)
            parts = [
                function_call.keyword("root_dir"),
                first.values,
                (String(pattern),) if pattern else (),
                second,
            ]
            found = of_texts(map(matched_by, joined_paths(parts)), is_path=is_path)
            if name != "Path.iterdir":
                effects.touch(found, first.node, LISTS)
            return unordered(found)
    return ()


def _looked_up(function_call: FunctionCall, first: Values, effects: CodeEffects) -> Values:
    """Give what a function returns that looks its first argument up, or is a method of a string."""
    name, keys = function_call.name, texts(first)
    match name:
        case "__import__" | "importlib.import_module":
            return either(key.partition(".")[0] if name == "__import__" else key for key in keys)
        case "os.getenv" | "os.environ.get" | "os.environ.__getitem__":
            values = tuple(map(effects.variable, keys))
            is_set = all(isinstance(each, Preset) for each in values)
            return either(values if is_set else values + function_call.values(1))
        case "inspect.getfile" | "inspect.getsourcefile" if isinstance(first[0], str):
            return constant(f"{first[0]}.__file__", effects)
        case "importlib.util.find_spec":
            return either(f"{module}.__spec__" for module in keys if is_literal(module))
        case "str.get" if default := function_call.values(2, "default"):
            return either(UNSEEN + default)  # A dictionary that is out of sight may lack the key.
    return strings.method(name.removeprefix("str."), function_call) if name.startswith("str.") else ()
