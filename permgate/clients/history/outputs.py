"""Learn from what a call printed."""

import re

_MOST_SEARCHED = 1 << 16
_PLAIN_ROW = (
    r"/[^\n]*? +(?:[0-9a-f]{7,64} (?:\[[^\s\]]+\]|\(detached HEAD\))|\(bare\))(?: locked)?(?: prunable)?\r?$"
)
_PORCELAIN_ROW = (
    r"worktree /[^\n]*\n(?:HEAD [0-9a-f]{40,64}|bare)$(?:\n(?:branch|detached|locked|prunable).*)*\n?"
)
_LISTING = re.compile(rf"(?:^(?:{_PLAIN_ROW}|{_PORCELAIN_ROW})\n?)+", re.MULTILINE)
_WORK_TREE = re.compile(r"^worktree (/.*)|^(/.*?) +(?:[0-9a-f]{7,64} [\[(]|\(bare\))", re.MULTILINE)
# Each word must stand alone, so that a path such as `/srv/blocked/a` doesn't match.
_BLOCK = re.compile(
    r"^permgate: |(?<![^\s\[])(?<!permission )(?<!access )(?<!connection )"
    r"(?:blocked|den(?:y|ied)|declined|refused|rejected|forbidden|not allowed)(?=[\s:;,!\]]|\.?$|\. )"
    r"|denied by ",
    re.IGNORECASE,
)


def sounds_blocked(error: str) -> bool:
    """Say whether an error is a hook's refusal, where the client records only the hook's own words.

    The system's errors, such as "Permission denied", come from a call that ran.
    """
    return _BLOCK.search(error[:400].partition("\n")[0]) is not None


def work_trees_in(output: str) -> list[list[str]]:
    """Give the work trees in each listing that `git worktree list` printed, plain or porcelain."""
    output = output[:_MOST_SEARCHED]
    if "\n/" not in output and "\nworktree /" not in output:
        return []
    # A long line is no row, and would make the search slow.
    rows = "\n".join(row if len(row) < 400 else "" for row in output.split("\n"))
    return [
        [one or other for one, other in _WORK_TREE.findall(listing)] for listing in _LISTING.findall(rows)
    ]


def exit_code_in(output: str, notice: re.Pattern[str]) -> int | None:
    """Give the exit code from a notice that the client put after, or else before, the command's output."""
    codes = notice.findall(output[-400:]) or notice.findall(output[:200])[:1]
    return int(codes[-1]) if codes else None
