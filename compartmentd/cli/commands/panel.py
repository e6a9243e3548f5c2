"""`compartment panel`, `tray` and `menubar`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--background", action="store_true", help="show the window only if the vault is locked")


def run(context: Context, args: Namespace) -> None:
    from compartmentd.panel.start import start

    context.client.require_owner()
    if not start(context.options, background=args.background):
        output.say("The panel is already running, and now shows its window.")
