import re

import pytest

import permgate
from permgate.report.lint_text import lint_text
from tests.transcripts.sessions import plain_session, write

EXPECTED = """\
Project /home/ann/proj  (2 prompts in 4 calls)

  Session "Fix the build"  (claude s1, 2 prompts in 4 calls)

    my claude.jsonl:5  [ran, policy: ask, TIME]
    read: reads ~/notes/a.md
      cd src && cat ../../notes/a.md
      ------        ^^^^^^^^^^^^^^^^ resolved from ~/proj/src
    A yes also covers 1 repeat:
      line 7  (the same)

    my claude.jsonl:9  [refused, policy: ask, TIME]
    credentials: reads ~/.ssh/id_rsa; it is a place for credentials
      cat ~/.ssh/id_rsa
          ^^^^^^^^^^^^^

Outside directories most touched
  calls  writes
      3       1  ████████████████████  /home/ann/notes
      1       0  ███████               /home/ann/.ssh  (credentials)

Projects with prompts
            2 prompts in 2 calls  /home/ann/other
            2 prompts in 4 calls  /home/ann/proj

4 prompts in 6 shell calls, from 2 sessions in 2 projects; skipped 1 file
  Flagged:  5 of 6 shell calls, with 1 repeat
  Prompts:  1 credentials, 1 write, 1 read, 1 unknown
  Outcome:  4 ran, 1 refused
  Approval: auto_approve = "reads" would approve 1 of 6 calls, and "edits" 1; it has no effect in codex
  Skipped:  1 file, named on standard error

Suggested allowances: 4 prompts before, 3 after
  Removes 1 prompt:
    permgate allow /home/ann/notes/a.md --root /home/ann/proj"""


def text_for(file, *commands, **options):
    report = permgate.lint(write(file, plain_session(*commands)))
    return "\n".join(lint_text(report, colour=False, **options))


def test_findings_are_grouped_and_the_summary_comes_last(report):
    text = re.sub(r"2026-\d\d-\d\d \d\d:\d\d", "TIME", "\n".join(lint_text(report, colour=False)))
    assert text[text.index("Project /home/ann/proj") :] == EXPECTED


def test_a_command_is_shown_once_with_all_its_marks(tmp_path):
    assert text_for(tmp_path / "s.jsonl", *["rm -r ../a/x < ../b/y"] * 2).splitlines()[6:10] == [
        "    delete: deletes ~/a/x (and 1 more)",
        "    also: reads ~/b/y",
        "      rm -r ../a/x < ../b/y",
        "            ^^^^^^   ^^^^^^",
    ]


def test_a_long_file_name_is_given_once_and_from_the_home(scratch_home):
    text = text_for(scratch_home / f"{'long' * 15}.jsonl", "cat ../a/x", "cat ../b/x")
    assert re.findall(r"(?m)^ +(.*)  \[", text) == [f"~/{'long' * 15}.jsonl:1", "line 2"]


@pytest.mark.parametrize(("unfold", "shown"), [(False, "bcd"), (True, "bcdef")])
def test_many_repeats_are_listed_on_request(tmp_path, unfold, shown):
    text = text_for(tmp_path / "s.jsonl", *(f"cat ../lib/{name}" for name in "abcdef"), unfold=unfold)
    assert re.findall(r"line \d  cat ../lib/(.)", text) == list(shown)


def test_colour_adds_nothing_but_colour(report):
    coloured = list(lint_text(report, colour=True))
    assert "\x1b[" in coloured[0]
    assert [re.sub(r"\x1b\[[\d;]+m", "", line) for line in coloured] == list(lint_text(report, colour=False))


def test_recorded_text_cannot_act_on_the_terminal(hostile_report):
    lines = list(lint_text(hostile_report, colour=False))
    assert [line for line in lines if not line.isprintable()] == []
    assert '"<!--<script>\\x1b[0m\\ud800"' in lines[2]
