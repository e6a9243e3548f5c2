"""The audit chain: who did what, when, to which ids. Never a text or a query, which would outlive a shred."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

import msgspec
from msgspec import msgpack

from compartmentd.vault import cipher
from compartmentd.vault.container import Container
from compartmentd.vault.keys import Keys, Role


class AuditEntry(msgspec.Struct, frozen=True, omit_defaults=True):
    parents: tuple[bytes, ...]  # several after a merge or a recovery
    clock: int
    writer: bytes
    time: float
    caller: str
    action: str
    wrote: tuple[bytes, ...] = ()  # ids of the records written at this clock
    erased: tuple[bytes, ...] = ()  # ids that became tombstones
    read: tuple[bytes, ...] = ()  # ids of secrets revealed, or the first of a bulk read
    more_read: int = 0  # records of a bulk read beyond those that `read` names
    searches: dict[str, int] = {}  # by caller, since the entry before
    lost: tuple[bytes, ...] = ()  # ids whose latest version a recovery could not save
    gaps: tuple[bytes, ...] = ()  # hashes of entries that a recovery could not save

    def encode(self) -> bytes:
        return msgpack.encode(self)


decode_entry = msgpack.Decoder(AuditEntry).decode


def entry_hash(plain: bytes) -> bytes:
    """Of the plain entry, so that the chain survives a rekey and can be joined to a copy's."""
    return sha256(plain).digest()


def read_chain(container: Container, keys: Keys, *, newest_first: bool = False) -> Iterator[tuple[int, bytes | None]]:
    """Each row and its plain entry, or None where it is not authentic."""
    return _opened(keys, container.rows(f"SELECT row, box FROM audit ORDER BY row {'DESC' if newest_first else ''}"))


def read_page(container: Container, keys: Keys, last_row: int) -> list[tuple[int, bytes | None]]:
    """As `read_chain`, from this row backwards, and few enough that a write can wait for them."""
    query = "SELECT row, box FROM audit WHERE row <= ? ORDER BY row DESC LIMIT 500"
    return list(_opened(keys, container.rows(query, last_row)))


def _opened(keys: Keys, rows: Iterable[tuple[int, object]]) -> Iterator[tuple[int, bytes | None]]:
    for row, box in rows:
        try:
            yield row, cipher.unseal(keys.audit, box, keys.context(Role.AUDIT, row))
        except cipher.Inauthentic:
            yield row, None
