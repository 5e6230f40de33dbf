"""Print what a `deny` pattern costs in a large tree, as a ratio: `python benchmarks/large_tree.py`.

It builds two projects in a temp directory, alike but for 120,000 files in `node_modules`. Each call is
analysed and decided in both, in turns, and the processor times are compared. No command is executed.
"""

import statistics
import tempfile
import time
from pathlib import Path

import permgate

ROUNDS = 9
ENTRIES = ("**/.env", "**/.env*")
COMMANDS = (
    "find . -name '*.pyc' -delete",
    "grep -rn foo . --include='*.js'",
    "find . -name '*.ts' | xargs wc -l",
    "find . -path ./node_modules -prune -o -type f -exec grep -l foo {} +",
    "find . -type f -not -path '*/node_modules/*' | xargs grep foo",
    "grep -rn foo . --exclude-dir=node_modules",
    "rg foo",
    "rm -rf node_modules",
)


def build(root: Path, packages: int) -> Path:
    folders = [".git", "src", *(f"node_modules/package{number}" for number in range(packages))]
    for folder in folders:
        (root / folder).mkdir(parents=True)
        for number in range(100):
            (root / folder / f"file{number}.js").touch()
    (root / ".gitignore").write_text("node_modules\n")
    return root


def measure(command: str, root: Path, settings: Path) -> tuple[float, str]:
    start = time.process_time()
    decision = permgate.Policy.load(root, config=settings).decide(permgate.analyze(command, root))
    return time.process_time() - start, decision.action


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = build(Path(folder, "small"), 1), build(Path(folder, "large"), 1_200)
        settings = Path(folder, "config.toml")
        for entry in ENTRIES:
            settings.write_text(f'deny = ["{entry}"]')
            print(settings.read_text())
            for command in COMMANDS:
                runs = [[measure(command, root, settings) for root in (small, large)] for _ in range(ROUNDS)]
                ratio = statistics.median(in_large[0] / in_small[0] for in_small, in_large in runs)
                print(f"{ratio:8.1f}x  {runs[0][1][1]:4}  {command}")


if __name__ == "__main__":
    main()
