"""An Ed25519 signature over every stored value. It needs no passphrase, to make or to check."""

import struct
from hashlib import sha256
from typing import Annotated

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from msgspec import Meta, msgpack

from compartmentd.errors import VaultDamaged
from compartmentd.vault.container import SCHEMA, SIGNATURE_ROW, Container
from compartmentd.vault.progress import Progress

LABEL = b"vault/1/signature"
LAST_SECOND = 253_402_000_000  # of the year 9999


class BadSignature(VaultDamaged):
    message = "the vault was changed after it was signed, or its signature is damaged"


class Signature(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    key: Annotated[bytes, Meta(min_length=32, max_length=32)]
    time: Annotated[int, Meta(ge=0, le=LAST_SECOND)]
    signature: bytes

    def require_valid(self, container: Container, progress: Progress) -> None:
        try:
            Ed25519PublicKey.from_public_bytes(self.key).verify(self.signature, message(container, self.time, progress))
        except InvalidSignature:
            raise BadSignature from None


def message(container: Container, time: int, progress: Progress) -> bytes:
    digest = sha256()
    for number, table in enumerate(SCHEMA):
        for row, *values in progress.over(container.rows(f"SELECT * FROM {table} ORDER BY row")):
            if (table, row) != ("head", SIGNATURE_ROW):
                for value in values:
                    if value is not None and not isinstance(value, bytes):
                        raise BadSignature(f"row {row} of the table `{table}` is damaged")
                    digest.update(struct.pack(">Bqq", number, row, -1 if value is None else len(value)))
                    digest.update(value or b"")
    return LABEL + time.to_bytes(8) + digest.digest()


def attach(container: Container, signature: Signature, progress: Progress) -> None:
    with container.transaction() as db:
        signature.require_valid(container, progress)
        db.execute("INSERT OR REPLACE INTO head VALUES (?, ?)", (SIGNATURE_ROW, msgpack.encode(signature)))


def check(container: Container, progress: Progress) -> Signature | None:
    """None if the vault is not signed."""
    box = container.box("head", SIGNATURE_ROW)
    if box is None:
        return None
    try:
        signature = msgpack.decode(box if isinstance(box, bytes) else b"", type=Signature)
    except msgspec.DecodeError, UnicodeDecodeError, RecursionError:
        raise BadSignature from None
    signature.require_valid(container, progress)
    return signature
