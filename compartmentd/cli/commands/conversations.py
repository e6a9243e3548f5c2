"""`compartment conversations`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.protocol.operations.conversations import Conversations, ListConversations


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", help="only those with these in their title, project or source")
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="the latest N (default: 20)")


def run(context: Context, args: Namespace) -> None:
    context.report(context.client.call(ListConversations(" ".join(args.words), limit=args.limit)), _show)


def _show(reply: Conversations) -> None:
    rows = [(c.id[: output.SHORT_ID], c.last_day, c.source, c.project, c.turns, c.title) for c in reply.results]
    if rows:
        output.table(("Id", "Day", "From", "Project", "Turns", "Title"), rows)
    else:
        output.warn("No conversations.")
    output.warn(reply.left_out and f"{reply.left_out:,} more left out.", reply.warning)
