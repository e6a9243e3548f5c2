"""Making the archive ready for a search, from the features in the vault's file."""

import logging

from msgspec import msgpack

from compartmentd.errors import ReadOnly, StorageFailed, VaultDamaged
from compartmentd.memory.catalog import Catalog
from compartmentd.memory.conversations.archive import Archive
from compartmentd.memory.conversations.passages import Features, Passage, described, passages_of, unpacked
from compartmentd.memory.conversations.turns import turns_of
from compartmentd.memory.store import Store
from compartmentd.memory.types import Conversation
from compartmentd.vault.progress import Progress


def filled(store: Store, progress: Progress) -> Archive:
    """With every conversation in its index. Writes wait for one conversation at a time, and never for embedding."""
    archive = store.archive
    catalog, waiting = archive.catalog, list(archive.waiting)
    progress.expect(len(waiting))
    for record_id in progress.over(waiting):
        while record_id in archive.waiting and (conversation := catalog.get(Conversation, record_id)):
            turns = turns_of(conversation)
            passages = list(passages_of(turns))
            features, is_new = _features(store, catalog, conversation, passages, progress)
            with store.still():
                store.require_open()
                if record_id in archive.waiting and catalog.value(record_id) == conversation:
                    archive.add(conversation, turns, passages, features)
                if is_new and not store.vault.signed:  # writing would drop the signature
                    try:
                        _save(store, catalog, conversation, features)
                    except (ReadOnly, StorageFailed, VaultDamaged) as error:
                        logging.warning("a conversation's rebuilt search data was not saved: %s", error.code)
    return archive


def refit(store: Store, progress: Progress, *, re_embed: bool) -> int:
    """Make again the features that are unfit, or all. Returns for how many conversations."""
    catalog, count = store.catalog, 0
    for conversation in progress.over(catalog.every(Conversation)):
        passages = list(passages_of(turns_of(conversation)))
        features, is_new = _features(store, catalog, conversation, passages, progress, afresh=re_embed)
        if is_new:
            _save(store, catalog, conversation, features)
            count += 1
    return count


def _features(
    store: Store,
    catalog: Catalog,
    conversation: Conversation,
    passages: list[Passage],
    progress: Progress,
    *,
    afresh: bool = False,
) -> tuple[Features, bool]:
    """And whether they differ from those in the file."""
    known = {} if afresh else unpacked(store.features_of(conversation.id, catalog.featurizer.label))
    features = described(passages, catalog.featurizer, known, progress)
    return features, features.keys() != known.keys()


def _save(store: Store, catalog: Catalog, conversation: Conversation, features: Features) -> None:
    with store.still():
        if store.catalog is catalog and catalog.value(conversation.id) == conversation:
            store.save_features(conversation.id, msgpack.encode(features))
