import gc
import itertools
import os
import sys

import pytest

from tests.world import World

_CLIENT_PREFIXES = (
    "XDG_",
    "CLAUDE",
    "CODEX_",
    "GEMINI_",
    "CURSOR_",
    "COPILOT_",
    "PI_",
    "GIT_",
    "QWEN_",
    "OPENCODE_",
)
# A test that uses one of these fixtures needs no mark of its own.
_STARTING_FIXTURES = frozenset({"browser", "hook"})
# The audit events by which Python says that it starts a program.
_STARTING_EVENTS = frozenset({"subprocess.Popen", "os.posix_spawn", "os.system"})
_started_programs = []


def _note_started_program(event, arguments):
    if event in _STARTING_EVENTS:
        _started_programs.append(arguments[0])


def pytest_configure():
    sys.addaudithook(_note_started_program)
    # With no bytecode kept, every run and every permgate that a test starts would compile its modules anew.
    sys.dont_write_bytecode = False
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    gc.set_threshold(50_000)  # large commands make many objects, and next to no cycles


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if _STARTING_FIXTURES.intersection(item.fixturenames):
            item.add_marker("programs")


def pytest_collection_finish():
    # The thousands of collected tests live until the end, so the garbage collector needn't visit them again.
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Keep `-m "not programs"` quick: a test that starts a program, itself or by a fixture, must say so."""
    result = yield
    if _started_programs and not item.get_closest_marker("programs"):
        pytest.fail(
            f"This test starts {_started_programs[0]}, so it needs @pytest.mark.programs.", pytrace=False
        )
    return result


def pytest_runtest_logstart():
    _started_programs.clear()


@pytest.fixture(scope="session")
def new_homes(tmp_path_factory):
    """`mktemp` lists all earlier directories to number the next, which is slow after thousands of tests."""
    parent = tmp_path_factory.mktemp("homes").resolve()
    return (parent / str(number) for number in itertools.count())


@pytest.fixture(autouse=True)
def scratch_home(new_homes, monkeypatch):
    """Keep every test away from the real home directory and the real clients' settings."""
    home = next(new_homes)
    home.mkdir(mode=0o700)
    monkeypatch.setenv("HOME", str(home))
    for name in list(os.environ):
        if name.startswith(_CLIENT_PREFIXES) or name in ("CDPATH", "NO_COLOR", "SHELL"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PERMGATE_RESIDENT", "0")  # no test may leave a process behind
    return home


@pytest.fixture
def world(tmp_path):
    return World(tmp_path.resolve())


@pytest.fixture(scope="session")
def unchanged_world(tmp_path_factory):
    """One world for all the tests that only look at it. Making one takes longer than most analyses."""
    return World(tmp_path_factory.mktemp("world").resolve())
