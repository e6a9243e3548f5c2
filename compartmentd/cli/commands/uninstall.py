"""`compartment uninstall`"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

from compartmentd.cli import output, setup
from compartmentd.cli.context import Context
from compartmentd.integrations import service
from compartmentd.integrations.connections import Change, survey
from compartmentd.integrations.purge import purge, require_deletable
from compartmentd.panel import autostart
from compartmentd.rpc.errors import CompartmentError, ForeignVault, InvalidInput, NoVault

CONFIRMATION = "delete"
_LEFT_ALONE = ("not found", "another vault", "another program")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--purge", action="store_true", help="also delete the vault, for good")
    parser.add_argument("--yes", action="store_true", help="with --purge: do not ask")


def run(context: Context, args: Namespace) -> int:
    setup.require_owner(context)
    if args.purge:
        require_deletable(context.vault)
        if not args.yes:
            _confirm(context.vault)
    changes = _disconnect_clients(context)
    removed, errors = _undo(
        {
            "the login service": lambda: service.uninstall(context.vault),
            "the panel's login item": autostart.disable,
            "the running daemon": lambda: _stop(context),
        }
    )
    deleted = purge(context.vault) if args.purge else []

    def show(_: object) -> None:
        setup.show_changes(changes)
        output.say(*(f"Removed {name}." for name in removed), *(f"Deleted {file}" for file in deleted))
        output.warn(*(error["message"] for error in errors))
        if os.path.exists(context.vault):
            output.say(f"The vault is still at {context.vault}; `compartment uninstall --purge` deletes it.")
        output.say("To remove the program too, uninstall the `compartmentd` package.")

    result = {"clients": [asdict(each) for each in changes], "removed": removed, "deleted": deleted, "errors": errors}
    context.report(result, show)
    return 1 if errors or any(change.error for change in changes) else 0


def _confirm(vault: str) -> None:
    if not sys.stdin.isatty():
        raise InvalidInput("there is no terminal to confirm on, so nothing was changed", "add --yes")
    output.warn(f"This deletes {vault}, with every memory and secret in it. It cannot be undone.")
    print(f"Type `{CONFIRMATION}` to go on: ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip() != CONFIRMATION:
        raise InvalidInput("not confirmed, so nothing was changed")


def _disconnect_clients(context: Context) -> list[Change]:
    """A client of another vault, or of the other `compartment` package, is not ours to disconnect."""
    ours = [found for found in survey(context.vault) if found.state not in _LEFT_ALONE]
    changes = [setup.disconnect(found.client) for found in ours]
    return [change for change in changes if change.action != "unchanged" or change.notes or change.error]


def _undo(steps: dict[str, Callable[[], object]]) -> tuple[list[str], list[dict[str, str]]]:
    """Each step says whether there was something to undo. One that fails does not stop the rest."""
    removed, errors = [], []
    for name, step in steps.items():
        try:
            if step():
                removed.append(name)
        except CompartmentError as error:
            errors.append(error.to_wire())
    return removed, errors


def _stop(context: Context) -> bool:
    with suppress(NoVault, ForeignVault):
        return context.call_if_running("stop") is not None
    return False
