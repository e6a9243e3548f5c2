"""`compartment serve`. A plain command line reaches the shim without passing through here."""

from argparse import ArgumentParser, Namespace

from compartment_shim.stdio import serve
from compartmentd.cli.context import Context
from compartmentd.errors import InvalidInput
from compartmentd.protocol.callers import CHAT_TYPES


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--chat-type", choices=CHAT_TYPES, help="default: COMPARTMENT_CHAT_TYPE, or direct")
    parser.add_argument("--peer", metavar="ID", help="the correspondent, whose memories are kept apart")


def run(context: Context, args: Namespace) -> int:
    options = context.options
    options.chat_type, options.peer = args.chat_type, args.peer
    # An unset variable in a launch script must not turn a correspondent's session into the owner's.
    for flag, value in {"--caller": options.caller, "--keyfile": options.keyfile, "--peer": options.peer}.items():
        if value == "":
            raise InvalidInput(f"{flag} is empty")
    return serve(options)
