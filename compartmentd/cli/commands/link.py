"""`compartment link`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context

FIELDS = ("subject", "predicate", "object", "namespace", "src_id", "valid_from", "valid_to")


def configure(parser: ArgumentParser) -> None:
    for name in FIELDS[:3]:
        parser.add_argument(name)
    parser.add_argument("--namespace")
    parser.add_argument("--src", dest="src_id", metavar="ID", help="the memory that it comes from")
    parser.add_argument("--from", dest="valid_from", metavar="WHEN")
    parser.add_argument("--to", dest="valid_to", metavar="WHEN", help="inclusive; on an open relation, this ends it")


def run(context: Context, args: Namespace) -> None:
    reply = context.call("link", **{name: getattr(args, name) for name in FIELDS})
    outcome = "Updated" if reply.get("updated") else "Already linked as" if reply["duplicate"] else "Linked"
    about = ", ".join(reply[name] for name in ("period", "namespace") if name in reply)
    context.report(reply, f"{outcome} {reply['id']}" + (f" ({about})" if about else ""))
    output.warn(reply.get("notice"))
    output.warn(*(f"A credential was moved to {reference}" for reference in reply.get("secrets", ())))
