"""What a file holds when the command comes to run it: what was on the disk, and what the command wrote."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from permgate.limits import FILE_SIZE, VALUE_LENGTH, LimitReached
from permgate.paths import within
from permgate.paths.git import other_work_tree
from permgate.paths.known import JOB_VARIABLE, is_installed_file, is_temporary
from permgate.results import Doubt
from permgate.shell.files.overlay import is_resolvable
from permgate.shell.state.changes import MOST_FILES, UNKNOWN_CONTENT, Content, SideEffects, may_hold
from permgate.shell.state.world import World
from permgate.shell.walk import Walk
from permgate.values import ANY, HOLE, Arg, is_known


class FileText(NamedTuple):
    """One text that a file may have by now."""

    path: str
    from_disk: str
    written: str
    """What the command added to that, or wrote in its place."""

    def whole(self) -> str:
        return self.from_disk + self.written


def with_contents(
    walk: Walk, world: World, before: World, paths: list[str], contents: frozenset[Content]
) -> World:
    """Note that one of the resolved `paths` now holds one of `contents`. The others are as `before`."""
    if contents is UNKNOWN_CONTENT and all(world.changes.contents(path) is contents for path in paths):
        return world
    files = dict(world.changes.files)
    walk.steps.spend(len(files) // 32)
    for path in paths:
        if ANY not in path and not path.startswith("/dev/"):
            # A name with holes may be several files, of which only one is written.
            is_sure = len(paths) == 1 and is_known(path)
            files[path] = contents if is_sure else contents | before.changes.contents(path)
    if len(files) > MOST_FILES:
        files = {ANY: UNKNOWN_CONTENT}
    return world.but(changes=world.changes._replace(files=files))


def after_writing(
    walk: Walk, world: World, file: Arg, text: str | None, opened_in: World, *, appends: bool = False
) -> World:
    """Note that `text` was written to `file`. None is a text that is known only at run time."""
    if not is_resolvable(file.value):
        return world
    paths = walk.overlay.resolve(opened_in, file.value)
    if not (walk.is_from_disk(file.span) or world.side_effects.own_files.issuperset(paths)):
        world = world.adding(SideEffects(own_files=frozenset(paths)))
    if text is None:
        return with_contents(walk, world, opened_in, paths, UNKNOWN_CONTENT)
    earlier = [content for path in paths for content in opened_in.changes.contents(path)]
    starts = earlier if appends else [Content("", "")]
    length = sum(len(start.text) + len(text) for start in starts)
    walk.steps.spend(length // 2_000)
    contents = frozenset(Content(start.base, start.text + text) for start in starts)
    return with_contents(
        walk, world, opened_in, paths, contents if length < VALUE_LENGTH.most else UNKNOWN_CONTENT
    )


def text_on_disk(walk: Walk, resolved: str) -> str:
    """Give a text file of a work tree or a temp directory, as the disk has it. Else give nothing."""
    filesystem, ledger = walk.overlay.filesystem, walk.ledger
    if not (resolved and filesystem.is_current and is_known(resolved)) or is_installed_file(
        resolved, filesystem
    ):
        return ""
    home, temp = (filesystem.resolve(walk.start.text(name) or ANY) for name in ("HOME", "TMPDIR"))
    if ledger.is_inside(resolved):
        is_followed = not (within(ledger.root, home) and resolved.startswith(f"{home}/."))
    elif is_temporary(resolved, temp) and not within(home, resolved):
        is_followed = True
    else:
        work_tree = other_work_tree(resolved, ledger.root, filesystem)
        is_followed = work_tree is not None and not within(work_tree, home)
        # The policy lets a background job run what is in its own temp folder.
        is_followed |= within(filesystem.resolve(f"{walk.start.text(JOB_VARIABLE) or ANY}/tmp"), resolved)
    if not is_followed:
        return ""
    text = filesystem.text(resolved, FILE_SIZE.most) or ""
    walk.steps.spend(len(text) // 1_000)
    return "" if "\0" in text else HOLE.sub(ANY, text)


def _as_written(walk: Walk, world: World, resolved: str) -> str:
    """On macOS's disk, a file that the command wrote as `A.sh` can be run as `a.sh`."""
    files = world.changes.files
    if resolved in files or walk.overlay.filesystem.exists(resolved):
        return resolved
    return next((path for path in files if path.lower() == resolved.lower()), resolved)


def texts_at(walk: Walk, world: World, path: str) -> list[FileText]:
    """Give each text that the file at `path` may have, as far as it is in sight."""
    if not is_resolvable(path):
        return []
    return [
        FileText(resolved, from_disk, content.text)
        for resolved in [_as_written(walk, world, each) for each in walk.overlay.resolve(world, path)]
        for content in sorted(world.changes.contents(resolved))
        if (from_disk := text_on_disk(walk, content.base)) or content.text
    ]


@contextmanager
def following(walk: Walk, world: World, file: Arg) -> Iterator[Arg | None]:
    """Give the code in a file that the word at `file.span` runs, or None if it isn't followed."""
    walk.ledger.note_as_code(file.span)
    texts = texts_at(walk, world, file.value)
    # What the command itself wrote is its own code, even where a file from the disk runs it.
    is_own = not walk.is_from_disk(file.span) or any(
        text.written and may_hold(world.side_effects.own_files, text.path) for text in texts
    )
    if len(texts) != 1 or texts[0].written == ANY:
        if is_own and any(text.written for text in texts):
            reason = "runs a file that the command writes, whose content is known only at run time"
            walk.ledger.doubt_always(file.span, reason, Doubt.CODE)
        yield None
        return
    text = texts[0]
    if len(text.from_disk) > 8 * walk.file_steps.left:
        yield None  # reading long files isn't counted in full, so this bounds how many are read
        return
    length_from_disk = len(text.from_disk if is_own else text.whole())
    code = walk.ledger.sources.add(text.path, text.whole(), file, length_from_disk).as_code()
    if text.written:
        yield code
        return
    # A file from the disk has steps of its own, and running out of them is no cause for doubt.
    with walk.steps.borrowing(walk.file_steps):
        try:
            yield code
        except LimitReached:
            return
