"""`compartment lock`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    pass


def run(context: Context, args: Namespace) -> None:
    reply = context.call("lock")
    context.report(reply, "Locked.")
    if reply.get("keychain_item_remains"):
        output.warn("The keychain's item could not be deleted. It is no longer used; lock again to delete it.")
