"""Run an external program: give its description a `Host`, and carry the effects back."""

import re
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from permgate.paths import within
from permgate.paths.git import other_work_tree
from permgate.paths.known import is_harmless_device
from permgate.programs import interpret
from permgate.programs.pathnames import upwards
from permgate.results import ITSELF, SHALLOW, WHOLE, Kind, Reach
from permgate.shell.builtins import builtin_named
from permgate.shell.files.operands import paths_in
from permgate.shell.files.overlay import is_resolvable, with_directory
from permgate.shell.state.changes import SideEffects
from permgate.shell.state.frames import Input
from permgate.shell.state.joining import either, output_of, with_changes
from permgate.shell.state.startup import child_world
from permgate.shell.state.world import EXPORTS, Flow, World, may_fail, possibilities, succeeds
from permgate.shell.statements.execution import Execution
from permgate.syntax import Dialect
from permgate.syntax.nodes import Span
from permgate.values import ANY, EMPTY_STREAM, UNKNOWN_STREAM, Arg, Stream, is_known

_CHANGE_NOTHING = (Kind.READ, Kind.CHDIR)


def run_program(execution: Execution) -> Flow:
    frame, captured = execution.walk.frame, execution.world.output is not None
    stdin = frame.inputs["0"]
    stdin.is_unread = False
    host = ProgramHost(execution, execution.exporting_prefix(), stdin, _Effects(execution.world), captured)
    stream = host.follow(execution.argv)
    world = host.effects.world
    after = world.writing(stream) if captured else world
    if host.effects.made_all and execution.argv[0].value.rpartition("/")[2] == "mkdir":
        return succeeds(after)
    if host.deleted:
        return host.outcomes_of_deleting(after)
    if captured and stream.fails_if_empty:
        # The mark is about this program's status, so a filter after it mustn't inherit it.
        found = stream._replace(fails_if_empty=False)
        return Flow([world.writing(found._replace(is_filled=True))], [world.writing(found)])
    if frame.has_fallback and stream.text and captured and not execution.opened.diverts:
        # What `program || fallback` writes is the one or the other, not both in a row.
        return Flow([after], [world.writing(Stream(records=stream.lines(), is_filled=True))])
    return may_fail(after)


class _Deleted(NamedTuple):
    path: str
    stays_a_directory: bool
    """Whether it is sure to be a directory if deleting it fails."""


