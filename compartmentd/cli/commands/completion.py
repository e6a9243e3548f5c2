"""`compartment completion`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli.context import Context
from compartmentd.cli.main import build_parser

PROGRAMS = ("compartment", "compartmentctl")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))
    parser.add_argument("--program", choices=PROGRAMS, default=PROGRAMS[0], help="the command to complete")


def run(context: Context, args: Namespace) -> None:
    import shtab

    parser = build_parser(args.program)
    _mark_paths(parser, {"FILE": shtab.FILE, "PATH": shtab.FILE, "DIR": shtab.DIRECTORY})
    print(shtab.complete(parser, args.shell))


def _mark_paths(parser: ArgumentParser, completers: dict[str, object]) -> None:
    """An argument that the help calls a FILE, a PATH or a DIR completes as one."""
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for command in action.choices.values():
                _mark_paths(command, completers)
        elif completer := completers.get(str(action.metavar or action.dest).upper().rpartition("_")[2]):
            vars(action)["complete"] = completer
