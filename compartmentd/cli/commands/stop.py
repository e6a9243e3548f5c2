"""`compartmentctl stop`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli.context import Context
from compartmentd.errors import NoVault
from compartmentd.protocol.operations.control import Stop


def configure(parser: ArgumentParser) -> None:
    pass


def run(context: Context, args: Namespace) -> None:
    try:
        stopped = context.client.call_if_running(Stop())
    except NoVault:
        stopped = None
    context.report({"running": False}, "Stopped. The vault is locked." if stopped else "The daemon is not running.")
