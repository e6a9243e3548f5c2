"""`compartmentctl reload`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    pass


def run(context: Context, args: Namespace) -> None:
    reloaded = context.call_if_running("reload")
    context.report({"reloaded": bool(reloaded)}, "Reloaded." if reloaded else "The daemon is not running.")
