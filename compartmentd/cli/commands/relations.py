"""`compartment relations`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.protocol.operations.relations import Relations

FILTERS = ("entity", "subject", "predicate", "object", "as_of", "namespace")
COLUMNS = ("subject", "predicate", "object", "period", "namespace")
NOTES = {"quarantined": "quarantined", "source_superseded_by": "its source is superseded"}


def configure(parser: ArgumentParser) -> None:
    for name in FILTERS:
        parser.add_argument("--" + name.replace("_", "-"))
    parser.add_argument("--limit", type=int, default=100_000, metavar="N")


def run(context: Context, args: Namespace) -> None:
    context.report(context.client.relations(limit=args.limit, **{name: getattr(args, name) for name in FILTERS}), _show)


def _show(reply: Relations) -> None:
    rows = [
        [
            each.id[: output.SHORT_ID],
            *(getattr(each, name) for name in COLUMNS),
            [note for name, note in NOTES.items() if getattr(each, name)],
        ]
        for each in reply
    ]
    if rows:
        output.table(("id", *COLUMNS, ""), rows)
    output.warn(reply.warning, not rows and "No relations.", reply.truncated and f"{reply.left_out:,} more left out.")
