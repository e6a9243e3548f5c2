"""Writing a vault's content to a new file, for a rekey or a recovery. No new file is used before it is read back."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from compartmentd.drafts import drafted
from compartmentd.rpc.errors import StorageFailed, VaultDamaged, VaultReplaced
from compartmentd.vault.audit import read_chain
from compartmentd.vault.container import Container
from compartmentd.vault.keys import Keys
from compartmentd.vault.keyslots import Credential, Header
from compartmentd.vault.meter import Meter
from compartmentd.vault.salvage import sound
from compartmentd.vault.survey import Survey
from compartmentd.vault.vault import WRITER_SIZE, Vault
from compartmentd.vault.writing import Change, Writing


def rewrite(source: Survey, draft: Path, header: Header, keys: Keys, last: Callable[[], Change], meter: Meter) -> None:
    """Each record gets a new key and keeps its revision. `last` is asked once the survey's findings stand."""
    old = source.vault
    meter.expect(old.head.entries)
    with closing(Container(draft, new=True)) as container, container.transaction() as db:
        blank = replace(old.head, tip=b"", rows=0, sum=bytes(32))
        writing = Writing(db, keys, blank, {}, os.urandom(WRITER_SIZE))
        writing.put_header(header.encode(old.container.headers().values()))
        for record in source.records():
            assert record.revision
            writing.put(record, record.revision)
        for _, plain in meter.over(read_chain(old.container, old.keys)):
            if plain:
                writing.append_audit(plain)
        writing.head = replace(writing.head, clock=source.clock)
        writing.apply(replace(last(), joins=sorted(source.history.tips), is_change=True))
        writing.seal_head(old.plain_head)


def read_back(draft: Path, header: Header, keys: Keys, meter: Meter) -> Survey:
    with sound(draft) as container:
        if Header.decode(container.headers().values()) != header:
            raise VaultDamaged("the copy's keyslots are not those that were written")
        survey = Survey(Vault(container, header, keys), meter).finish()
        survey.require_whole("the copy")
    return survey


def rekey(vault: Vault, credential: Credential, change: Change, meter: Meter) -> None:
    """Draw new master and record keys. Until the rename, the old file is untouched."""
    vault.require_writable()
    vault.container.require_unchanged()
    path, (header, keys) = vault.container.path, Header.new(credential, vault.header.vault_id)
    header.open(credential)
    source, renaming = Survey(vault, meter), None

    def last() -> Change:
        source.require_whole("the vault")
        return change

    try:
        with drafted(path, path, overwrite=True) as draft:
            rewrite(source, draft, header, keys, last, meter)
            read_back(draft, header, keys, meter)
            vault.container.require_unchanged()
            renaming = draft.stat()
    except OSError:
        # If only the folder's sync failed, the new keys are in force, and the next write syncs it again.
        if not (renaming and os.path.samestat(renaming, path.stat())):
            raise
    try:
        vault.reopen(header, keys)
    except (StorageFailed, VaultDamaged):
        raise VaultReplaced(
            "the new keys are in force, but the new file could not be opened, so it is locked"
        ) from None
