"""`compartment service`"""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from compartmentd.cli import output, setup
from compartmentd.cli.context import Context
from compartmentd.install import service


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("install", "uninstall", "status"))


def run(context: Context, args: Namespace) -> None:
    if args.action == "status":
        context.report(asdict(service.status(context.vault)), _show)
        return
    context.client.require_owner()
    if args.action == "install":
        message = setup.install_service(context)
    elif service.uninstall(context.vault):
        message = "Removed the service. If it was running the daemon, the vault is now locked."
    else:
        message = "No service is installed for this vault."
    context.report(asdict(service.status(context.vault)), message)


def _show(status: dict[str, Any]) -> None:
    shown = {"Manager": status["manager"] or "none; clients start the daemon", "Installed": status["installed"]}
    if status["installed"]:
        shown |= {"Unit": status["unit"], "Up to date": status["current"]}
        shown |= {"Starts at login": status["enabled"], "Running": status["active"]}
    output.fields(shown)
