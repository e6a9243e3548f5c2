"""`compartment forget`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import vault_file
from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id")
    parser.add_argument("--shred", action="store_true", help="audit it as a shred; its key is destroyed either way")
    parser.add_argument("--keep-history", action="store_true", help="leave its earlier versions")


def run(context: Context, args: Namespace) -> None:
    reply = context.client.forget(args.id, shred=args.shred, keep_history=args.keep_history)
    count = reply.earlier_versions
    earlier = f" and {count:,} earlier version{'s' * (count > 1)}" if count else ""
    if reply.turns:
        earlier = f", a conversation of {reply.turns:,} turn{'s' * (reply.turns > 1)}"
    context.report(reply, f"{'Shredded' if args.shred else 'Forgot'} {reply.id}{earlier}")
    if args.shred:
        vault_file.name_copies_after_shred(context)
