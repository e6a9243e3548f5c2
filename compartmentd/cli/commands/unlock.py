"""`compartment unlock`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output, prompts
from compartmentd.cli.context import Context
from compartmentd.rpc import locate


def configure(parser: ArgumentParser) -> None:
    prompts.add_passphrase_flag(parser)
    parser.add_argument("--once", action="store_true", help="only check the passphrase")


def run(context: Context, args: Namespace) -> None:
    locate.require_vault(context.vault)
    keyfile = context.read_keyfile()
    reply = context.call("unlock", passphrase=prompts.passphrase(args), keyfile=keyfile, once=args.once)
    context.report(reply, "The passphrase is right." if args.once else "Unlocked.")
    output.warn(reply.get("warning"), reply.get("hint"))
