"""Finding rows in a file that SQLite refuses, page by page, with no use of its schema or its trees.

It follows https://www.sqlite.org/fileformat2.html and needs no key. It runs as a process of its own, because the
daemon may not open the vault's file, and writes `[row, box, derived]` in msgpack for each cell of a shape like ours.
"""

import os
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress

import msgpack

from compartmentd.system.machine import read_at

DEFAULT_PAGE_SIZE = 4096
SMALLEST_CELL = 64
MAX_CELL = 256 << 20

Cell = tuple[int, bytes, bytes | None]


class Pages:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        stated = int.from_bytes(read_at(descriptor, 2, 16))
        self._size = (
            65536 if stated == 1 else stated if stated >= 512 and stated.bit_count() == 1 else DEFAULT_PAGE_SIZE
        )
        self._count = -(-os.fstat(descriptor).st_size // self._size)

    def cells(self) -> Iterator[Cell]:
        """Every page is read as a leaf, whatever its type and its count of cells say: they may be the damage."""
        pointers = struct.Struct(f">8x{self._size // SMALLEST_CELL}H")
        for number in range(2, self._count + 1):
            page = self._page(number)
            for start in dict.fromkeys(pointers.unpack_from(page)):
                if 8 < start < self._size:
                    with suppress(IndexError, ValueError):
                        yield self._cell(page, start)

    def _page(self, number: int) -> bytes:
        try:
            return read_at(self._descriptor, self._size, (number - 1) * self._size).ljust(self._size, b"\0")
        except OSError:  # a bad sector
            return bytes(self._size)

    def _cell(self, page: bytes, at: int) -> Cell:
        size, at = _varint(page, at)
        row, start = _varint(page, at)
        header_size, at = _varint(page, start)
        if not 3 <= header_size <= 12 or page[at] or size > MAX_CELL or not 0 < row < 1 << 63:
            raise ValueError
        box_type, at = _varint(page, at + 1)
        features_type = _varint(page, at)[0] if at < start + header_size else 0
        box_end = header_size + (box_type - 12) // 2
        if box_type < 12 or box_end + max(features_type - 12, 0) // 2 != size:
            raise ValueError
        payload = self._payload(page, start, size)
        return row, payload[header_size:box_end], payload[box_end:] if features_type else None

    def _payload(self, page: bytes, start: int, size: int) -> bytes:
        """As much of it as can be reached."""
        most, least = self._size - 35, (self._size - 12) * 32 // 255 - 23
        if size <= most:
            return page[start : start + size]
        local = least + (size - least) % (self._size - 4)
        local = local if local <= most else least
        payload, visited = bytearray(page[start : start + local]), set()
        following = int.from_bytes(page[start + local : start + local + 4])
        while len(payload) < size and 1 < following <= self._count and following not in visited:
            visited.add(following)
            overflow = self._page(following)
            payload += overflow[4:]
            following = int.from_bytes(overflow[:4])
        return bytes(payload[:size])


def _varint(page: bytes, at: int) -> tuple[int, int]:
    """Its value and its end. None of ours has the ninth byte."""
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | page[end] & 0x7F
        if page[end] < 0x80:
            return value, end + 1
    raise ValueError


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as file, suppress(BrokenPipeError):
        for cell in Pages(file.fileno()).cells():
            sys.stdout.buffer.write(msgpack.packb(cell))
