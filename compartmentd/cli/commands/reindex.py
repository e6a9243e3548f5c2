"""`compartment reindex`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import vault_file
from compartmentd.cli.context import Context
from compartmentd.protocol.operations.search import BUNDLED_MODEL, Reindex


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--re-embed", action="store_true", help="make all search data again, and not only the unfit")
    parser.add_argument(
        "--model", metavar="DIR", help=f"change to a converted model's folder, or back to `{BUNDLED_MODEL}`"
    )


def run(context: Context, args: Namespace) -> None:
    model = args.model and (
        BUNDLED_MODEL.encode() if args.model == BUNDLED_MODEL else bytes(vault_file.absolute(args.model))
    )
    reply = context.long_call("Reindexing", Reindex(re_embed=args.re_embed, model=model))
    context.report(reply, f"Rebuilt the indexes, and embedded {reply.embedded:,} records with {reply.model}.")
