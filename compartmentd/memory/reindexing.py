"""Making the search data again. The vault changes in one transaction at the end, so an interruption changes nothing."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace
from onnxruntime.capi import onnxruntime_pybind11_state as onnx

from compartmentd.memory import loading, mounts, values
from compartmentd.memory.catalog import Catalog
from compartmentd.memory.derived import labelled
from compartmentd.memory.store import Store
from compartmentd.memory.values import InstalledPack, Memory
from compartmentd.recall.features import Featurizer
from compartmentd.rpc.errors import InvalidInput
from compartmentd.vault.meter import STEP, Meter
from compartmentd.vault.records import Kind, Record
from compartmentd.vault.writing import Change

_LOAD_FAULTS = (
    *(OSError, ValueError, RuntimeError, LookupError, EOFError),
    *(onnx.Fail, onnx.InvalidArgument, onnx.InvalidGraph, onnx.InvalidProtobuf, onnx.NoSuchFile),
)


def load_model(folder: str | None) -> Featurizer:
    try:
        featurizer = Featurizer(Path(folder) if folder else None)
        featurizer.unpack([featurizer.describe("A model must embed this before a vault depends on it")])
    except _LOAD_FAULTS as error:
        raise InvalidInput(f"model: it cannot be used: {error}") from None
    return featurizer


def reindex(store: Store, caller: str, featurizer: Featurizer, folder: str | None, meter: Meter, re_embed: bool) -> int:
    """Returns how many records were embedded. Other clients search throughout, and write until the last step."""
    store.vault.require_writable()
    label, fresh = featurizer.label, {}
    if re_embed or label != store.catalog.featurizer.label:
        fresh = _embed_all(store.catalog, featurizer, meter)
        mounts.mount_starter(Catalog(featurizer))  # leaves its features in the cache
    mended: dict[str, bytes] = {}

    def records() -> Iterator[Record]:
        for record in meter.over(store.vault.records()):
            content, data = fresh.pop(record.id, (None, b""))
            if data and content == _content(record):
                mended[record.id] = labelled(label, data)
            elif record.derived is None:
                mended[record.id] = b""
            yield replace(record, derived=mended.get(record.id, record.derived))

    with store.writer:
        store.require_open()
        meter.expect(store.vault.head.records)
        catalog, remade = loading.load(records(), featurizer)
        mended |= remade
        meter.expect(len(mended))
        with store.vault.writing() as writing:
            for record_id, data in meter.over(mended.items()):
                writing.put_derived(record_id, data)
            writing.head = replace(writing.head, model=folder)
            writing.apply(Change(caller, "reindex"))
        store.catalog = catalog
    return sum(map(bool, mended.values()))


def _embed_all(catalog: Catalog, featurizer: Featurizer, meter: Meter) -> dict[str, tuple[int | None, bytes]]:
    """By id: a hash of what was embedded, since a record may change meanwhile, and its features."""
    texts, fresh = [], dict[str, tuple[int | None, bytes]]()
    for value in catalog.vault_values():
        if isinstance(value, Memory) and value.superseded_by is None:
            texts.append((value.id, value.text))
        elif isinstance(value, InstalledPack):
            fresh[value.id] = (None, mounts.refit(mounts.unpack(value), featurizer))
    meter.expect(len(texts))
    for start in range(0, len(texts), STEP):
        batch = texts[start : start + STEP]
        for (record_id, text), data in zip(batch, featurizer.describe_many([text for _, text in batch]), strict=True):
            fresh[record_id] = (hash(text), data)
        meter.advance(len(batch))
    return fresh


def _content(record: Record) -> int | None:
    if record.kind == Kind.PACK:
        return None
    value = values.decode(record.id, record.kind, record.value)
    return hash(value.text) if isinstance(value, Memory) and value.superseded_by is None else -1
