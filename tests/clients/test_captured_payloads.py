"""Replay what the real clients sent to a hook, in a copy of the tree that they ran in."""

import io
import json
import sys
from pathlib import Path

import pytest

from permgate.cli import main

PAYLOADS = Path(__file__).with_name("payloads")
TEXT, NEW, NOTEBOOK = "outside/a.txt", "outside/new.txt", "outside/n.ipynb"


def at(path, *lines):
    return {line: [path] for line in lines}


# For each recording, the flagged lines with their outside paths. An unknown has none.
FLAGGED = {
    "claude-cwd": {
        10: [],
        12: ["outside"],
        14: ["outside"],
        16: ["extra"],
        17: ["extra"],
        18: ["extra", "extra2"],
        **{line: ["extra2"] for line in (19, 20, 21, 23, 24)},
        22: ["extra2", "extra2/deep"],
        31: ["~/nofile"],
        32: ["outside/nofile"],
    },
    "claude-subagent-resume": {},
    "claude-worktree": {},
    "codex-0.153.3": {},
    "codex-cwd": {5: ["outside"], 9: ["outside"]},
    "codex-direct-tools": {},
    "codex-subagent-resume": {},
    "gemini-cwd": {6: ["extra"], 7: ["outside"]},
    "gemini-include-dirs": {1: ["extra"]},
    "gemini-subagent-resume": {},
    "claude-file-tools": at(TEXT, 4, 6, 8)
    | at(NEW, 7)
    | at(NOTEBOOK, 9, 10, 19)
    | at("outside", 12, 13, 14, 15),
    "claude-lsp-monitor": at(TEXT, 3),
    "codex-file-tools": at(NEW, 2)
    | {4: ["outside/vialink.txt"], 6: ["outside/moved.txt"], 11: ["outside/p.png"]},
    "copilot-apply-patch": at(NEW, 1),
    "copilot-claude-route": {},
    "copilot-file-tools": at(TEXT, 6, 8, 10, 14) | at(NEW, 12) | at("outside", 11, 15, 17),
    "gemini-file-tools": at("proj/.gemini/settings.json", 7),
    "opencode-apply-patch": at("proj/outside/new.txt", 1),
    "opencode-tools": at(TEXT, 7, 12, 14)
    | at("outside/redir.txt", 8)
    | at(NEW, 13)
    | at("outside", 15, 16, 18),
    "qwen-tools": at(TEXT, 5, 8) | at(NOTEBOOK, 6, 12) | at(NEW, 7) | at("outside", 9, 10, 11),
}


def build(top, link):
    for folder in ("proj/sub/deep", "proj/real/inner", "proj/a b", "outside", "extra", "extra2/deep"):
        (top / folder).mkdir(parents=True)
    (top / "proj/link").symlink_to(link)
    (top / "proj/linkout").symlink_to("../outside")
    return top / "proj"


@pytest.mark.parametrize("recording", sorted(file.stem for file in PAYLOADS.iterdir()))
def test_exactly_the_calls_that_leave_the_root_are_flagged(user, recording, monkeypatch, capsys):
    client = recording.partition("-")[0]
    lines = (PAYLOADS / f"{recording}.jsonl").read_text().replace("/home/dev", str(user.home)).splitlines()
    first = json.loads(lines[0])
    top = Path((first.get("cwd") or first["directory"]).partition("/proj")[0])
    root = build(top, link="../outside" if top == user.home else "real/inner")
    root = Path(first.get("directory", root))  # opencode was once started in a subdirectory
    monkeypatch.chdir(root)
    if client in ("claude", "gemini", "qwen"):
        monkeypatch.setenv(f"{client.upper()}_PROJECT_DIR", str(root))

    flagged = {}
    for number, line in enumerate(lines, 1):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(line.encode())))
        assert main(["hook", client]) == 0
        if capsys.readouterr().out:
            record = user.logged()[-1]
            assert (record["client"], record["root"]) == (client, str(root))
            flagged[number] = [
                path.removeprefix(f"{top}/").replace(str(user.home), "~") for path in record["paths"]
            ]
    assert flagged == FLAGGED[recording]
