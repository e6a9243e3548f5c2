"""`compartment uninstall`"""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import asdict

from compartmentd.agents.secrets.migration import Migration
from compartmentd.cli import output, setup
from compartmentd.cli.context import Context
from compartmentd.errors import ForeignVault, InvalidInput, NoVault
from compartmentd.install.uninstall import purge, require_deletable, undo_setup
from compartmentd.protocol.operations.control import Stop

CONFIRMATION = "delete"
UNDO_MIGRATION = "run `compartment secrets migrate --undo` before you remove the vault or the program"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--purge", action="store_true", help="also delete the vault, for good")
    parser.add_argument("--yes", action="store_true", help="with --purge: do not ask")


def run(context: Context, args: Namespace) -> int:
    context.client.require_owner()
    migrated = [str(path) for path in Migration(context.client).undoable() if path.exists()]
    needed_by = f"this vault holds the credentials of {', '.join(migrated)}"
    if args.purge:
        require_deletable(context.vault)
        if migrated:
            raise InvalidInput(f"{needed_by}, so nothing was changed", UNDO_MIGRATION)
        if not args.yes:
            _confirm(context.vault)
    changes, removed, errors = undo_setup(context.vault)
    with suppress(NoVault, ForeignVault):
        context.client.call_if_running(Stop())
    # What could not be undone would be left pointing at nothing, and a second try needs the vault's state.
    deleted = purge(context.vault) if args.purge and not errors else []

    def show(_: object) -> None:
        setup.show_changes(changes)
        output.say(*(f"Removed {name}." for name in removed), *(f"Deleted {file}" for file in deleted))
        output.warn(*(error["message"] for error in errors))
        if os.path.exists(context.vault):
            output.say(f"The vault is still at {context.vault}, locked; `compartment uninstall --purge` deletes it.")
        if migrated:
            output.warn(f"{needed_by}: {UNDO_MIGRATION}.")
        output.say("To remove the program too, uninstall the `compartmentd` package.")

    result = {"clients": [asdict(each) for each in changes], "removed": removed, "deleted": deleted, "errors": errors}
    context.report(result | {"still_needed_by": migrated}, show)
    return 1 if errors or any(change.error for change in changes) else 0


def _confirm(vault: str) -> None:
    if not sys.stdin.isatty():
        raise InvalidInput("there is no terminal to confirm on, so nothing was changed", "add --yes")
    if os.path.exists(vault):
        output.warn(f"This deletes {vault}, with every memory and secret in it. It cannot be undone.")
    else:
        output.warn(f"There is no vault at {vault}. This deletes whatever is left of it. It cannot be undone.")
    print(f"Type `{CONFIRMATION}` to go on: ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip() != CONFIRMATION:
        raise InvalidInput("not confirmed, so nothing was changed")
