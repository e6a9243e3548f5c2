"""`compartment import`"""

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from compartmentd.cli import jsonl, output
from compartmentd.cli.context import Context
from compartmentd.rpc.errors import InvalidInput

# One transaction each: small enough that other clients' writes get their turn.
BATCH_LINES, BATCH_BYTES = 256, 1 << 20
MAX_LISTED = 1000


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="JSON Lines; a line needs only `text`")
    parser.add_argument("--namespace", help="put everything here")
    parser.add_argument("--dry-run", action="store_true", help="count, and store nothing")


def run(context: Context, args: Namespace) -> int:
    options = {"namespace": args.namespace, "source": os.path.basename(args.file), "dry_run": args.dry_run}
    counts: Counter[str] = Counter(context.call("import_records", items=[], **options) | {"rejected": 0})
    faults: list[dict[str, Any]] = []
    with open(args.file, "rb") as file, output.progress("Importing") as advance:
        done, total = 0, os.fstat(file.fileno()).st_size
        for batch in _batches(jsonl.read(file)):
            good = [line for line in batch if line.fault is None]
            reply = context.call("import_records", items=[line.value for line in good], **options)
            rejected = [(good[position].number, why) for position, why in reply.pop("rejected")]
            rejected += [(line.number, line.fault) for line in batch if line.fault]
            counts.update(reply | {"rejected": len(rejected)})
            faults += [{"line": number, "error": why} for number, why in sorted(rejected)[: MAX_LISTED - len(faults)]]
            done += sum(line.size for line in batch)
            advance({"done": done, "total": total})
    context.report({**counts, "errors": faults, "dry_run": args.dry_run}, _show)
    return InvalidInput.exit_status if faults else 0


def _batches(lines: Iterable[jsonl.Line]) -> Iterator[list[jsonl.Line]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += line.size
        if len(batch) == BATCH_LINES or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _show(result: dict[str, Any]) -> None:
    output.warn(*(f"line {fault['line']}: {fault['error']}" for fault in result["errors"]))
    others = {
        "relations": "relations",
        "duplicates": "already stored",
        "expired": "expired",
        "forgotten": "forgotten earlier",
        "secrets": "credentials moved to the secret store",
        "rejected": "rejected",
    }
    parts = [f"{'Would import' if result['dry_run'] else 'Imported'} {result['imported']:,} memories"]
    output.say("; ".join(parts + [f"{result[name]:,} {label}" for name, label in others.items() if result[name]]) + ".")
