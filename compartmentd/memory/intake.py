"""The one way in for memories and relations: credentials are taken out, and then the text is embedded.

A draft accepts only what came through here, so a later way of storing cannot forget either step.
"""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import blake2b
from typing import Generic, TypeVar

import msgspec
from msgspec.structs import replace

from compartmentd.memory import credentials
from compartmentd.memory.lookup_keys import SECRET_SCHEME
from compartmentd.memory.values import Memory, Relation
from compartmentd.recall.features import Featurizer
from compartmentd.rpc.errors import InvalidInput

T = TypeVar("T", bound=Memory | Relation)
T_co = TypeVar("T_co", bound=Memory | Relation, covariant=True)


class Admitted(msgspec.Struct, Generic[T_co]):
    value: T_co
    secrets: dict[str, str]  # by name
    features: bytes = b""
    label: str = ""  # of the model that made the features


def admit(value: T, salt: bytes) -> Admitted[T]:
    secrets: dict[str, str] = {}

    def scrub(text: str) -> str:
        pieces, done = [], 0
        for found in credentials.find(text):
            secret = text[found.start : found.end]
            # The same value gets the same name, so duplicates stay duplicates. Keyed, so that a name tests no guess.
            name = f"{found.kind}-{blake2b(secret.encode(), key=salt, digest_size=6).hexdigest()}"
            secrets[name] = secret
            pieces += [text[done : found.start], SECRET_SCHEME, name]
            done = found.end
        return "".join(pieces) + text[done:]

    for field in ("namespace", "author"):
        if credentials.find(getattr(value, field)):
            raise InvalidInput(f"{field}: it holds what looks like a credential")
    if isinstance(value, Memory):
        changes = {"text": scrub(value.text), "source": scrub(value.source), "tags": tuple(map(scrub, value.tags))}
    else:
        changes = {field: scrub(getattr(value, field)) for field in ("subject", "predicate", "object")}
    return Admitted(replace(value, **changes) if secrets else value, secrets)


def embed(admitted: Sequence[Admitted[Memory | Relation]], featurizer: Featurizer) -> None:
    """Give each current memory its features. This is the slow part of a write, so it runs before the write's turn."""
    waiting = [
        (item, item.value.text)
        for item in admitted
        if isinstance(item.value, Memory) and item.value.superseded_by is None and item.label != featurizer.label
    ]
    texts = [text for _, text in waiting]
    features = featurizer.describe_many(texts) if len(texts) > 1 else map(featurizer.describe, texts)
    for (item, _), described in zip(waiting, features, strict=True):
        item.features, item.label = described, featurizer.label
