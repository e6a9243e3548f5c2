"""`compartment unlock`"""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from compartmentd import settings
from compartmentd.agents.hooks.capture import catch_up
from compartmentd.agents.hooks.mending import mend_old_entries
from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.client.notices import MEND_MODEL, credentials_moved
from compartmentd.errors import BadSettings, CompartmentError, KeyfileNeeded, WrongPassphrase
from compartmentd.protocol.operations.control import LockStatus, Unlock
from compartmentd.system import paths
from compartmentd.unlocking import keychain, startup
from compartmentd.unlocking.keyfiles import read_keyfile
from compartmentd.unlocking.providers import Unresolved
from compartmentd.unlocking.startup import choose_keyfile


def configure(parser: ArgumentParser) -> None:
    prompts.add_passphrase_flag(parser)
    ways = parser.add_mutually_exclusive_group()
    ways.add_argument("--keychain", action="store_true", help="also unlock from the system's keychain at each start")
    ways.add_argument("--once", action="store_true", help="only check the passphrase")


def run(context: Context, args: Namespace) -> None:
    paths.require_vault(context.vault)
    if args.keychain:
        keychain.require_available()
    config = settings.Config()
    with suppress(BadSettings):  # a running daemon keeps its last good settings, and a starting one names the fault
        config = settings.load(context.vault)
    keyfile_path = choose_keyfile(context.vault, context.options.keyfile or None)
    keyfile = read_keyfile(keyfile_path)

    def unlock_with(passphrase: str) -> LockStatus:
        reply = context.client.call(Unlock(passphrase, keyfile=keyfile, once=args.once))
        if args.keychain:
            keychain.remember(context.vault, passphrase, keyfile_path)
        return reply

    reply = None
    if not (args.passphrase_stdin or args.once or os.environ.get(prompts.VARIABLE)):
        try:
            if configured := startup.configured_passphrase(context.vault, config):
                reply = unlock_with(configured)
        except (Unresolved, WrongPassphrase) as error:
            if isinstance(error, KeyfileNeeded) or not sys.stdin.isatty():
                raise
            output.warn(f"The configured passphrase did not unlock the vault: {error.message}")
    reply = reply or unlock_with(prompts.passphrase(args))
    kept = " The keychain holds the passphrase until you lock the vault." if args.keychain else ""
    said = "The passphrase is right." if args.once else "Unlocked." + kept
    context.report(reply, said, **vault_file.name_unmerged(context))
    output.warn(reply.warning, reply.hint, reply.model_problem and f"Note: {reply.model_problem}; {MEND_MODEL}.")
    output.warn(*credentials_moved(reply.credentials_moved))
    if not args.once:
        mend_old_entries()
        with suppress(CompartmentError):  # the vault is open all the same, and the next hook tries again
            catch_up(context.vault)
