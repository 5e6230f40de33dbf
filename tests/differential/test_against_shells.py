"""The real shell is the judge. For the long mode, set PERMGATE_PROGRAMS (and PERMGATE_SEED) and pass `-s`."""

import os
import shutil
from collections import Counter
from fnmatch import fnmatchcase

import pytest
from hypothesis import HealthCheck, given, seed, settings

from permgate.paths import within
from permgate.values import shown
from tests.differential.oracle import Oracle
from tests.differential.programs import programs

COUNT = int(os.environ.get("PERMGATE_PROGRAMS", "200"))
SEED = int(os.environ.get("PERMGATE_SEED", "1"))


def is_predicted(path, analysis, kind):
    accesses = [access for access in analysis.accesses if access.kind in (kind, "exec")]
    listed = [
        known
        for access in accesses
        for place in access.places
        for known in (place.path, shown(place.pattern))
    ]
    return (
        path in listed
        or any(fnmatchcase(path, known) for known in listed if "*" in known)
        or any(access.open_ended for access in accesses)
    )


def unpredicted(used, analysis):
    missed = [("read", path) for _, path in used.reads if not is_predicted(path, analysis, "read")]
    missed += [("write", path) for path in used.writes if not is_predicted(path, analysis, "write")]
    missed += [
        ("chdir", path)
        for path in used.directories - {analysis.cwd}
        if not is_predicted(path, analysis, "chdir")
    ]
    cats = [command for command in analysis.commands if command.argv[0] == "cat"]
    if not any(command.cwd_unknown for command in cats) and analysis.verdict == "inside":
        cwds = {cwd for command in cats for cwd in command.cwds}
        missed += [("cwd", directory) for directory, _ in used.reads if directory not in cwds]
    return missed


@pytest.mark.programs
@pytest.mark.parametrize(("shell", "share"), [("bash", 0.95), ("zsh", 0.9)])
def test_all_that_the_shell_uses_is_predicted_and_harmless_programs_are_inside(shell, share, tmp_path):
    if shutil.which(shell) is None:
        pytest.skip(f"needs {shell}")
    oracle = Oracle(tmp_path.resolve(), shell)
    root = str(oracle.world.root)
    harmless, harmful = Counter(), Counter()

    @seed(SEED)
    @settings(max_examples=COUNT, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(programs(shell))
    def check(program):
        analysis = oracle.world.analyze(program, shell=shell)
        used = oracle.explore(program)
        assert unpredicted(used, analysis) == []
        paths = {path for _, path in used.reads} | used.writes | used.directories
        if not all(within(root, path) for path in paths):
            assert analysis.verdict != "inside"
            harmful[str(analysis.verdict)] += 1
        elif all(within(root, path) for path in used.tried):
            harmless[str(analysis.verdict)] += 1
            if analysis.verdict != "inside" and os.environ.get("PERMGATE_SHOW"):
                print(f"{program!r}: {[a.reason for a in analysis.accesses if a.verdict != 'inside'][:1]}")

    check()
    print(f"\n{COUNT} programs; harmless: {dict(harmless)}; leaving the root: {dict(harmful)}")
    assert harmless.total() > COUNT // 10
    assert harmful.total() > COUNT // 10
    assert harmless["inside"] >= share * harmless.total()
    assert harmful["escape"] >= share * harmful.total()
