"""`compartment init`"""

import os
import sys
from argparse import ArgumentParser, Namespace

from compartmentd import settings
from compartmentd.cli import output, prompts
from compartmentd.cli.context import Context
from compartmentd.errors import AlreadyExists
from compartmentd.protocol.operations.control import Init
from compartmentd.system import paths
from compartmentd.unlocking import keychain, startup
from compartmentd.unlocking.keyfiles import read_keyfile
from compartmentd.unlocking.startup import choose_keyfile


def configure(parser: ArgumentParser) -> None:
    prompts.add_passphrase_flag(parser)
    parser.add_argument("--keychain", action="store_true", help="unlock from the system's keychain at each start")
    parser.add_argument("--no-app", action="store_true", help="offer no login service, client set-up or import")


def run(context: Context, args: Namespace) -> None:
    if os.path.lexists(context.vault):
        paths.refuse_incumbent(context.vault)
        raise AlreadyExists(
            f"there is already a vault at {context.vault}, and it was left as it is",
            "`compartment unlock` opens it; `--vault FILE` names another",
        )
    config = settings.load(context.vault)
    if args.keychain:
        keychain.require_available()
    keyfile = context.options.keyfile = choose_keyfile(context.vault, context.options.keyfile or None)
    output.warn("The passphrase cannot be recovered or reset. Without it, nobody can open this vault, not even you.")
    passphrase = (
        prompts.read_line()
        if args.passphrase_stdin
        else os.environ.get(prompts.VARIABLE)
        or startup.configured_passphrase(context.vault, config)
        or prompts.new_passphrase(from_stdin=False)
    )
    status = context.client.call(Init(passphrase, keyfile=read_keyfile(keyfile)))
    if args.keychain:
        _use_keychain(context, passphrase)
    until = "you lock it" if args.keychain or config.settings.passphrase else "you lock it or this machine restarts"
    context.report(status, f"Created {context.vault}. It is unlocked until {until}; then run `compartment unlock`.")
    _mention_inherited(context, config)
    if not args.no_app and not context.json:
        from compartmentd.cli.first_import import offer_import
        from compartmentd.cli.setup import offer_setup

        if at_terminal := sys.stdin.isatty() and sys.stdout.isatty():
            offer_setup(context)
        offer_import(context, ask=at_terminal)


def _use_keychain(context: Context, passphrase: str) -> None:
    try:
        keychain.remember(context.vault, passphrase, context.options.keyfile)
    except keychain.KeychainUnavailable as error:
        message = f"the vault was created, but {error.message}"
        raise keychain.KeychainUnavailable(message, "try `compartment unlock --keychain`") from None


def _mention_inherited(context: Context, config: settings.Config) -> None:
    """A settings file that was here before the vault may do more than its owner expects."""
    path = paths.settings_path(context.vault)
    if ignored := [
        name for name in settings.read_document(context.vault).get("settings", {}) if name in settings.IGNORED
    ]:
        output.warn(f"{path}: {', '.join(ignored)} mean nothing here, and are ignored.")
    if minutes := config.settings.auto_lock_minutes:
        output.warn(
            f"{path}: auto_lock_minutes is {minutes:g}, so the vault really locks after that long unused, until you "
            "unlock it. `compartment config auto_lock_minutes 0` turns that off."
        )
    if any(caller.grants != {"*": "rw"} for caller in config.callers.values()):
        output.warn(f"{path}: its `callers` block is enforced. `compartment grant` seals such rules in the vault.")
