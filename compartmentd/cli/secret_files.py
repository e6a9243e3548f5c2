"""`compartment secrets audit` and `compartment secrets migrate`"""

import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from compartmentd.agents.secrets import documents, exposure
from compartmentd.agents.secrets.exposure import Finding
from compartmentd.agents.secrets.migration import Migration, Outcome, exposed, migrate_file, numbering
from compartmentd.agents.secrets.planning import Planner, in_order
from compartmentd.cli import output, prompts
from compartmentd.cli.context import Context
from compartmentd.errors import InvalidInput
from compartmentd.protocol.operations.secrets import ListSecrets
from compartmentd.scanner.references import SCHEME

FOUND_SOMETHING = 1
WARNING = (
    "After this, the programs that read these files need the vault to be unlocked when they start. "
    "No backup is made; `compartment secrets migrate --undo` puts the values back."
)


def audit(context: Context, args: Namespace) -> int:
    context.client.require_owner()
    files = documents.files_to_audit(args.paths)
    findings = exposure.audit(files)
    report = {"clean": not findings, "files": len(files), "findings": [asdict(each) for each in findings]}
    context.report(report, lambda _: _show_findings(findings, len(files)))
    return FOUND_SOMETHING if findings and args.check else 0


def migrate(context: Context, args: Namespace) -> int:
    context.client.require_owner()
    if not (args.yes or args.dry_run or sys.stdin.isatty()):
        raise InvalidInput("there is no terminal to ask on", "see the plan with --dry-run, and agree to it with --yes")
    if args.undo:
        return _undo(context, args)
    findings = exposure.audit(documents.files_to_audit(args.paths))
    files = in_order(list(dict.fromkeys(Path(each.file) for each in findings)))
    loose = {Path(each.file) for each in findings if each.problem == "mode"}
    if files:
        output.warn(WARNING)
    migration = None
    if files and not args.dry_run:
        context.client.call(ListSecrets())  # a locked vault says so before any question
        migration = Migration(context.client)
    rehearsal = Planner(context.vault, numbering(), dry_run=args.dry_run)
    planner = Planner(context.vault, migration.keep) if migration else rehearsal
    outcomes = []
    for path in files:
        asks = migration is not None and not args.yes
        if asks:
            preview = migrate_file(path, rehearsal, None, loose=path in loose)
            _show(context, preview, "would move")
            if not (preview.moved or preview.made_private) or not prompts.agree("Change this file?"):
                outcomes.append(Outcome(str(path), left=exposed(path), error=preview.error))
                continue
        outcomes.append(migrate_file(path, planner, migration, loose=path in loose))
        if not asks or outcomes[-1].error:
            _show(context, outcomes[-1], "moved" if migration else "would move")
    moved = len({move["name"] for outcome in outcomes for move in outcome.moved})
    left = sum(len(outcome.left) for outcome in outcomes)
    summary = f"{'Would move' if args.dry_run else 'Moved'} to the vault: {moved}. Left in plaintext: {left}."
    context.report({"dry_run": args.dry_run, "files": [asdict(each) for each in outcomes]}, summary)
    return FOUND_SOMETHING if any(outcome.error for outcome in outcomes) else 0


def _undo(context: Context, args: Namespace) -> int:
    if args.paths:
        raise InvalidInput("--undo takes no path: it restores every file that was migrated")
    migration = Migration(context.client)
    files = [str(path) for path in migration.undoable()]
    if not files:
        context.report({"restored": [], "failed": {}}, "There is nothing to undo.")
        return 0
    if args.dry_run or not args.yes:
        context.report({"would_restore": files}, lambda _: output.say("Would put plaintext back in:", *files))
        if args.dry_run or not prompts.agree("Go on?"):
            return 0
    failed = {str(path): error.message for path, error in migration.undo() if error}
    restored = [file for file in files if file not in failed]
    lines = [*(f"Restored {file}" for file in restored), "The secrets are still in the vault as well."]
    context.report({"restored": restored, "failed": failed}, lambda _: output.say(*lines))
    output.warn(*(f"{file} was not restored: {cause}" for file, cause in failed.items()))
    return FOUND_SOMETHING if failed else 0


def _show(context: Context, outcome: Outcome, verb: str) -> None:
    say = output.warn if context.json else output.say
    say(outcome.file, *(f"  {verb} {move['where']} to {SCHEME}{move['name']}" for move in outcome.moved))
    if outcome.made_private:
        say("  mode: for its owner alone")
    say(*(f"  left {where}" + ("" if outcome.error else ": no reference works there") for where in outcome.left))
    say(*(f"  {note}" for note in outcome.notes))
    output.warn(outcome.error and f"  not changed: {outcome.error}")


def _show_findings(findings: list[Finding], files: int) -> None:
    for each in findings:
        output.say(": ".join(filter(None, (each.file, each.where, f"{each.problem} ({each.detail})"))))
    output.say(f"Files read: {files}.")
    output.say(f"Findings: {len(findings)}. `compartment secrets migrate` mends what it can." if findings else "CLEAN")
