"""Redirects: the files that they open, and where input comes from and output goes."""

import os

from permgate.limits import LONGEST_PATH
from permgate.paths import within
from permgate.results import ITSELF, Kind, Reach
from permgate.shell.expand import WordExpansion, outcomes
from permgate.shell.files.contents import after_writing
from permgate.shell.state.frames import Input, Opened
from permgate.shell.state.joining import gathered
from permgate.shell.state.world import Flow, World, fails
from permgate.shell.walk import Walk
from permgate.syntax import nodes
from permgate.values import ANY, EMPTY_STREAM, TOKEN, UNKNOWN_STREAM, Arg, Stream

_MAY_FAIL = (Arg(ANY, (0, 0)), Kind.READ)
"""Stands among the opened files for a redirect that opens none, but may fail all the same."""


def open_redirects(walk: Walk, expansion: WordExpansion, redirects: list[nodes.Redirect]) -> Opened:
    opened = Opened()
    for redirect in redirects:
        descriptor, operator, target = redirect.descriptor, redirect.operator, redirect.target
        if descriptor.startswith("{"):
            expansion.assign(descriptor[1:-1], TOKEN)
        # After `1<file`, a write to `/dev/stdout` would change that file.
        if descriptor not in (("", "0") if operator[0] == "<" else ("", "1", "2")):
            walk.note_unproven(walk.span, "it redirects an unusual descriptor")
        source: Input | None
        if isinstance(target, nodes.Heredoc) or operator == "<<<":
            word = target.body if isinstance(target, nodes.Heredoc) else target
            text = expansion.string(word) + "\n" * (operator == "<<<")
            source = Input(Stream(text), Arg(text, word.span))
        else:
            source = _open_target(walk, expansion, opened, redirect, target)
        if source and operator != "<&":
            source.open_loops = walk.frame.open_loops
        if operator[0] == "<":
            # Given two inputs, zsh reads one after the other.
            source = None if expansion.world.is_zsh and (descriptor or "0") in opened.inputs else source
            opened.inputs[descriptor or "0"] = source or Input(UNKNOWN_STREAM)
        elif descriptor not in ("", "1", "2"):
            opened.inputs[descriptor] = Input(UNKNOWN_STREAM)
    return opened


def _open_target(
    walk: Walk, expansion: WordExpansion, opened: Opened, redirect: nodes.Redirect, target: nodes.Word
) -> Input | None:
    """Open the file or descriptor that `target` names. Give what it delivers, if that is known."""
    values = expansion.fields(target)
    for value in values:
        _open(walk, expansion.world, opened, redirect, Arg(value, target.span))
    if len(values) != 1:
        opened.files.append(_MAY_FAIL)  # an ambiguous redirect fails
        return None
    if target.span in expansion.processes:
        return Input(expansion.processes[target.span])
    if redirect.operator == "<&":
        return opened.inputs.get(values[0]) or walk.frame.inputs.get(values[0])
    return _file_input(walk, expansion.world, values[0]) if redirect.operator[0] == "<" else None


def _file_input(walk: Walk, world: World, path: str) -> Input:
    if path.startswith("/dev/"):
        return Input(EMPTY_STREAM if path == "/dev/null" else UNKNOWN_STREAM)
    file = walk.overlay.resolve(world, path[:LONGEST_PATH])[-1]
    return Input(UNKNOWN_STREAM._replace(file=file), is_file=True)


