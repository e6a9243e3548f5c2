"""From the vault's records to a catalog, with each record's features fit for the model in use.

The vault keeps features labelled with the model and the analyser that made them. In RAM they are bare.
"""

from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec.structs import replace

from compartmentd.memory import packs, types
from compartmentd.memory.catalog import Catalog
from compartmentd.memory.types import InstalledPack, Memory
from compartmentd.recall.model.features import Featurizer
from compartmentd.vault.progress import STEP, Progress
from compartmentd.vault.records import Kind, Record

SLICE = 8192
# By id: a hash of what was embedded, since a record may change meanwhile, and its features.
Fresh = dict[str, tuple[int | None, bytes]]


def labelled(label: str, data: bytes) -> bytes:
    return label.encode() + b"\0" + data


def unlabelled(label: str, features: bytes | None) -> bytes | None:
    """The data, or None if it is missing or was made by another model."""
    made_by, _, data = (features or b"").partition(b"\0")
    return data if made_by == label.encode() else None


def load(records: Iterable[Record], featurizer: Featurizer) -> tuple[Catalog, dict[str, bytes]]:
    """Returns the catalog, and by id the features that had to be made again and are worth writing back."""
    catalog, installed = Catalog(featurizer), []
    remade: dict[str, bytes] = {}
    records = iter(records)
    while chunk := list(islice(records, SLICE)):
        chunk = with_features(chunk, featurizer, remade)
        catalog.apply(chunk)
        installed += [record for record in chunk if record.kind == Kind.PACK]
    packs.add_starter(catalog)  # last: the vault says which of its facts were forgotten
    for record in installed:
        add_installed(catalog, record)
    return catalog, remade


def add_installed(catalog: Catalog, record: Record) -> None:
    if installed := catalog.get(InstalledPack, record.id):
        packs.add_pack(catalog, packs.unpack(installed), record.features)


def with_features(records: Sequence[Record], featurizer: Featurizer, remade: dict[str, bytes]) -> list[Record]:
    """The records with their features bare and fit for this model."""
    label = featurizer.label
    ready = [Record(r.id, r.kind, r.value, unlabelled(label, r.features), r.revision) for r in records]
    made: dict[int, bytes] = {}
    texts: dict[int, str] = {}
    for position, record in enumerate(ready):
        if record.features is None:
            value = types.decode(record.id, record.kind, record.value)
            if isinstance(value, Memory):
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


def reload(records: Iterable[Record], featurizer: Featurizer, fresh: Fresh) -> tuple[Catalog, dict[str, bytes]]:
    """As `load`, with what `embed_all` gave. It also gives up the features that are damaged."""
    mended: dict[str, bytes] = {}

    def mend(record: Record) -> Record:
        content, data = fresh.pop(record.id, (None, b""))
        if data and content == _content(record):
            mended[record.id] = labelled(featurizer.label, data)
        elif record.features is None:
            mended[record.id] = b""
        return replace(record, features=mended.get(record.id, record.features))

    catalog, remade = load(map(mend, records), featurizer)
    return catalog, mended | remade


def embed_all(catalog: Catalog, featurizer: Featurizer, progress: Progress) -> Fresh:
    texts, fresh = [], Fresh()
    for value in catalog.vault_values():
        if isinstance(value, Memory):
            texts.append((value.id, value.text))
        elif isinstance(value, InstalledPack):
            fresh[value.id] = (None, packs.refit(packs.unpack(value), featurizer))
    progress.expect(len(texts))
    for start in range(0, len(texts), STEP):
        batch = texts[start : start + STEP]
        for (record_id, text), data in zip(batch, featurizer.describe_many([text for _, text in batch]), strict=True):
            fresh[record_id] = (hash(text), data)
        progress.advance(len(batch))
    packs.add_starter(Catalog(featurizer))  # leaves its features in the cache
    return fresh


def _content(record: Record) -> int | None:
    if record.kind == Kind.PACK:
        return None
    value = types.decode(record.id, record.kind, record.value)
    return hash(value.text) if isinstance(value, Memory) else -1
