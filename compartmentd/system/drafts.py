"""Drafts that hold a vault's content. One that a killed process left behind would outlive a shred, so each is noted."""

import glob
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from compartmentd.errors import AlreadyExists, InvalidInput
from compartmentd.system import paths
from compartmentd.system.files import published
from compartmentd.system.permissions import make_private_folder

_stranded: set[Path] = set()  # drafts that a failing disk would not let go of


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
            make_private_folder(note.parent)
            note.symlink_to(draft.absolute())
            yield draft
    except BaseException:
        if draft:
            _stranded.add(draft)
            _remove(draft)
            note.unlink(missing_ok=True)
        raise
    with suppress(OSError):
        note.unlink()


@contextmanager
def nameless(vault: Path) -> Iterator[Path]:
    """An empty file beside the vault. Open it inside the block, after which it has no name."""
    with tempfile.NamedTemporaryFile(dir=vault.parent, prefix=f".{vault.name}.", suffix=".draft") as file:
        yield Path(file.name)


def sweep(vault: Path) -> None:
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
