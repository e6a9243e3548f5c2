"""`compartment context`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--query", help="put what is relevant to this first")
    parser.add_argument("--namespace")
    parser.add_argument("--max-chars", type=int, metavar="N", help="the size of the whole reply (default: 4000)")


def run(context: Context, args: Namespace) -> None:
    reply = context.call("context", query=args.query, namespace=args.namespace, max_chars=args.max_chars)
    context.report(reply, output.memories)
