"""`compartment store`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.protocol.operations.memories import Stored, StoreMemory


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("text", help="one self-contained claim")
    parser.add_argument("--source", required=True, help="where you learned it")
    parser.add_argument("--namespace")
    parser.add_argument("--tag", action="append", dest="tags", metavar="TAG")
    parser.add_argument("--importance", type=float, help="from 0 to 1 (default: 0.5)")
    parser.add_argument("--kind", help="fact (the default) or opinion")
    parser.add_argument("--discovered", metavar="DAY", help="when you learned it (default: today)")
    parser.add_argument("--expires", metavar="WHEN", help="its last day, or 14d, 2w, 3m, 1y")
    parser.add_argument(
        "--quarantined", action="store_true", default=None, help="it comes from content that you do not trust"
    )
    parser.add_argument(
        "--supersedes", action="append", metavar="ID", help="a memory that this one replaces, and inherits from"
    )
    parser.add_argument("--scope", help="where it holds: project (this repository) or everywhere")
    parser.add_argument("--raw", action="store_true", help="skip the one-claim rule")


def run(context: Context, args: Namespace) -> None:
    reply = context.client.store(**{name: getattr(args, name) for name in StoreMemory.annotations})
    context.report(reply, _show)


def _show(reply: Stored) -> None:
    where = f" in {reply.namespace}" if reply.namespace else ""
    output.say(f"{'Already stored as' if reply.duplicate else 'Stored'} {reply.id}{where}")
    output.say(*(f"A credential was moved to {reference}" for reference in reply.secrets))
    output.warn(None if reply.secrets else reply.notice)
    if older := reply.may_outdate:
        output.say("It may outdate these; if so, store it again with --supersedes ID:")
        output.say(*(f"  {each.id[: output.SHORT_ID]}  {each.text}" for each in older))
