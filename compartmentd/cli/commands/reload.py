"""`compartmentctl reload`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli.context import Context
from compartmentd.protocol.operations.control import Reload
from compartmentd.unlocking import startup


def configure(parser: ArgumentParser) -> None:
    pass


def run(context: Context, args: Namespace) -> None:
    reloaded = context.client.call_if_running(Reload())
    if reloaded:
        startup.rehearse(context.vault)
    context.report({"reloaded": bool(reloaded)}, "Reloaded." if reloaded else "The daemon is not running.")
