"""The SQLite file. It is here for its crash safety, and holds only boxes.

Inside the daemon nothing else may open the file: closing any other descriptor of it would drop SQLite's locks.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from compartmentd.errors import NoVault, StorageFailed, VaultDamaged, VaultReplaced
from compartmentd.system.files import nameless
from compartmentd.vault.progress import Progress

APPLICATION_ID = 0x436D7074  # "Cmpt"
# The header is kept in two tables so that its copies lie on different pages.
SCHEMA = {
    "header": "CREATE TABLE header (row INTEGER PRIMARY KEY, box BLOB)",
    "head": "CREATE TABLE head (row INTEGER PRIMARY KEY, box BLOB)",
    "keys": "CREATE TABLE keys (row INTEGER PRIMARY KEY, box BLOB)",
    "records": "CREATE TABLE records (row INTEGER PRIMARY KEY, box BLOB, derived BLOB)",
    "audit": "CREATE TABLE audit (row INTEGER PRIMARY KEY, box BLOB)",
    "spare": "CREATE TABLE spare (row INTEGER PRIMARY KEY, box BLOB)",
}
HEADER_ROWS = {"header": 1, "spare": 2}
HEAD_ROW, SIGNATURE_ROW = 1, 2
EVERY_RECORD = "SELECT row, keys.box, records.box, derived FROM records LEFT JOIN keys USING (row)"
ONE_RECORD = EVERY_RECORD + " WHERE records.row = ?"
PAGES_AT_ONCE = 512
CUT_SHORT = "the vault's file is damaged: it is cut short"

PRAGMAS = (
    "trusted_schema = OFF",
    "cell_size_check = ON",
    # A rollback journal, not WAL, so that a plain copy of the idle file holds every acknowledged write.
    "journal_mode = DELETE",
    # FULL would not sync the journal's removal, which is the commit.
    "synchronous = EXTRA",
    "fullfsync = ON",
    "secure_delete = ON",
    "temp_store = MEMORY",
)
_ENVIRONMENT_FAULTS = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_NOMEM,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
}


class AlteredSchema(VaultDamaged):
    """SQLite reads the file, but it is not as we make it."""


class _Version(NamedTuple):
    file: tuple[int, int]  # its device and inode
    content: tuple[int, int]  # its size and modification time
    touched: int  # its change time, which backup tools alter too, by linking the file or setting attributes


def _version_of(path: Path) -> _Version | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return _Version((found.st_dev, found.st_ino), (found.st_size, found.st_mtime_ns), found.st_ctime_ns)


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:  # SQLite's messages can quote damaged bytes
        code = getattr(error, "sqlite_errorcode", 0)
        if code == sqlite3.SQLITE_IOERR_SHORT_READ:  # no fault of the disk: the file ends within a long value
            raise VaultDamaged(CUT_SHORT) from None
        if code & 0xFF in _ENVIRONMENT_FAULTS:
            raise StorageFailed(f"the vault's file could not be read or written: {error}") from None
        raise VaultDamaged(f"the vault's file is damaged: {error}") from None


class Container:
    """One connection, for one thread at a time."""

    _undo_pending = _writing = False

    def __init__(self, path: Path, *, new: bool = False, writable: bool = True) -> None:
        """Open a vault's file; with `new`, make the tables in an empty one."""
        self.path = path
        if not path.is_file():
            raise NoVault(f"there is no vault at {path}")
        opened = _version_of(path)
        with translated_errors():
            self._db = sqlite3.connect(
                f"{path.as_uri()}?mode={'rw' if writable else 'ro'}",
                uri=True,
                isolation_level=None,
                check_same_thread=False,
            )
            try:
                self._db.text_factory = bytes
                for pragma in PRAGMAS:
                    self._db.execute(f"PRAGMA {pragma}")
                if new:
                    tables = ";".join(SCHEMA.values())
                    self._db.executescript(f"BEGIN; PRAGMA application_id = {APPLICATION_ID}; {tables}; COMMIT")
                self._check_schema()
            except BaseException:
                self._db.close()
                raise
        self._committed = opened
        self.note_own_change()  # SQLite may have undone a write that was cut short

    def close(self) -> None:
        self._db.close()

    def rows(self, query: str, *values: object) -> Iterator[Any]:
        with translated_errors():
            yield from self._db.execute(query, values)

    def box(self, table: str, row: int) -> object:
        with translated_errors():
            found = self._db.execute(f"SELECT box FROM {table} WHERE row = ?", (row,)).fetchone()
        return found[0] if found else None

    def headers(self) -> dict[int, object]:
        """The copies of the header that can be read, by row."""
        copies = {}
        for table, row in HEADER_ROWS.items():
            with suppress(VaultDamaged):
                copies[row] = self.box(table, row)
        return copies

    def hold_still(self) -> None:
        """Until it is closed, this connection reads one state of the file, and other writers wait."""
        with translated_errors():
            self._db.execute("BEGIN")
            self._check_schema()

    def check_pages(self) -> None:
        """Without this, a damaged page could hide rows from a query and raise nothing."""
        (verdict,) = next(self.rows("PRAGMA integrity_check(1)"))
        if verdict != b"ok":
            raise VaultDamaged(f"the vault's file is damaged: {verdict.decode(errors='replace').splitlines()[-1]}")
        if self._is_cut_short():
            raise VaultDamaged(CUT_SHORT)

    def _is_cut_short(self) -> bool:
        """SQLite's own check passes a file that ends within its last page."""
        file = next(self.rows("PRAGMA database_list"))[2]
        found = _version_of(Path(os.fsdecode(file))) if file else None  # a scratch file has no name
        (pages,), (page_size,) = (next(self.rows(f"PRAGMA {name}")) for name in ("page_count", "page_size"))
        return found is not None and found.content[0] < pages * page_size

    def copy_to(self, draft: Path, progress: Progress) -> None:
        with translated_errors(), closing(_throwaway(draft)) as copy:
            self._copy(copy, progress)

    def snapshot(self, progress: Progress) -> Scratch:
        """A copy of the pages, on the vault's own disk, to read at leisure while the vault is written to."""
        try:
            with nameless(self.path) as draft, translated_errors():
                copy = _throwaway(draft)
        except OSError as error:
            raise StorageFailed(f"no file can be made beside the vault: {error.strerror}") from None
        try:
            with translated_errors():
                self._copy(copy, progress)
        except BaseException:
            copy.close()
            raise
        return Scratch(self.path, copy)

    def _copy(self, copy: sqlite3.Connection, progress: Progress) -> None:
        progress.expect(next(self.rows("PRAGMA page_count"))[0])
        self._db.backup(copy, pages=PAGES_AT_ONCE, progress=lambda *_: progress.advance(PAGES_AT_ONCE))

    @property
    def untouched(self) -> bool:
        """One `stat`, from any thread. If it is false, `replaced` tells more."""
        return self._is_as_committed(slice(None))

    @property
    def replaced(self) -> bool:
        return not self._is_as_committed(slice(2))

    def _is_as_committed(self, compared: slice) -> bool:
        found, committed = _version_of(self.path), self._committed
        if not found or not committed:
            return False
        if self._writing or self._undo_pending:  # whoever reads next plays the journal back into the file
            return found.file == committed.file
        return found[compared] == committed[compared]

    def note_own_change(self) -> None:
        """A file that has taken our file's name meanwhile is not ours."""
        found = _version_of(self.path)
        if found and self._committed and found.file == self._committed.file:
            self._committed = found

    def require_unchanged(self) -> None:
        if self.replaced:
            raise VaultReplaced

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """On leaving, the change is durable; or it raises."""
        self.require_unchanged()
        self._writing = True
        try:
            with translated_errors(), self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield self._db
            self._undo_pending = False
        except StorageFailed:
            self._undo_pending = os.path.exists(f"{self.path}-journal")
            raise
        finally:
            self.note_own_change()
            self._writing = False

    def _check_schema(self) -> None:
        """A trigger or view could copy keys or rewrite rows, so any object that is not ours is refused."""
        found = sorted(self._db.execute("SELECT type, name, sql FROM sqlite_master"), key=repr)
        ours = sorted(((b"table", name.encode(), sql.encode()) for name, sql in SCHEMA.items()), key=repr)
        if found != ours:
            odd = [each for each in found if each not in ours] + [each for each in ours if each not in found]
            name = (odd or found)[0][1]
            shown = name[:64].decode(errors="replace") if isinstance(name, bytes) else name
            raise AlteredSchema(f"{self.path} is not a vault, or its tables were altered: see {shown!r} in its schema")


class Scratch(Container):
    """Stands in for the file at `path`, with tables of its own. Their file has no name, so no crash leaves it."""

    def __init__(self, path: Path, db: sqlite3.Connection) -> None:
        self.path, self._db, self._committed = path, db, _version_of(path)

    @classmethod
    def empty(cls, path: Path) -> Scratch:
        """In the system's temporary folder, since the vault's disk may be the one that is failing."""
        with translated_errors():
            db = _throwaway("")
            db.executescript(";".join(SCHEMA.values()))
        return cls(path, db)


def _throwaway(file: Path | str) -> sqlite3.Connection:
    """For a file that is given up if writing it fails."""
    db = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
    db.text_factory = bytes
    for pragma in ("journal_mode = OFF", "synchronous = OFF", "cell_size_check = ON"):
        db.execute(f"PRAGMA {pragma}")
    return db
