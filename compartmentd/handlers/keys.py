"""Changes of an unlocked vault as a whole: new keys, a merge, a new model. And the keys of an encrypted export."""

from __future__ import annotations

import gc
import os
from contextlib import closing
from typing import TYPE_CHECKING

from compartmentd.daemon.keyholding import Job, Reply, as_job
from compartmentd.errors import InvalidInput, VaultDamaged
from compartmentd.handlers.backups import other_file
from compartmentd.vault import sealed_export
from compartmentd.vault.container import Container
from compartmentd.vault.keyslots import Factors, Header
from compartmentd.vault.progress import Progress
from compartmentd.vault.repair import rewrite
from compartmentd.vault.repair.salvage import sound
from compartmentd.vault.repair.verify import History
from compartmentd.vault.vault import Vault
from compartmentd.vault.writing import Change

if TYPE_CHECKING:
    from compartmentd.daemon.connection import Session

BUNDLED = b"bundled"


def rekey(
    session: Session, *, passphrase: str, new_passphrase: str | None, new_keyfile: bytes | None, drop_keyfile: bool
) -> Reply:
    daemon = session.daemon
    with daemon.custody:
        store = daemon.require_store()
        daemon.confirm(Factors(passphrase))
        factors = Factors.of(new_passphrase or passphrase, new_keyfile)
        if new_keyfile is None and not drop_keyfile:
            factors = Factors(factors.passphrase, store.keyfile_digest)
        action = "2fa enable" if new_keyfile else "2fa disable" if drop_keyfile else "rekey"
        with store.writer:
            store.require_open()
            rewrite.rekey(store.vault, factors, Change(session.who.caller, action), Progress(session.progress))
            store.keyfile_digest = factors.keyfile_digest
    return {"rekeyed": True, "records": store.vault.head.records, "keyfile": store.vault.header.needs_keyfile}


@as_job
def two_factor(job: Job) -> Reply:
    if job.store:
        return {"enabled": job.store.vault.header.needs_keyfile}
    with closing(Container(job.path)) as container:
        return {"enabled": Header.decode(container.headers().values()).needs_keyfile}


@as_job
def merge(job: Job, *, path: bytes, dry_run: bool) -> Reply:
    store = job.daemon.require_store()
    from compartmentd.memory.merge.vaults import Merge

    with job.still():
        store.vault.container.require_unchanged()
    with job.own_vault() as (own, fault):
        job.progress.expect(own.head.entries)
        history = History(own, job.progress)
    if fault or store.vault.damaged or not history.whole:
        raise VaultDamaged("this vault is damaged, so nothing was merged")
    merging = Merge(store, history, job.progress, dry_run=dry_run)
    try:
        with sound(other_file(job, path)) as container:
            copies = container.headers().values()
            merging.require_same_id(Header.decode(copies))
            merging.read(Vault(container, *job.open(copies)))
    except VaultDamaged as damage:
        hint = "nothing was merged; `compartment --vault OTHER recover NEW.vault` makes a copy that can be"
        raise VaultDamaged(f"the other vault cannot be merged: {damage.message}", hint) from None
    return merging.finish(job.caller)


@as_job
def reindex(job: Job, *, re_embed: bool, model: bytes | None) -> Reply:
    store = job.daemon.require_store()
    from compartmentd.memory import reindexing

    folder, featurizer = store.vault.head.model, store.catalog.featurizer
    if model:
        try:
            folder = None if model == BUNDLED else model.decode()
        except UnicodeDecodeError:
            raise InvalidInput(f"model: the folder's name, {os.fsdecode(model)!r}, is not UTF-8") from None
        featurizer = reindexing.load_model(folder)
    embedded = reindexing.reindex(store, job.caller, featurizer, folder, job.progress, re_embed=re_embed)
    # The old catalog was frozen out of the collector's sight at the unlock.
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    return {"embedded": embedded, "model": featurizer.model_name}


def open_export(session: Session, *, header: bytes, passphrase: str) -> Reply:
    session.daemon.require_store()
    with session.daemon.guessing():
        return {"ticket": sealed_export.ticket(header, passphrase)}


HANDLERS = {"rekey": rekey, "two_factor": two_factor, "merge": merge, "reindex": reindex, "open_export": open_export}
