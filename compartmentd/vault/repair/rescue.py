"""Saving an open vault whose file another program has replaced, as an unmerged copy beside it.

The old file may have been overwritten, so the copy is written from memory. It stays until it is merged or restored.
"""

import logging
import os
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from msgspec.structs import replace

from compartmentd.errors import CompartmentError
from compartmentd.system import paths
from compartmentd.system.files import drafted
from compartmentd.vault import cipher
from compartmentd.vault.container import Container
from compartmentd.vault.keys import Role
from compartmentd.vault.keyslots import Header
from compartmentd.vault.ledger import Ledger
from compartmentd.vault.progress import Progress
from compartmentd.vault.records import Kind
from compartmentd.vault.repair.rewrite import amending, read_back
from compartmentd.vault.repair.salvage import sound
from compartmentd.vault.repair.verify import Verification
from compartmentd.vault.vault import WRITER_SIZE, Vault
from compartmentd.vault.writing import Change, Writing

# What these erase is not a person's decision, and the copy may hold a later version that should win the merge.
UNASKED = ("expire", "mirror", "import")


def save(vault: Vault, value_of: Callable[[str], bytes | None]) -> None:
    """Unless the file in its place has all that it has. A vault that was opened damaged took no write."""
    path, keys, ledger = vault.container.path, vault.keys, vault.ledger
    if ledger is None or _is_in_file(vault, ledger):
        return
    with drafted(path, Path(paths.dated_name(str(path), paths.UNMERGED)), overwrite=False) as draft:
        with closing(Container(draft, new=True)) as container, container.transaction() as db:
            writing = Writing(db, keys, replace(vault.head, rows=0, sum=bytes(32)), {}, os.urandom(WRITER_SIZE))
            writing.put_header(ledger.header)
            for record, revision in ledger.records(value_of):
                writing.put(record, revision)
            for row, box in enumerate(ledger.entries, 1):
                writing.append_audit(cipher.unseal(keys.audit, box, keys.context(Role.AUDIT, row)))
            writing.seal_head(vault.plain_head)
        read_back(draft, vault.header, keys, Progress())


def pass_on_erasures(vault: Vault, changes: Sequence[Change]) -> None:
    """A copy that we made unasked must not keep what is forgotten. One under other keys is out of reach."""
    asked = [change for change in changes if change.action not in UNASKED]
    erasures = [(change, record) for change in asked for record in change.records if record.kind == Kind.TOMBSTONE]
    kinds = (paths.UNMERGED, paths.REPLACED) if erasures else ()
    for path in (each for kind in kinds for each in paths.copies_beside(str(vault.container.path), kind)):
        try:
            with amending(Path(path), vault.header, vault.keys) as (copy, records):
                held = {record.id for record in records if record.kind != Kind.TOMBSTONE}
                if due := [Change(each.caller, each.action, [gone]) for each, gone in erasures if gone.id in held]:
                    copy.commit(due)
        except CompartmentError as error:
            logging.warning("an erasure did not reach %s: %s", path, error.code)


def discard(vault: Path, taken_in: Path) -> None:
    """Once the vault has all that a file has: delete it, if it is an unmerged copy."""
    for path in paths.copies_beside(str(vault), paths.UNMERGED):
        with suppress(OSError):
            if taken_in.samefile(path):
                os.unlink(path)


def _is_in_file(vault: Vault, ledger: Ledger) -> bool:
    with suppress(CompartmentError, OSError), sound(vault.container.path, own=True) as container:
        if Header.decode(container.headers().values()) == vault.header:
            found = Verification(Vault(container, vault.header, vault.keys), Progress())
            held = {record.id for record in found.records()}
            is_later = vault.head.last_change in found.history.hashes
            return is_later and held >= ledger.versions.keys() and not found.damage()
    return False
