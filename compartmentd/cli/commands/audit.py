"""`compartment audit`"""

from argparse import ArgumentParser, Namespace
from datetime import datetime
from typing import Any

from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.errors import VaultDamaged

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
            reply = vault_file.with_keys(context, args, "Verifying", "verify", only="audit")
            context.report(reply, _show_verdict)
            return 0 if reply["ok"] else VaultDamaged.exit_status
        wanted = {"limit": args.limit, "by": args.by, "action": args.only, "record_id": args.id}
        reply = vault_file.with_keys(context, args, "Reading", "audit_log", **wanted)
    context.report(reply, _show_log)
    return VaultDamaged.exit_status if reply["damaged"] else 0


def _show_verdict(reply: dict[str, Any]) -> None:
    vault_file.show_problems(reply["problems"])
    if reply["ok"]:
        output.say(f"The audit chain is whole: {reply['audit_entries']:,} entries, up to {reply['head'][:16]}.")
    output.warn(reply.get("hint"))


def _show_log(reply: dict[str, Any]) -> None:
    rows = [
        (datetime.fromtimestamp(each["time"]).isoformat(" ", "seconds"), each["caller"], each["action"], _about(each))
        for each in reply["entries"]
    ]
    output.table(("time", "caller", "action", "about"), rows)
    if reply["damaged"]:
        output.warn(f"{reply['damaged']:,} entries are damaged, and left out.", VaultDamaged.hint)


def _about(entry: dict[str, Any]) -> str:
    parts = []
    for field in ("wrote", "erased", "read", "lost"):
        if named := entry.get(field):
            ids = " ".join(each[: output.SHORT_ID] for each in named["ids"])
            parts.append(f"{field} {ids}" if named["count"] <= IDS_SHOWN else f"{field} {named['count']:,} records")
    parts += [f"{caller} had searched {count:,}×" for caller, count in entry.get("searches", {}).items()]
    return "; ".join(parts)
