"""`compartment import`"""

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from compartmentd.cli import import_report, output, prompts
from compartmentd.cli.context import Context
from compartmentd.rpc.operations.upkeep import MAX_IMPORT_BATCH
from compartmentd.transfer import json_files
from compartmentd.transfer.json_formats import SKIPPED
from compartmentd.transfer.markdown_import import SUFFIXES

BATCH_BYTES = 1 << 20


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", help="an export, JSON Lines or JSON (a record needs only `text`), Markdown, or a folder"
    )
    parser.add_argument("--namespace", help="put everything here")
    parser.add_argument("--dry-run", action="store_true", help="count, and store nothing")
    prompts.add_passphrase_flag(parser)


def run(context: Context, args: Namespace) -> int:
    if os.path.isdir(args.file) or args.file.lower().endswith(SUFFIXES):
        return import_report.report(context, _import_markdown(context, args))
    if _is_encrypted(args.file):
        return import_report.report(context, _import_encrypted(context, args))
    return import_report.report(context, _import_json(context, args))


def _is_encrypted(path: str) -> bool:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if file.read(1) in b"{[":  # spares the common case an import as slow as the rest of the start
                return False
    from compartmentd.transfer import encrypted

    return encrypted.is_encrypted(path)


def _import_encrypted(context: Context, args: Namespace) -> dict[str, Any]:
    from compartmentd.transfer import encrypted

    counts = encrypted.import_encrypted(context, args)
    faults = [{"item": number, "error": why} for number, why in counts.pop("rejected")]
    return import_report.result_of(counts, faults, dry_run=args.dry_run)


def _import_markdown(context: Context, args: Namespace) -> dict[str, Any]:
    from pathlib import Path

    from compartmentd.transfer.markdown_import import Mirror

    path, mirror = Path(args.file).resolve(strict=True), Mirror(context.client, args.namespace, dry_run=args.dry_run)
    if path.is_dir():
        mirror.folder(path)
    else:
        mirror.file(path, path.parent)
    return import_report.result_of(mirror.counts, mirror.faults, dry_run=args.dry_run)


def _import_json(context: Context, args: Namespace) -> dict[str, Any]:
    source = os.fsencode(os.path.basename(args.file)).decode(errors="replace")
    options = {"namespace": args.namespace, "source": source, "dry_run": args.dry_run}
    faults: list[dict[str, Any]] = []
    with open(args.file, "rb") as file, output.progress("Importing") as advance:
        counts = Counter(context.call("import_records", items=[], **options) | {"rejected": 0, "skipped": 0})
        done, total = 0, os.fstat(file.fileno()).st_size
        for batch in _batches(json_files.read_items(file)):
            good = [entry for entry in batch if entry.fault is None and entry.value is not SKIPPED]
            reply = context.call("import_records", items=[entry.value for entry in good], **options)
            rejected = [good[position]._replace(fault=why) for position, why in reply["rejected"]]
            rejected += [entry for entry in batch if entry.fault]
            counts.update(reply | {"rejected": len(rejected), "skipped": sum(e.value is SKIPPED for e in batch)})
            rejected.sort(key=lambda entry: (entry.line, entry.item or 0))
            faults += map(_fault, rejected[: import_report.MAX_LISTED - len(faults)])
            done += sum(entry.size for entry in batch)
            advance({"done": min(done, total), "total": total})
    return import_report.result_of(counts, faults, dry_run=args.dry_run)


def _batches(entries: Iterable[json_files.Item]) -> Iterator[list[json_files.Item]]:
    batch, size = [], 0
    for entry in entries:
        batch.append(entry)
        size += entry.size
        if len(batch) == MAX_IMPORT_BATCH or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _fault(entry: json_files.Item) -> dict[str, Any]:
    return {"line": entry.line, **({"item": entry.item} if entry.item else {}), "error": entry.fault}
