"""Backing up, restoring and recovering. All of it works while the vault is locked."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec

from compartmentd.daemon.keyholding import Job, Reply, as_job
from compartmentd.errors import InvalidInput, StorageFailed, VaultDamaged
from compartmentd.handlers.checks import counts
from compartmentd.memory.recovery import Recovery
from compartmentd.system.drafts import drafted, require_free
from compartmentd.system.files import sync
from compartmentd.vault.container import Container
from compartmentd.vault.keyslots import Header
from compartmentd.vault.repair.rewrite import read_back, rewrite
from compartmentd.vault.repair.salvage import held, sound
from compartmentd.vault.repair.verify import Problem, Verification
from compartmentd.vault.witness import Witness


def other_file(job: Job, path: bytes) -> Path:
    other = Path(os.fsdecode(path)).resolve()
    if other.exists() and job.path.exists() and other.samefile(job.path):
        raise InvalidInput("that file is the vault itself; name a copy")
    return other


@as_job
def backup(job: Job, *, path: bytes, overwrite: bool) -> Reply:
    out = Path(os.fsdecode(path))
    require_free(job.path, out, overwrite=overwrite)
    if job.store and not job.store.vault.read_only:
        with suppress(StorageFailed):  # a full or failing disk is when a backup is most wanted
            job.store.audit(job.caller, "backup")
    with drafted(job.path, out, overwrite=overwrite) as draft:
        with job.still(), held(job.path, own=True) as container:
            copies = container.headers().values()
            opened = job.open(copies) if job.store or job.passphrase else None
            container.copy_to(draft, job.progress)
        if opened:
            checked = counts(read_back(draft, *opened, job.progress))
        else:
            with sound(draft) as copy:
                Header.decode(copy.headers().values())
            checked = {}
        size = draft.stat().st_size
    return {"bytes": size, "authenticated": opened is not None, **checked}


@as_job
def restore(job: Job, *, path: bytes) -> Reply:
    with drafted(job.path, job.path, overwrite=True) as draft:
        try:
            with held(other_file(job, path)) as container:
                header = Header.decode(container.headers().values())
                keys = job.open_by_passphrase(header)
                container.copy_to(draft, job.progress)
            verification = read_back(draft, header, keys, job.progress)
        except VaultDamaged as damage:
            hint = "the vault was left as it is; `compartment --vault THE_BACKUP recover NEW.vault` saves what it can"
            raise VaultDamaged(f"the backup cannot be used: {damage.message}", hint) from None
        job.must_lock, job.daemon.why_locked = True, "a backup was put in its place"
        if job.store:
            job.store.close(job.caller, "restore")
        kept = _set_aside(job.path)
    Witness(job.path, header.vault_id).record(verification.vault.head.last_change)
    about = {"kept": kept and os.fsencode(kept), "keyfile": header.needs_keyfile, "was_unlocked": job.store is not None}
    return counts(verification) | about


@as_job
def accept(job: Job) -> Reply:
    with job.still(), job.own_vault() as (vault, fault):
        if fault:
            raise VaultDamaged(fault)
        Verification(vault, job.progress).finish().require_whole("the vault")
        was_behind = vault.behind
        vault.witness.record(vault.head.last_change)
        if vault.behind:
            raise StorageFailed("this machine's note of the vault could not be written", "check ~/.compartment/state")
    if job.store and job.store.vault.container.replaced:
        job.must_lock, job.daemon.why_locked = True, "another file was accepted in its place"
    elif job.store and was_behind:
        with job.still():
            job.store.vault.settle(whole=not job.store.vault.damaged)
            job.store.audit(job.caller, "accept")
    return {"accepted": was_behind, "locked": job.must_lock or job.store is None}


@as_job
def recover(job: Job, *, path: bytes) -> Reply:
    out = Path(os.fsdecode(path))
    require_free(job.path, out, overwrite=False)
    with drafted(job.path, out, overwrite=False) as draft:
        with job.own_vault(bad_disk=True) as (vault, fault):
            recovery = Recovery(Verification(vault, job.progress), job.caller)
            rewrite(recovery.verification, draft, vault.header, vault.keys, recovery.closing_change, job.progress)
            problems = ([Problem("file", fault)] if fault else []) + recovery.verification.damage()
        saved = read_back(draft, vault.header, vault.keys, job.progress)
    return counts(saved) | recovery.losses() | {"problems": msgspec.to_builtins(problems)}


def _set_aside(vault: Path) -> Path | None:
    """Give the file a second name, so that a crash at any point leaves a vault under the first."""
    kept, journal = None, Path(f"{vault}-journal")
    if vault.exists():
        with suppress(VaultDamaged):
            Container(vault).close()  # which undoes a write that was cut short
    stem = f"{vault}.replaced-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}"
    name = next(each for n in count(1) if not os.path.lexists(each := stem if n == 1 else f"{stem}-{n}"))
    if vault.exists():
        kept = Path(name)
        try:
            kept.hardlink_to(vault)
        except OSError:  # FAT has no links
            vault.rename(kept)
    if journal.exists():
        journal.rename(f"{name}-journal")  # or SQLite would play it back into the restored file
    sync(vault.parent)
    return kept


HANDLERS = {"backup": backup, "restore": restore, "accept": accept, "recover": recover}
