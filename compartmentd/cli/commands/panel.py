"""`compartment panel`, `tray` and `menubar`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--background", action="store_true", help="show the window only if the vault is locked")


def run(context: Context, args: Namespace) -> None:
    from compartmentd.panel.start import start

    start(context, background=args.background)
