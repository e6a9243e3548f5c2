"""`compartment verify`"""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from datetime import datetime

from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.errors import InvalidInput, PassphraseNeeded, VaultDamaged
from compartmentd.protocol.operations.checks import Problem, Verdict, Verify


def configure(parser: ArgumentParser) -> None:
    prompts.add_passphrase_flag(parser)
    parser.add_argument("--signature-only", action="store_true", help="check only the signature; needs no passphrase")
    parser.add_argument(
        "--trusted-key", action="append", default=[], metavar="HEX", help="fail unless one of these signed the vault"
    )


def run(context: Context, args: Namespace) -> int:
    trusted = {key.strip().lower() for key in args.trusted_key}
    if not all(re.fullmatch("[0-9a-f]{64}", key) for key in trusted):
        raise InvalidInput("--trusted-key: expected the 64 hex digits that `compartment lock --sign` printed")
    with vault_file.visiting(context):
        reply = _check(context, args, must_be_signed=bool(trusted))
    signer, fault = reply.signer, None
    if signer and trusted and signer not in trusted:
        fault = f"the vault is signed by {signer}, which is not a trusted key"
    elif not signer and (trusted or args.signature_only) and reply.ok:
        fault = "the vault is not signed, or was used since it was"
    if fault:
        reply.ok = False
        reply.problems.append(Problem(part="signature", message=fault))
    context.report(reply, lambda _: _show(reply, trusted=signer in trusted), trusted=signer in trusted)
    return 0 if reply.ok else VaultDamaged.exit_status


def _check(context: Context, args: Namespace, *, must_be_signed: bool) -> Verdict:
    if args.signature_only:
        return context.long_call("Verifying", Verify(only="signature"))
    can_ask = args.passphrase_stdin or os.environ.get(prompts.VARIABLE) or sys.stdin.isatty()
    if can_ask:
        return vault_file.with_keys(context, args, "Verifying", Verify())
    try:
        return context.long_call("Verifying", Verify())
    except PassphraseNeeded:
        reply = context.long_call("Verifying", Verify(only="signature"))
        if reply.signer or not reply.ok or must_be_signed:
            return reply
        raise


def _show(reply: Verdict, *, trusted: bool) -> None:
    vault_file.show_problems(reply.problems)
    if reply.signer:
        when = datetime.fromtimestamp(reply.signed_at or 0).isoformat(" ", "minutes")
        output.say(f"Unchanged since {reply.signer} signed it, at {when}.")
        if reply.ok and not trusted:
            output.warn("Anyone can sign a file: compare that key with the sender's, or pass it as --trusted-key.")
    if reply.records is not None:
        output.say(f"{'The vault is whole' if reply.ok else 'Authentic'}: {vault_file.inventory(reply)}.")
    elif reply.ok:
        output.warn("Only the signature was checked. With the passphrase, every record is.")
    output.warn(reply.hint)
