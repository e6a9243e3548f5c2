"""Packs, mounted into the catalog by reference: their facts are no records of the vault."""

from __future__ import annotations

import struct
from contextlib import suppress
from datetime import UTC, datetime, time
from hashlib import sha256
from pathlib import Path

import msgspec
from msgspec import msgpack

import compartmentd
from compartmentd.files import write_file
from compartmentd.memory import pack_format
from compartmentd.memory.catalog import Catalog
from compartmentd.memory.pack_format import Pack
from compartmentd.memory.values import PACKS, InstalledPack, Memory
from compartmentd.recall.features import Featurizer
from compartmentd.rpc import locate
from compartmentd.vault.records import Kind, Record

STARTER_FILE = Path(compartmentd.__file__).parent / "bundled" / "starter.pack"
STARTER_NAMESPACE = PACKS + pack_format.STARTER


def starter_pack() -> Pack:
    """It is built with the package and trusted as the code is, so it has no signature."""
    return pack_format.decode(STARTER_FILE.read_bytes())


def unpack(installed: InstalledPack) -> Pack:
    return pack_format.decode(installed.file[pack_format.BODY_START :])


def fact_ids(pack: Pack) -> list[str]:
    """From the texts, so that a fact that was forgotten stays so in the pack's next version."""
    return [sha256(f"{pack.name}\0{fact.text}".encode()).hexdigest()[:32] for fact in pack.facts]


def fits(pack: Pack, featurizer: Featurizer) -> bool:
    """Whether a pack's own features can be used. Any that the index cannot take would stop every later unlock."""
    if pack.label != featurizer.label:
        return False
    try:
        mount(Catalog(featurizer), pack, None)
    except (ValueError, IndexError, struct.error, msgspec.DecodeError):
        return False
    return True


def refit(pack: Pack, featurizer: Featurizer) -> bytes:
    """The features of a pack's facts for another model than the one that it was built with."""
    return msgpack.encode(featurizer.describe_many([fact.text for fact in pack.facts]))


def mount(catalog: Catalog, pack: Pack, refitted: bytes | None) -> None:
    features = msgpack.decode(refitted, type=list[bytes]) if refitted else [fact.features for fact in pack.facts]
    common = Memory(
        created=datetime.combine(pack.built, time(), UTC).timestamp(),
        author="pack",
        text="",
        source="",
        discovered=pack.built.isoformat(),
        namespace=PACKS + pack.name,
    )
    records = {}
    for fact_id, fact, described in zip(fact_ids(pack), pack.facts, features, strict=True):
        if not catalog.knows(fact_id):  # else it was forgotten or superseded
            memory = msgspec.structs.replace(common, text=fact.text, source=fact.source, tags=fact.tags)
            records[fact_id] = Record(fact_id, Kind.MEMORY, msgpack.encode(memory), described)
    catalog.apply(records.values(), mounted=True)


def mount_starter(catalog: Catalog) -> None:
    pack, featurizer = starter_pack(), catalog.featurizer
    if pack.label == featurizer.label:
        mount(catalog, pack, None)
        return
    # The facts are public, so their features for another model can be kept outside the vault.
    digest = sha256("".join([featurizer.label, *fact_ids(pack)]).encode()).hexdigest()[:16]
    cache = Path(locate.home_dir(), "state", f"starter-{digest}.features")
    refitted = cache.read_bytes() if cache.exists() else refit(pack, featurizer)
    if not cache.exists():
        with suppress(OSError):  # then the next unlock is as slow as this one
            write_file(cache, refitted)
    mount(catalog, pack, refitted)
