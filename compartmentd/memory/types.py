"""What the vault's records hold.

A stored field is declared here alone. The vault keeps it, and export and import carry it, unless it is in LOCAL_FIELDS.
"""

from __future__ import annotations

from collections.abc import Iterable
from hashlib import sha256
from typing import NewType, TypeGuard

import msgspec
from msgspec import msgpack

from compartmentd.protocol.params import MAIN
from compartmentd.recall.text.folding import fold
from compartmentd.settings import Level
from compartmentd.vault.fields import encode_over
from compartmentd.vault.records import Kind

PACKS = "packs/"
LOCAL_FIELDS = ("aliases",)  # ids that mean something in this vault only


Author = NewType("Author", str)  # a caller that may change the vault: see `Call.author`


class Value(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    id: str = ""  # the record's; not stored in its value
    created: float
    author: str


class Memory(Value, kw_only=True, omit_defaults=True, gc=False):
    text: str
    source: str
    discovered: str
    namespace: str = MAIN
    tags: tuple[str, ...] = ()
    importance: float = 0.5
    kind: str = "fact"
    expires: str | None = None  # the last day, as its author meant it
    expires_at: float | None = None  # the end of that day in the author's time zone
    quarantined: bool = False
    affirmed: float | None = None  # when an opinion was last stated again
    supersedes: tuple[str, ...] = ()
    superseded_by: str | None = None
    superseded_at: float | None = None
    origin: str | None = None  # the file that this memory mirrors
    aliases: tuple[str, ...] = ()  # other ids under which an import brought the same text

    @property
    def current(self) -> bool:
        """Nothing has superseded it. Only a current memory has features, and is searched."""
        return self.superseded_by is None

    @property
    def from_pack(self) -> bool:
        return self.namespace.startswith(PACKS)

    def expired(self, now: float) -> bool:
        return self.expires_at is not None and self.expires_at <= now


class Relation(Value, kw_only=True, omit_defaults=True, gc=False):
    subject: str
    predicate: str
    object: str
    namespace: str = MAIN
    src_id: str | None = None
    valid_from: float | None = None
    valid_to: float | None = None  # inclusive


class Secret(Value, kw_only=True, omit_defaults=True, gc=False):
    name: str
    value: str
    captured: bool = False  # taken out of a memory, and erased with the last one that refers to it


class Grant(Value, kw_only=True, omit_defaults=True, gc=False):
    caller: str
    grants: dict[str, Level] = {}
    default_namespace: str | None = None


class InstalledPack(Value, kw_only=True, omit_defaults=True, gc=False):
    name: str
    file: bytes


KINDS: dict[type[Value], Kind] = {
    Memory: Kind.MEMORY,
    Relation: Kind.RELATION,
    Secret: Kind.SECRET,
    Grant: Kind.GRANT,
    InstalledPack: Kind.PACK,
}
_DECODERS = {int(kind): msgpack.Decoder(value_type).decode for value_type, kind in KINDS.items()}


def is_current(value: Value | None) -> TypeGuard[Memory]:
    return isinstance(value, Memory) and value.current


def is_superseded(value: Value | None) -> bool:
    return isinstance(value, Memory) and not value.current


def grant_id(caller: str) -> str:
    """From the name, so that two copies of a vault change the same record."""
    return sha256(f"grant\0{caller}".encode()).hexdigest()[:32]


def decode(record_id: str, kind: int, stored: bytes) -> Value | None:
    """None for a tombstone, or for a kind that only a later release knows."""
    decoder = _DECODERS.get(kind)
    if decoder is None:
        return None
    value = decoder(stored)
    value.id = record_id
    return value


def encode(value: Value, stored: bytes | None = None) -> bytes:
    return encode_over(msgspec.structs.replace(value, id=""), stored)


def clean_tags(tags: Iterable[str]) -> tuple[str, ...]:
    """Without blanks and repeats; of two spellings of a tag, the first stays."""
    distinct: dict[str, str] = {}
    for tag in tags:
        distinct.setdefault(fold(tag), tag.strip())
    return tuple(filter(None, distinct.values()))
