"""`compartment recover`"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.protocol.operations.backups import Recover, Recovered


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("out", metavar="OUT", help="a new vault, with the same passphrase; the original is not changed")
    prompts.add_passphrase_flag(parser)


def run(context: Context, args: Namespace) -> None:
    out = vault_file.absolute(args.out)
    with vault_file.visiting(context, out.parent):
        reply = vault_file.with_keys(context, args, "Recovering", Recover(bytes(out)))
    context.report(reply, lambda _: _show(reply, out), path=str(out))


def _show(reply: Recovered, out: Path) -> None:
    vault_file.show_problems(reply.problems)
    lost = "Lost" if reply.count_is_certain else "Lost, at least"
    output.say(
        f"Saved to {out}: {vault_file.inventory(reply)}.",
        f"{lost}: records {reply.lost:,}, audit entries {reply.lost_audit_entries:,}.",
    )
    if reply.access_closed:
        output.warn(
            "A grant may be among the losses, so the new vault denies every caller that has none of its own.",
            "Check the rest with `compartment grant`; `compartment grant '*' --remove` lifts the denial.",
        )
    output.warn(f"`compartment restore {out}` puts it in place; merging a backup then refills what it can.")
