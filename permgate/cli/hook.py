"""`permgate hook`: answer one event of a client."""

import argparse

from permgate.clients.table import CLIENT_NAMES
from permgate.hook.answer import answer

EXAMPLES = """\
permgate install claude    # registers the hook
permgate hook claude < payload.json"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("client", choices=CLIENT_NAMES, help="the client that sends the event")


def run(options: argparse.Namespace) -> int:
    return answer(options.client)
