"""Print permgate's speed as ratios, from interleaved runs: `python benchmarks/speed.py [COMMANDS.jsonl]`.

Each line of the file has a `command`, and may have a `root` and a `cwd`. No command is executed.
It measures the permgate that is installed for this Python, so run it once more where that is compiled.
With `--against PYTHON`, it compares that permgate with the one that is installed for another Python.
"""

import argparse
import json
import os
import resource
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import tree_sitter
import tree_sitter_bash

import permgate
from permgate.hook.command import CRASH_GUARD
from permgate.shell import walk

SETTINGS = 'outside_read = "ask"\nallow_read = ["~/reference"]\ndeny = ["~/.ssh"]\n'
CALLS = {
    "shell call": ("Bash", {"command": "cd src && grep -rn TODO . | head -20"}),
    "file tool": ("Edit", {"file_path": "PROJECT/src/main.py", "old_string": "a", "new_string": "b"}),
}
MODULE = ("-P", "-m", "permgate")  # the installed one, even in a checkout
PERMGATE = (sys.executable, *MODULE)
IS_COMPILED = not walk.__file__.endswith(".py")
PAUSE_SECONDS = 0.03  # an agent's calls are far apart, and no process should pay for the one before it
SHAPES: dict[str, Callable[[int], str]] = {
    "commands": lambda times: "cd src && cat ../a | head -1; cd ..\n" * 10 * times,
    "arguments": lambda times: "cat" + "".join(f" src/f{number}" for number in range(100 * times)),
    "substitutions": lambda times: 'x=$(pwd); echo "$x" > "$x/a"\n' * 10 * times,
    "heredoc": lambda times: "cat > a <<END\n" + "a line of text, and $HOME\n" * 30 * times + "END",
}
# Each of these runs in the Python that is measured.
HOOK_COMMAND = "from permgate.hook.command import hook_command; print(hook_command('claude'))"
ANALYZE_ON_REQUEST = """
import json, sys, time, permgate
for line in sys.stdin:
    times = []
    for row in json.loads(line):
        started = time.perf_counter()
        permgate.analyze(*row)
        times.append(time.perf_counter() - started)
    print(json.dumps(times), flush=True)
"""
COMMANDS_A_TURN = 200


class Row(NamedTuple):
    command: str
    root: str
    cwd: str


def seconds(job: Callable[[], object], pause: float = 0) -> float:
    if pause:
        time.sleep(pause)
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def medians(jobs: Sequence[Callable[[], object]], rounds: int, pause: float = 0) -> list[float]:
    times = [[seconds(job, pause) for job in jobs] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*times[1:], strict=True)]


def read_rows(path: Path) -> list[Row]:
    records = [json.loads(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]
    roots = [record.get("root") or "/home/dev/project" for record in records]
    return [Row(r["command"], root, r.get("cwd") or root) for r, root in zip(records, roots, strict=True)]


def median_of_passes(table: Sequence[Sequence[Callable[[], object]]]) -> list[float]:
    """Time each column. Whole passes take turns, so no command runs twice in a row on warm caches."""
    columns = list(zip(*table, strict=True))
    passes = [[statistics.median(map(seconds, column)) for column in columns] for _ in range(6)]
    return [statistics.median(times) for times in zip(*passes[1:], strict=True)]


def show(measure: str, taken: float, base: float) -> None:
    print(f"  {measure:28} {taken / base:5.2f}x  {taken * 1e3:7.3f} ms")


def moved(row: Row, project: Path) -> Row:
    """On the disk, a small project stands in for the root, which is on another machine."""
    return Row(*(text.replace(row.root, str(project)) for text in row))


def time_analysis(rows: list[Row], project: Path) -> None:
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))

    def parse_and_visit(source: bytes) -> None:
        pending = [parser.parse(source).root_node]
        while pending:
            pending += pending.pop().children

    env = {"HOME": str(project.parent)}
    table = [
        (
            partial(parse_and_visit, row.command.encode("ascii", "replace")),
            partial(permgate.analyze, *row, env, False),
            partial(permgate.analyze, *moved(row, project), env, True),
        )
        for row in rows
    ]
    bare, lexical, live = median_of_passes(table)
    print(f"Median analyze of {len(rows):,} commands, against a bare parse and visit ({bare * 1e3:.3f} ms)")
    show("without the disk", lexical, bare)
    show("with the disk", live, bare)


