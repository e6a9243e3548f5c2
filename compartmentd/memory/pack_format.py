"""A pack's file: the magic, the signer's Ed25519 key, a signature, and then the facts with their features."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from typing import Annotated

import msgspec
from msgspec import Meta, msgpack

from compartmentd.recall.features import Featurizer
from compartmentd.rpc.errors import BadPack, InvalidInput
from compartmentd.rpc.operations.upkeep import MAX_PACK_FACTS

MAGIC = b"compartment pack 1\n"
KEY_SIZE, SIGNATURE_SIZE = 32, 64
BODY_START = len(MAGIC) + KEY_SIZE + SIGNATURE_SIZE
STARTER = "starter"
NAME = r"\A[a-z0-9][a-z0-9._-]{0,63}\Z"


class Fact(msgspec.Struct, array_like=True, gc=False):
    text: Annotated[str, Meta(min_length=1, max_length=2000)]
    source: Annotated[str, Meta(max_length=1024)]
    tags: Annotated[tuple[Annotated[str, Meta(max_length=256)], ...], Meta(max_length=64)]
    features: bytes


class Pack(msgspec.Struct):
    name: Annotated[str, Meta(pattern=NAME)]
    version: Annotated[str, Meta(max_length=64)]
    built: date
    label: Annotated[str, Meta(max_length=64)]  # of the model that made the features
    facts: Annotated[list[Fact], Meta(max_length=MAX_PACK_FACTS)]


def build(name: str, version: str, facts: Iterable[tuple[str, str, Sequence[str]]], featurizer: Featurizer) -> bytes:
    """The body of a pack of (text, source, tags)."""
    if not re.match(NAME, name):
        raise InvalidInput("name: use lower-case letters, digits, dots, hyphens and underscores")
    distinct = {text: (source, tuple(tags)) for text, source, tags in facts}
    features = featurizer.describe_many(list(distinct))
    rows = [Fact(text, *rest, each) for (text, rest), each in zip(distinct.items(), features, strict=True)]
    return msgpack.encode(Pack(name, version, date.today(), featurizer.label, rows))


def decode(body: bytes) -> Pack:
    try:
        return msgpack.decode(body, type=Pack)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadPack(f"the pack is malformed: {error}") from None


def sign(body: bytes, seed: bytes) -> bytes:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key = Ed25519PrivateKey.from_private_bytes(seed)
    return MAGIC + key.public_key().public_bytes_raw() + key.sign(MAGIC + body) + body


def signer(file: bytes) -> str:
    return file[len(MAGIC) : len(MAGIC) + KEY_SIZE].hex()


def verify(file: bytes, trusted_keys: Collection[str]) -> Pack:
    """Nothing in the body is parsed until a trusted key has vouched for it."""
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    if not file.startswith(MAGIC) or len(file) < BODY_START:
        raise BadPack("this is not a pack")
    key, signature, body = signer(file), file[BODY_START - SIGNATURE_SIZE : BODY_START], file[BODY_START:]
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(signature, MAGIC + body)
    except InvalidSignature:
        raise BadPack("the pack was altered after it was signed") from None
    if key not in trusted_keys:
        raise BadPack(
            f"the pack is signed by {key}, which is not a trusted key",
            "get the key from the pack's author by a way that you trust, and pass it as `--trusted-key`",
        )
    return decode(body)
