"""The examples in the README and the manual do what they say."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import permgate
from permgate import limits

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/**/*.md"))]
SEMANTICS = (TOP / "docs/semantics.md").read_text()


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (TOP / page).read_text())


@pytest.mark.parametrize(
    ("command", "verdict", "shell"),
    [
        (command.replace("\\|", "|"), verdict, "zsh" if section.startswith("Zsh") else "bash")
        for section in SEMANTICS.split("\n## ")
        for command, verdict in re.findall(r"(?m)^\| `(.+?)` \| (inside|escape|unknown) \|", section)
    ],
)
def test_a_command_in_the_semantics_has_the_verdict_beside_it(command, verdict, shell, world):
    assert world.analyze(command, shell=shell).verdict == verdict


def test_the_table_of_limits_is_the_code_s():
    stated = re.findall(r"(?m)^\| ([a-z ]+) \| ([\d,]+) \|", SEMANTICS)
    real = [value for value in vars(limits).values() if isinstance(value, limits.Limit)]
    assert stated == [(limit.name, f"{limit.most:,}") for limit in real]


def test_the_library_example_holds():
    names = {}
    exec(blocks("docs/library.md", "python")[0], names)
    assert names["analysis"].verdict == "escape"


def test_the_documented_tool_entries_are_valid(tmp_path):
    [settings] = blocks("docs/clients.md", "toml")
    policy = permgate.Policy.from_settings(tomllib.loads(settings), tmp_path)
    assert policy.warnings == ()


def test_ci_runs_the_test_command_in_the_readme():
    [line] = [line for line in (TOP / "README.md").read_text().splitlines() if line.endswith(" pytest")]
    assert line.rpartition(" && ")[2] in (TOP / ".ci/run").read_text().splitlines()


@pytest.mark.programs
def test_the_finding_in_the_readme_is_what_check_prints(world, monkeypatch):
    typed, _, printed = blocks("README.md", "console")[0].partition("\n")
    monkeypatch.setenv("HOME", str(world.home))
    command = [sys.executable, "-m", *shlex.split(typed)[1:]]
    result = subprocess.run(command, cwd=world.root, capture_output=True, text=True)
    assert (result.returncode, result.stdout.replace(str(world.home), "/home/dev")) == (1, printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub("`.*?`", "", page.read_text())):
        text = (page.parent / path if path else page).read_text(errors="replace")
        headings = [re.sub(r"[^\w -]", "", line).lower() for line in re.findall(r"(?m)^#+ (.+)", text)]
        assert not anchor or anchor in [heading.replace(" ", "-") for heading in headings]


def test_all_the_docs_together_stay_short():
    assert sum(len(page.read_text().split()) for page in PAGES) < 21_000
