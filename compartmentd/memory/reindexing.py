"""Making the search data again. The vault changes in one transaction at the end, so an interruption changes nothing."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace
from onnxruntime.capi import onnxruntime_pybind11_state as onnx

from compartmentd.errors import InvalidInput
from compartmentd.memory import indexing, packs, types
from compartmentd.memory.catalog import Catalog
from compartmentd.memory.indexing import labelled
from compartmentd.memory.store import Store
from compartmentd.memory.types import InstalledPack, Memory
from compartmentd.recall.model.features import Featurizer
from compartmentd.vault.progress import STEP, Progress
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


def reindex(
    store: Store, caller: str, featurizer: Featurizer, folder: str | None, progress: Progress, re_embed: bool
) -> int:
    """Returns how many records were embedded. Other clients search throughout, and write until the last step."""
    store.vault.require_writable()
    label, fresh = featurizer.label, {}
    if re_embed or label != store.catalog.featurizer.label:
        fresh = _embed_all(store.catalog, featurizer, progress)
        packs.mount_starter(Catalog(featurizer))  # leaves its features in the cache
    mended: dict[str, bytes] = {}

    def records() -> Iterator[Record]:
        for record in progress.over(store.vault.records()):
            content, data = fresh.pop(record.id, (None, b""))
            if data and content == _content(record):
                mended[record.id] = labelled(label, data)
            elif record.features is None:
                mended[record.id] = b""
            yield replace(record, features=mended.get(record.id, record.features))

    with store.writer:
        store.require_open()
        progress.expect(store.vault.head.records)
        catalog, remade = indexing.load(records(), featurizer)
        mended |= remade
        progress.expect(len(mended))
        with store.vault.writing() as writing:
            for record_id, data in progress.over(mended.items()):
                writing.put_features(record_id, data)
            writing.head = replace(writing.head, model=folder)
            writing.apply(Change(caller, "reindex"))
        store.catalog = catalog
    return sum(map(bool, mended.values()))


def _embed_all(catalog: Catalog, featurizer: Featurizer, progress: Progress) -> dict[str, tuple[int | None, bytes]]:
    """By id: a hash of what was embedded, since a record may change meanwhile, and its features."""
    texts, fresh = [], dict[str, tuple[int | None, bytes]]()
    for value in catalog.vault_values():
        if isinstance(value, Memory) and value.superseded_by is None:
            texts.append((value.id, value.text))
        elif isinstance(value, InstalledPack):
            fresh[value.id] = (None, packs.refit(packs.unpack(value), featurizer))
    progress.expect(len(texts))
    for start in range(0, len(texts), STEP):
        batch = texts[start : start + STEP]
        for (record_id, text), data in zip(batch, featurizer.describe_many([text for _, text in batch]), strict=True):
            fresh[record_id] = (hash(text), data)
        progress.advance(len(batch))
    return fresh


def _content(record: Record) -> int | None:
    if record.kind == Kind.PACK:
        return None
    value = types.decode(record.id, record.kind, record.value)
    return hash(value.text) if isinstance(value, Memory) and value.superseded_by is None else -1
