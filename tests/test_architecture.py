"""The packages depend one way, no modules import each other, and names mean one thing."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import permgate

PACKAGE = Path(permgate.__file__).parent
# Each may import only those before it.
LAYERS = """
    errors text printable masking limits values results storage syntax paths programs shell validation
    analyzer session clients policy gate hook transcripts linting report cli __main__
""".split()  # noqa: SIM905
TREES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        file.read_text()
    )
    for file in PACKAGE.rglob("*.py")
}


def imported_by(tree):
    """Give every module that it imports, under `TYPE_CHECKING` and in functions too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (name if name in TREES else node.module for name in names)


# The top package names its public parts for type checkers, and loads them only on use.
IMPORTS = {module: set(imported_by(tree)) for module, tree in TREES.items() if module != "permgate"}


def layer(module):
    return module.split(".")[1]


def test_the_packages_depend_one_way():
    uses = {
        (layer(module), layer(other))
        for module, others in IMPORTS.items()
        for other in others
        if other.startswith("permgate.")
    }
    assert ("shell", "syntax") in uses
    assert {(user, used) for user, used in uses if LAYERS.index(used) > LAYERS.index(user)} == set()


def test_no_modules_import_each_other():
    order = list(TopologicalSorter(IMPORTS).static_order())  # raises CycleError, which names the cycle
    assert order.index("permgate.shell.walk") < order.index("permgate.shell.statements.loops")


def test_expansion_knows_no_interpreter():
    used = {other for module, others in IMPORTS.items() if ".expand" in module for other in others}
    assert "permgate.shell.state.world" in used
    assert not used & {"permgate.shell.walk", "permgate.shell.record.ledger", "permgate.shell.state.frames"}


def test_only_the_syntax_package_imports_tree_sitter():
    users = {module for module, others in IMPORTS.items() if any("tree_sitter" in name for name in others)}
    assert set(map(layer, users)) == {"syntax"}


def test_the_only_private_import_is_the_launchers_socket():
    private = {
        (module, other)
        for module, others in IMPORTS.items()
        for other in others
        if any(name.startswith("_") and not name.endswith("__") for name in other.split("."))
    }
    assert private == {("permgate.hook.launcher", "_socket")}


def test_no_two_public_classes_share_a_name():
    names = Counter(
        node.name
        for tree in TREES.values()
        for node in tree.body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []


def test_every_public_name_loads():
    assert [getattr(permgate, name).__name__ for name in permgate.__all__] == permgate.__all__
