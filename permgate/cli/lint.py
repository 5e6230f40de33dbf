"""`permgate lint`: find escapes in recorded sessions."""

import argparse
import gc
import sys
from collections.abc import Iterable

from permgate.cli.output import say_error, warn
from permgate.errors import PermgateError
from permgate.linting import Report, lint
from permgate.linting.masking import masked
from permgate.linting.workers import core_count
from permgate.report.exit_status import LEVELS, fails
from permgate.report.finding import wants_colour
from permgate.report.lint_json import lint_json
from permgate.report.lint_text import lint_text
from permgate.report.progress import progress_bar
from permgate.report.wording import skip_message
from permgate.transcripts import HISTORY_NAMES

EXAMPLES = """\
permgate lint
permgate lint --everywhere --since 30d --suggest
permgate lint --format html runs/ > report.html
permgate lint runs/ --config ci.toml --baseline accepted.json --fail-on error,skipped
echo '{"command": "cat ../x", "root": "/srv/app"}' | permgate lint -"""


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files, folders or - (default: this project's sessions)")
    add("--everywhere", action="store_true", help="lint the sessions of every project")
    add(
        "--since",
        metavar="WHEN",
        help="only calls from a day (today, 2026-01-31) or within an age (12h, 7d, 3mo)",
    )
    add("--client", choices=HISTORY_NAMES, help="only this client's sessions")
    add("--root", metavar="DIR", help="with PATH, the root to judge by; without, the project to lint")
    add("--format", choices=("text", "json", "sarif", "html"), default="text")
    add("--all", action="store_true", help="list the calls that pass, too")
    add("--strict", action="store_true", help="drop every allowance")
    add("--suggest", action="store_true", help="propose allowances that would remove most prompts")
    add("--summary", action="store_true", help="print only the totals, as text or JSON")
    add("--show-secrets", action="store_true", help="don't mask tokens and passwords")
    add("--config", metavar="FILE", help="the settings to judge by, in place of yours")
    add("--baseline", metavar="FILE", help="accepted findings, which aren't flagged")
    add("--update-baseline", action="store_true", help="accept this run's findings, and write them to FILE")
    add(
        "--fail-on",
        metavar="LEVEL",
        action="extend",
        type=_levels,
        help="what exits with 1: warning (any flag; the default), error, a severity or worse, or never; "
        "add ',skipped' for input that wasn't read",
    )
    add("--jobs", type=int, metavar="N", help="how many processes to use (default: one for each core)")


def _levels(text: str) -> list[str]:
    levels = [level.strip() for level in text.lower().split(",")]
    if wrong := [level for level in levels if level not in LEVELS]:
        raise argparse.ArgumentTypeError(f"invalid level {wrong[0]!r}; choose from {', '.join(LEVELS)}")
    return levels


def run(options: argparse.Namespace) -> int:
    if options.summary and options.format not in ("text", "json"):
        raise PermgateError(f"--summary is for text and JSON, not {options.format}")
    thresholds = gc.get_threshold()
    gc.set_threshold(20_000)  # Nearly all that a run makes lives to its end, so collecting finds little.
    try:
        report = _lint(options)
    finally:
        gc.set_threshold(*thresholds)
    warn(*report.warnings, *map(skip_message, report.skipped))
    if report.error:
        say_error(report.error)
    sys.stdout.writelines(f"{line}\n" for line in _rendered(report, options))
    if options.update_baseline and not report.error:
        say_error(f"wrote {options.baseline}")
    return 2 if report.error else int(fails(report, options.fail_on or ()))


def _lint(options: argparse.Namespace) -> Report:
    with progress_bar() as progress:
        return lint(
            options.paths or None,
            everywhere=options.everywhere,
            since=options.since,
            client=options.client,
            root=options.root,
            strict=options.strict,
            all_calls=options.all,
            suggest=options.suggest,
            jobs=core_count() if options.jobs is None else options.jobs,
            progress=progress,
            config=options.config,
            baseline=options.baseline,
            update_baseline=options.update_baseline,
        )


def _rendered(report: Report, options: argparse.Namespace) -> Iterable[str]:
    if options.format == "json":
        return lint_json(report, totals_only=options.summary)
    shows_paths = options.suggest or not options.summary
    if shows_paths and not options.show_secrets:
        report = masked(report)
    if options.format == "sarif":
        from permgate.report.lint_sarif import left_out, lint_sarif

        warn(*left_out(report))
        return [lint_sarif(report)]
    if options.format == "html":
        from permgate.report.lint_html import lint_html

        return [lint_html(report)]
    lines = lint_text(
        report, colour=wants_colour(sys.stdout), totals_only=options.summary, unfold=options.all
    )
    return () if report.error else lines
