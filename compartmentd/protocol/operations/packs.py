"""Building, installing and removing packs."""

from collections.abc import Sequence

from compartmentd.protocol.declare import Arguments, Operation, Param, optional, required
from compartmentd.protocol.messages import Reply
from compartmentd.protocol.params import SOURCE, TAGS, TEXT

MAX_PACK, MAX_PACK_FACTS, MAX_FACT_TEXT = 48 << 20, 50_000, 2000
_NAME = Param(low=1, high=64)


class PackFact(Arguments):
    text: str = required(TEXT, high=MAX_FACT_TEXT)
    source: str | None = optional(SOURCE)
    tags: Sequence[str] = optional(TAGS)


class ListedPack(Reply):
    name: str
    version: str
    namespace: str
    records: int
    signer: str | None


class BuiltPack(ListedPack):
    file: bytes


class Packs(Reply):
    packs: list[ListedPack]


class RemovedPack(Reply):
    name: str
    removed: bool


class ExportedPack(Reply):
    facts: list[dict[str, object]]  # each as a `PackFact`
    file: bytes | None


class BuildPack(Operation[BuiltPack], name="pack_build"):
    """Embed facts and sign them as a pack."""

    name: str = required(_NAME)
    version: str = required(_NAME)
    facts: Sequence[PackFact] = required(low=1, high=MAX_PACK_FACTS)
    signing_key: bytes = required(doc="An Ed25519 seed", low=32, high=32)


class InstallPack(Operation[ListedPack], name="pack_install", writes=True):
    """Check a pack's signature and seal it into the vault."""

    pack: bytes = required(high=MAX_PACK)
    trusted_keys: Sequence[str] = optional(doc="Ed25519 public keys, in hex", default=(), high=64, item_high=64)


class RemovePack(Operation[RemovedPack], name="pack_remove", destroys=True):
    name: str = required(_NAME)


class ListPacks(Operation[Packs], name="pack_list"):
    """The starter facts, and the installed packs."""


class ExportPack(Operation[ExportedPack], name="pack_export"):
    """A pack's signed file and its facts."""

    name: str = required(_NAME)
