"""`compartment link`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    for name in ("subject", "predicate", "object"):
        parser.add_argument(name)
    parser.add_argument("--namespace")
    parser.add_argument("--src", dest="src_id", metavar="ID", help="the memory that it comes from")
    parser.add_argument("--from", dest="valid_from", metavar="WHEN")
    parser.add_argument("--to", dest="valid_to", metavar="WHEN", help="inclusive; on an open relation, this ends it")


def run(context: Context, args: Namespace) -> None:
    reply = context.client.link(
        args.subject,
        args.predicate,
        args.object,
        namespace=args.namespace,
        src_id=args.src_id,
        valid_from=args.valid_from,
        valid_to=args.valid_to,
    )
    outcome = "Updated" if reply.updated else "Already linked as" if reply.duplicate else "Linked"
    about = ", ".join(filter(None, (reply.period, reply.namespace)))
    context.report(reply, f"{outcome} {reply.id}" + (f" ({about})" if about else ""))
    output.warn(reply.notice, *(f"A credential was moved to {reference}" for reference in reply.secrets))
