"""`permgate projects`: list the directories that have recorded sessions."""

import argparse
import sys

from permgate.cli.output import say_json, warn
from permgate.report.finding import wants_colour
from permgate.report.projects import duplicates_text, projects_json, projects_text
from permgate.transcripts.survey import list_projects

EXAMPLES = """\
permgate projects
permgate projects --include-non-git --format json
permgate projects --duplicates"""


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--format", choices=("text", "json"), default="text")
    add("--include-non-git", action="store_true", help="keep directories that aren't in a git repository")
    add("--include-outside-home", action="store_true", help="keep directories outside your home directory")
    add("--all", action="store_true", help="list what the rules leave out too, each with its rule")
    add(
        "--duplicates", action="store_true", help="audit projects whose history is split over several folders"
    )


def run(options: argparse.Namespace) -> int:
    listing = list_projects(
        include_non_git=options.include_non_git,
        include_outside_home=options.include_outside_home,
        match_names=options.duplicates,
    )
    warn(*listing.unreadable)
    colour = wants_colour(sys.stdout)
    if options.format == "json":
        say_json(projects_json(listing, everything=options.all, duplicates=options.duplicates))
    elif options.duplicates:
        print("\n".join(duplicates_text(listing, colour=colour)))
    else:
        print("\n".join(projects_text(listing, everything=options.all, colour=colour)))
    return 0
