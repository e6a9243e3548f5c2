"""Make a large vault quickly, by writing it directly and embedding only its first texts."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, date
from itertools import chain, cycle, islice
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.harness import PASSPHRASE, Install
from compartmentd.memory import times, types
from compartmentd.memory.indexing import labelled
from compartmentd.memory.transaction import random_id
from compartmentd.recall.model.features import Featurizer
from compartmentd.vault.keyslots import Factors
from compartmentd.vault.records import Kind, Record
from compartmentd.vault.vault import Vault
from compartmentd.vault.writing import Change

EMBEDDED, BATCH = 3000, 5000


def fill(install: Install, items: Iterable[dict[str, Any]], path: Path | None = None, embedded: int = EMBEDDED) -> None:
    """Add memories and relations, each with an audit entry of its own, to a vault that no daemon has open.

    Memories after the first `embedded` repeat those ones' vectors and terms.
    """
    with (
        mock.patch.dict(os.environ, install.env, clear=True),
        closing(Vault.open(path or install.vault, Factors(PASSPHRASE))) as vault,
    ):
        for _ in vault.records():
            pass
        changes = (Change("user", "store", [record]) for record in _records(iter(items), embedded))
        while batch := list(islice(changes, BATCH)):
            vault.commit(batch)


def _records(items: Iterator[dict[str, Any]], embedded: int) -> Iterator[Record]:
    first, featurizer = list(islice(items, embedded)), Featurizer()
    described = featurizer.describe_many([item["text"] for item in first if "text" in item])
    features = cycle([labelled(featurizer.label, each) for each in described])
    for item in chain(first, items):
        fields = {"id": random_id(), "created": time.time(), "author": "user", **item}
        if "predicate" in item:
            yield Record(fields["id"], Kind.RELATION, types.encode(types.Relation(**fields)))
            continue
        day = date.fromtimestamp(fields["created"]).isoformat()
        memory = types.Memory(**{"source": "benchmark", "discovered": day, **fields})
        if memory.expires:
            memory.expires_at = times.end_of(date.fromisoformat(memory.expires), UTC)
        yield Record(memory.id, Kind.MEMORY, types.encode(memory), next(features))
