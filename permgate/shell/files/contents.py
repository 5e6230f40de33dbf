"""What a file holds when the command comes to run it: what was on the disk, and what the command wrote."""

from collections.abc import Iterator
from contextlib import contextmanager

from permgate.limits import FILE_SIZE, VALUE_LENGTH, LimitReached
from permgate.paths import within
from permgate.paths.known import is_installed_file, is_temporary
from permgate.results import Doubt
from permgate.shell.files.overlay import is_resolvable
from permgate.shell.state.world import UNKNOWN_CONTENT, Content, World
from permgate.shell.walk import Walk
from permgate.values import ANY, HOLE, Arg, is_known

_MOST_FILES = 512


def with_contents(
    walk: Walk, world: World, before: World, resolved_paths: list[str], contents: frozenset[Content]
) -> World:
    """Note that one of the resolved `places` now holds one of `contents`."""
    if contents is UNKNOWN_CONTENT and all(
        world.changes.contents(resolved) is contents for resolved in resolved_paths
    ):
        return world
    files = dict(world.changes.files)
    walk.steps.spend(len(files) // 32)
    for resolved in resolved_paths:
        if ANY not in resolved and not resolved.startswith("/dev/"):
            # A name with holes may be several files, of which only one is written.
            is_sure = len(resolved_paths) == 1 and is_known(resolved)
            files[resolved] = contents if is_sure else contents | before.changes.contents(resolved)
    if len(files) > _MOST_FILES:
        files = {ANY: UNKNOWN_CONTENT}
    return world.but(changes=world.changes._replace(files=files))


def after_writing(
    walk: Walk,
    world: World,
    file: Arg,
    text: str | None,
    opened_in: World | None = None,
    appends: bool = False,
) -> World:
    """Note that `text` was written to `file`. None is a text that is known only at run time."""
    path = file.value
    if not is_resolvable(path):
        return world
    opened_in = opened_in or world
    resolved_paths = walk.overlay.resolve(opened_in, path)
    if not walk.is_from_disk(file.span):
        walk.overlay.written_in_sight.update(resolved_paths)
    if text is None:
        return with_contents(walk, world, opened_in, resolved_paths, UNKNOWN_CONTENT)
    earlier = [old for resolved in resolved_paths for old in opened_in.changes.contents(resolved)]
    before = earlier if appends else [Content("", "")]
    length = sum(len(old.text) + len(text) for old in before)
    walk.steps.spend(length // 2_000)
    contents = frozenset(Content(old.base, old.text + text) for old in before)
    return with_contents(
        walk, world, opened_in, resolved_paths, contents if length < VALUE_LENGTH.most else UNKNOWN_CONTENT
    )


def text_on_disk(walk: Walk, resolved: str) -> str:
    """Give a text file of the project's or in a temp directory, as the disk has it. Else give nothing."""
    filesystem, ledger = walk.overlay.filesystem, walk.ledger
    if not (resolved and filesystem.current and is_known(resolved)) or is_installed_file(
        resolved, filesystem
    ):
        return ""
    home, temp = (filesystem.resolve(walk.start.text(name) or ANY) for name in ("HOME", "TMPDIR"))
    if ledger.is_inside(resolved):
        is_followed = not (within(ledger.root, home) and resolved.startswith(f"{home}/."))
    else:
        is_followed = is_temporary(resolved, temp) and not within(home, resolved)
    if not is_followed:
        return ""
    text = filesystem.text(resolved, FILE_SIZE.most) or ""
    walk.steps.spend(len(text) // 1_000)
    return "" if "\0" in text else HOLE.sub(ANY, text)


def texts_at(walk: Walk, world: World, path: str) -> list[tuple[str, str, str]]:
    """Give each file that `path` may be: its place, its text from the disk, and the text written after."""
    if not is_resolvable(path):
        return []
    return [
        (resolved, old, content.text)
        for resolved in walk.overlay.resolve(world, path)
        for content in sorted(world.changes.contents(resolved))
        if (old := text_on_disk(walk, content.base)) or content.text
    ]


@contextmanager
def following(walk: Walk, world: World, file: Arg) -> Iterator[Arg | None]:
    """Give the code in a file that the word at `file.span` runs, or None if it isn't followed."""
    walk.ledger.note_as_code(file.span)
    texts = texts_at(walk, world, file.value)
    # What the command itself wrote is its own code, even where a file from the disk runs it.
    is_own = any(new and resolved in walk.overlay.written_in_sight for resolved, _, new in texts)
    if len(texts) != 1 or texts[0][2] == ANY:
        if is_own or (any(new for _, _, new in texts) and not walk.is_from_disk(file.span)):
            reason = "runs a file that the command writes, whose content is known only at run time"
            walk.ledger.doubt_always(file.span, reason, Doubt.CODE)
        yield None
        return
    resolved, old, new = texts[0]
    is_all_old = walk.is_from_disk(file.span) and not is_own
    code = walk.ledger.sources.add(resolved, old + new, file, len(old + new if is_all_old else old)).as_code()
    if new:
        yield code
        return
    # A file from the disk has steps of its own, and running out of them is no cause for doubt.
    with walk.steps.borrowing(walk.file_steps):
        try:
            yield code
        except LimitReached:
            return
