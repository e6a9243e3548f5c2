"""`compartment context`"""

from argparse import ArgumentParser, Namespace
from typing import Any

from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.errors import InvalidInput

COLUMNS = {
    "file": "file",
    "raw_chars": "raw",
    "injected_chars": "injected",
    "tokens": "~tokens",
    "status": "status",
    "limit": "limit",
}


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [QUERY] [--namespace NAME] [--max-chars N] | audit [DIR]"
    parser.add_argument("words", nargs="*", metavar="QUERY", help="put what is relevant to this first")
    parser.add_argument("--query", help="the same, for one that starts with the word `audit`")
    parser.add_argument("--namespace")
    parser.add_argument("--max-chars", type=int, metavar="N", help="the size of the whole reply (default: 4000)")


def run(context: Context, args: Namespace) -> None:
    if args.words[:1] == ["audit"]:
        from compartmentd.agents.startup_files import audit

        if len(args.words) > 2:
            raise InvalidInput("`context audit` takes one folder")
        context.client.require_owner()
        context.report(audit(args.words[1] if args.words[1:] else None), _show_audit)
        return
    query = " ".join(filter(None, (args.query, *args.words))) or None
    context.report(
        context.client.context(query=query, namespace=args.namespace, max_chars=args.max_chars), output.memories
    )


def _show_audit(report: dict[str, Any]) -> None:
    if not report["hosts"]:
        output.say(f"No host loads a file at start in {report['folder']}.")
    for host in (*report["hosts"], report["compartment"]):
        sizes = f"{host['injected_chars']:,} of {host['raw_chars']:,} characters injected"
        output.say(f"{host['host']}: {sizes}, about {host['tokens']:,} tokens")
        output.table(list(COLUMNS.values()), ([file[column] for column in COLUMNS] for file in host["files"]))
