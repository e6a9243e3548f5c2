"""`compartment lock`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    pass


def run(context: Context, args: Namespace) -> None:
    context.report(context.call("lock"), "Locked.")
