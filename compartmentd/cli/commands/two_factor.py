"""`compartment 2fa`"""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.errors import InvalidInput, StorageFailed
from compartmentd.protocol.operations.control import Unlock
from compartmentd.protocol.operations.keys import GetTwoFactor, Rekey
from compartmentd.system.files import require_free, write_file

KEYFILE_SIZE = 64


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("enable", "disable", "status"), help="`enable` makes --keyfile NEW_FILE")
    prompts.add_passphrase_flag(parser)


def run(context: Context, args: Namespace) -> None:
    if args.action == "enable":
        _enable(context, args)
    elif not context.client.call(GetTwoFactor()).enabled:
        context.report({"enabled": False}, "The passphrase alone opens this vault.")
    elif args.action == "status":
        context.report({"enabled": True}, "This vault needs its keyfile as well as its passphrase.")
    else:
        vault_file.require_unlocked(context)
        passphrase = prompts.passphrase(args)
        context.long_call("Rekeying", Rekey(passphrase, drop_keyfile=True))
        vault_file.keep_unlocking(context, passphrase, needs_keyfile=False)
        context.report({"enabled": False}, "The passphrase alone opens this vault. Earlier copies need the keyfile.")


def _enable(context: Context, args: Namespace) -> None:
    if context.options.keyfile is None:
        raise InvalidInput("name the keyfile to make: `compartment 2fa enable --keyfile NEW_FILE`")
    path, context.options.keyfile = vault_file.absolute(context.options.keyfile), None  # it unlocks nothing yet
    require_free(Path(context.vault), path, overwrite=False)
    vault_file.require_unlocked(context)
    passphrase = prompts.passphrase(args)
    context.client.call(Unlock(passphrase, once=True))  # so that a typo leaves no file behind
    content = os.urandom(KEYFILE_SIZE)
    # Whatever fails from here on, the file stays: the vault may already depend on it.
    write_file(path, content, overwrite=False)
    if path.read_bytes() != content:
        raise StorageFailed(f"{path} did not read back as it was written, so the vault does not use it", "")
    context.long_call("Rekeying", Rekey(passphrase, new_keyfile=content))
    vault_file.keep_unlocking(context, passphrase, needs_keyfile=True, new_keyfile=str(path))
    context.report({"enabled": True, "keyfile": str(path)}, f"The vault now also needs `--keyfile {path}` to unlock.")
    output.warn(
        "Keep a copy of that file apart from the vault: without it, nobody can open the vault, not even you.",
        "If a variable or a SecretRef unlocks this vault at start, name the file with `compartment config keyfile`.",
    )
