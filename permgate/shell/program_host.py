"""Run an external program: give its description a `Host`, and carry the effects back."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager

from permgate.paths import within
from permgate.programs import interpret
from permgate.results import ITSELF, SHALLOW, WHOLE, Kind, Reach
from permgate.shell.files.contents import after_writing, following, texts_at, with_contents
from permgate.shell.files.overlay import is_resolvable, with_directory, with_link
from permgate.shell.files.scripts import interpreter_of
from permgate.shell.state.frames import Input
from permgate.shell.state.joining import either, output_of, with_changes
from permgate.shell.state.startup import child_world
from permgate.shell.state.world import Flow, World, possibilities
from permgate.shell.statements.execution import Execution
from permgate.shell.statements.options import switch
from permgate.syntax import Dialect
from permgate.syntax.nodes import Span
from permgate.values import ANY, EMPTY_STREAM, UNKNOWN_STREAM, Arg, Stream, is_known

_OPTION_PREFIX = r"-{0,2}[\w.-]+=|-[A-Za-z](?=/\w|\.\./)"


def run_program(execution: Execution) -> Flow:
    captured = execution.world.output is not None
    stdin = execution.walk.frame.inputs["0"]
    stdin.is_untouched = False
    host = ProgramHost(execution, execution.exporting_prefix(), stdin, captured=captured)
    stream = host.follow(execution.argv)
    after = [host.effects.world.writing(stream) if captured else host.effects.world]
    if host.effects.made_all and execution.argv[0].value.rpartition("/")[2] == "mkdir":
        return after, []
    if host.deleted:
        return host.outcomes_of_deleting(after[0])
    if captured and stream.fails_if_empty:
        # The status is this program's own, so a filter after it mustn't see the mark.
        found = stream._replace(fails_if_empty=False)
        world = host.effects.world
        return [world.writing(found._replace(is_filled=True))], [world.writing(found)]
    if execution.walk.frame.has_fallback and stream.text and captured and not execution.opened.diverts:
        # What `program || fallback` writes is the one or the other, not both in a row.
        return after, [
            after[0]
            .with_output(execution.world.output)
            .writing(Stream(records=stream.lines(), is_filled=True))
        ]
    return after, after


class _Effects:
    """What a program and those that it runs have done to the file system."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.made_all: bool | None = None
        """Whether each directory that was to be made is sure to be, if there was any."""


