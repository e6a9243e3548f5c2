"""An encrypted export's file: a magic line, then frames, each a 4-byte length and that many bytes.

The first frame is a keyslot and the others are sealed chunks. Only the daemon opens them.
"""

from __future__ import annotations

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from typing import Any, BinaryIO

from compartmentd.cli import output, prompts, vault_file
from compartmentd.cli.context import Context
from compartmentd.errors import BadExport, InvalidInput
from compartmentd.rpc.operations.custody import MAX_EXPORT_FRAME, MAX_EXPORT_HEADER

MAGIC = b"compartment export 1\n"


def is_encrypted(path: str) -> bool:
    if not os.path.isfile(path):  # a pipe's first bytes could not be read again
        return False
    with open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def write_frame(file: BinaryIO, frame: bytes) -> None:
    file.write(len(frame).to_bytes(4) + frame)


def import_encrypted(context: Context, args: Namespace) -> dict[str, Any]:
    """Counts as `import_records` gives them, with `rejected` as [item's number from 1, why]."""
    vault_file.require_unlocked(context)
    counts: Counter[str] = Counter()
    rejected: list[list[Any]] = []
    with open(args.file, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        if file.read(len(MAGIC)) != MAGIC:
            raise InvalidInput(f"{args.file} is not an encrypted export")
        header = _read_frame(file, MAX_EXPORT_HEADER)
        passphrase = prompts.passphrase(args, "The export's passphrase: ")
        ticket, start = context.call("open_export", header=header, passphrase=passphrase)["ticket"], file.tell()
        for chunk in _chunks(file, size):  # all of it first, so that nothing of a damaged file is stored
            context.call("import_chunk", ticket=ticket, check_only=True, **chunk)
        file.seek(start)
        with output.progress("Importing") as advance:
            for chunk in _chunks(file, size):
                options = {"namespace": args.namespace, "dry_run": args.dry_run}
                reply = context.call("import_chunk", ticket=ticket, **options, **chunk)
                rejected += [[counts["items"] + position + 1, why] for position, why in reply.pop("rejected")]
                counts.update(reply)
                advance({"done": file.tell(), "total": size})
    del counts["items"]
    return {**counts, "rejected": rejected}


def _chunks(file: BinaryIO, size: int) -> Iterator[dict[str, Any]]:
    number, last = 0, False
    while not last:
        chunk = _read_frame(file, MAX_EXPORT_FRAME)
        number, last = number + 1, file.tell() >= size
        yield {"number": number, "last": last, "chunk": chunk}


def _read_frame(file: BinaryIO, limit: int) -> bytes:
    size = int.from_bytes(file.read(4))
    if not 0 < size <= limit or len(frame := file.read(size)) < size:
        raise BadExport
    return frame
