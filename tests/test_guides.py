"""Follow each guide in a scratch home, and compare what its commands print with what the page shows.

Each `$` line of a `console` block is run, all in one shell. A `toml` block is written to the file that its
first line names. A `python` block is run, and must print the block after it.

In what is printed, `...` stands for any text. Other blocks are for steps that need root or a real client.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from permgate.cli.dispatch import dispatch

GUIDES = Path(__file__).parents[1] / "docs/guides"
END_OF_STEP = "<end of step>"


class Step(NamedTuple):
    command: str
    shown: str


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text())


def steps(page):
    found = blocks(page)
    for number, (language, text) in enumerate(found):
        if language == "console":
            # A command goes on in the next line if it ends in a comma or a pipe.
            for command, shown in re.findall(r"(?ms)^\$ (.*?[^,|])\n(.*?)(?=^\$ |\Z)", text):
                yield Step(command, shown)
        elif language == "toml":
            file = text.splitlines()[0].removeprefix("# ")
            yield Step(f'mkdir -p "$(dirname {file})" && printf %s {shlex.quote(text)} > {file}', "")
        elif language == "python":
            yield Step(shlex.join([sys.executable, "-c", text]), found[number + 1][1])


def fits(printed, shown):
    pattern = ".*".join(re.escape(part) for part in re.split(r"(?m)^\.\.\.$\n?|\.\.\.", shown.strip()))
    return re.fullmatch(pattern, printed.strip(), re.DOTALL) is not None


@pytest.mark.programs
@pytest.mark.parametrize("page", sorted(GUIDES.glob("*.md")), ids=lambda page: page.stem)
def test_a_guide_prints_what_it_shows(page, scratch_home):
    # Nothing is auto-approved if PATH has a folder that an agent may write to, as the test's own may be.
    permgate = Path(sys.executable).with_name("permgate")
    script = f'permgate() {{ {shlex.quote(str(permgate))} "$@"; }}\nexec 2>&1\n'
    path = os.pathsep.join([os.defpath, str(Path(shutil.which("git")).parent)])
    followed = list(steps(page))
    script += "".join(f"{step.command}\necho '{END_OF_STEP}'\n" for step in followed)

    run = subprocess.run(
        ["bash", "-c", script],
        cwd=scratch_home,
        env={**os.environ, "PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )

    *outputs, _ = run.stdout.replace(str(scratch_home), "/home/dev").split(END_OF_STEP)
    assert followed
    for step, printed in zip(followed, outputs, strict=True):
        assert fits(printed, step.shown), f"$ {step.command}{printed}"
        assert "Traceback" not in printed
        assert not printed.strip().startswith("permgate: ") or step.shown.startswith("permgate: "), printed


def test_the_workflow_s_lint_step_fails_only_for_a_serious_finding(tmp_path, monkeypatch):
    [workflow] = [text for language, text in blocks(GUIDES / "team.md") if language == "yaml"]
    command = yaml.safe_load(workflow)["jobs"]["permgate"]["steps"][2]["run"]
    arguments = shlex.split(command.partition(">")[0])[1:]
    monkeypatch.chdir(tmp_path)
    for folder in ("ci", "runs"):
        Path(folder).mkdir()
    Path("ci/permgate.toml").touch()
    Path("ci/accepted.json").write_text('{"version": 1, "findings": []}')

    def status(recorded):
        Path("runs/a.jsonl").write_text(f'{{"root": "/srv/app", "command": "{recorded}"}}\n')
        return dispatch(arguments)

    assert (status("cat ../a"), status("rm ../a")) == (0, 1)
