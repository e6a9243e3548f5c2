"""`compartment unlink`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id")


def run(context: Context, args: Namespace) -> None:
    reply = context.client.unlink(args.id)
    context.report(reply, f"Unlinked {reply.id}")
