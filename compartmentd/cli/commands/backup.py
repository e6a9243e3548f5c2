"""`compartment backup`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import custody, output, prompts
from compartmentd.cli.context import Context


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", help="the copy; it opens as the vault does now")
    parser.add_argument("--force", action="store_true", help="replace OUT, once the new copy is checked")
    prompts.add_passphrase_flag(parser)


def run(context: Context, args: Namespace) -> None:
    out = custody.absolute(args.out)
    with custody.offering_force():
        reply = custody.with_keys(context, args, "Copying", "backup", path=bytes(out), overwrite=args.force)
    checked = f" It was read back whole: {custody.inventory(reply)}." if reply["authenticated"] else ""
    context.report(reply | {"path": str(out)}, f"Wrote {out}.{checked}")
    if not checked:
        output.warn("The vault is locked, so only the copy's pages were checked, and not what is sealed in them.")
