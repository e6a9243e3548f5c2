"""`compartment owner`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.errors import InvalidInput
from compartmentd.protocol.operations.owner import GetOwner, Owner, SetOwner


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="each name that your memories call you by")
    parser.add_argument("--guess", action="store_true", help="forget the names that you gave, and guess again")


def run(context: Context, args: Namespace) -> None:
    if not all(map(str.strip, args.names)):
        raise InvalidInput("a name cannot be blank", "to forget the names that you gave, use --guess")
    if args.names and args.guess:
        raise InvalidInput("give names or --guess, not both")
    context.report(context.client.call(SetOwner(names=args.names) if args.names or args.guess else GetOwner()), _show)


def _show(owner: Owner) -> None:
    names = " or ".join(owner.names)
    if owner.stated:
        output.say(f"You are {names}.")
    elif names:
        output.say(f"Your memories suggest that you are {names}. If not, run `compartment owner NAME`.")
    else:
        output.say("Your memories do not tell your name. To give it, run `compartment owner NAME`.")
