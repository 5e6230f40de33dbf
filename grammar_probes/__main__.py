"""Print a snippet's raw tree beside its lowered form: `python -m grammar_probes 'cd a && x > f'`."""

import argparse
import sys
from itertools import zip_longest

from grammar_probes.trees import lowered_outline, raw_outline, raw_syntax_tree, skeleton
from permgate.limits import LimitReached
from permgate.printable import printable
from permgate.syntax.reader import TooManyProblems


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m grammar_probes", description=__doc__)
    parser.add_argument("snippet", help="bash code; - reads standard input")
    snippet = parser.parse_args().snippet
    text = sys.stdin.read() if snippet == "-" else snippet
    try:
        shown = skeleton(text)
        left = ["RAW TREE", *map(printable, raw_outline(raw_syntax_tree(text)))]
    except (LimitReached, TooManyProblems, RecursionError):
        parser.error("the snippet is too large, too deep or too broken to print")
    right = ["LOWERED", *map(printable, lowered_outline(text))]
    width = min(60, max(map(len, left)))
    for raw, lowered in zip_longest(left, right, fillvalue=""):
        print(f"{raw:{width}} | {lowered}".rstrip())
    print(f"\nSKELETON  {shown}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
