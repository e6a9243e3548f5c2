"""The records in a file of JSON, whether that is one to a line or one document, and where each stands."""

from __future__ import annotations

import codecs
import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO, NamedTuple

from compartmentd.cli import jsonl
from compartmentd.integrations.imports import formats
from compartmentd.rpc import frames
from compartmentd.rpc.errors import InvalidInput

MAX_DOCUMENT = 256 << 20
_NEXT_VALUE = re.compile(r"[^\s,]")


class Entry(NamedTuple):
    line: int
    item: int | None  # its place in an array, from 1
    value: object = None
    fault: str | None = None
    size: int = 0  # roughly, in bytes


def read(file: BinaryIO) -> Iterator[Entry]:
    """JSON Lines are streamed. A document, or a pipe, is held in memory whole."""
    if not file.seekable():
        file = io.BytesIO(_whole(file))
    if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise InvalidInput("the file is UTF-16; save it as UTF-8")
    for line in _document(file) if _is_document(file) else jsonl.read(file):
        if line.fault:
            yield Entry(line.number, None, fault=line.fault, size=line.size)
        else:
            yield from _entries(line)


def _is_document(file: BinaryIO) -> bool:
    """Whether the first line opens a value that goes on. After a line that is merely broken come whole objects."""
    file.seek(0)
    start = file.read(4096).removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")[0].rstrip()
    file.seek(0)
    lines = list(islice(jsonl.read(file), 3))
    file.seek(0)
    if not start.startswith((b"[", b"{")) or lines[0].fault is None:
        return False
    return start.startswith(b"[") or start.endswith(b"[") or not any(isinstance(each.value, dict) for each in lines)


def _whole(file: BinaryIO) -> bytes:
    content = file.read(MAX_DOCUMENT + 1)
    if len(content) > MAX_DOCUMENT:
        raise InvalidInput(f"it is over the limit of {MAX_DOCUMENT >> 20} MiB", "a file of JSON Lines has no limit")
    return content


def _document(file: BinaryIO) -> Iterator[jsonl.Line]:
    """One value over many lines, or several in a row, as `jq` prints them."""
    decoder, line, counted, end = json.JSONDecoder(strict=False), 1, 0, 0
    try:
        text = _whole(file).decode("utf-8-sig")
        while found := _NEXT_VALUE.search(text, end):
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            value, end = decoder.raw_decode(text, found.start())
            yield jsonl.Line(line, end - found.start(), value)
    except UnicodeDecodeError:
        yield jsonl.Line(1, 0, fault="the file is not UTF-8; save it as UTF-8")
    except RecursionError:
        yield jsonl.Line(line, 0, fault="it is nested too deeply")
    except ValueError as error:
        why = f"it is not valid JSON ({getattr(error, 'msg', error)}), so the rest was not read"
        yield jsonl.Line(getattr(error, "lineno", line), 0, fault=why)


def _entries(line: jsonl.Line) -> Iterator[Entry]:
    try:
        members = formats.members(line.value)
    except InvalidInput as error:
        yield Entry(line.number, None, fault=error.message)
        return
    for place, record in [(None, line.value)] if members is None else enumerate(members, 1):
        try:
            for item in formats.items(record):
                # What cannot be sent must fail here, and not with its whole batch.
                size = 0 if item is formats.SKIPPED else len(frames.encode([[[item]]], jsonl.MAX_LINE))
                yield Entry(line.number, place, item, size=size)
        except InvalidInput as error:
            yield Entry(line.number, place, fault=error.message)
