"""Writing a vault's content to a new file, for a rekey or a recovery. No new file is used before it is read back."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec.structs import replace

from compartmentd.errors import StorageFailed, VaultDamaged, VaultReplaced
from compartmentd.system.files import drafted
from compartmentd.vault.audit import read_chain
from compartmentd.vault.container import Container
from compartmentd.vault.keys import Keys
from compartmentd.vault.keyslots import Factors, Header
from compartmentd.vault.progress import Progress
from compartmentd.vault.records import Record
from compartmentd.vault.repair.salvage import sound
from compartmentd.vault.repair.verify import Verification
from compartmentd.vault.vault import WRITER_SIZE, Vault
from compartmentd.vault.witness import NoWitness
from compartmentd.vault.writing import Change, Writing


def rewrite(
    source: Verification, draft: Path, header: Header, keys: Keys, last: Callable[[], Change], progress: Progress
) -> None:
    """Each record gets a new key and keeps its revision. `last` is asked once the survey's findings stand."""
    old = source.vault
    progress.expect(old.head.entries)
    with closing(Container(draft, new=True)) as container, container.transaction() as db:
        blank = replace(old.head, tip=b"", rows=0, sum=bytes(32))
        writing = Writing(db, keys, blank, {}, os.urandom(WRITER_SIZE))
        writing.put_header(header.encode(old.container.headers().values()))
        for record in source.records():
            assert record.revision
            writing.put(record, record.revision)
        for _, plain in progress.over(read_chain(old.container, old.keys)):
            if plain:
                writing.append_audit(plain)
        writing.head = replace(writing.head, clock=source.clock)
        writing.apply(replace(last(), joins=sorted(source.history.tips), is_change=True))
        writing.seal_head(old.plain_head)


def read_back(draft: Path, header: Header, keys: Keys, progress: Progress) -> Verification:
    with sound(draft) as container:
        if Header.decode(container.headers().values()) != header:
            raise VaultDamaged("the copy's keyslots are not those that were written")
        verification = Verification(Vault(container, header, keys), progress).finish()
        verification.require_whole("the copy")
    return verification


@contextmanager
def amending(path: Path, header: Header, keys: Keys) -> Iterator[tuple[Vault, Iterator[Record]]]:
    """A file that no daemon has open, and its records. It can be written to once they have been read."""
    with closing(Container(path)) as container:
        vault = Vault(container, header, keys)
        vault.witness = NoWitness()
        yield vault, vault.records()


def rekey(vault: Vault, factors: Factors, change: Change, progress: Progress) -> None:
    """Draw new master and record keys. Until the rename, the old file is untouched."""
    vault.container.require_unchanged()
    path, (header, keys) = vault.container.path, Header.new(factors, vault.header.vault_id)
    header.open(factors)
    source, renaming = Verification(vault, progress), None

    def last() -> Change:
        source.require_whole("the vault")
        return change

    try:
        with drafted(path, path, overwrite=True) as draft:
            rewrite(source, draft, header, keys, last, progress)
            read_back(draft, header, keys, progress)
            vault.container.require_unchanged()
            renaming = draft.stat()
    except OSError:
        # If only the folder's sync failed, the new keys are in force, and the next write syncs it again.
        if not (renaming and os.path.samestat(renaming, path.stat())):
            raise
    try:
        vault.reopen(header, keys)
    except StorageFailed, VaultDamaged:
        raise VaultReplaced(
            "the new keys are in force, but the new file could not be opened, so it is locked"
        ) from None
