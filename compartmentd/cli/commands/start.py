"""`compartmentctl start`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli.commands.status import show
from compartmentd.cli.context import Context
from compartmentd.protocol.operations.control import GetStatus


def configure(parser: ArgumentParser) -> None:
    pass


def run(context: Context, args: Namespace) -> None:
    context.report(context.client.call(GetStatus()), show)
