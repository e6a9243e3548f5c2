"""The master key, and the one subkey for each purpose that is derived from it."""

from enum import Enum
from hashlib import blake2b

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from compartmentd.vault.cipher import KEY_SIZE


class Purpose(bytes, Enum):
    KEYSLOT = b"vault/1/keyslot"
    RECORD_KEYS = b"vault/1/record-keys"
    AUDIT = b"vault/1/audit"
    HEAD = b"vault/1/head"
    ROW_SUM = b"vault/1/row-sum"
    EXPORT = b"vault/1/export"


class Role(bytes, Enum):
    """What a value is for. It is part of the associated data, so no box passes for one of another role."""

    HEADER = b"H"
    KEY = b"K"
    BODY = b"B"
    DERIVED = b"D"
    AUDIT = b"A"
    HEAD = b"T"
    CHUNK = b"E"
    LAST_CHUNK = b"Z"


def derive(secret: bytes, purpose: Purpose, vault_id: bytes) -> bytes:
    return HKDF(SHA256(), KEY_SIZE, salt=vault_id, info=purpose.value).derive(secret)


def context(vault_id: bytes, role: Role, row: int) -> bytes:
    """The associated data that binds a value to its vault, role and row."""
    return vault_id + role + row.to_bytes(8, signed=True)


class Keys:
    def __init__(self, master: bytes, vault_id: bytes) -> None:
        self.vault_id = vault_id
        self.record_keys = derive(master, Purpose.RECORD_KEYS, vault_id)
        self.audit = derive(master, Purpose.AUDIT, vault_id)
        self.head = derive(master, Purpose.HEAD, vault_id)
        self.export = derive(master, Purpose.EXPORT, vault_id)
        self._row_hash = blake2b(key=derive(master, Purpose.ROW_SUM, vault_id), digest_size=32)

    def context(self, role: Role, row: int) -> bytes:
        return context(self.vault_id, role, row)

    def row_hash(self, role: Role, row: int, value: bytes) -> int:
        """A row's term in the head's sum. Keyed, or an attacker could pick rows whose terms cancel."""
        digest = self._row_hash.copy()
        digest.update(self.context(role, row) + value)
        return int.from_bytes(digest.digest())
