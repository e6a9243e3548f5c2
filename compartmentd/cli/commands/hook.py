"""`compartment hook`. The hooks themselves are reached from `entry`, before this parser loads."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from compartmentd.agents.hooks import entries
from compartmentd.agents.hooks.run import NAMES
from compartmentd.cli import output
from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=("install", "uninstall", "status", *NAMES),
        help=f"{', '.join(NAMES)} are run by Claude Code, with its event on standard input",
    )


def run(context: Context, args: Namespace) -> None:
    if args.action == "status":
        found = entries.installed()
        result = {"installed": found is not None} | (asdict(found) if found else {})
        context.report(result, output.fields if found else "Not installed; run `compartment hook install`.")
        return
    context.client.require_owner()
    if args.action == "install":
        changed = entries.install(context.options)
        said = "Installed the hooks; new Claude Code sessions use them." if changed else "Already installed."
    else:
        changed = entries.uninstall()
        said = "Removed the hooks." if changed else "The hooks were not installed."
    context.report({"installed": args.action == "install", "changed": changed}, said)
