"""`compartment export`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.protocol.operations.exports import Export
from compartmentd.transfer import exporting

FLAG = "--new-passphrase-stdin"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", help="a file that `compartment import` reads; with --markdown, a folder")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--plaintext", action="store_true", help="JSON Lines, unencrypted and without secrets")
    form.add_argument("--markdown", action="store_true", help="Markdown files, unencrypted and without secrets")
    form.add_argument("--new-passphrase", action="store_true", help="seal it with a passphrase of its own")
    form.add_argument(FLAG, action="store_true", help="read that from standard input, after the vault's")
    parser.add_argument("--force", action="store_true", help="replace OUT")
    prompts.add_passphrase_flag(parser)


def run(context: Context, args: Namespace) -> None:
    out = vault_file.absolute(args.out)
    if not args.markdown:
        with vault_file.offering_force():
            exporting.require_replaceable(context.vault, out, overwrite=args.force)
    vault_file.require_unlocked(context)
    export, files = Export(prompts.passphrase(args)), dict[str, int]()
    if args.new_passphrase or args.new_passphrase_stdin:
        export.sealed_with = prompts.new_passphrase(from_stdin=args.new_passphrase_stdin, flag=FLAG)
    elif not (args.markdown or args.plaintext):
        export.sealed_with = export.passphrase
    with output.progress("Exporting") as advance:
        if args.markdown:
            reply, files = exporting.export_markdown(context.client, export, out, advance)
        else:
            reply = exporting.export_file(context.client, export, out, advance, overwrite=args.force)
    context.report(reply, f"Wrote {out}: {vault_file.inventory(reply)}.", **files, path=str(out))
    if reply.encrypted:
        output.warn("Its passphrase alone opens it, in any vault. Grants and packs are only in a backup.")
    else:
        output.warn(f"It is not encrypted. Secrets are left out ({reply.secrets_left_out:,}); references stay.")
