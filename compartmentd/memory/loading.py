"""From the vault's records to a catalog."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec.structs import replace

from compartmentd.memory import mounts, values
from compartmentd.memory.catalog import Catalog
from compartmentd.memory.derived import labelled, unlabelled
from compartmentd.memory.values import InstalledPack, Memory
from compartmentd.recall.features import Featurizer
from compartmentd.vault.records import Kind, Record

SLICE = 8192


def load(records: Iterable[Record], featurizer: Featurizer) -> tuple[Catalog, dict[str, bytes]]:
    """Returns the catalog, and by id the derived data that had to be made again and is worth writing back."""
    catalog, packs = Catalog(featurizer), []
    remade: dict[str, bytes] = {}
    records = iter(records)
    while chunk := list(islice(records, SLICE)):
        chunk = with_features(chunk, featurizer, remade)
        catalog.apply(chunk)
        packs += [record for record in chunk if record.kind == Kind.PACK]
    mounts.mount_starter(catalog)  # last: the vault says which of its facts were forgotten
    for record in packs:
        mount_installed(catalog, record)
    return catalog, remade


def mount_installed(catalog: Catalog, record: Record) -> None:
    if installed := catalog.get(InstalledPack, record.id):
        mounts.mount(catalog, mounts.unpack(installed), record.derived)


def with_features(records: Sequence[Record], featurizer: Featurizer, remade: dict[str, bytes]) -> list[Record]:
    """The records with their derived data bare and fit for this model."""
    label = featurizer.label
    ready = [Record(r.id, r.kind, r.value, unlabelled(label, r.derived), r.revision) for r in records]
    made: dict[int, bytes] = {}
    texts: dict[int, str] = {}
    for position, record in enumerate(ready):
        if record.derived is None:
            value = values.decode(record.id, record.kind, record.value)
            if isinstance(value, Memory) and value.superseded_by is None:
                texts[position] = value.text
            elif isinstance(value, InstalledPack) and (pack := mounts.unpack(value)).label != label:
                made[position] = mounts.refit(pack, featurizer)
    if texts:
        made.update(zip(texts, featurizer.describe_many(list(texts.values())), strict=True))
    for position, data in made.items():
        ready[position] = replace(ready[position], derived=data)
        if records[position].derived is not None:  # damage stays in the file for `verify` to report
            remade[records[position].id] = labelled(label, data)
    return ready
