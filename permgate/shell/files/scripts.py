"""A file that is run by its path: the program that its first line names."""

from permgate.shell.files.contents import text_on_disk, texts_at
from permgate.shell.state.changes import may_hold
from permgate.shell.state.world import World
from permgate.shell.walk import Walk
from permgate.values import ANY, Arg

_SCRIPT_ENDINGS = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")


def interpreter_of(walk: Walk, world: World, program: Arg) -> list[Arg]:
    """Give the words that the kernel puts before `program`, or none if it is no script that is in sight."""
    for text in texts_at(walk, world, program.value):
        if text.whole().partition("\n")[0] != ANY:
            return [program.having(word) for word in shebang_words(text.whole()) or ["bash"]]
        # The first line isn't known. A compiler makes its output executable, so only a script needs `chmod`.
        had_chmod = may_hold(world.side_effects.retouched, text.path)
        if had_chmod or text.path.endswith(_SCRIPT_ENDINGS) or text_on_disk(walk, text.path):
            return [program.having("bash")]
    return []


def shebang_words(text: str) -> list[str]:
    """Give the interpreter's name and arguments, if the first line has them."""
    words = text[2:256].partition("\n")[0].split() if text.startswith("#!") else []
    return [words[0].rpartition("/")[2], *words[1:]] if words else []
