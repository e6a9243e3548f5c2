"""`compartment uninstall`"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

from compartmentd.agents import hermes
from compartmentd.agents.connecting import agents_to_disconnect
from compartmentd.agents.hooks import entries
from compartmentd.agents.secrets.migration import Migration
from compartmentd.cli import output, setup
from compartmentd.cli.context import Context
from compartmentd.errors import CompartmentError, ForeignVault, InvalidInput, NoVault
from compartmentd.install import login_item, service
from compartmentd.install.uninstall import purge, require_deletable
from compartmentd.unlocking import keychain

CONFIRMATION = "delete"
UNDO_MIGRATION = "run `compartment secrets migrate --undo` before you remove the vault or the program"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--purge", action="store_true", help="also delete the vault, for good")
    parser.add_argument("--yes", action="store_true", help="with --purge: do not ask")


def run(context: Context, args: Namespace) -> int:
    setup.require_owner(context)
    migrated = [str(path) for path in Migration(context.client).undoable() if path.exists()]
    needed_by = f"this vault holds the credentials of {', '.join(migrated)}"
    if args.purge:
        require_deletable(context.vault)
        if migrated:
            raise InvalidInput(f"{needed_by}, so nothing was changed", UNDO_MIGRATION)
        if not args.yes:
            _confirm(context.vault)
    ours = agents_to_disconnect(context.vault)
    changes = [setup.disconnect(client, companions=False) for client in ours]
    changes = [change for change in changes if change.action != "unchanged"]
    removed, errors = _undo(
        {
            "Claude Code's hooks": lambda: _remove_hooks(context.vault),
            "Hermes's memory provider": lambda: hermes.HERMES in ours and hermes.uninstall(),
            "the login service": lambda: service.uninstall(context.vault),
            "the panel's login item": login_item.disable,
            "the keychain item": lambda: _forget_passphrase(context.vault),
        }
    )
    with suppress(NoVault, ForeignVault):
        context.call_if_running("stop")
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


def _remove_hooks(vault: str) -> bool:
    found = entries.installed()
    return found is not None and found.vault == vault and entries.uninstall()


def _forget_passphrase(vault: str) -> bool:
    held = keychain.holds(vault)
    keychain.forget(vault)
    return held
