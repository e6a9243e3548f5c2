"""`compartment audit`"""

from argparse import ArgumentParser, Namespace
from datetime import datetime

from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.errors import VaultDamaged
from compartmentd.protocol.operations.checks import AuditLog, GetAuditLog, LogEntry, Verdict, Verify

IDS_SHOWN = 3


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    prompts.add_passphrase_flag(actions.add_parser("verify", help="check that the audit chain is complete"))
    log = actions.add_parser("log", help="show who did what, and when")
    log.add_argument("--limit", type=int, help="the newest so many (default: 50)")
    log.add_argument("--by", metavar="CALLER", help="only this caller's")
    log.add_argument("--action", dest="only", metavar="NAME", help="only such as store, shred or secret-reveal")
    log.add_argument("--id", help="only those that name this record; a prefix will do")
    prompts.add_passphrase_flag(log)


def run(context: Context, args: Namespace) -> int:
    with vault_file.visiting(context):
        if args.action == "verify":
            verdict = vault_file.with_keys(context, args, "Verifying", Verify(only="audit"))
            context.report(verdict, _show_verdict)
            return 0 if verdict.ok else VaultDamaged.exit_status
        wanted = GetAuditLog(limit=args.limit, by=args.by, action=args.only, record_id=args.id)
        log = vault_file.with_keys(context, args, "Reading", wanted)
    context.report(log, _show_log)
    return VaultDamaged.exit_status if log.damaged else 0


def _show_verdict(reply: Verdict) -> None:
    vault_file.show_problems(reply.problems)
    if reply.ok:
        output.say(f"The audit chain is whole: {reply.audit_entries:,} entries, up to {reply.head:.16}.")
    output.warn(reply.hint)


def _show_log(reply: AuditLog) -> None:
    rows = [
        (datetime.fromtimestamp(each.time).isoformat(" ", "seconds"), each.caller, each.action, _about(each))
        for each in reply.entries
    ]
    output.table(("time", "caller", "action", "about"), rows)
    if reply.damaged:
        output.warn(f"{reply.damaged:,} entries are damaged, and left out.", VaultDamaged.hint)


def _about(entry: LogEntry) -> str:
    parts = []
    for verb, named in {"wrote": entry.wrote, "erased": entry.erased, "read": entry.read, "lost": entry.lost}.items():
        if named:
            ids = " ".join(each[: output.SHORT_ID] for each in named.ids)
            parts.append(f"{verb} {ids}" if named.count <= IDS_SHOWN else f"{verb} {named.count:,} records")
    parts += [f"{caller} had searched {count:,}×" for caller, count in entry.searches.items()]
    return "; ".join(parts)
