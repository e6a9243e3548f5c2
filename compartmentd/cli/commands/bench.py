"""`compartment bench`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output
from compartmentd.cli.context import Context
from compartmentd.errors import InvalidInput
from compartmentd.install.bench import measure

MAX_SIZE = 1_000_000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--size", type=int, default=3000, metavar="N", help="memories to fill it with (default: 3000)")


def run(context: Context, args: Namespace) -> None:
    if not 1 <= args.size <= MAX_SIZE:
        raise InvalidInput(f"--size must be from 1 to {MAX_SIZE:,}")
    output.warn(f"Timing a scratch vault of {args.size:,} memories; each figure is a median.")
    context.report(measure(args.size), output.fields)
