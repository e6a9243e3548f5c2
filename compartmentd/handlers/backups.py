"""Backing up, restoring and recovering. All of it works while the vault is locked."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from compartmentd.errors import StorageFailed, VaultDamaged
from compartmentd.handlers.checks import inventory
from compartmentd.handlers.request import Request, handles_request
from compartmentd.handlers.vault_file import VaultFile
from compartmentd.memory.recovery import Recovery
from compartmentd.protocol.operations.backups import (
    Accept,
    Accepted,
    BackedUp,
    Backup,
    Recover,
    Recovered,
    Restore,
    Restored,
)
from compartmentd.system.files import drafted, require_free, sync
from compartmentd.vault.container import Container
from compartmentd.vault.keyslots import Header
from compartmentd.vault.repair.rewrite import read_back, rewrite
from compartmentd.vault.repair.salvage import held, sound
from compartmentd.vault.repair.verify import Verification, problem_with
from compartmentd.vault.witness import Witness


@handles_request(Backup)
def backup(request: Request, given: Backup) -> BackedUp:
    file, out = VaultFile(request, given), Path(os.fsdecode(given.path))
    require_free(file.path, out, overwrite=given.overwrite)
    if file.store and not file.store.vault.read_only:
        with suppress(StorageFailed):  # a full or failing disk is when a backup is most wanted
            file.store.audit(request.who.caller, "backup")
    with drafted(file.path, out, overwrite=given.overwrite) as draft:
        with file.still(), held(file.path, own=True) as container:
            copies = container.headers().values()
            opened = file.open(copies) if file.store or given.passphrase else None
            container.copy_to(draft, file.progress)
        if opened:
            checked = inventory(read_back(draft, *opened, file.progress))
        else:
            with sound(draft) as copy:
                Header.decode(copy.headers().values())
            checked = {}
        size = draft.stat().st_size
    return BackedUp(bytes=size, authenticated=opened is not None, **checked)


@handles_request(Restore)
def restore(request: Request, given: Restore) -> Restored:
    file = VaultFile(request, given)
    with drafted(file.path, file.path, overwrite=True) as draft:
        try:
            with held(file.other(given.path)) as container:
                header = Header.decode(container.headers().values())
                keys = file.open_by_passphrase(header)
                container.copy_to(draft, file.progress)
            verification = read_back(draft, header, keys, file.progress)
        except VaultDamaged as damage:
            hint = "the vault was left as it is; `compartment --vault THE_BACKUP recover NEW.vault` saves what it can"
            raise VaultDamaged(f"the backup cannot be used: {damage.message}", hint) from None
        request.then, request.state.why_locked = "lock", "a backup was put in its place"
        if file.store:
            file.store.close(request.who.caller, "restore")
        kept = _set_aside(file.path)
    Witness(file.path, header.vault_id).record(verification.vault.head.last_change)

    return Restored(
        **inventory(verification),
        kept=os.fsencode(kept) if kept else None,
        keyfile=header.needs_keyfile,
        was_unlocked=file.store is not None,
    )


@handles_request(Accept)
def accept(request: Request, given: Accept) -> Accepted:
    file = VaultFile(request, given)
    with file.still(), file.own_vault() as (vault, fault):
        if fault:
            raise VaultDamaged(fault)
        Verification(vault, file.progress).finish().require_whole("the vault")
        was_behind = vault.behind
        vault.witness.record(vault.head.last_change)
        if vault.behind:
            raise StorageFailed("this machine's note of the vault could not be written", "check ~/.compartment/state")
    if file.store and file.store.vault.container.replaced:
        request.then, request.state.why_locked = "lock", "another file was accepted in its place"
    elif file.store and was_behind:
        with file.still():
            file.store.vault.settle(whole=not file.store.vault.damaged)
            file.store.audit(request.who.caller, "accept")
    return Accepted(accepted=was_behind, locked=request.then is not None or file.store is None)


@handles_request(Recover)
def recover(request: Request, given: Recover) -> Recovered:
    file, out = VaultFile(request, given), Path(os.fsdecode(given.path))
    require_free(file.path, out, overwrite=False)
    with drafted(file.path, out, overwrite=False) as draft:
        with file.own_vault(bad_disk=True) as (vault, fault):
            recovery = Recovery(Verification(vault, file.progress), request.who.caller)
            rewrite(recovery.verification, draft, vault.header, vault.keys, recovery.closing_change, file.progress)
            problems = ([problem_with("file", fault)] if fault else []) + recovery.verification.damage()
        saved = read_back(draft, vault.header, vault.keys, file.progress)
    return Recovered(
        **inventory(saved),
        lost=recovery.lost,
        lost_audit_entries=recovery.verification.history.lost_entries,
        count_is_certain=vault.plain_head is not None,
        access_closed=recovery.grant_may_be_lost,
        problems=problems,
    )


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
