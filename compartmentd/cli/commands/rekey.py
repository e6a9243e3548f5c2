"""`compartment rekey`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.protocol.operations.keys import Rekey

FLAG = "--new-passphrase-stdin"


def configure(parser: ArgumentParser) -> None:
    prompts.add_passphrase_flag(parser)
    parser.add_argument(FLAG, action="store_true", help="read the new one from standard input, after the current one")


def run(context: Context, args: Namespace) -> None:
    vault_file.require_unlocked(context)
    current = prompts.passphrase(args, "Current passphrase: ")
    new = prompts.new_passphrase(from_stdin=args.new_passphrase_stdin, flag=FLAG)
    reply = context.long_call("Rekeying", Rekey(current, new_passphrase=new))
    vault_file.keep_unlocking(context, new, needs_keyfile=reply.keyfile)
    context.report(reply, "The passphrase and every key are new.")
    output.warn(
        "Earlier copies and backups still open with the old passphrase.",
        "If a variable or a SecretRef unlocks this vault, give it the new one.",
    )
