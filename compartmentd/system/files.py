"""Writing files that appear whole or not at all."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from compartmentd.errors import AlreadyExists
from compartmentd.system.permissions import PRIVATE, mode_of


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