def _open(walk: Walk, world: World, opened: Opened, redirect: nodes.Redirect, target: Arg) -> None:
    descriptor, operator, value = redirect.descriptor, redirect.operator, target.value
    is_stdout = descriptor in ("", "1") and operator[0] != "<"
    is_copy = operator[-1] == "&" and (value == "-" or value.rstrip("-").replace(TOKEN, "0").isdigit())
    if value in ("/dev/stdout", "/dev/fd/1") or (is_copy and value.rstrip("-") == "1"):
        opened.leaks |= not (is_stdout or opened.diverts)
        opened.output_file = opened.output_file if is_stdout else None
    elif is_stdout:
        _divert_output(opened, operator, target)
    is_socket = value.startswith(("/dev/tcp/", "/dev/udp/"))
    if is_socket or (is_copy and value not in ("1", "2")):
        walk.note_unproven(target.span, "it redirects to a socket or an unusual descriptor")
    if is_copy:
        opened.files += [] if value in ("0", "1", "2") or (value == "-" and not is_stdout) else [_MAY_FAIL]
    elif is_socket:
        opened.files.append(_MAY_FAIL)  # it opens no file
    else:
        kind = Kind.READ if operator in ("<", "<&") else Kind.WRITE
        # A directory is of use as input only to search it, as in `grep -R x /dev/stdin < .`
        is_tree = kind is Kind.READ and _is_directory(walk, world, value)
        walk.ledger.touch(world, target, kind, reach=Reach(follows_links=True) if is_tree else ITSELF)
        opened.files.append((target, kind))


def _is_directory(walk: Walk, world: World, path: str) -> bool:
    resolved = walk.overlay.resolve(world, path[:LONGEST_PATH])[-1]
    return within(resolved, walk.ledger.root) or walk.overlay.is_directory(world, resolved)


def _divert_output(opened: Opened, operator: str, target: Arg) -> None:
    is_plain_file = operator in (">", ">|", ">>") and not target.value.startswith("/dev/")
    opened.output_file = target if is_plain_file and not opened.diverts else None
    opened.diverts, opened.appends = True, operator == ">>"


def can_fail(walk: Walk, world: World, opened: Opened) -> bool:
    """Say whether a file may not open, so that the command doesn't run."""
    overlay = walk.overlay
    for (value, _), kind in opened.files:
        if ANY in value or value in ("", "/dev/full"):
            return True
        if not overlay.filesystem.is_current or value.startswith("/dev/"):
            continue
        for resolved in overlay.resolve(world, value):
            if overlay.is_file(world, resolved):
                mode = os.R_OK if kind == Kind.READ else os.W_OK
                opens = overlay.filesystem.permits(resolved, mode) and "noclobber" not in world.options
            else:
                is_new = kind == Kind.WRITE and not overlay.is_directory(world, resolved) and value[-1] != "/"
                opens = is_new and overlay.can_make_directory(world, resolved, parents=False)
            if not (opens and overlay.is_passable(world, value)):
                return True
    return False


def diverted(walk: Walk, world: World, opened: Opened) -> World:
    """Give the world in which the command runs: its files are being written, and its output goes there."""
    for file, kind in opened.files:
        if kind is Kind.WRITE and not file.value.startswith("/dev/"):
            if file.value:
                paths = walk.overlay.resolve(world, file.value[:LONGEST_PATH])
                world = walk.overlay.with_unenterable(world.having_written(), paths, directories=False)
            world = after_writing(walk, world, file, None, world)
    return world.with_output(EMPTY_STREAM if opened.output_file else None) if opened.diverts else world


def undiverted(walk: Walk, flow: Flow, before: World, opened: Opened) -> Flow:
    """Put what was written into its file, and give back the output that was being captured `before`."""

    def after(world: World) -> World:
        if opened.output_file and world.output and world.output.text is not None:
            world = after_writing(
                walk, world, opened.output_file, world.output.text, before, appends=opened.appends
            )
        return world.with_output(before.output)

    return flow.mapped(after)


def run_redirected(walk: Walk, node: nodes.Redirected, worlds: list[World]) -> Flow:
    flows: list[Flow] = []
    for before in worlds:
        for expansion, opened in outcomes(
            walk, before, lambda expansion: open_redirects(walk, expansion, node.redirects)
        ):
            world = expansion.world
            if can_fail(walk, world, opened):
                flows.append(walk.checked(fails(world)))
            if opened.leaks:
                world = world.writing(UNKNOWN_STREAM)
            with walk.reading(walk.frame.inputs | opened.inputs):
                flow = walk.run(node.body, [diverted(walk, world, opened)])
            flows.append(undiverted(walk, flow, world, opened) if opened.diverts else flow)
    return gathered(flows)
