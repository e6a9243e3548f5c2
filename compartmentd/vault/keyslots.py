"""The header: Argon2id keyslots that wrap the master key."""

import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from typing import Annotated

import msgspec
from argon2.low_level import Type, hash_secret_raw
from msgspec import Meta, msgpack

from compartmentd.errors import ForeignVault, KeyfileNeeded, VaultDamaged, WrongPassphrase
from compartmentd.vault import cipher
from compartmentd.vault.fields import encode_over
from compartmentd.vault.keys import Keys, Purpose, derive

FORMAT = 1
CHECKSUM_SIZE = 32
Sixteen = Annotated[bytes, Meta(min_length=16, max_length=16)]


class Factors(msgspec.Struct, frozen=True):
    passphrase: str
    keyfile_digest: bytes | None = None

    @classmethod
    def of(cls, passphrase: str, keyfile: bytes | None) -> Factors:
        return cls(passphrase, None if keyfile is None else sha256(keyfile).digest())

    def __repr__(self) -> str:
        return "Credential(...)"


class Keyslot(msgspec.Struct, frozen=True):
    # Bounded, so that a crafted header cannot take all memory or never finish.
    memory_kib: Annotated[int, Meta(ge=64 << 10, le=1 << 20)]
    passes: Annotated[int, Meta(ge=3, le=16)]
    lanes: Annotated[int, Meta(ge=1, le=8)]
    salt: Sixteen
    keyfile: bool
    wrapped: bytes = b""

    @classmethod
    def wrap(cls, master: bytes, factors: Factors, vault_id: bytes) -> Keyslot:
        slot = cls(64 << 10, 3, 4, os.urandom(16), keyfile=factors.keyfile_digest is not None)
        return msgspec.structs.replace(slot, wrapped=cipher.wrap(slot._key(factors, vault_id), master, vault_id))

    def unwrap(self, factors: Factors, vault_id: bytes) -> bytes:
        return cipher.unwrap(self._key(factors, vault_id), self.wrapped, vault_id)

    def _key(self, factors: Factors, vault_id: bytes) -> bytes:
        # NFKC: keyboards and systems compose the same passphrase differently.
        passphrase = unicodedata.normalize("NFKC", factors.passphrase).encode()
        stretched = hash_secret_raw(passphrase, self.salt, self.passes, self.memory_kib, self.lanes, 32, Type.ID)
        second_factor = (factors.keyfile_digest or b"") if self.keyfile else b""
        return derive(stretched + second_factor, Purpose.KEYSLOT, vault_id)


def header_body(copy: object) -> bytes | None:
    """None unless the checksum holds."""
    if isinstance(copy, bytes) and sha256(body := copy[:-CHECKSUM_SIZE]).digest() == copy[-CHECKSUM_SIZE:]:
        return body
    return None


class _Versioned(msgspec.Struct, frozen=True):
    format: int


class Header(_Versioned, frozen=True):
    vault_id: Sixteen
    keyslots: Annotated[tuple[Keyslot, ...], Meta(min_length=1, max_length=4)]

    @classmethod
    def new(cls, factors: Factors, vault_id: bytes | None = None) -> tuple[Header, Keys]:
        """Draw a master key, for a new vault or for a new life of an old one."""
        master, vault_id = cipher.new_key(), vault_id or os.urandom(16)
        return cls(FORMAT, vault_id, (Keyslot.wrap(master, factors, vault_id),)), Keys(master, vault_id)

    @classmethod
    def decode(cls, copies: Iterable[object]) -> Header:
        """The first whole copy. The checksum tells damage from a wrong passphrase; the head authenticates it."""
        for copy in copies:
            if body := header_body(copy):
                with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                    if (found := msgpack.decode(body, type=_Versioned).format) != FORMAT:
                        raise ForeignVault(f"the vault has format {found}", "upgrade Compartment to open it")
                    return msgpack.decode(body, type=cls)
        raise VaultDamaged("both copies of the vault's keyslots are damaged", "restore a backup")

    def encode(self, stored: Iterable[object] = ()) -> bytes:
        """Over the `stored` copies of the header that it succeeds."""
        body = encode_over(self, next(filter(None, map(header_body, stored)), None))
        return body + sha256(body).digest()

    @property
    def needs_keyfile(self) -> bool:
        return all(slot.keyfile for slot in self.keyslots)

    def open(self, factors: Factors) -> Keys:
        if self.needs_keyfile and factors.keyfile_digest is None:
            raise KeyfileNeeded
        for slot in self.keyslots:
            with suppress(cipher.Inauthentic):
                return Keys(slot.unwrap(factors, self.vault_id), self.vault_id)
        raise WrongPassphrase("wrong passphrase or keyfile" if self.needs_keyfile else None)
