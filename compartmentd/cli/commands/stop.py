"""`compartmentctl stop`"""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

from compartmentd.cli.context import Context
from compartmentd.errors import NotAnswering, NoVault
from compartmentd.protocol.operations.control import Stop
from compartmentd.system import daemons


def configure(parser: ArgumentParser) -> None:
    pass


def run(context: Context, args: Namespace) -> None:
    found, stopped = daemons.of(context.vault), None
    with suppress(NoVault, NotAnswering):
        stopped = context.client.call_if_running(Stop())
    if not stopped:
        for daemon in found:
            context.client.require_owner()
            daemon.end()
    said = "Stopped. The vault is locked." if stopped or found else "The daemon is not running."
    context.report({"running": False}, said)
