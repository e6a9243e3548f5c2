"""`compartment merge`"""

from argparse import ArgumentParser, Namespace

from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.protocol.operations.merge import Merged, MergeVault

LABELS = {
    "added": "added",
    "updated": "updated",
    "erased": "erased",
    "joined": "changed on both sides and joined",
    "folded": "stored on both sides and folded",
    "audit_entries": "audit entries joined",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "other", metavar="OTHER", help="a copy of this vault, or another vault; it is not changed (--keyfile is its)"
    )
    parser.add_argument("--dry-run", action="store_true", help="count, and change nothing")
    prompts.add_passphrase_flag(parser)


def run(context: Context, args: Namespace) -> None:
    merge = MergeVault(bytes(vault_file.named_copy(args.other)), dry_run=args.dry_run)
    reply = vault_file.with_keys(context, args, "Merging", merge, "The other vault's passphrase: ")
    context.report(reply, _show)
    vault_file.tell_withheld(context, reply.withheld, "Access that the other vault did not give is taken away here.")


def _show(reply: Merged) -> None:
    parts = (
        "; ".join(f"{count:,} {label}" for name, label in LABELS.items() if (count := getattr(reply, name)))
        or "no records"
    )
    verb = "Would merge" if reply.dry_run else "Merged"
    output.say(f"{verb}: {parts}." if reply.changed else "This vault already has all that the other one has.")
    if reply.secrets_renamed:
        output.warn("A secret had two values. The newer keeps the name, and the older is NAME.conflict-ID.")
    if reply.grants_narrowed:
        output.warn("The two vaults' grants differ. Each caller gets only what both allow: see `compartment grant`.")
    for pair in reply.conflicts:
        output.warn(f"A conflict: {' and '.join(each[: output.SHORT_ID] for each in pair)} corrected the same memory.")
    if reply.conflicts:
        output.warn("Both stay current until you `compartment forget` the wrong one, or supersede both.")
