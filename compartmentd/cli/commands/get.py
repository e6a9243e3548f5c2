"""`compartment get`"""

import time
from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.protocol.operations.memories import WholeMemory


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", help="an id, or its first six or more digits")


def run(context: Context, args: Namespace) -> None:
    context.report(context.client.get(args.id), _show)


def _show(memory: WholeMemory) -> None:
    output.say(*memory.text.split("\n"), "")
    about = {name: value for name, value in vars(memory).items() if name not in ("text", "note", "expires_at")}
    for name in ("created", "affirmed", "superseded_at"):
        about[name] = about[name] and time.strftime("%Y-%m-%d %H:%M", time.localtime(about[name]))
    output.fields(about)
