"""What an open vault remembers of its file, so that it can be written again if another program replaces it.

The values of the records are not here: the catalog has them.
"""

from collections.abc import Callable, Iterator

from msgspec import msgpack

from compartmentd.vault.records import Kind, Record, Revision

_decode = msgpack.Decoder(tuple[int, Revision, bytes | None]).decode


class Ledger:
    def __init__(self) -> None:
        self.header = b""
        self.entries: list[bytes] = []  # the audit chain's boxes, by row
        self.versions: dict[str, bytes] = {}  # by id, in the order of their rows; encoded, at a quarter of the size

    def note(self, record: Record, revision: Revision) -> None:
        value = record.value if record.kind == Kind.TOMBSTONE else None
        self.versions[record.id] = msgpack.encode((record.kind, revision, value))

    def extend(self, later: Ledger) -> None:
        self.entries += later.entries
        self.versions |= later.versions

    def records(self, value_of: Callable[[str], bytes | None]) -> Iterator[tuple[Record, Revision]]:
        """Without their features, which can be made again."""
        for record_id, version in self.versions.items():
            kind, revision, value = _decode(version)
            value = value_of(record_id) if value is None else value
            assert value is not None
            yield Record(record_id, kind, value), revision
