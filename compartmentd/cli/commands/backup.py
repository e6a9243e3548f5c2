"""`compartment backup`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.protocol.operations.backups import Backup


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", help="the copy; it opens as the vault does now")
    parser.add_argument("--force", action="store_true", help="replace OUT, once the new copy is checked")
    prompts.add_passphrase_flag(parser)


def run(context: Context, args: Namespace) -> None:
    out = vault_file.absolute(args.out)
    with vault_file.offering_force():
        reply = vault_file.with_keys(context, args, "Copying", Backup(bytes(out), overwrite=args.force))
    checked = f" It was read back whole: {vault_file.inventory(reply)}." if reply.authenticated else ""
    context.report(reply, f"Wrote {out}.{checked}", path=str(out), **vault_file.name_unmerged(context))
    if not checked:
        output.warn("The vault is locked, so only the copy's pages were checked, and not what is sealed in them.")
