"""The walk: an abstract interpretation of a shell command.

It runs the command as a shell would, but on values that may be only partly known, and down every branch.
A `World` is the shell's state on one way through the command. Each statement takes the worlds before it to
a `Flow`: the worlds in which it succeeded, and those in which it failed. `a && b` gives `b` the first,
and `a || b` the second. Whatever a command touches in any world goes into the `Ledger`.

Four things keep that finite and quick:

- Worlds that are alike are merged, and many worlds in one directory are joined into one (`state/joining`).
- A loop is walked until a round brings nothing new. What keeps changing becomes unknown (`statements/loops`).
- A way that leaves early, by `exit`, `return` or `break`, waits in a list of the current `Frame` until the
  construct that it leaves collects it.
- All work is counted in steps. When they run out, the verdict is `unknown`.

Substitutions, `eval`, traps, `bash -c` and followed files all re-enter this same walk.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from permgate.limits import AFTER_STEPS, FILE_STEPS, NESTING, STEPS, TOKENS, Budget, LimitReached
from permgate.paths.known import INHERITED
from permgate.programs import Catalog
from permgate.results import Doubt
from permgate.shell.record.ledger import Ledger
from permgate.shell.state.frames import Frame, Input, Loop, RunningFunction
from permgate.shell.state.joining import (
    MANY_DIRECTORIES,
    distinct,
    either,
    union,
    with_fewer_directories,
)
from permgate.shell.state.world import Attribute, Flow, World, with_status
from permgate.syntax import Dialect, nodes
from permgate.syntax.nodes import Node, Span
from permgate.syntax.parser import parse
from permgate.values import ANY, EMPTY_STREAM, NONZERO, TOKEN, UNKNOWN_STREAM, Arg

Handler: TypeAlias = Callable[["Walk", Node, list[World]], Flow]

_HARMLESS_TO_SHOW = INHERITED | {"PWD", "OLDPWD", "PATH", "SHELL", "LANG"}


class Walk:
    """It is also the `EnclosingShell` of each expansion."""

    def __init__(
        self, handler_for: Callable[[type], Handler], catalog: Catalog, ledger: Ledger, start: World
    ) -> None:
        self.handler_for = handler_for
        self.catalog = catalog
        self.ledger, self.overlay, self.steps = ledger, ledger.overlay, ledger.overlay.steps
        self.start = start
        """The shell as it started."""
        self._outermost_exits = exits = Flow([], [])
        self.aborted: list[World] = []
        """The ways that an error ended. It ends a script, but only the line in an interactive shell."""
        self.file_steps = Budget(FILE_STEPS)
        self.frame = Frame(exits, {"0": Input(EMPTY_STREAM)}, exits.failed)
        self._outer_frames: list[Frame] = []
        self.span: Span = (0, 1)
        """The command being followed, for a limit to point at."""
        self.parameters: set[str] = set()
        """The names that the code parsed so far expands. `$_` is kept up to date only if it is one."""
        self.inputs_forgotten = 0
        """How often `exec <file` made an input unknown. A loop that does so must go round again."""
        self.scripts: dict[tuple[Arg, Dialect], nodes.Script] = {}

    # Frames. Each public method enters a changed copy of the frame, and a `with` block leaves it again.

    def _enter(self) -> Frame:
        self._outer_frames.append(self.frame)
        frame = self.frame = self.frame.copy()
        return frame

    def __enter__(self) -> Frame:
        return self.frame

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.frame = self._outer_frames.pop()

    def testing(self) -> "Walk":
        frame = self._enter()
        frame.tested = frame.has_fallback = True
        return self

    def reading(self, inputs: dict[str, Input]) -> "Walk":
        self._enter().inputs = inputs
        return self

    def deeper(self) -> "Walk":
        if self.frame.depth >= NESTING.most:
            raise LimitReached(NESTING)
        self._enter().depth += 1
        return self

    def in_function(self, function: RunningFunction, returns: Flow) -> "Walk":
        frame = self.deeper().frame
        frame.functions, frame.returns = (*frame.functions, function), returns
        if not function.entry.is_zsh:  # in zsh, a function can break its caller's loop
            frame.loops, frame.inherits_loop = (), False
        return self

    def sourcing(self, returns: Flow) -> "Walk":
        self._enter().returns = returns
        return self

    def in_round(self, loop: Loop) -> "Walk":
        self._enter().loops += (loop,)
        return self

    def looping(self, rounds: int | None) -> "Walk":
        """Enter a loop that is unrolled into `rounds`. None is an open loop, with any number of rounds."""
        frame = self._enter()
        frame.open_loops += rounds is None
        frame.unrolled *= rounds or 1
        return self

    def in_shell(self, inputs: dict[str, Input], *, is_fork: bool = True) -> "Walk":
        """Enter a shell of its own, which `end` ends."""
        frame = self.deeper().frame
        frame.exits = Flow([], [])
        frame.interrupted, frame.inputs = frame.exits.failed, inputs
        frame.returns = frame.exits if is_fork and frame.returns is not None else None
        frame.inherits_loop, frame.loops = is_fork and (frame.inherits_loop or bool(frame.loops)), ()
        frame.tested &= is_fork
        return self

    # Statements

    def run(self, node: Node, worlds: list[World]) -> Flow:
        if not worlds:
            return Flow([], [])
        # Ways that have parted are compared and joined again, which takes longer the more they hold.
        self.steps.spend(1 if len(worlds) == 1 else len(worlds) * (2 + worlds[0].size() // 32))
        if len(worlds) > MANY_DIRECTORIES:
            self.steps.spend(4 * len(worlds))
            worlds = with_fewer_directories(worlds, self.overlay.filesystem, self.ledger.root)
        try:
            flow = self.handler_for(type(node))(self, node, worlds)
        except LimitReached as error:
            if error.limit is STEPS:
                raise
            # Going on from the state before may show an escape that comes later.
            self.ledger.doubt(self.span, error.limit.reason(), Doubt.LIMIT)
            flow = Flow(worlds, worlds)
        if flow.succeeded is not flow.failed:
            return _with_statuses(flow)
        either_way = with_status(flow.succeeded, TOKEN)
        return flow if either_way is flow.succeeded else Flow(either_way, either_way)

    def run_each(self, commands: Sequence[nodes.Simple], worlds: list[World]) -> None:
        """Follow each command by itself, as far as a budget of its own goes."""
        reserve = Budget(AFTER_STEPS)
        for command in commands:
            try:
                with self.steps.borrowing(reserve):
                    self.run(command, worlds)
            except Exception:
                self.note_unproven(command.span, "a command that no way reaches could not be analysed")
                if reserve.left < 100:
                    return

    def test(self, node: Node, worlds: list[World]) -> Flow:
        """Run `node` as a condition."""
        with self.testing():
            return _with_statuses(self.run(node, worlds))

    def checked(self, flow: Flow) -> Flow:
        """Apply `set -e` and the ERR trap to a command's failures."""
        if not _has_trap_or_errexit(flow.failed):
            return flow
        failed = with_status(flow.failed, NONZERO)
        if self.frame.tested:
            # In a condition bash holds the trap back, unless it was set after a `!`. So it may run or not.
            trapped = [after for world in failed if "ERR" in world.traps for after in self.trap("ERR", world)]
            return Flow(flow.succeeded, union(flow.failed, trapped)) if trapped else flow
        going_on: list[World] = []
        for world in failed:
            for after in self.trap("ERR", world):
                (self.frame.exits.failed if "errexit" in after.options else going_on).append(after)
        return Flow(flow.succeeded, going_on)

    def parse(self, code: Arg, dialect: Dialect) -> nodes.Script:
        """Parse code that stands at `code.span`, and report what can't be read."""
        script = self.scripts.get((code, dialect))
        if script is None:
            tokens = Budget(TOKENS)
            placement = self.ledger.sources.placement(code)
            script = self.scripts[code, dialect] = parse(code.value, tokens, placement, dialect)
            self.parameters |= script.parameters
            for problem in script.problems:
                self.ledger.unreadable(problem)
            self.spend_on_reading(code.span, 10 + len(code.value) // 200 + TOKENS.most - tokens.left)
        return script

    def spend_on_reading(self, span: Span, steps: int) -> None:
        """A long file from the disk takes at most half of what is left, so its start is still followed."""
        self.steps.spend(min(steps, self.steps.left // 2 + 1) if self.is_from_disk(span) else steps)

    def evaluate(self, code: Arg, worlds: list[World]) -> Flow:
        """Follow text as shell code, in the current shell."""
        if ANY in code.value and not self.is_from_disk(code.span):
            self.doubt(code.span, "runs shell code that is known only at run time")
            worlds = worlds + [
                world.with_unknown_cwd() for world in worlds if code.value.lstrip().startswith(ANY)
            ]
        return self.script(self.parse(code, worlds[0].dialect).body, worlds)

    def script(self, body: Node, worlds: list[World]) -> Flow:
        """Run a whole script. After some errors bash drops the rest of a line, and goes on with the next."""
        flow = Flow(worlds, [])
        interrupted: list[World] = []
        with self.deeper() as frame:
            frame.interrupted = interrupted
            for statement in body.statements if isinstance(body, nodes.Block) else [body]:
                flow = self.run(statement, union(either(flow), interrupted[:]))
        return Flow(flow.succeeded, union(flow.failed, interrupted)) if interrupted else flow

    def trap(self, signal: str, world: World) -> list[World]:
        """Give the worlds after the trap for `signal`, if there is one, has run."""
        code = world.traps.get(signal)
        if code is None:
            return [world]
        after = either(self.evaluate(code, [world.but(traps={})]))
        return [other.but(traps={**world.traps, **other.traps}) for other in after]

    def end(self, flow: Flow) -> Flow:
        """End the shell: gather the ways that left it early, and run its traps."""
        exits = self.frame.exits
        if not (exits.succeeded or exits.failed or _has_trap_or_errexit(flow.succeeded + flow.failed)):
            return flow
        succeeded = distinct(with_status(flow.succeeded + exits.succeeded, "0"))
        failed = distinct(with_status(flow.failed + exits.failed, NONZERO))
        # A trap may `exit` too, so the same lists gather what comes after the traps.
        exits.succeeded.clear()
        exits.failed.clear()
        for ended, worlds in ((exits.succeeded, succeeded), (exits.failed, failed)):
            for world in worlds:
                # A signal may come at any time, and the end stands for all of those times.
                for signal in world.traps.keys() - {"EXIT", "ERR"}:
                    self.trap(signal, world.with_status(TOKEN))
                ended += self.trap("EXIT", world)
        return Flow(distinct(exits.succeeded), distinct(exits.failed))

    def subshell(
        self, node: Node, world: World, stdin: Input | None = None, *, captures: bool = False
    ) -> Flow:
        """Give the subshell's own last worlds. If it `captures`, they hold just what it wrote."""
        if captures:
            world = world.with_output(EMPTY_STREAM)
        if world.traps:
            keeps_err = "errtrace" in world.options and "ERR" in world.traps
            world = world.but(traps={"ERR": world.traps["ERR"]} if keeps_err else {})
        inputs = self.frame.inputs
        with self.in_shell({**inputs, "0": stdin} if stdin else inputs) as frame:
            frame.has_fallback &= not captures
            return self.end(self.run(node, [world]))

    # What expansion asks for

    def doubt(self, span: Span, reason: str) -> None:
        self.ledger.doubt(span, reason)

    def note_unproven(self, span: Span, reason: str) -> None:
        if not self.is_from_disk(span):
            self.ledger.unproven.append(reason)

    def note_read(self, span: Span, name: str) -> None:
        if self.start.has(name, Attribute.EXPORTED) and name not in _HARMLESS_TO_SHOW:
            self.note_unproven(span, f"`${name}` comes from the environment, and may be a secret")

    def note_set(self, span: Span, name: str) -> None:
        if not self.is_from_disk(span):
            self.ledger.variables_set.add(name)

    def is_from_disk(self, span: Span) -> bool:
        return self.ledger.sources.is_from_disk(span)

    def file_at(self, span: Span) -> str:
        return self.ledger.sources.at(span).name

    def substitute(self, body: Node, world: World) -> Flow:
        if "errexit" in world.options and "inherit_errexit" not in world.options:
            world = world.but(options=world.options - {"errexit"})
        return self.subshell(body, world, captures=True)

    def process(self, part: nodes.ProcessSubstitution, world: World) -> list[World]:
        stdin = None if part.reads else Input(UNKNOWN_STREAM)
        return either(self.subshell(part.body, world, stdin, captures=True))

    def list_directory(self, world: World, directory: Arg) -> None:
        self.ledger.list_directory(world, directory)

    def interrupt(self, world: World) -> None:
        self.note_unproven(self.span, "an expansion may be invalid")
        self.frame.interrupted.append(world.with_status(NONZERO))

    def abort(self, world: World) -> None:
        self.frame.exits.failed.append(world)
        if self.frame.exits is self._outermost_exits:
            self.aborted.append(world)


def _with_statuses(flow: Flow) -> Flow:
    return Flow(with_status(flow.succeeded, "0"), with_status(flow.failed, NONZERO))


def _has_trap_or_errexit(worlds: list[World]) -> bool:
    for world in worlds:  # noqa: SIM110 (this is called for every command, and `any` is slower)
        if world.traps or "errexit" in world.options:
            return True
    return False
