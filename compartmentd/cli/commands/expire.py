"""`compartment expire`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.protocol.operations.memories import Expire, ListExpiring


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--list", action="store_true", help="list the memories that have an expiry, and remove none")


def run(context: Context, args: Namespace) -> None:
    if args.list:
        context.report(
            context.client.call(ListExpiring()), lambda reply: output.memories(reply, "No memory has an expiry.")
        )
    else:
        reply = context.client.call(Expire())
        context.report(reply, f"Removed {reply.removed:,} expired.")
