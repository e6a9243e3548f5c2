"""`compartment serve`. A plain command line reaches the shim without passing through here."""

from argparse import ArgumentParser, Namespace

from compartment_shim.stdio import serve
from compartmentd.cli.context import Context
from compartmentd.client.connection import CHAT_TYPES
from compartmentd.errors import InvalidInput


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--chat-type", choices=CHAT_TYPES, help="default: COMPARTMENT_CHAT_TYPE, or direct")
    parser.add_argument("--peer", metavar="ID", help="the correspondent, whose memories are kept apart")


def run(context: Context, args: Namespace) -> int:
    flags = {
        "--vault": context.vault,
        "--caller": context.caller,
        "--keyfile": context.keyfile,
        "--assert-offline": "1" if context.assert_offline else None,
        "--chat-type": args.chat_type,
        "--peer": args.peer,
    }
    # An unset variable in a launch script must not turn a correspondent's session into the owner's.
    if empty := [name for name, value in flags.items() if value == ""]:
        raise InvalidInput(f"{empty[0]} is empty")
    return serve({name: value for name, value in flags.items() if value})
