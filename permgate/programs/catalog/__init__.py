"""What is known of each program. A table is read, and an entry compiled, when first needed."""

from collections.abc import Callable, Sequence
from functools import cache

from permgate.errors import PermgateError
from permgate.programs.catalog.entry import Entry
from permgate.programs.catalog.notation import OperandRoles
from permgate.programs.catalog.tables import Stanza, Table, mistake, tidied

# The commonest come first, because a search stops at the first table that has the name.
_BUILT_IN = """
    text git files interpreters wrappers forges node python build toolchains network containers cloud
    archives system
"""
# These are the programs that they seem to be, in whichever directory they are.
_OUTSIDE_BIN = frozenset({"gradlew", "mvnw", "configure", "adb", "path_helper", "java_home", "PlistBuddy"})
# The tables whose programs macOS installs with a `g` in front, as in `gsed`.
_GNU_PREFIXED = frozenset({"text", "files", "interpreters", "wrappers", "archives", "build"})
_LONGEST_CHAIN = 16


class Catalog:
    """The programs that an analysis knows."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = tables
        # The entries compiled so far. Unknown names aren't kept, so this stays small.
        self._entries: dict[str, Entry] = {}

    def __reduce__(self) -> tuple[Callable[..., "Catalog"], tuple[list[Table]]]:
        """Pickle only the text, for other processes to compile."""
        return Catalog, ([Table(table.name, table.text) for table in self.tables],)

    def extended(self, text: str, source_name: str) -> "Catalog":
        """Give a catalog in which the entries of `text` come first. A mistake raises `PermgateError`."""
        from textwrap import dedent

        # A caller may have read a file without dropping its byte order mark.
        lines = text.removeprefix("\ufeff").splitlines()
        for number, line in enumerate(lines, 1):
            if not tidied(line).isprintable():
                raise mistake(source_name, number, "holds a character that can't be seen")
        table = Table(source_name, dedent("\n".join(lines)))
        catalog = Catalog([table, *self.tables])
        for name in table.stanzas:
            catalog.find(name)  # compiling an entry finds its mistakes
        return catalog

    def find(self, name: str) -> Entry | None:
        """Give the entry for a program, or for a program and its subcommands joined by spaces."""
        if (entry := self._entries.get(name)) is not None:
            return entry
        for table in self.tables:
            if name in table.stanzas:
                return self._compiled(name, ())
        return None

    def find_program(self, path: str) -> Entry | None:
        """Give the entry for a program as it is typed: `/usr/bin/grep`, `python3.12`, `gsed`."""
        directory, slash, name = path.rpartition("/")
        # A project's `scripts/install` is not the system's `install`, so only a user's entry holds for it.
        is_local = slash and not directory.endswith("bin") and name not in _OUTSIDE_BIN
        if " " in name or (
            is_local and not any(table.text and name in table.stanzas for table in self.tables)
        ):
            return None
        entry = self.find(name) or self.find(name.rstrip("0123456789.").removesuffix("-"))
        if entry is None and name != name.lower():  # macOS finds a program in any letter case
            return self.find_program(directory + slash + name.lower())
        if entry is None and name[:1] == "g" and len(name) > 2:
            entry = self.find(name[1:])
            return entry if entry and entry.table in _GNU_PREFIXED else None
        return entry

    def _compiled(self, name: str, waiting: tuple[str, ...]) -> Entry:
        """Compile an entry. Those `waiting` need it, since they are `like` it or are its subcommands."""
        if name in self._entries:
            return self._entries[name]
        if name in waiting or len(waiting) > _LONGEST_CHAIN:
            raise ValueError(f"the entries that lead to '{name}' go round in a circle, or are too many")
        stanzas, built_in = self._stanzas(name)
        if not stanzas:
            raise ValueError(f"there is no entry '{name}'")
        waiting = (*waiting, name)
        stanza, number = stanzas[-1], stanzas[-1].line
        try:
            parent = name.rpartition(" ")[0]
            entry = Entry(name, self._compiled(parent, waiting) if parent else None, self.find)
            for stanza in stanzas:
                number = stanza.line
                if stanza.roles:  # a stanza that adds to another may leave them out
                    entry.operand_roles = OperandRoles(stanza.roles)
                for number, keyword, rest in stanza.lines():  # noqa: B007
                    if keyword != "like":
                        entry.read_line(keyword, rest)
                    elif rest != name or stanza is stanzas[0]:
                        entry.copy_options(self._compiled(rest, waiting))
        except PermgateError:  # it already names its line
            raise
        except ValueError as error:
            raise mistake(stanza.source, number, str(error)) from None
        entry.finish()
        entry.subcommands = self._subcommands(name)
        if built_in:
            entry.title, entry.table = stanzas[0].names[0], stanzas[0].source
            entry.is_shared = len({each.split()[0] for each in stanzas[0].names}) > 1
        return self._entries.setdefault(name, entry)

    def _stanzas(self, name: str) -> tuple[list[Stanza], bool]:
        """Give the stanzas that make up an entry, and whether the first is built in."""
        stanzas: list[Stanza] = []
        for table in self.tables:
            if stanza := table.stanzas.get(name):
                stanzas.insert(0, stanza)
                if table.text is None:
                    return stanzas, True
                # An entry that is `like` its own name adds to the one that it would otherwise hide.
                if not any(keyword == "like" and rest == name for _, keyword, rest in stanza.lines()):
                    break
        return stanzas, False

    def _subcommands(self, name: str) -> frozenset[str]:
        prefix = name + " "
        found: set[str] = set()
        for table in self.tables:
            is_built_in = table.text is None
            if name in table.stanzas or not is_built_in:
                found.update(key.removeprefix(prefix) for key in table.stanzas if key.startswith(prefix))
                if is_built_in:
                    break  # a program's subcommands are all in its own table
        return frozenset(found)


@cache
def builtin_catalog() -> Catalog:
    return Catalog([Table(name) for name in _BUILT_IN.split()])
