"""A repeated call is judged once, and no call gets the result of one that differs."""

import pytest

import permgate
from permgate.linting import judging, workers
from tests.transcripts.sessions import write

ROOT = "/home/ann/app"


def outside(tmp_path, *records, **options):
    file = write(tmp_path / "calls.jsonl", [{"root": ROOT, **record} for record in records])
    report = permgate.lint(file, all_calls=True, jobs=1, **options)
    return [[path for access in call.flagged for path in access.outside_paths] for call in report.calls]


@pytest.mark.parametrize(
    ("command", "difference", "expected"),
    [
        ("cat ../x", {"cwd": f"{ROOT}/src"}, [["/home/ann/x"], []]),
        ("cat ../x", {"root": "/home/ann", "cwd": ROOT}, [["/home/ann/x"], []]),
        ("f='a ../x'; cat $f", {"shell": "zsh"}, [["/home/ann/x"], []]),
    ],
    ids=["cwd", "root", "shell"],
)
def test_the_same_command_is_judged_again_if_anything_else_differs(tmp_path, command, difference, expected):
    assert outside(tmp_path, {"command": command}, {"command": command, **difference}) == expected


def test_a_later_run_is_judged_by_its_own_settings(tmp_path):
    call = {"command": "cat /tmp/x"}
    assert (outside(tmp_path, call), outside(tmp_path, call, strict=True)) == ([[]], [["/tmp/x"]])


def test_a_repeat_in_a_later_batch_is_not_judged_again(tmp_path, monkeypatch):
    checked, check_call = [], judging.check_call
    monkeypatch.setattr(workers, "_LONGEST_BATCH", 2 * judging._SECONDS_A_CALL)
    monkeypatch.setattr(
        judging,
        "check_call",
        lambda call, *rest, **more: checked.append(call.command) or check_call(call, *rest, **more),
    )
    calls = [{"id": f"call-{number}", "command": f"cat ../{number % 2}"} for number in range(6)]
    assert outside(tmp_path, *calls) == [["/home/ann/0"], ["/home/ann/1"]] * 3
    assert checked == ["cat ../0", "cat ../1"]
