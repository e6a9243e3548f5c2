"""`compartment restore`"""

import os
from argparse import ArgumentParser, Namespace

from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.errors import WrongPassphrase


def configure(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("file", nargs="?", metavar="FILE", help="a backup, or a recovered vault")
    what.add_argument("--accept", action="store_true", help="keep the older or diverged copy that is already in place")
    prompts.add_passphrase_flag(parser)


def run(context: Context, args: Namespace) -> None:
    if args.accept:
        reply = vault_file.with_keys(context, args, "Verifying", "accept")
        said = "Accepted: the vault can be written to again." if reply["accepted"] else "There was nothing to accept."
        context.report(reply, said + (" It is locked." if reply["locked"] else ""))
        return
    backup = vault_file.named_copy(args.file)
    keyfile, passphrase = vault_file.keyfile(context), prompts.passphrase(args, "The backup's passphrase: ")
    reply = vault_file.long_call(
        context, "Restoring", "restore", path=bytes(backup), passphrase=passphrase, keyfile=keyfile
    )
    vault_file.keep_unlocking(context, passphrase, needs_keyfile=reply["keyfile"], new_keyfile=context.keyfile)
    locked = True
    if reply.pop("was_unlocked"):
        try:
            locked = context.call("unlock", passphrase=passphrase, keyfile=keyfile)["locked"]
        except WrongPassphrase as error:  # it was checked with the keyfile that the daemon held until now
            output.warn(f"Unlock it yourself: {error.message}.")
    kept = reply["kept"] and os.fsdecode(reply["kept"])
    state = "It is locked: run `compartment unlock`." if locked else "It is unlocked."
    context.report(reply | {"kept": kept, "locked": locked}, f"Restored: {vault_file.inventory(reply)}. {state}")
    if kept:
        output.warn(
            f"The vault that it replaced is now {kept}.",
            "`compartment merge` can bring back what only that file has. No shred reaches it: delete it when done.",
        )
