"""Deleting a vault, and what this machine keeps about it."""

import fcntl
import glob
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from compartmentd.agents import saving
from compartmentd.agents.editors import backup_dir
from compartmentd.errors import DaemonUnavailable, ForeignVault
from compartmentd.system import paths

STOP_SECONDS = 10
# Where SQLite's header holds the application id, and the vault's.
_MARK_AT, _MARK = 68, b"Cmpt"


def require_deletable(vault: str) -> None:
    """A mistyped `--vault` must not cost some other file."""
    if not os.path.exists(vault):
        return
    paths.refuse_incumbent(vault)
    with open(vault, "rb") as file:
        header = file.read(100)
    if not header.startswith(_MARK, _MARK_AT):
        raise ForeignVault(f"{vault} is not a vault, and was left as it is", "if you mean to, delete it yourself")


def purge(vault: str) -> list[str]:
    """Returns the files that were deleted. Other vaults, copies, keyfiles and the signing key stay."""
    home, key = Path(paths.home_dir()), paths.vault_key(vault)
    state, session = Path(paths.state_path(vault, "")).parent, Path(paths.session_dir())
    files = [Path(name) for name in (vault, vault + "-journal", paths.settings_path(vault), paths.lock_path(vault))]
    files += [*state.glob(f"{key}.*"), *session.glob(f"{key}.*")]
    # What `restore` set aside, and what a killed command left, hold the same memories.
    folder, name = Path(vault).parent, glob.escape(Path(vault).name)
    files += [*folder.glob(f"{name}.replaced-*"), *folder.glob(f".{name}.*.draft*")]
    if vault == paths.default_vault():
        files += [*backup_dir().glob("*"), *state.glob("starter-*"), saving.notes_path()]
    with _no_daemon(vault):
        deleted = [file for file in files if os.path.lexists(file)]
        for file in deleted:
            shutil.rmtree(file) if file.is_dir() and not file.is_symlink() else file.unlink()
    for folder in (state, backup_dir(), home / "session", home):
        with suppress(OSError):  # something else is kept there
            folder.rmdir()
    return [str(file) for file in deleted]


@contextmanager
def _no_daemon(vault: str) -> Iterator[None]:
    """Hold the vault's lock, which a stopping daemon gives up last, so that no client starts another meanwhile."""
    if not os.path.exists(paths.lock_path(vault)):
        yield
        return
    deadline = time.monotonic() + STOP_SECONDS
    with open(paths.lock_path(vault), "rb") as lock:
        while not _acquired(lock.fileno()):
            if time.monotonic() > deadline:
                raise DaemonUnavailable("the daemon is still running, so nothing was deleted", "quit your MCP clients")
            time.sleep(0.02)
        yield


def _acquired(descriptor: int) -> bool:
    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False
