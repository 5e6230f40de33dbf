"""`permgate log`: show the decision log."""

import argparse
from datetime import datetime
from typing import Any

from permgate.cli.output import say, say_json, warn
from permgate.cli.policy import load_policy
from permgate.errors import PermgateError
from permgate.linting.since import earliest_time
from permgate.storage import decision_log, log_file

EXAMPLES = """\
permgate log
permgate log --since 2d --limit 10
permgate log --format json"""

_MOST_COMMAND_LINES = 5


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-n", "--limit", type=int, metavar="N", help="show only the latest N calls")
    parser.add_argument(
        "--since", metavar="WHEN", help="only from a date or an age on: today, 2026-01-31, 12h"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: argparse.Namespace) -> int:
    if options.limit is not None and options.limit < 1:
        raise PermgateError("--limit must be at least 1")
    earliest = None if options.since is None else earliest_time(options.since)
    try:
        named_file = load_policy(None).settings.log_file
    except PermgateError as error:  # the log is where one looks for why calls are stopped
        named_file = None
        warn(f"any log_file is left out, since the settings are invalid: {error}")
    records, damaged = decision_log.read(named_file)
    path = named_file or log_file()
    if damaged:
        warn(f"skipped {damaged} damaged line(s) of {path}")
    if earliest is not None:
        # A record whose time can't be read may be a recent one.
        records = [each for each in records if not (time := _time_of(each)) or time.timestamp() >= earliest]
    records = records[-options.limit :] if options.limit else records
    if options.format == "json":
        say_json({"version": 1, "calls": records})
    elif records:
        say(*[line for record in records for line in ("", *_lines(record))][1:])
    else:
        when = (
            "yet" if earliest is None else f"since {datetime.fromtimestamp(max(earliest, 0)):%Y-%m-%d %H:%M}"
        )
        say(f"No call has been flagged {when}. The log is {path}")
    return 0


def _lines(record: dict[str, Any]) -> list[str]:
    time, decision = _time_of(record), record.get("decision")
    is_audit = record.get("mode") == "audit"
    if decision == "ask" and "ran" in record and not is_audit:
        decision = "ask (ran)" if record["ran"] else "ask (not run)"
    heading = (
        f"{time:%Y-%m-%d %H:%M:%S}" if time else record.get("time"),
        f"would {decision} (audit)" if is_audit else decision,
        *map(record.get, ("client", "root")),
    )
    command = str(record.get("command") or "").strip().split("\n")
    if len(command) > _MOST_COMMAND_LINES:
        command[_MOST_COMMAND_LINES:] = ["…"]
    return [
        "  ".join(str(part) for part in heading if part),
        *(f"  {'>' if number else '$'} {line}" for number, line in enumerate(command) if line),
        *([f"  {record['tool']}"] if record.get("tool") and not record.get("command") else []),
        *(f"  {line}" for line in str(record.get("reason", "")).split("\n")),
    ]


def _time_of(record: dict[str, Any]) -> datetime | None:
    try:
        return datetime.fromisoformat(str(record.get("time"))).astimezone()
    except (ValueError, OverflowError):
        return None
