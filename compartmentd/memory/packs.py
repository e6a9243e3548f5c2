"""Packs of facts. A pack's file is the magic, the signer's Ed25519 key, a signature, and the facts with their features.

Its facts are added to the catalog, but are no records of the vault.
"""

import re
import struct
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, msgpack

from compartmentd.errors import BadPack, InvalidInput
from compartmentd.memory.catalog import Catalog
from compartmentd.memory.types import PACKS, InstalledPack, Memory
from compartmentd.protocol.operations.packs import MAX_FACT_TEXT, MAX_PACK_FACTS
from compartmentd.recall.model.features import Featurizer
from compartmentd.recall.model.runtime import BUNDLED
from compartmentd.system import paths
from compartmentd.system.files import write_file
from compartmentd.vault.records import Kind, Record

MAGIC = b"compartment pack 1\n"
KEY_SIZE, SIGNATURE_SIZE = 32, 64
BODY_START = len(MAGIC) + KEY_SIZE + SIGNATURE_SIZE
STARTER = "starter"
NAME = r"\A[a-z0-9][a-z0-9._-]{0,63}\Z"

STARTER_FILE = BUNDLED / "starter.pack"
STARTER_NAMESPACE = PACKS + STARTER


class PackedFact(msgspec.Struct, array_like=True, gc=False):
    text: Annotated[str, Meta(min_length=1, max_length=MAX_FACT_TEXT)]
    source: Annotated[str, Meta(max_length=1024)]
    tags: Annotated[tuple[Annotated[str, Meta(max_length=256)], ...], Meta(max_length=64)]
    features: bytes


class Pack(msgspec.Struct):
    name: Annotated[str, Meta(pattern=NAME)]
    version: Annotated[str, Meta(max_length=64)]
    built: date
    label: Annotated[str, Meta(max_length=64)]  # of the model that made the features
    facts: Annotated[list[PackedFact], Meta(max_length=MAX_PACK_FACTS)]


def build_pack(
    name: str, version: str, facts: Iterable[tuple[str, str, Sequence[str]]], featurizer: Featurizer
) -> bytes:
    """The body of a pack of (text, source, tags)."""
    if not re.match(NAME, name):
        raise InvalidInput("name: use lower-case letters, digits, dots, hyphens and underscores")
    distinct = {text: (source, tuple(tags)) for text, source, tags in facts}
    features = featurizer.describe_many(list(distinct))
    rows = [PackedFact(text, *rest, each) for (text, rest), each in zip(distinct.items(), features, strict=True)]
    return msgpack.encode(Pack(name, version, date.today(), featurizer.label, rows))


def decode_pack(body: bytes) -> Pack:
    try:
        return msgpack.decode(body, type=Pack)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadPack(f"the pack is malformed: {error}") from None


def sign_pack(body: bytes, seed: bytes) -> bytes:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key = Ed25519PrivateKey.from_private_bytes(seed)
    return MAGIC + key.public_key().public_bytes_raw() + key.sign(MAGIC + body) + body


def signer_of(file: bytes) -> str:
    return file[len(MAGIC) : len(MAGIC) + KEY_SIZE].hex()


def verify_pack(file: bytes, trusted_keys: Collection[str]) -> Pack:
    """Nothing in the body is parsed until a trusted key has vouched for it."""
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    if not file.startswith(MAGIC) or len(file) < BODY_START:
        raise BadPack("this is not a pack")
    key, signature, body = signer_of(file), file[BODY_START - SIGNATURE_SIZE : BODY_START], file[BODY_START:]
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(signature, MAGIC + body)
    except InvalidSignature:
        raise BadPack("the pack was altered after it was signed") from None
    if key not in trusted_keys:
        raise BadPack(
            f"the pack is signed by {key}, which is not a trusted key",
            "get the key from the pack's author by a way that you trust, and pass it as `--trusted-key`",
        )
    return decode_pack(body)


def starter_pack() -> Pack:
    """It is built with the package and trusted as the code is, so it has no signature."""
    return decode_pack(STARTER_FILE.read_bytes())


def unpack(installed: InstalledPack) -> Pack:
    return decode_pack(installed.file[BODY_START:])


def fact_ids(pack: Pack) -> list[str]:
    """From the texts, so that a fact that was forgotten stays so in the pack's next version."""
    return [sha256(f"{pack.name}\0{fact.text}".encode()).hexdigest()[:32] for fact in pack.facts]


def fits(pack: Pack, featurizer: Featurizer) -> bool:
    """Whether a pack's own features can be used. Any that the index cannot take would stop every later unlock."""
    if pack.label != featurizer.label:
        return False
    try:
        add_pack(Catalog(featurizer), pack, None)
    except ValueError, IndexError, struct.error, msgspec.DecodeError:
        return False
    return True


def refit(pack: Pack, featurizer: Featurizer) -> bytes:
    """The features of a pack's facts for another model than the one that it was built with."""
    return msgpack.encode(featurizer.describe_many([fact.text for fact in pack.facts]))


def add_pack(catalog: Catalog, pack: Pack, refitted: bytes | None) -> None:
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
    catalog.apply(records.values(), from_pack=True)


def add_starter(catalog: Catalog) -> None:
    pack, featurizer = starter_pack(), catalog.featurizer
    if pack.label == featurizer.label:
        add_pack(catalog, pack, None)
        return
    # The facts are public, so their features for another model can be kept outside the vault.
    digest = sha256("".join([featurizer.label, *fact_ids(pack)]).encode()).hexdigest()[:16]
    cache = Path(paths.state_dir(), f"starter-{digest}.features")
    refitted = cache.read_bytes() if cache.exists() else refit(pack, featurizer)
    if not cache.exists():
        with suppress(OSError):  # then the next unlock is as slow as this one
            write_file(cache, refitted)
    add_pack(catalog, pack, refitted)
