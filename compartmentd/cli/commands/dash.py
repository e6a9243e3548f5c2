"""`compartment dash`"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from compartmentd.cli import output
from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--port", type=int, default=0, help="on 127.0.0.1 (default: any free one)")


def run(context: Context, args: Namespace) -> None:
    from compartmentd.dashboard.entrance import Entrance, open_browser

    entrance = Entrance(args.port)
    url = entrance.invite()
    context.report({"url": url}, url)
    sys.stdout.flush()
    output.warn("This address works once. Ctrl-C stops the dashboard.")
    if not args.no_browser:
        open_browser(url)
    with suppress(KeyboardInterrupt):
        from compartmentd.dashboard.server import serve

        serve(entrance, context.options)
