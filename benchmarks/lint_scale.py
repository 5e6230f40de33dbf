"""Measure the time and memory of `permgate lint`: `python benchmarks/lint_scale.py [COMMANDS.jsonl]`.

It writes transcripts into a temp directory, and runs whole processes on them, in turns. No command is
executed. Lint judges a repeated command once, so a comment makes each distinct, but for the share that
real sessions repeat. To measure the compiled build, run this with the Python that it is installed in.
"""

import argparse
import json
import os
import random
import select
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

BYTES_A_CALL = 30_000
CALLS_A_SESSION = 100
REPEATS = 0.18  # 153 of 829 calls, in 19 transcripts from public repositories
# Of the 524 file calls there, 323 repeat one of their session's, 253 write and 10 lead outside.
FILE_REPEATS, FILE_WRITES, FILES_OUTSIDE = 0.62, 0.48, 0.02
LINT = ("-P", "-m", "permgate", "lint", "--format", "json")
BASELINE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*.jsonl"):
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            json.loads(line)
"""
SOURCE_TEXT = Path(argparse.__file__).read_text("utf-8")

Json = dict[str, Any]


class Run(NamedTuple):
    seconds: float
    processor_seconds: float
    """Of all its processes."""
    peak_megabytes: float
    """Of the largest process."""


class SessionWriter:
    """Gives a file call and eleven records for each shell call. File reads hold most of the bytes."""

    def __init__(self, number: int, root: str) -> None:
        self._random, self._root = random.Random(number), root
        self._session, self._previous = self._id(), ""
        self._file_calls: list[tuple[str, Json]] = []

    def _id(self) -> str:
        return f"{self._random.getrandbits(128):032x}"

    def _text(self, length: int) -> str:
        start = self._random.randrange(len(SOURCE_TEXT) - length)
        return SOURCE_TEXT[start : start + length]

    def _record(self, kind: str, **fields: object) -> str:
        parent, self._previous = self._previous or None, self._id()
        head = {"parentUuid": parent, "isSidechain": False, "userType": "external", "cwd": self._root}
        head |= {"sessionId": self._session, "version": "2.1.34", "gitBranch": "main", "type": kind}
        tail = {"uuid": self._previous, "timestamp": "2026-02-09T07:36:25.434Z"}
        return json.dumps(head | fields | tail, separators=(",", ":"), ensure_ascii=False) + "\n"

    def _says(self, block: Json) -> str:
        message = {"model": "model", "id": f"msg_{self._id()}", "role": "assistant", "content": [block]}
        usage = {"input_tokens": 3, "cache_read_input_tokens": 48_211, "output_tokens": 142}
        return self._record("assistant", message=message | {"stop_reason": None, "usage": usage})

    def _uses(self, tool: str, arguments: Json, output_length: int) -> list[str]:
        call_id, output = f"toolu_{self._id()}", self._text(output_length)
        result = {"tool_use_id": call_id, "type": "tool_result", "content": output, "is_error": False}
        hook = {"type": "hook_progress", "hookEvent": "PreToolUse", "hookName": f"PreToolUse:{tool}"}
        return [
            self._says({"type": "tool_use", "id": call_id, "name": tool, "input": arguments}),
            self._record("progress", data=hook, toolUseID=call_id),
            self._record("progress", data=hook, toolUseID=call_id),
            self._record(
                "user", message={"role": "user", "content": [result]}, toolUseResult={"stdout": output}
            ),
        ]

    def opening(self) -> str:
        return self._record("user", message={"role": "user", "content": "Make the tests pass"})

    def call(self, command: str) -> str:
        lines = [
            self._says({"type": "thinking", "thinking": self._text(800), "signature": self._id() * 30}),
            self._says({"type": "text", "text": self._text(200)}),
            *self._uses("Bash", {"command": command, "description": "Check"}, 1500),
            self._record("system", subtype="turn_duration", durationMs=5120),
        ]
        # A result holds its output twice, and the file read's four records have their own fields.
        left = BYTES_A_CALL - sum(map(len, lines)) - 1700
        return "".join([*lines, *self._uses(*self._file_call(), max(int(left / 2.08), 1))])

    def _file_call(self) -> tuple[str, Json]:
        chance = self._random.random
        if self._file_calls and chance() < FILE_REPEATS:
            return self._random.choice(self._file_calls)
        top = f"{self._root}-other" if chance() < FILES_OUTSIDE else self._root
        file = {"file_path": f"{top}/src/{self._id()[:4]}/{self._id()[:8]}.py"}
        edit = {"old_string": self._text(100), "new_string": self._text(100)}
        self._file_calls.append(("Edit", file | edit) if chance() < FILE_WRITES else ("Read", file))
        return self._file_calls[-1]


def sessions(options: argparse.Namespace) -> Iterator[tuple[str, list[str]]]:
    """Give roots and their commands, without end."""
    rows = [json.loads(line) for line in options.commands.read_text("utf-8").split("\n") if line]
    by_root: dict[str, list[str]] = {}
    for row in rows:
        by_root.setdefault(row.get("root", "/home/dev/project"), []).append(row["command"])
    for number in range(sys.maxsize):
        choose = random.Random(number)
        root = choose.choice(rows).get("root", "/home/dev/project")
        chosen: list[str] = []
        for index in range(CALLS_A_SESSION):
            fresh = f"# {number}.{index}\n{choose.choice(by_root[root])}"
            chosen.append(choose.choice(chosen) if chosen and choose.random() < options.repeats else fresh)
        yield root, chosen


def write_claude_sessions(folder: Path, options: argparse.Namespace, size: int) -> int:
    """Give the number of shell calls that were written."""
    folder.mkdir()
    written = calls = 0
    for root, commands in sessions(options):
        writer = SessionWriter(calls, root)
        session = writer.opening() + "".join(map(writer.call, commands))
        written += (folder / f"{calls:09}.jsonl").write_bytes(session.encode())
        calls += len(commands)
        if written >= size:
            break
    return calls


def write_plain(file: Path, options: argparse.Namespace, calls: int) -> None:
    with open(file, "w", encoding="utf-8") as lines:
        for number, (root, commands) in enumerate(islice(sessions(options), calls // CALLS_A_SESSION)):
            records = ({"command": command, "root": root, "session": f"s{number}"} for command in commands)
            lines.writelines(f"{json.dumps(record)}\n" for record in records)


def measure(argv: list[str], scratch: Path) -> Run:
    with open(scratch / "output", "wb") as output:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, *argv], stdout=output, env={"HOME": str(scratch)})
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{argv[:3]} exited with {process.returncode}")
    return Run(
        seconds,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6,
    )


def summary_in(scratch: Path) -> Json:
    # Only the head is decoded: a child's peak memory starts at its parent's.
    with open(scratch / "output", encoding="utf-8") as output:
        summary: Json = json.JSONDecoder().raw_decode(output.read(4096).partition('"summary": ')[2])[0]
    return summary


def compared(first: list[str], second: list[str], scratch: Path, rounds: int) -> str:
    runs = [(measure(first, scratch), measure(second, scratch)) for _ in range(rounds)]
    before, after = (statistics.median(run.seconds for run in each) for each in zip(*runs, strict=True))
    ratio = statistics.median(ours.seconds / theirs.seconds for theirs, ours in runs)
    work = statistics.median(ours.processor_seconds / theirs.processor_seconds for theirs, ours in runs)
    peak = max(ours.peak_megabytes for _, ours in runs)
    ratios = f"ratio {ratio:.2f} ({work:.2f} in processor time)"
    return f"{after:.2f} s against {before:.2f} s, {ratios}, largest process {peak:.0f} MB"


def speed(scratch: Path, options: argparse.Namespace) -> str:
    """Lint against json.loads on every line"""
    calls = write_claude_sessions(folder := scratch / "sessions", options, options.megabytes * 1_000_000)
    figures = compared(["-c", BASELINE, str(folder)], [*LINT, str(folder)], scratch, options.rounds)
    summary = summary_in(scratch)
    if (summary["calls"], summary["file_calls"]) != (calls, calls):
        sys.exit(
            f"lint found {summary['calls']} shell and {summary['file_calls']} file calls of {calls} each"
        )
    return f"{options.megabytes:,} MB, {calls:,} shell calls and as many file calls: {figures}"


def suggest(scratch: Path, options: argparse.Namespace) -> str:
    """With --suggest against without"""
    write_plain(file := scratch / "calls.jsonl", options, 20_000)
    # With no allowances more calls are flagged, and those are what suggesting works on.
    (settings := scratch / "config.toml").write_text("[defaults]\ntemp = false\n")
    argv = [*LINT, "--config", str(settings), str(file)]
    figures = compared(argv, [*argv, "--suggest"], scratch, options.rounds)
    return f"20,000 calls, {summary_in(scratch)['flagged']:,} flagged: {figures}"


def memory(scratch: Path, options: argparse.Namespace) -> str:
    """The largest process"""
    write_plain(file := scratch / "calls.jsonl", options, options.calls)
    run, summary = measure([*LINT, str(file)], scratch), summary_in(scratch)
    counts = f"{summary['calls']:,} calls in one file, {summary['flagged']:,} flagged"
    return f"{counts}: {run.peak_megabytes:.0f} MB, in {run.seconds:.0f} s"


def orphans(scratch: Path, options: argparse.Namespace) -> str:
    """How long the workers hold the output open after lint is killed"""
    write_plain(file := scratch / "calls.jsonl", options, 100_000)
    argv = [sys.executable, *LINT, "--jobs", "2", str(file)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, env={"HOME": str(scratch)}) as process:
        time.sleep(3)
        process.kill()
        killed = time.perf_counter()
        has_closed = select.select([process.stdout], [], [], 10)[0]
    return f"{time.perf_counter() - killed:.2f} s" if has_closed else "over 10 s"


def dask(scratch: Path, options: argparse.Namespace) -> str:
    """Whether a local Dask cluster gives the same report"""
    from distributed import Client

    import permgate

    write_claude_sessions(folder := scratch / "sessions", options, options.megabytes * 1_000_000)
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster:  # type: ignore[no-untyped-call]
        on_cluster = permgate.lint(folder, executor=cluster.get_executor())
    return f"{on_cluster.summary.calls:,} shell calls: {on_cluster == permgate.lint(folder, jobs=1)}"


def main() -> None:
    measures = {each.__name__: each for each in (speed, suggest, memory, orphans, dask)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="?", type=Path, default=Path(__file__).with_name("commands.jsonl"))
    parser.add_argument("--only", nargs="+", choices=measures, default=list(measures)[:-1])
    parser.add_argument("--megabytes", type=int, default=1000, help="for speed and dask")
    parser.add_argument("--calls", type=int, default=500_000, help="for memory")
    parser.add_argument("--repeats", type=float, default=REPEATS, help="the share of repeated commands")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}, medians of {options.rounds} rounds")
    for name in options.only:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["HOME"] = scratch
            print(f"{measures[name].__doc__}\n  {measures[name](Path(scratch), options)}", flush=True)


if __name__ == "__main__":
    main()
