"""Writing files that appear whole or not at all.

A draft that holds a vault's content is noted, since one that a killed process left behind would outlive a shred.
"""

import fcntl
import glob
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from compartmentd.errors import AlreadyExists, InvalidInput, StorageFailed
from compartmentd.system import paths
from compartmentd.system.permissions import PRIVATE, can_write_in, make_private_folder, mode_of

_stranded: set[Path] = set()  # drafts that a failing disk would not let go of


@contextmanager
def published(path: Path, *, overwrite: bool = True, mode: int = PRIVATE) -> Iterator[Path]:
    """Give an empty draft beside `path` to fill and close. On success it is synced and takes that name."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".draft")
    os.close(descriptor)
    draft = Path(name)
    try:
        yield draft
        sync(draft)
        draft.chmod(mode)
        if not overwrite and os.path.lexists(path):
            raise AlreadyExists(f"{path} already exists, and was left as it is")
        draft.replace(path)
        sync(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: Path, content: bytes, *, overwrite: bool = True, mode: int = PRIVATE) -> None:
    with published(path, overwrite=overwrite, mode=mode) as draft:
        draft.write_bytes(content)


def replace_file(path: Path, content: bytes) -> None:
    """As `write_file`, but it keeps the mode and the owner of the file that is there."""
    old = path.stat() if path.exists() else None
    with published(path, mode=mode_of(path) if old else PRIVATE) as draft:
        draft.write_bytes(content)
        if old:
            os.chown(draft, old.st_uid, old.st_gid)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        if hasattr(fcntl, "F_FULLFSYNC"):  # on macOS, fsync stops at the drive's cache
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        else:
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def require_free(vault: Path, out: Path, *, overwrite: bool) -> None:
    """Before long work: `out` can be written, and is none of the vault's own files."""
    own = (str(vault), f"{vault}-journal", paths.lock_path(str(vault)), paths.settings_path(str(vault)))
    if os.path.realpath(out) in own or (out.exists() and vault.exists() and out.samefile(vault)):
        raise InvalidInput(f"{out} is one of the vault's own files; name another")
    if not out.parent.is_dir() or (out.exists() and not out.is_file()):
        raise InvalidInput(f"{out} must name a file in a folder that exists")
    if os.path.lexists(out) and not overwrite:
        raise AlreadyExists(f"{out} already exists, and was left as it is")


@contextmanager
def drafted(vault: Path, out: Path, *, overwrite: bool) -> Iterator[Path]:
    """As `files.published`, but `sweep` finds the draft wherever it is."""
    note, draft = Path(paths.state_path(str(vault), "draft-" + os.urandom(8).hex())), None
    try:
        with published(out, overwrite=overwrite) as draft:
            try:
                make_private_folder(note.parent)
                note.symlink_to(draft.absolute())
            except OSError:
                if can_write_in(note.parent):  # a home that has gone read-only is when a copy is most wanted
                    raise
            yield draft
    except BaseException:
        if draft:
            _stranded.add(draft)
            _remove(draft)
            with suppress(OSError):
                note.unlink()
        raise
    with suppress(OSError):
        note.unlink()


@contextmanager
def nameless(vault: Path) -> Iterator[Path]:
    """An empty file beside the vault. Open it inside the block, after which it has no name."""
    with tempfile.NamedTemporaryFile(dir=vault.parent, prefix=f".{vault.name}.", suffix=".draft") as file:
        yield Path(file.name)


def scratch_folder(*last_resorts: Path) -> tempfile.TemporaryDirectory[str]:
    """A private one, even where the usual places are on a file system that has gone read-only."""
    for place in (None, os.environ.get("XDG_RUNTIME_DIR"), "/dev/shm", *last_resorts):
        with suppress(OSError):
            return tempfile.TemporaryDirectory(prefix="compartment-", dir=place, ignore_cleanup_errors=True)
    raise StorageFailed("there is no folder for temporary files", "set TMPDIR to one that can be written to")


def remove_drafts(vault: Path) -> None:
    """At an unlock, when no work on this vault can be under way."""
    notes = Path(paths.state_path(str(vault), "draft-*"))
    try:
        for draft in vault.parent.glob(f".{glob.escape(vault.name)}.????????.draft"):
            _remove(draft)
        for note in notes.parent.glob(notes.name):
            if (draft := note.readlink()).suffix == ".draft":
                _remove(draft)
            note.unlink()
    except OSError as error:
        logging.warning("an unfinished copy of the vault could not be removed: %s", error)


def remove_stranded() -> None:
    """Before a write, which may be a shred: the next unlock could be months away."""
    for draft in _stranded.copy():
        with suppress(OSError):
            _remove(draft)


def _remove(draft: Path) -> None:
    Path(f"{draft}-journal").unlink(missing_ok=True)
    draft.unlink(missing_ok=True)
    _stranded.discard(draft)
