"""`compartment lock`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output, prompts
from compartmentd.cli.context import Context
from compartmentd.errors import CompartmentError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--sign", action="store_true", help="sign the file, so that a copy can be checked by anyone")
    prompts.add_identity_flag(parser)


def run(context: Context, args: Namespace) -> None:
    reply = context.client.lock()
    if reply.keychain_item_remains:
        output.warn("The keychain's item could not be deleted. It is no longer used; lock again to delete it.")
    if not (args.sign or args.identity):
        context.report(reply, "Locked.")
        return
    from compartmentd.client import signing

    try:
        seed = signing.signing_key(args.identity, output.warn)
        with output.progress("Signing") as advance:
            signed = signing.sign_vault(context.client, seed, advance)
    except CompartmentError as error:
        error.message = f"the vault is locked, but not signed: {error.message}"
        raise
    context.report(reply, f"Locked, and signed by {signed.signer}.", **vars(signed))
