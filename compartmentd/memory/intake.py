"""The one way in for memories and relations: credentials are taken out, and then the text is embedded.

A draft accepts only what came through here, so a later way of storing cannot forget either step.
"""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import blake2b
from typing import Generic, TypeVar

import msgspec
from msgspec.structs import replace

from compartmentd import credentials
from compartmentd.credentials.judging import names_credential
from compartmentd.credentials.references import SCHEME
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

    def reference(kind: str, secret: str) -> str:
        # The same value gets the same name, so duplicates stay duplicates. Keyed, so that a name tests no guess.
        name = f"{kind}-{blake2b(secret.encode(), key=salt, digest_size=6).hexdigest()}"
        secrets[name] = secret
        return SCHEME + name

    def scrub(text: str, label: str = "") -> str:
        return credentials.replace(text, credentials.find(text, label), reference)

    for field in ("namespace", "author", "origin"):  # looked up by their exact text, so no reference can stand in them
        if credentials.find(getattr(value, field, None) or ""):
            raise InvalidInput(f"{field}: it holds what looks like a credential")
    if isinstance(value, Memory):
        changes = {"text": scrub(value.text), "source": scrub(value.source), "tags": tuple(map(scrub, value.tags))}
    else:
        label = value.predicate if names_credential(value.predicate) else value.subject
        changes = {field: scrub(getattr(value, field)) for field in ("subject", "predicate")}
        changes["object"] = scrub(value.object, label)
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
