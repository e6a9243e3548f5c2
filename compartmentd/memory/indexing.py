"""Derived data as the vault keeps it: labelled with the model and analyser that made it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec.structs import replace

from compartmentd.memory import packs, types
from compartmentd.memory.catalog import Catalog
from compartmentd.memory.types import InstalledPack, Memory
from compartmentd.recall.model.features import Featurizer
from compartmentd.vault.records import Kind, Record

SLICE = 8192


def labelled(label: str, data: bytes) -> bytes:
    return label.encode() + b"\0" + data


def unlabelled(label: str, features: bytes | None) -> bytes | None:
    """The data, or None if it is missing or was made by another model."""
    made_by, _, data = (features or b"").partition(b"\0")
    return data if made_by == label.encode() else None


def load(records: Iterable[Record], featurizer: Featurizer) -> tuple[Catalog, dict[str, bytes]]:
    """Returns the catalog, and by id the derived data that had to be made again and is worth writing back."""
    catalog, installed = Catalog(featurizer), []
    remade: dict[str, bytes] = {}
    records = iter(records)
    while chunk := list(islice(records, SLICE)):
        chunk = with_features(chunk, featurizer, remade)
        catalog.apply(chunk)
        installed += [record for record in chunk if record.kind == Kind.PACK]
    packs.mount_starter(catalog)  # last: the vault says which of its facts were forgotten
    for record in installed:
        mount_installed(catalog, record)
    return catalog, remade


def mount_installed(catalog: Catalog, record: Record) -> None:
    if installed := catalog.get(InstalledPack, record.id):
        packs.mount(catalog, packs.unpack(installed), record.features)


def with_features(records: Sequence[Record], featurizer: Featurizer, remade: dict[str, bytes]) -> list[Record]:
    """The records with their derived data bare and fit for this model."""
    label = featurizer.label
    ready = [Record(r.id, r.kind, r.value, unlabelled(label, r.features), r.revision) for r in records]
    made: dict[int, bytes] = {}
    texts: dict[int, str] = {}
    for position, record in enumerate(ready):
        if record.features is None:
            value = types.decode(record.id, record.kind, record.value)
            if isinstance(value, Memory) and value.superseded_by is None:
                texts[position] = value.text
            elif isinstance(value, InstalledPack) and (pack := packs.unpack(value)).label != label:
                made[position] = packs.refit(pack, featurizer)
    if texts:
        made.update(zip(texts, featurizer.describe_many(list(texts.values())), strict=True))
    for position, data in made.items():
        ready[position] = replace(ready[position], features=data)
        if records[position].features is not None:  # damage stays in the file for `verify` to report
            remade[records[position].id] = labelled(label, data)
    return ready
