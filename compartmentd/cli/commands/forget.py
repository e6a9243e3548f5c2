"""`compartment forget`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id")
    parser.add_argument("--shred", action="store_true", help="audit it as a shred; its key is destroyed either way")


def run(context: Context, args: Namespace) -> None:
    reply = context.client.forget(args.id, shred=args.shred)
    context.report(reply, f"{'Shredded' if args.shred else 'Forgot'} {reply.id}")
