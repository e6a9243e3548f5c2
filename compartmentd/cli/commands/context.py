"""`compartment context`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.errors import InvalidInput


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [QUERY] [--namespace NAME] [--max-chars N] | audit [DIR]"
    parser.add_argument("words", nargs="*", metavar="QUERY", help="put what is relevant to this first")
    parser.add_argument("--query", help="the same, for one that starts with the word `audit`")
    parser.add_argument("--namespace")
    parser.add_argument("--max-chars", type=int, metavar="N", help="the size of the whole reply (default: 4000)")


def run(context: Context, args: Namespace) -> None:
    if args.words[:1] == ["audit"]:
        from compartmentd.cli.context_audit import audit

        if len(args.words) > 2:
            raise InvalidInput("`context audit` takes one folder")
        audit(context, args.words[1] if args.words[1:] else None)
        return
    query = " ".join(filter(None, (args.query, *args.words))) or None
    reply = context.call("context", query=query, namespace=args.namespace, max_chars=args.max_chars)
    context.report(reply, output.memories)
