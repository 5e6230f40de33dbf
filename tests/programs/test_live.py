"""The `live` examples are run for real under strace, which shows what they read and write."""

import gzip
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.programs.examples import EXAMPLES
from tests.programs.tracing import can_trace, environment, trace

CONTENT = {
    ".json": "{}\n",
    ".py": "pass\n",
    ".js": "0\n",
    ".c": "int main(void) { return 0; }\n",
    ".mk": "all:;\n",
    ".patch": "--- a/file\n+++ b/file\n@@ -1 +1 @@\n-line\n+changed\n",
    ".empty": "",
}
DEBIAN_NAMES = {"fd": "fdfind", "python": "python3"}


def make_directory(path, content="line\n"):
    path.mkdir()
    (path / "file").write_text(content)


def make_repository(path, home):
    script = "git init -q && git checkout -qb main && git add . && git commit -qm one && echo more >> file"
    subprocess.run(["sh", "-c", script], cwd=path, env=environment(home), check=True)


def make(placeholder, project, home):
    """The extension says what is there beforehand. `.new` means nothing."""
    path = Path(placeholder.path)
    if ".new" in path.suffixes:
        return
    if path.suffix == ".git":
        make_directory(path)
        make_repository(path, home)
    elif placeholder.is_directory:
        make_directory(path, "line\n" if "write" not in placeholder.kinds else "line\nolder\n")
    elif path.suffix == ".tar":
        with tarfile.open(path, "w") as archive:
            archive.add(project / "file", "file")
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("file", "line\n")
    elif path.suffix == ".gz":
        path.write_bytes(gzip.compress(b"line\n"))
    else:
        path.write_text(CONTENT.get(path.suffix, "line\n"))


@pytest.mark.programs
@pytest.mark.parametrize("example", [example for example in EXAMPLES if example.is_live], ids=str)
def test_the_real_program_does_what_its_example_shows(example, tmp_path, scratch_home):
    program = example.program.split()[0]
    installed = shutil.which(program) or shutil.which(DEBIAN_NAMES.get(program, program))
    if installed is None or not can_trace():
        pytest.skip(f"needs {program} and a working strace")
    top = tmp_path.resolve()
    project, outside, log = top / "project", top / "outside", top / "log"
    make_directory(project)
    outside.mkdir()
    if program == "git":
        make_repository(project, scratch_home)
    command, placeholders = example.filled(str(outside))
    for placeholder in placeholders:
        make(placeholder, project, scratch_home)

    touched, errors = trace(installed + command[len(program) :], project, scratch_home, log)

    seen = {}
    for path, changes in touched:
        owner = next((each.path for each in placeholders if each.holds(str(path))), path)
        seen[owner] = "write" if changes else seen.get(owner, "read")
    for placeholder in placeholders:
        if "use" in placeholder.kinds:
            allowed = {"read", "write"}
        else:
            allowed = {"write" if "write" in placeholder.kinds else "read" if placeholder.kinds else None}
        assert seen.get(placeholder.path) in allowed, f"{placeholder.path} in {command}: {errors!r}"
