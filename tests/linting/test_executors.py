"""However the work is spread, the report is the same."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import permgate
from tests.transcripts.sessions import RECORDINGS, plain_session, write


@pytest.fixture
def paths(tmp_path):
    commands = [f"cat {'../' * (number % 2)}f{number}" for number in range(1500)]
    return [RECORDINGS, write(tmp_path / "many.jsonl", plain_session(*commands))]


def lint(paths, **options):
    return permgate.lint(paths, all_calls=True, **options)


@pytest.mark.programs
@pytest.mark.parametrize(
    "executor",
    [ThreadPoolExecutor, lambda workers: ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))],
    ids=["threads", "processes"],
)
def test_any_executor_gives_the_same_report_and_is_left_running(paths, executor):
    with executor(2) as pool:
        assert lint(paths, executor=pool) == lint(paths, jobs=1)
        assert pool.submit(abs, -1).result() == 1


@pytest.mark.programs
def test_a_pool_of_its_own_gives_the_same_report_and_is_ended(paths):
    seen = []
    report = lint(
        paths, jobs=2, progress=lambda *state: seen.append((*state, len(multiprocessing.active_children())))
    )
    assert pickle.loads(pickle.dumps(report)) == lint(paths, jobs=1)
    stage, done, total, workers = seen[-1]
    assert (stage, done, workers, multiprocessing.active_children()) == ("Judging", total, 2, [])


@pytest.mark.programs
def test_a_script_with_no_main_guard_works(paths, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"import permgate\nprint(permgate.lint({str(paths[1])!r}).summary.flagged)")
    assert subprocess.run([sys.executable, script], capture_output=True, check=True).stdout == b"750\n"


@pytest.mark.programs
def test_a_local_dask_cluster_gives_the_same_report(paths, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path / "dask")}
    with distributed.Client(n_workers=2, threads_per_worker=1, **options) as cluster:
        with distributed.get_task_stream(cluster) as tasks:
            assert lint(paths, executor=cluster.get_executor()) == lint(paths, jobs=1)
        assert tasks.data


@pytest.mark.programs
def test_workers_end_with_a_parent_that_is_killed(paths):
    script = (
        "import os, signal, sys, permgate\n"
        "permgate.lint(sys.argv[1], jobs=2, progress=lambda stage, *_: "
        "stage == 'Judging' and os.kill(os.getpid(), signal.SIGKILL))"
    )
    argv = [sys.executable, "-c", script, paths[1]]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, start_new_session=True) as parent:
        try:
            # This returns only once no worker holds the pipe.
            assert parent.communicate(timeout=60) == (b"", None)
        except subprocess.TimeoutExpired:
            os.killpg(parent.pid, signal.SIGKILL)
            raise
    assert parent.returncode == -signal.SIGKILL
