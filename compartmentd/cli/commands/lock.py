"""`compartment lock`"""

import time
from argparse import ArgumentParser, Namespace
from typing import Any

from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.client import signing
from compartmentd.errors import CompartmentError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--sign", action="store_true", help="sign the file, so that a copy can be checked by anyone")
    signing.add_flag(parser)


def run(context: Context, args: Namespace) -> None:
    reply = context.call("lock")
    if reply.get("keychain_item_remains"):
        output.warn("The keychain's item could not be deleted. It is no longer used; lock again to delete it.")
    if args.sign or args.identity:
        try:
            reply |= _sign(context, signing.signing_key(args.identity))
        except CompartmentError as error:
            error.message = f"the vault is locked, but not signed: {error.message}"
            raise
    context.report(reply, f"Locked, and signed by {reply['signer']}." if "signer" in reply else "Locked.")


def _sign(context: Context, seed: bytes) -> Any:
    """Here, so that the signing key never enters the daemon."""
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    from compartmentd.cli.vault_file import long_call

    key, now = Ed25519PrivateKey.from_private_bytes(seed), int(time.time())
    signature = key.sign(long_call(context, "Reading", "message_to_sign", time=now)["message"])
    return long_call(context, "Signing", "sign", time=now, key=key.public_key().public_bytes_raw(), signature=signature)
