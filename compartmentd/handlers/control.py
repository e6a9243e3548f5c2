"""The operations that a locked daemon answers too."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING, Any

from compartmentd import __version__
from compartmentd.errors import AlreadyExists, Denied, NoVault, VaultLocked
from compartmentd.memory.access import Access
from compartmentd.protocol import frames
from compartmentd.unlocking.startup import lock_marker, stay_locked
from compartmentd.vault.keyslots import Factors
from compartmentd.vault.vault import Vault

if TYPE_CHECKING:
    from compartmentd.daemon.connection import Session

Reply = dict[str, Any]


def status(session: Session) -> Reply:
    daemon = session.daemon
    exists = daemon.vault_path.exists()
    reply: Reply = {"locked": daemon.store is None}
    if daemon.store:
        from compartmentd.handlers.search import summary

        call = session.call()
        reply |= summary(call)
        if denial := call.access.unregistered:
            reply |= {"denied": denial.message, "hint": denial.hint}
    else:
        reply |= {"exists": exists, "hint": (VaultLocked if exists else NoVault).hint}
        reply |= {"reason": daemon.why_locked} if daemon.why_locked else {}
    if not session.outsider and daemon.config.problem:
        message = session.failure(daemon.config.problem)["message"]
        reply["settings_error"] = f"{message} (the last good settings are in force)"
    if session.is_owner:
        process = {"pid": os.getpid(), "version": __version__, "network_guard": daemon.handover.guard}
        reply |= {"exists": exists, "running": True, "vault": os.fsencode(daemon.vault_path).decode(errors="replace")}
        reply |= process
    return reply


def init(session: Session, *, passphrase: str, keyfile: bytes | None) -> Reply:
    daemon = session.daemon
    with daemon.opening:
        if daemon.store or os.path.lexists(daemon.vault_path):
            raise AlreadyExists(f"there is already a vault at {daemon.vault_path}, and it was left as it is")
        daemon.unlock(Factors.of(passphrase, keyfile), partial(Vault.create, caller=session.who.caller))
    lock_marker(str(daemon.vault_path)).unlink(missing_ok=True)
    return status(session)


def unlock(session: Session, *, passphrase: str, keyfile: bytes | None, once: bool) -> Reply:
    daemon, factors = session.daemon, Factors.of(passphrase, keyfile)
    _require_insider(session, "unlock")
    if session.who.agent and not session.config.settings.unlock_tool_enabled:
        raise Denied("unlocking by tool is off: the passphrase would enter the model's context", VaultLocked.hint)
    with daemon.opening:
        if once and daemon.store is None:
            with daemon.guessing():
                Vault.open(daemon.vault_path, factors).close()
            # The check left keys in this process's memory.
            daemon.lock(session.who.caller, daemon.why_locked, session.descriptor, {"locked": True})
        daemon.unlock(factors)
    lock_marker(str(daemon.vault_path)).unlink(missing_ok=True)
    problem = daemon.require_store().vault.read_only
    return {"locked": False} | (
        {"read_only": True, "warning": problem.message, "hint": problem.hint} if problem else {}
    )


def lock(session: Session) -> Reply:
    _require_insider(session, "lock")
    store = session.daemon.store
    Access(session.who, store.catalog.grants if store else {}, session.config).require_registered()
    caveats = stay_locked(str(session.daemon.vault_path))
    session.daemon.lock(session.who.caller, None, session.descriptor, {"locked": True} | caveats)


def stop(session: Session) -> Reply:
    session.daemon.stop(session.who.caller, then=lambda: session.send(frames.OK, {"running": False}))


def reload(session: Session) -> Reply:
    session.daemon.config.current(force=True)
    if problem := session.daemon.config.problem:
        raise type(problem)(f"{problem.message} (the last good settings are in force)", problem.hint)
    return {"reloaded": True}


def _require_insider(session: Session, verb: str) -> None:
    if session.outsider:
        raise Denied(f"a chat that others take part in may not {verb} the vault", "")


HANDLERS = {"status": status, "init": init, "unlock": unlock, "lock": lock, "stop": stop, "reload": reload}
