"""`compartment recent`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--limit", type=int, metavar="N", help="default: 20")
    parser.add_argument("--namespace")
    parser.add_argument("--all", action="store_true", help="with the starter facts and packs")


def run(context: Context, args: Namespace) -> None:
    reply = context.client.recent(limit=args.limit, namespace=args.namespace, include_seeded=args.all)
    context.report(reply, output.memories)
