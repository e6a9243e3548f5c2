"""`compartment init`"""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from compartmentd import settings
from compartmentd.cli import output, prompts
from compartmentd.cli.context import Context
from compartmentd.rpc import locate
from compartmentd.rpc.errors import AlreadyExists


def configure(parser: ArgumentParser) -> None:
    prompts.add_passphrase_flag(parser)
    parser.add_argument("--no-app", action="store_true", help="offer no login service and no client set-up")


def run(context: Context, args: Namespace) -> None:
    if os.path.lexists(context.vault):
        locate.refuse_incumbent(context.vault)
        raise AlreadyExists(
            f"there is already a vault at {context.vault}, and it was left as it is",
            "`compartment unlock` opens it; `--vault FILE` names another",
        )
    config = settings.load(Path(locate.settings_path(context.vault)))
    output.warn("The passphrase cannot be recovered or reset. Without it, nobody can open this vault, not even you.")
    from_variable = None if args.passphrase_stdin else os.environ.get(prompts.VARIABLE)
    passphrase = from_variable or prompts.new_passphrase(from_stdin=args.passphrase_stdin)
    status = context.call("init", passphrase=passphrase, keyfile=context.read_keyfile())
    context.report(status, f"Created {context.vault}. It is unlocked until you lock it or this machine restarts.")
    _mention_inherited(context, config)
    if not args.no_app and not context.json and sys.stdin.isatty() and sys.stdout.isatty():
        from compartmentd.cli.setup import offer_setup

        offer_setup(context)


def _mention_inherited(context: Context, config: settings.Config) -> None:
    """A settings file that was here before the vault may do more than its owner expects."""
    path = locate.settings_path(context.vault)
    if ignored := [name for name in settings.read_document(Path(path)).get("settings", {}) if name in settings.IGNORED]:
        output.warn(f"{path}: {', '.join(ignored)} mean nothing here, and are ignored.")
    if minutes := config.settings.auto_lock_minutes:
        output.warn(
            f"{path}: auto_lock_minutes is {minutes:g}, so the vault really locks after that long unused, until you "
            "unlock it. `compartment config auto_lock_minutes 0` turns that off."
        )
    if any(caller.grants != {"*": "rw"} for caller in config.callers.values()):
        output.warn(f"{path}: its `callers` block is enforced. `compartment grant` seals such rules in the vault.")
