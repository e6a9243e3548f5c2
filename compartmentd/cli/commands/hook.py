"""`compartment hook`. The hooks themselves are reached from `entry`, before this parser loads."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from compartmentd.cli import output, setup
from compartmentd.cli.context import Context
from compartmentd.integrations.hooks import run as hooks
from compartmentd.integrations.hooks import settings


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=("install", "uninstall", "status", *hooks.NAMES),
        help=f"{', '.join(hooks.NAMES)} are run by Claude Code, with its event on standard input",
    )


def run(context: Context, args: Namespace) -> int | None:
    if args.action in hooks.NAMES:
        return hooks.run(args.action, {"--vault": context.vault, "--caller": context.caller})
    if args.action == "status":
        found = settings.installed()
        result = {"installed": found is not None} | (asdict(found) if found else {})
        context.report(result, output.fields if found else "Not installed; run `compartment hook install`.")
        return None
    setup.require_owner(context)
    if args.action == "install":
        changed = settings.install(context)
        said = "Installed the hooks; new Claude Code sessions use them." if changed else "Already installed."
    else:
        changed = settings.uninstall()
        said = "Removed the hooks." if changed else "The hooks were not installed."
    context.report({"installed": args.action == "install", "changed": changed}, said)
    return None