class ProgramHost:
    """See `permgate.programs.Host`."""

    def __init__(self, execution: Execution, world: World, stdin: Input, *, captured: bool) -> None:
        self._call = execution
        self._ledger = execution.walk.ledger
        self._overlay = execution.walk.overlay
        self._world = world
        self._input = stdin
        self._words: Mapping[str, Span] = {}
        """Where the variables that a wrapper sets for this program were written."""
        self.effects = _Effects(execution.world)
        self.deleted: tuple[tuple[str, bool], ...] = ()
        """What this very program deletes if it succeeds, each with whether it is there if that fails."""
        self.stdin, self.stdin_is_file = stdin.stream, stdin.is_file
        self.catalog = execution.walk.catalog
        self.captured, self.tidies = captured, False

    def _nested(self, world: World, stdin: Input) -> "ProgramHost":
        host = ProgramHost(self._call, world, stdin, captured=self.captured)
        host._words, host.effects = self._words, self.effects
        return host

    def follow(self, argv: Sequence[Arg]) -> Stream:
        program = argv[0]
        if "/" in program.value:
            self._ledger.touch_program(self._world, program)
            is_listed = self.catalog.find_program(program.value)
            if not is_listed and (words := interpreter_of(self._call.walk, self._now(), program)):
                return self.run([*words, *argv])
        elif not is_known(program.value):
            self.doubt(program, "the command's name is known only at run time")
        return interpret(argv, self)

    def _now(self) -> World:
        now = self.effects.world
        return now if now is self._world else with_changes(self._world, [now])

    def _places(self, path: str, *, follow: bool = True) -> list[str]:
        if not is_resolvable(path):
            return [ANY]
        self.spend(1 + len(path) // 32)
        return self._overlay.resolve(self._now(), path, follow=follow)

    def touch(self, path: Arg, kind: Kind, *, follow: bool = True, reach: Reach = ITSELF) -> None:
        self._ledger.touch(self._world, path, kind, follow=follow, reach=reach)
        if kind is Kind.WRITE and reach.opens and not self.tidies:
            self.overwrite(path.value, path)
        elif kind is Kind.WRITE:
            self._overlay.retouched.update(self._places(path.value))

    def write(self, path: Arg, content: Stream, *, append: bool) -> None:
        self._ledger.touch(self._world, path, Kind.WRITE)
        self._wrote(path, content.text, append)

    def overwrite(self, path: str, word: Arg) -> None:
        self._wrote(word.having(path), None)

    def _wrote(self, path: Arg, text: str | None, appends: bool = False) -> None:
        self.effects.world = after_writing(
            self._call.walk, self.effects.world, path, text, self._now(), appends
        )

    def following(self, file: Arg) -> AbstractContextManager[Arg | None]:
        return following(self._call.walk, self._now(), file)

    def text_of(self, path: str) -> str | None:
        texts = [old + new for _, old, new in texts_at(self._call.walk, self._now(), path)]
        return texts[0] if len(texts) == 1 and is_known(texts[0]) else None

    def names_in(self, path: str) -> list[str]:
        resolved = self.resolve(path)
        names = {*self._overlay.filesystem.entries(resolved), *self._overlay.new_names(self._now(), resolved)}
        self.spend(len(names))
        world = self._now()
        return sorted(name for name in names if not self._overlay.may_be_gone(world, f"{resolved}/{name}"))

    def exists(self, path: str) -> bool | None:
        world, resolved, overlay = self._now(), self.resolve(path), self._overlay
        if (
            resolved in world.changes.files
            or overlay.is_directory(world, resolved)
            or overlay.is_file(world, resolved)
        ):
            return True
        return (
            False
            if overlay.filesystem.current and is_known(resolved) and not overlay.filesystem.exists(resolved)
            else None
        )

    def touch_if_path(self, operand: Arg, kind: Kind = Kind.USE, *, reach: Reach = ITSELF) -> None:
        value = operand.value
        if value.isalnum() and not (self._overlay.filesystem.live or self._overlay.links):
            return
        if (value[:1] == "-" or "=" in value) and (prefix := re.match(_OPTION_PREFIX, value)):
            value = value[prefix.end() :]
        elif value[:1] == "-":
            return
        if not value or len(value) > 4_096 or "\n" in value or "://" in value:
            return
        if value.startswith("~/"):
            value = (self._world.text("HOME") or ANY) + value[1:]
        elif not self._looks_like_path(value, operand):
            return
        self.touch(operand.having(value), kind, reach=reach)

    def _looks_like_path(self, value: str, operand: Arg) -> bool:
        ledger, filesystem, cwd = self._ledger, self._overlay.filesystem, self._world.cwd
        if value[0] == "/":
            top = value.split("/", 2)[1]
            is_top = top in (".", "..") or value == "/" or filesystem.is_top_level(top)
            return is_top or value.startswith(ledger.root) or top == ledger.root.split("/")[1]
        if ".." in value and ".." in value.split("/"):
            return True
        if ANY in value:
            return ledger.sources.written(operand.span).startswith("~")
        if cwd == ANY:
            return False
        is_spelled_as_one = value[0] == "." or "/" in value
        if not (filesystem.live or self._overlay.links):
            return is_spelled_as_one and ledger.is_inside(cwd)
        plain = os.path.normpath(f"{cwd}/{value}")
        if "/" not in value and not (self._overlay.links or self._overlay.copies or filesystem.exists(plain)):
            return is_spelled_as_one and ledger.is_inside(cwd)
        if self._places(value) != [plain]:
            return True
        return filesystem.exists(plain) or (is_spelled_as_one and ledger.is_inside(cwd))

    def touch_here(self, program: Arg, kind: Kind, *, reach: Reach = ITSELF) -> None:
        ledger, world, start = self._ledger, self._world, self._call.walk.start.cwd
        self._overlay.is_untouched &= kind is Kind.READ
        # From a work tree inside the root, the main checkout may be out of bounds.
        own = self._overlay.filesystem.work_tree(start) if start not in (ledger.root, world.cwd) else None
        is_other_tree = own and within(ledger.root, own) and not within(own, world.cwd)
        if is_other_tree or not ledger.is_inside(world.cwd):
            ledger.record(world, program.having("."), kind, [world.cwd], reach=reach)

    def spend(self, steps: int) -> None:
        self._overlay.steps.spend(steps)

    def doubt(self, word: Arg, reason: str) -> None:
        self._ledger.doubt(word.span, reason)

    def at(self, directory: Arg, kind: Kind | None = Kind.CHDIR) -> "ProgramHost":
        if kind is not None:
            self.touch(directory, kind)
        world = self._world
        self.spend(1 + len(world.cwd) // 4 + len(world.cd_spans) // 8)
        resolved_paths = self._places(directory.value or ".")
        resolved = resolved_paths[0] if len(resolved_paths) == 1 and ANY not in resolved_paths[0] else ANY
        cd_spans = (*world.cd_spans, directory.span) if kind is not None else world.cd_spans
        return self._nested(world.but(cwd=resolved, logical_cwd=resolved, cd_spans=cd_spans), self._input)

    def run(
        self,
        argv: Sequence[Arg],
        env: Mapping[str, Arg | None] | None = None,
        stdin: Stream | None = None,
        *,
        inherits: bool = True,
    ) -> Stream:
        if not argv:
            return EMPTY_STREAM
        walk, world = self._call.walk, self._now()
        walk.steps.spend(10 + len(argv) // 2 + sum(len(arg.value) for arg in argv) // 256)
        starts, ends = zip(*(arg.span for arg in argv), strict=True)
        self._ledger.ran(world, list(argv), (min(argv[0].span[0], max(starts)), max(ends)))
        if not inherits:
            kept = frozenset(pair for pair in world.attributes if pair[1] != "x")
            world = world.but(attributes=kept)
        if env:
            values = {name: arg and arg.value for name, arg in env.items()}
            exported = world.attributes.union((name, "x") for name in env)
            world = world.but(variables={**world.variables, **values}, attributes=exported)
        host = self._nested(world, self._input if stdin is None else Input(stdin))
        host._words = {**self._words, **{name: arg.span for name, arg in (env or {}).items() if arg}}
        with walk.deeper():
            return host._run_builtin(list(argv)) or host.follow(argv)

    def _run_builtin(self, argv: list[Arg]) -> Stream | None:
        walk = self._call.walk
        builtin = walk.builtin(self._world, argv[0].value)
        if builtin is None:
            return None
        with walk.in_shell({"0": self._input}):
            flow = builtin(Execution(walk, self._world.with_output(EMPTY_STREAM), argv))
            return output_of(either(walk.end(flow)))

    def run_script(
        self,
        script: Arg,
        argv: Sequence[Arg] = (),
        options: Mapping[str, bool] | None = None,
        *,
        shell: str = "bash",
    ) -> Stream:
        walk = self._call.walk
        start = child_world(self._now(), [arg.value for arg in argv], Dialect(shell))
        start = start.with_output(EMPTY_STREAM if self.captured else None)
        for name, on in (options or {}).items():
            start = switch(self._call, start, name, on)
        stdin = Input(EMPTY_STREAM) if script == self._input.word else self._input
        with walk.in_shell({**walk.frame.inputs, "0": stdin}, is_fork=False):
            ended = either(walk.end(walk.evaluate(script, [start])))
        self.effects.world = with_changes(self.effects.world, ended)
        return output_of(ended) if self.captured else UNKNOWN_STREAM

    def maybe_run(self, argv: Sequence[Arg], stdin: Stream | None = None) -> Stream:
        before = self.effects.world
        stream = self.run(argv, stdin=stdin)
        self.effects.world = with_changes(before, [before, self.effects.world])
        return stream

    def stdin_word(self) -> Arg | None:
        return self._input.word

    def within(self, code: Arg, start: int, end: int, value: str) -> Arg:
        self._overlay.steps.spend(1 + len(code.value) // 1_000)
        end = min(end, len(code.value))  # a reader may add a newline of its own
        return Arg(value, self._ledger.sources.placement(code)(min(start, end), end))

    def make_directory(self, path: Arg, *, parents: bool) -> None:
        self.touch(path, Kind.WRITE, reach=SHALLOW)
        effects, overlay = self.effects, self._overlay
        resolved, *others = self._places(path.value)
        world = self._now()
        if not overlay.filesystem.current:
            makes = parents
        else:
            is_possible = not others and (parents or overlay.is_passable(world, path.value))
            makes = is_possible and overlay.can_make_directory(world, resolved, parents=parents)
            if makes:
                self.spend(len(world.changes.made) // 48)
                effects.world = with_directory(effects.world, resolved)
            makes = makes and (parents or not overlay.is_directory(world, resolved))
        effects.made_all = makes and effects.made_all is not False

    def remove(self, path: Arg, *, directories: bool = True, reach: Reach = WHOLE) -> None:
        reach = reach if directories else reach._replace(descends=False)
        self._ledger.touch(self._world, path, Kind.WRITE, follow=False, removes=True, reach=reach)
        for resolved in self._places(path.value, follow=False) if path.value else ():
            if not directories and (
                not is_known(resolved) or self._overlay.is_directory(self._now(), resolved)
            ):
                continue
            self.effects.world = self._overlay.without(self.effects.world, resolved)

    def delete(self, path: Arg, *, directories: bool, if_there: bool) -> None:
        overlay = self._overlay
        resolved, *others = self._places(path.value, follow=False)
        if overlay.filesystem.current:
            resolved = ANY if others else resolved
            stays = overlay.is_directory(self._now(), resolved) or (
                if_there and not overlay.filesystem.exists(resolved)
            )
            self.deleted = (*self.deleted[-63:], (resolved, stays and directories and is_known(resolved)))
        self.remove(path, directories=directories)

    def outcomes_of_deleting(self, world: World) -> Flow:
        succeeded = world
        for resolved, _ in self.deleted:
            succeeded = self._overlay.after_unlinking(succeeded, resolved)
        # So `rm -rf build && mkdir build` leaves a directory on both ways.
        (resolved, stays), *others = self.deleted
        return [succeeded], [with_directory(world, resolved) if stays and not others else world]

    def bar(self, path: Arg, *, directories: bool) -> None:
        self._overlay.bar(self._now(), path.value, directories=directories)

    def make_link(self, path: Arg, target: str) -> None:
        for resolved in self._places(path.value, follow=False):
            if ANY not in resolved and target:
                self.spend(len(self.effects.world.changes.linked) // 32)
                self._overlay.link(resolved, target)
                self.effects.world = with_link(self.effects.world, resolved)

    def carry(self, source: Arg, destination: Arg) -> None:
        for origin in self._places(source.value, follow=False):
            for resolved in self._places(destination.value, follow=False):
                if ANY not in origin + resolved and origin != resolved:
                    self._overlay.copy(self._world, origin, resolved)
                    world = self.effects.world
                    contents = world.changes.contents(origin)
                    self.effects.world = with_contents(self._call.walk, world, world, [resolved], contents)

    def assigned_names(self) -> list[str]:
        world, start = self._world, self._call.walk.start
        if world.attributes is start.attributes and world.variables is start.variables:
            return []
        return sorted(name for name, letter in world.attributes if letter == "x" and self.assigned(name))

    def assigned(self, name: str) -> Sequence[Arg]:
        world = self._world
        if (name, "x") not in world.attributes or world.value(name) == self._call.walk.start.variables.get(
            name, None
        ):
            return ()
        self.spend(len(self._call.prefix) // 16)
        spans = [binding.span for binding in self._call.prefix if binding.name == name]
        span = self._words.get(name) or (spans[-1] if spans else self._call.argv[0].span)
        return [
            Arg(value, span) for value in possibilities(world.variables.get(name)) if isinstance(value, str)
        ]

    def variable(self, name: str) -> str | None:
        return self._world.text(name)

    def resolve(self, path: str) -> str:
        resolved_paths = self._places(path)
        return resolved_paths[0] if len(resolved_paths) == 1 else ANY

    def is_directory(self, path: str) -> bool | None:
        world, resolved = self._now(), self.resolve(path)
        if self._overlay.is_directory(world, resolved) or (
            resolved != ANY and resolved in (world.cwd, self._ledger.root)
        ):
            return True
        return False if self._overlay.is_file(world, resolved) else None

    def work_tree(self) -> str:
        directory, filesystem = self._world.cwd, self._overlay.filesystem
        if not filesystem.live or ANY in directory:
            return self._ledger.root if self._ledger.is_inside(directory) else ANY
        return filesystem.work_tree(directory) or ANY
