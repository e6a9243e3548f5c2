"""Opening a vault's file only to read it, however damaged it is."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import groupby, product
from operator import itemgetter
from pathlib import Path

import msgpack

from compartmentd.errors import StorageFailed, VaultDamaged
from compartmentd.system.files import scratch_folder
from compartmentd.system.process import module_command
from compartmentd.vault import cipher
from compartmentd.vault.container import HEAD_ROW, HEADER_ROWS, AlteredSchema, Container, Scratch
from compartmentd.vault.keys import Keys, Role
from compartmentd.vault.keyslots import Factors, Header, header_body
from compartmentd.vault.progress import Progress
from compartmentd.vault.records import Record, open_record
from compartmentd.vault.repair import carving
from compartmentd.vault.repair.verify import Verification
from compartmentd.vault.vault import Vault

Opener = Callable[[Iterable[object]], tuple[Header, Keys]]  # from the copies of a header

WRAPPED_KEY_SIZE = cipher.NONCE_SIZE + cipher.KEY_SIZE + cipher.TAG_SIZE
MAX_RIVALS = 16  # cells that claim one row


@contextmanager
def held(path: Path, *, own: bool = False) -> Iterator[Container]:
    """One state of a file. Only in the daemon's `own` may SQLite undo a write that was cut short."""
    undo, file = own and Path(f"{path}-journal").exists(), path
    with ExitStack() as stack:
        if undo and not os.access(path.parent, os.W_OK):  # then it is undone in a copy
            file = Path(stack.enter_context(scratch_folder()), path.name)
            for suffix in ("", "-journal"):
                shutil.copyfile(f"{path}{suffix}", f"{file}{suffix}")
        container = stack.enter_context(closing(Container(file, writable=undo)))
        container.path = path
        container.hold_still()
        yield container


@contextmanager
def sound(path: Path, *, own: bool = False) -> Iterator[Container]:
    """As `held`, and its pages are in order."""
    with held(path, own=own) as container:
        container.check_pages()
        yield container


@contextmanager
def salvaged(
    path: Path, opener: Opener, progress: Progress, *, detach: bool = False, bad_disk: bool = False
) -> Iterator[tuple[Vault, str | None]]:
    """The daemon's own vault, and what is wrong with its pages. If anything is, it is put together from their cells.

    With `detach`, it is a snapshot if the disk has room. With `bad_disk`, what cannot be read counts as damage.
    """
    with ExitStack() as stack:
        try:
            container, fault = _pages(stack, path, progress, detach), None
        except (VaultDamaged, StorageFailed) as damage:
            if isinstance(damage, StorageFailed) and not bad_disk:
                raise
            stack.close()
            container, fault = stack.enter_context(closing(Scratch.empty(path))), damage.message
            _carve(container, progress)
        header, keys = opener(container.headers().values())
        if fault:
            _sort_cells(container, keys, progress)
        yield Vault(container, header, keys), fault


class Remains(Vault):
    """A damaged vault, to be served read-only: all that `recover` would save of it."""

    verification: Verification

    @classmethod
    def of(cls, path: Path, opener: Opener) -> Remains:
        with ExitStack() as on_failure:
            try:
                container = on_failure.enter_context(closing(Container(path)))
                container.check_pages()
            except VaultDamaged:
                on_failure.close()
                container = on_failure.enter_context(closing(Scratch.empty(path)))
                _carve(container, Progress())
            header, keys = opener(container.headers().values())
            if isinstance(container, Scratch):
                _sort_cells(container, keys, Progress())
            remains = cls(container, header, keys)
            on_failure.pop_all()
        return remains

    def records(self) -> Iterator[Record]:
        self.verification = Verification(self, Progress())
        yield from self.verification.records()
        self.settle(whole=False)


def open_any(path: Path, factors: Factors) -> Vault:
    """As `Vault.open`, but a file that SQLite refuses opens too, if a copy of its keyslots is left."""

    def opener(copies: Iterable[object]) -> tuple[Header, Keys]:
        header = Header.decode(copies)
        return header, header.open(factors)

    try:
        return Vault.open(path, factors)
    except AlteredSchema:
        raise
    except VaultDamaged:
        return Remains.of(path, opener)


def _pages(stack: ExitStack, path: Path, progress: Progress, detach: bool) -> Container:
    container = stack.enter_context(held(path, own=True))
    if detach:
        with suppress(StorageFailed):
            container = container.snapshot(progress)
            stack.close()
            stack.callback(container.close)
    container.check_pages()
    return container


def _carve(scratch: Container, progress: Progress) -> None:
    command = module_command(carving.__name__, str(scratch.path))
    with scratch.transaction() as db, subprocess.Popen(command, stdout=subprocess.PIPE) as carver:
        db.execute("CREATE TABLE cells (row INTEGER, box BLOB, derived BLOB)")
        cells = msgpack.Unpacker(carver.stdout, max_buffer_size=2 * carving.MAX_CELL)
        db.executemany("INSERT INTO cells VALUES (?, ?, ?)", progress.over(cells))
        if carver.wait():
            raise StorageFailed(f"{scratch.path} could not be read to its end", "copy it to a sound disk first")
        db.execute("CREATE INDEX by_row ON cells (row)")
        for table, row in HEADER_ROWS.items():
            for (box,) in db.execute("SELECT box FROM cells WHERE row = ?", (row,)):
                if header_body(box):
                    db.execute(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", (row, box))


def _sort_cells(scratch: Container, keys: Keys, progress: Progress) -> None:
    """A box opens in one role and row alone, and so says itself where it belongs."""
    with scratch.transaction() as db:
        every = progress.over(db.execute("SELECT row, box, derived FROM cells ORDER BY row"))
        for row, group in groupby(every, itemgetter(0)):
            cells = [cell for position, cell in enumerate(group) if position < MAX_RIVALS]
            places = [("audit", keys.audit, Role.AUDIT)] + [("head", keys.head, Role.HEAD)] * (row == HEAD_ROW)
            for (table, key, role), (_, box, _) in product(places, cells):
                with suppress(cipher.Inauthentic):
                    cipher.unwrap(key, box, keys.context(role, row))
                    db.execute(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", (row, box))
            versions = []
            for wrapped_key in {box for _, box, _ in cells if len(box) == WRAPPED_KEY_SIZE}:
                for _, box, features in cells:
                    with suppress(cipher.Inauthentic):
                        revision = open_record(keys, row, wrapped_key, box, None).revision
                        versions.append((revision, wrapped_key, box, features))
            if versions:
                _, wrapped_key, box, features = max(versions, key=itemgetter(0))
                db.execute("INSERT INTO keys VALUES (?, ?)", (row, wrapped_key))
                db.execute("INSERT INTO records VALUES (?, ?, ?)", (row, box, features))
