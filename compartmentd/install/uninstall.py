"""Undoing the set-up of a vault, and deleting the vault and what this machine keeps about it."""

import glob
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from compartmentd.agents import hermes, saving
from compartmentd.agents.connecting import Change, agents_to_disconnect, disconnect
from compartmentd.agents.editors import backup_dir
from compartmentd.agents.hooks import entries
from compartmentd.errors import CompartmentError, DaemonUnavailable, ForeignVault
from compartmentd.install import service
from compartmentd.system import paths
from compartmentd.system.locks import try_lock
from compartmentd.unlocking import keychain

STOP_SECONDS = 10
# Where SQLite's header holds the application id, and the vault's.
_MARK_AT, _MARK = 68, b"Cmpt"


def undo_setup(vault: str) -> tuple[list[Change], list[str], list[dict[str, str]]]:
    """The agents' changes, the names of what else was removed, and the errors. One step's fault stops no other."""
    ours = agents_to_disconnect(vault)
    changes = [disconnect(agent, companions=False) for agent in ours]
    steps: dict[str, Callable[[], object]] = {  # each says whether there was something to undo
        **{f"{each.agent.title}'s hooks": partial(_remove_hooks, each, vault) for each in entries.HOOKS.values()},
        "Hermes's memory provider": lambda: hermes.HERMES in ours and hermes.uninstall(),
        "the login service": lambda: service.uninstall(vault),
        "the panel's login item": service.remove_login_item,
        "the keychain item": lambda: _forget_passphrase(vault),
    }
    removed, errors = [], []
    for name, step in steps.items():
        try:
            if step():
                removed.append(name)
        except CompartmentError as error:
            errors.append(error.to_wire())
    return [change for change in changes if change.action != "unchanged"], removed, errors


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
    state, session = Path(paths.state_dir()), Path(paths.session_dir())
    files = [Path(name) for name in (vault, vault + "-journal", paths.settings_path(vault), paths.lock_path(vault))]
    files += [*state.glob(f"{key}.*"), *session.glob(f"{key}.*")]
    # What `restore` set aside, and what a killed command left, hold the same memories.
    folder, name = Path(vault).parent, glob.escape(Path(vault).name)
    files += [*folder.glob(f"{name}.replaced-*"), *folder.glob(f".{name}.*.draft*")]
    files += map(Path, paths.copies_beside(vault, paths.UNMERGED))
    if vault == paths.default_vault():
        files += [*backup_dir().glob("*"), *state.glob("starter-*"), saving.notes_path()]
    with _no_daemon(vault):
        deleted = [file for file in files if os.path.lexists(file)]
        for file in deleted:
            shutil.rmtree(file) if file.is_dir() and not file.is_symlink() else file.unlink()
    for folder in (state, backup_dir(), Path(paths.default_session_dir()), home):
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
        while not try_lock(lock.fileno()):
            if time.monotonic() > deadline:
                raise DaemonUnavailable("the daemon is still running, so nothing was deleted", "quit your MCP clients")
            time.sleep(0.02)
        yield


def _remove_hooks(hooks: entries.Hooks, vault: str) -> bool:
    found = hooks.installed()
    return found is not None and found.vault == vault and hooks.uninstall()


def _forget_passphrase(vault: str) -> bool:
    held = keychain.holds(vault)
    keychain.forget(vault)
    return held
