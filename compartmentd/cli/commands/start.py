"""`compartmentctl start`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli.commands.status import show
from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    pass


def run(context: Context, args: Namespace) -> None:
    context.report(context.call("status"), show)
