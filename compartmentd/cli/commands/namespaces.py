"""`compartment namespaces`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    pass


def run(context: Context, args: Namespace) -> None:
    listed = context.client.list_namespaces()
    rows = [(each.namespace, each.records) for each in listed]
    context.report(listed, lambda _: output.table(("namespace", "memories"), rows))
