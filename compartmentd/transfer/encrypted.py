"""An encrypted export's file: a magic line, then frames, each a 4-byte length and that many bytes.

The first frame is a keyslot and the others are sealed chunks. Only the daemon opens them.
"""

import os
from collections.abc import Iterator
from typing import BinaryIO

from compartmentd.client.compartment import Compartment
from compartmentd.client.connection import OnPart
from compartmentd.protocol.operations.exports import (
    MAX_EXPORT_FRAME,
    MAX_EXPORT_HEADER,
    BadExport,
    ImportChunk,
    OpenExport,
)
from compartmentd.protocol.operations.imports import Imported
from compartmentd.transfer.report import Report

MAGIC = b"compartment export 1\n"


def is_encrypted(path: str) -> bool:
    if not os.path.isfile(path):  # a pipe's first bytes could not be read again
        return False
    with open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def framed(frame: bytes) -> bytes:
    return len(frame).to_bytes(4) + frame


def import_encrypted(
    client: Compartment, path: str, passphrase: str, namespace: str | None, dry_run: bool, on_progress: OnPart
) -> Report:
    report, before = Report(Imported.annotations, dry_run=dry_run), 0
    with open(path, "rb") as file, client.batches():
        size = os.fstat(file.fileno()).st_size
        file.seek(len(MAGIC))
        ticket = client.call(OpenExport(_read_frame(file, MAX_EXPORT_HEADER), passphrase)).ticket
        start = file.tell()
        for chunk in _chunks(file, size):  # all of it first, so that nothing of a damaged file is stored
            client.call(ImportChunk(ticket, *chunk, check_only=True))
        file.seek(start)
        for chunk in _chunks(file, size):
            reply = client.call(ImportChunk(ticket, *chunk, namespace=namespace, dry_run=dry_run))
            report.add(reply)
            for position, why in reply.rejected:
                report.reject(why, item=before + position + 1)
            before += reply.items
            on_progress({"done": file.tell(), "total": size})
    return report


def _chunks(file: BinaryIO, size: int) -> Iterator[tuple[int, bool, bytes]]:
    number, last = 0, False
    while not last:
        chunk = _read_frame(file, MAX_EXPORT_FRAME)
        number, last = number + 1, file.tell() >= size
        yield number, last, chunk


def _read_frame(file: BinaryIO, limit: int) -> bytes:
    size = int.from_bytes(file.read(4))
    if not 0 < size <= limit or len(frame := file.read(size)) < size:
        raise BadExport
    return frame