class _Effects:
    """What a program and those that it runs have done to the file system."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.made_all: bool | None = None
        """Whether each directory that was to be made is sure to be, if there was any."""


class ProgramHost:
    """See `permgate.programs.Host`."""

    def __init__(
        self, execution: Execution, world: World, stdin: Input, effects: _Effects, captured: bool
    ) -> None:
        self._execution = execution
        self._walk = walk = execution.walk
        self._ledger = walk.ledger
        self._overlay = walk.overlay
        self._world = world
        """This program's directory and variables. Use `_now` for the state of the file system."""
        self._has_shells_world = world is effects.world
        """Whether no wrapper or assignment has given it another directory or other variables."""
        self._input = stdin
        self._variable_spans: Mapping[str, Span] = {}
        """Where the variables that a wrapper sets for this program were written."""
        self.effects = effects
        self.deleted: tuple[_Deleted, ...] = ()
        """What this very program deletes if it succeeds."""
        self.stdin, self.stdin_is_file = stdin.stream, stdin.is_file
        self.catalog = walk.catalog
        self.captured, self.tidies = captured, False

    def _nested(self, world: World, stdin: Input) -> "ProgramHost":
        host = ProgramHost(self._execution, world, stdin, self.effects, self.captured)
        host._variable_spans = self._variable_spans
        return host

    def follow(self, argv: Sequence[Arg]) -> Stream:
        program = argv[0]
        if "/" in program.value:
            from permgate.shell.files.scripts import interpreter_of

            self._ledger.touch_program(self._now(), program)
            self._may_write()
            is_listed = self.catalog.find_program(program.value)
            if not is_listed and (words := interpreter_of(self._walk, self._now(), program)):
                self._ledger.shebang_commands.append([*words, *argv])
                return self.run([*words, *argv])
        elif not is_known(program.value):
            self.doubt(program, "the command's name is known only at run time")
        return interpret(argv, self)

    def _now(self) -> World:
        """Give this program's world, with all that has been done to the file system by now."""
        latest = self.effects.world
        self._world = latest if self._has_shells_world else with_changes(self._world, [latest])
        return self._world

    def _may_write(self) -> None:
        self.effects.world = self.effects.world.having_written()

    def _record(self, path: Arg, kind: Kind, follow: bool, reach: Reach, removes: bool = False) -> None:
        self._ledger.touch(self._now(), path, kind, follow=follow, removes=removes, reach=reach)
        if kind not in _CHANGE_NOTHING and path.value and not is_harmless_device(path.value):
            self._may_write()

    def _resolved(self, path: str, *, follow: bool = True) -> list[str]:
        if not is_resolvable(path):
            return [ANY]
        self.spend(1 + len(path) // 32)
        return self._overlay.resolve(self._now(), path, follow=follow)

    def touch(self, path: Arg, kind: Kind, *, follow: bool = True, reach: Reach = ITSELF) -> None:
        self._record(path, kind, follow, reach)
        if kind is not Kind.WRITE:
            return
        if reach.opens and not self.tidies:
            self.overwrite(path.value, path)
        elif is_resolvable(path.value):
            self.effects.world = self.effects.world.adding(
                SideEffects(retouched=frozenset(self._resolved(path.value)))
            )

    def write(self, path: Arg, content: Stream, *, append: bool) -> None:
        self._record(path, Kind.WRITE, True, ITSELF)
        self._wrote(path, content.text, append)

    def overwrite(self, path: str, word: Arg) -> None:
        self._wrote(word.having(path), None)

    def _wrote(self, path: Arg, text: str | None, appends: bool = False) -> None:
        from permgate.shell.files.contents import after_writing

        self.effects.world = after_writing(
            self._walk, self.effects.world, path, text, self._now(), appends=appends
        )

    def following(self, file: Arg) -> AbstractContextManager[Arg | None]:
        from permgate.shell.files.contents import following

        return following(self._walk, self._now(), file)

    def text_of(self, path: str) -> str | None:
        from permgate.shell.files.contents import texts_at

        texts = [text.whole() for text in texts_at(self._walk, self._now(), path)]
        return texts[0] if len(texts) == 1 and is_known(texts[0]) else None

    def names_in(self, path: str) -> list[str]:
        world, resolved, overlay = self._now(), self.resolve(path), self._overlay
        names = {*overlay.filesystem.entries(resolved), *overlay.new_names(world, resolved)}
        self.spend(len(names))
        return [name for name in sorted(names) if not overlay.may_be_gone(world, f"{resolved}/{name}")]

    def directories_in_sight(self) -> list[str]:
        if not (self._overlay.filesystem.is_current or self._now().changes.files):
            return []
        root, cwd = self._ledger.root, self._world.cwd
        return [each for each in upwards(cwd) if each in (root, cwd) or not within(each, root)]

    def exists(self, path: str) -> bool | None:
        world, resolved, overlay = self._now(), self.resolve(path), self._overlay
        if resolved in world.changes.files or overlay.exists(world, resolved):
            return True
        is_missing = (
            overlay.filesystem.is_current and is_known(resolved) and not overlay.filesystem.exists(resolved)
        )
        return False if is_missing else None

    def touch_if_path(self, operand: Arg, kind: Kind = Kind.USE, *, reach: Reach = ITSELF) -> None:
        for path in paths_in(self._ledger, self._now(), operand):
            self.touch(operand.having(path), kind, reach=reach)

    def looks_outside(self, word: Arg) -> bool:
        paths = paths_in(self._ledger, self._now(), word)
        return not all(
            is_harmless_device(path) or self._ledger.is_inside(self.resolve(path)) for path in paths
        )

    def touch_here(self, program: Arg, kind: Kind, *, reach: Reach = ITSELF) -> None:
        ledger, world, start = self._ledger, self._world, self._walk.start.cwd
        if kind is not Kind.READ:
            self._may_write()
        # From a linked work tree, the main checkout may be out of bounds.
        own = self._overlay.filesystem.work_tree(start) if start not in (ledger.root, world.cwd) else None
        is_other_tree = (
            own
            and not within(own, world.cwd)
            and (
                within(ledger.root, own)
                or other_work_tree(f"{own}/.git", ledger.root, self._overlay.filesystem)
            )
        )
        if is_other_tree or not ledger.is_inside(world.cwd):
            ledger.record(world, program.having("."), kind, [world.cwd], reach=reach)

    def spend(self, steps: int) -> None:
        self._overlay.steps.spend(steps)

    def spend_on_reading(self, code: Arg, steps: int) -> None:
        self._walk.spend_on_reading(code.span, steps)

    def doubt(self, word: Arg, reason: str) -> None:
        self._ledger.doubt(word.span, reason)

    def at(self, directory: Arg, kind: Kind | None = Kind.CHDIR) -> "ProgramHost":
        if kind is not None:
            self.touch(directory, kind)
        world = self._world
        self.spend(1 + len(world.cwd) // 4 + len(world.cd_spans) // 8)
        resolved = self.resolve(directory.value or ".")
        resolved = ANY if ANY in resolved else resolved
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
        world, env = self._now(), env or {}
        self.spend(10 + len(argv) // 2 + sum(len(arg.value) for arg in argv) // 256)
        starts, ends = zip(*(arg.span for arg in argv), strict=True)
        self._ledger.ran(world, list(argv), (min(argv[0].span[0], max(starts)), max(ends)))
        if not inherits:
            world = world.but(attributes=world.attributes_without_exports())
        if env:
            values = {name: arg and arg.value for name, arg in env.items()}
            world = world.but(variables={**world.variables, **values}).exporting(env)
        host = self._nested(world, self._input if stdin is None else Input(stdin))
        host._variable_spans = {
            **self._variable_spans,
            **{name: arg.span for name, arg in env.items() if arg},
        }
        with self._walk.deeper():
            return host._run_builtin(list(argv)) or host.follow(argv)

    def _run_builtin(self, argv: list[Arg]) -> Stream | None:
        """Programs such as `echo` and `test` do what the builtins of their names do."""
        walk = self._walk
        builtin = builtin_named(self._world, argv[0].value)
        if builtin is None:
            return None
        with walk.in_shell({"0": self._input}):
            ended = either(walk.end(builtin(Execution(walk, self._world.with_output(EMPTY_STREAM), argv))))
        self.effects.world = with_changes(self.effects.world, ended)
        return output_of(ended)

    def run_script(
        self,
        script: Arg,
        argv: Sequence[Arg] = (),
        options: Mapping[str, bool] | None = None,
        *,
        shell: str = "bash",
    ) -> Stream:
        from permgate.shell.statements.options import switch

        walk = self._walk
        start = child_world(self._now(), [arg.value for arg in argv], Dialect(shell))
        start = start.with_output(EMPTY_STREAM if self.captured else None)
        for name, on in (options or {}).items():
            start = switch(self._execution, start, name, on)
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
        self.spend(1 + len(code.value) // 1_000)
        end = min(end, len(code.value))  # a reader may add a newline of its own
        return Arg(value, self._ledger.sources.placement(code)(min(start, end), end))

    def make_directory(self, path: Arg, *, parents: bool) -> None:
        # `mkdir -p a/../b` makes `a` too.
        for step_back in re.finditer(r"(?<=[^./])/+\.\.(?=/|$)", path.value) if parents else ():
            if not self.is_directory(passed := path.value[: step_back.start()]):
                self.touch(path.having(passed), Kind.WRITE, reach=SHALLOW)
        self.touch(path, Kind.WRITE, reach=SHALLOW)
        effects, overlay = self.effects, self._overlay
        resolved, *others = self._resolved(path.value)
        world = self._now()
        is_sure = parents
        if overlay.filesystem.is_current:
            is_possible = not others and (parents or overlay.is_passable(world, path.value))
            is_made = is_possible and overlay.can_make_directory(world, resolved, parents=parents)
            if is_made:
                self.spend(len(world.changes.made) // 48)
                effects.world = with_directory(effects.world, resolved)
            # Without `-p`, a directory that is there already makes `mkdir` fail.
            is_sure = is_made and (parents or not overlay.is_directory(world, resolved))
        effects.made_all = is_sure and effects.made_all is not False

    def remove(self, path: Arg, *, directories: bool = True, reach: Reach = WHOLE) -> None:
        reach = reach if directories else reach._replace(descends=False)
        self._record(path, Kind.WRITE, False, reach, removes=True)
        for resolved in self._resolved(path.value, follow=False) if path.value else ():
            if not directories and (
                not is_known(resolved) or self._overlay.is_directory(self._now(), resolved)
            ):
                continue
            self.effects.world = self._overlay.without(self.effects.world, resolved)

    def delete(self, path: Arg, *, directories: bool, if_there: bool) -> None:
        overlay = self._overlay
        resolved, *others = self._resolved(path.value, follow=False)
        if overlay.filesystem.is_current:
            resolved = ANY if others else resolved
            # `rm -rf` of what the disk lacks can fail only if a directory has been made there since.
            is_missing = if_there and not overlay.filesystem.exists(resolved)
            stays = (
                directories
                and is_known(resolved)
                and (is_missing or overlay.is_directory(self._now(), resolved))
            )
            self.deleted = (*self.deleted[-63:], _Deleted(resolved, stays))
        self.remove(path, directories=directories)

    def outcomes_of_deleting(self, world: World) -> Flow:
        succeeded = world
        for deleted in self.deleted:
            succeeded = self._overlay.after_unlinking(succeeded, deleted.path)
        # This is why `rm -rf build && mkdir build` leaves a directory on both ways.
        first, *others = self.deleted
        failed = with_directory(world, first.path) if first.stays_a_directory and not others else world
        return Flow([succeeded], [failed])

    def bar(self, path: Arg, *, directories: bool) -> None:
        paths = self._resolved(path.value)
        self.effects.world = self._overlay.with_unenterable(
            self.effects.world, paths, directories=directories
        )

    def make_link(self, path: Arg, target: str) -> None:
        for link in self._resolved(path.value, follow=False):
            if ANY not in link and target:
                self.effects.world = self._overlay.with_link(self.effects.world, link, target)

    def carry(self, source: Arg, destination: Arg) -> None:
        from permgate.shell.files.contents import with_contents

        for origin in self._resolved(source.value, follow=False):
            for copy in self._resolved(destination.value, follow=False):
                if ANY not in origin + copy and origin != copy:
                    world = with_changes(
                        self.effects.world, [self._overlay.with_copy(self._now(), origin, copy)]
                    )
                    self.effects.world = with_contents(
                        self._walk, world, world, [copy], world.changes.contents(origin)
                    )

    def assigned_names(self) -> list[str]:
        world, start = self._world, self._walk.start
        if world.attributes is start.attributes and world.variables is start.variables:
            return []
        return sorted(filter(self.assigned, world.exported_names()))

    def assigned(self, name: str) -> Sequence[Arg]:
        world, execution = self._world, self._execution
        is_exported = any(world.has(name, attribute) for attribute in EXPORTS)
        if not is_exported or world.value(name) == self._walk.start.variables.get(name):
            return ()
        self.spend(len(execution.prefix) // 16)
        spans = [binding.span for binding in execution.prefix if binding.name == name]
        span = self._variable_spans.get(name) or (spans[-1] if spans else execution.argv[0].span)
        return [
            Arg(value, span) for value in possibilities(world.variables.get(name)) if isinstance(value, str)
        ]

    def variable(self, name: str) -> str | None:
        return self._world.text(name)

    def resolve(self, path: str) -> str:
        resolved_paths = self._resolved(path)
        return resolved_paths[0] if len(resolved_paths) == 1 else ANY

    def is_directory(self, path: str) -> bool | None:
        world, resolved = self._now(), self.resolve(path)
        if self._overlay.is_directory(world, resolved) or (
            resolved != ANY and resolved in (world.cwd, self._ledger.root)
        ):
            return True
        return False if self._overlay.is_file(world, resolved) else None

    def system_name(self) -> str | None:
        return self._overlay.filesystem.system_name()

    def work_tree(self) -> str:
        directory, filesystem = self._world.cwd, self._overlay.filesystem
        if not filesystem.has_disk or ANY in directory:
            return self._ledger.root if self._ledger.is_inside(directory) else ANY
        return filesystem.work_tree(directory) or ANY