def time_serve(rows: list[Row], project: Path) -> None:
    rows = [moved(row, project) for row in rows[:: len(rows) // 1000 + 1]]
    policy = permgate.Policy.load(project)
    argv = [*PERMGATE, "serve"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def alone(row: Row) -> None:
            policy.decide(permgate.analyze(*row))

        def request(line: bytes) -> None:
            server.stdin.write(line)
            server.stdin.flush()
            if not server.stdout.readline().startswith(b'{"id": 1, "version"'):
                sys.exit(f"serve refused {line!r}")

        lines = [json.dumps({"id": 1, **row._asdict()}).encode() + b"\n" for row in rows]
        table = [(partial(alone, row), partial(request, line)) for row, line in zip(rows, lines, strict=True)]
        base, served = median_of_passes(table)
    print(f"Median of {len(rows):,} commands, against analyze and decide alone ({base * 1e3:.3f} ms)")
    show("serve, there and back", served, base)


@contextmanager
def resident_process(first_call: Callable[[], object]) -> Iterator[None]:
    control = partial(subprocess.check_output, text=True)
    try:
        first_call()
        time.sleep(2)  # while it loads
        if not control([*PERMGATE, "resident", "status"]).startswith("running"):
            sys.exit("the resident process didn't start")
        yield
    finally:
        control([*PERMGATE, "resident", "stop"])


def process(command: str, project: Path, payload: str = "", **variables: str) -> Callable[[], object]:
    """Every process is started as a client starts its hook: by `sh -c`, with the guard after it."""
    env = {**os.environ, "CLAUDE_PROJECT_DIR": str(project), **variables}
    options = {"env": env, "cwd": project, "capture_output": True, "check": True}
    return partial(subprocess.run, command, shell=True, input=payload.encode(), **options)


def hooks(python: str, project: Path, **variables: str) -> list[Callable[[], object]]:
    """Give a run of that Python's registered hook for each of `CALLS`."""
    command = subprocess.check_output([python, "-P", "-c", HOOK_COMMAND], text=True)
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_use_id": "t", "cwd": "PROJECT"}
    payloads = (
        json.dumps(event | {"tool_name": tool, "tool_input": input}) for tool, input in CALLS.values()
    )
    return [
        process(command, project, each.replace("PROJECT", str(project)), **variables) for each in payloads
    ]


def time_hook(project: Path, rounds: int) -> None:
    def compare(title: str, code: str, jobs: list[Callable[[], object]]) -> None:
        python = process(shlex.join([sys.executable, "-c", code]) + CRASH_GUARD, project)
        base, *others = medians([python, *jobs], rounds, PAUSE_SECONDS)
        print(f'{title}, against python -c "{code}" ({base * 1e3:.1f} ms)')
        for name, taken in zip(CALLS, others, strict=True):
            show(name, taken, base)

    warm, alone = (hooks(sys.executable, project, PERMGATE_RESIDENT=switch) for switch in "10")
    with resident_process(warm[0]):
        compare("The registered hook, warm", "pass", warm)
    compare("The same with no resident process", "import json, tree_sitter, tree_sitter_bash", alone)


def compare_hook(other: str, project: Path, rounds: int) -> None:
    # Each has a cache of its own, or each would throw out what the other had stored.
    theirs, ours = (
        hooks(python, project, PERMGATE_RESIDENT="0", XDG_CACHE_HOME=f"{project.parent}/cache-{number}")
        for number, python in enumerate((other, sys.executable))
    )
    print("The hook with no resident process, against the other's")
    for name, *jobs in zip(CALLS, theirs, ours, strict=True):
        base, taken = medians(jobs, rounds, PAUSE_SECONDS)
        show(name, taken, base)


def compare_analysis(other: str, rows: list[Row], project: Path) -> None:
    """Two processes take turns, a few commands at a time, so that both meet the same load."""
    arguments = [(*moved(row, project), {"HOME": str(project.parent)}) for row in rows]
    turns = [arguments[start : start + COMMANDS_A_TURN] for start in range(0, len(rows), COMMANDS_A_TURN)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        times = {
            stack.enter_context(subprocess.Popen([python, "-P", "-c", ANALYZE_ON_REQUEST], **pipes)): []
            for python in (other, sys.executable)
        }
        for turn in turns * 4:
            for worker, taken in times.items():
                print(json.dumps(turn), file=worker.stdin, flush=True)
                taken += json.loads(worker.stdout.readline())
    base, ours = (statistics.median(taken[len(rows) :]) for taken in times.values())  # past the first pass
    print(f"Median analyze of {len(rows):,} commands, against the other's ({base * 1e3:.3f} ms)")
    show("with the disk", ours, base)


def compare_lint(other: str, rows: list[Row], project: Path, rounds: int) -> None:
    (file := project / "calls.jsonl").write_text("".join(f"{json.dumps(row._asdict())}\n" for row in rows))

    def processor_seconds() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def lint(python: str) -> tuple[float, float]:
        argv = [python, *MODULE, "lint", "--format", "json", "--fail-on", "never", str(file)]
        before = processor_seconds()
        elapsed = seconds(partial(subprocess.run, argv, stdout=subprocess.DEVNULL, check=True))
        return elapsed, processor_seconds() - before

    runs = [(*lint(other), *lint(sys.executable)) for _ in range(rounds + 1)]
    base, base_work, taken, work = (statistics.median(column) for column in zip(*runs[1:], strict=True))
    print(f"Lint of {len(rows):,} commands in one file, against the other's ({base:.2f} s)")
    show("elapsed time", taken, base)
    show("processor time", work, base_work)


def peak_memory(job: Callable[[], object]) -> int:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def time_growth(project: Path) -> None:
    print("At 10x and 100x the length: time, and Python's peak memory (linear is 10x and 100x)")
    for name, shape in SHAPES.items():
        jobs = [partial(permgate.analyze, shape(times), str(project), env={}) for times in (1, 10, 100)]
        if jobs[-1]().verdict != "inside":
            sys.exit(f"the {name} shape was not analysed in full")
        cells = [
            f"{tenfold / once:5.1f}x {hundredfold / once:6.1f}x"
            for once, tenfold, hundredfold in (medians(jobs, 5), map(peak_memory, jobs))
        ]
        print(f"  {name:14} time {cells[0]}   memory {cells[1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="?", type=Path, default=Path(__file__).with_name("commands.jsonl"))
    parser.add_argument(
        "--only", metavar="PART", help="hook, analyze, serve or growth; with --against, hook, analyze or lint"
    )
    parser.add_argument("--against", metavar="PYTHON", help="compare with the permgate installed for it")
    parser.add_argument("--rounds", type=int, default=60, help="runs of each hook; lint gets a tenth as many")
    options = parser.parse_args()
    if options.against and not shutil.which(options.against):
        parser.error(f"--against {options.against} is not a program")
    other = options.against and os.path.abspath(shutil.which(options.against))
    try:
        rows = read_rows(options.commands)
    except (OSError, ValueError, KeyError, AttributeError) as error:
        parser.error(f"can't read commands from {options.commands}: {error!r}")
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch).resolve() / "home/project"
        for folder in ("src", "docs", ".git"):
            (project / folder).mkdir(parents=True)
        settings = project.parent / ".config/permgate/config.toml"
        settings.parent.mkdir(parents=True)
        settings.write_text(SETTINGS)
        os.environ.clear()
        os.environ.update(HOME=str(project.parent), PATH="/usr/bin:/bin")
        print(f"permgate {permgate.__version__}, {'compiled' if IS_COMPILED else 'pure Python'}")
        parts = {
            "hook": partial(time_hook, project, options.rounds),
            "serve": partial(time_serve, rows, project),
            "analyze": partial(time_analysis, rows, project),
            "growth": partial(time_growth, project),
        }
        if options.against:
            parts = {
                "hook": partial(compare_hook, other, project, options.rounds),
                "analyze": partial(compare_analysis, other, rows, project),
                "lint": partial(compare_lint, other, rows, project, options.rounds // 10 or 1),
            }
        if options.only not in (None, *parts):
            parser.error(f"--only takes one of {', '.join(parts)}")
        for name in [options.only] if options.only else parts:
            parts[name]()


if __name__ == "__main__":
    main()
