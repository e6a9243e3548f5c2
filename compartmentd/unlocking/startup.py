"""Whether, and with what, a starting daemon unlocks its vault."""

from __future__ import annotations

import logging
import os
from pathlib import Path

import msgspec

from compartmentd.rpc import locate
from compartmentd.settings import Config


class StartCredential(msgspec.Struct, frozen=True):
    origin: str  # where it came from, for an error
    passphrase: str
    keyfile: str | None = None  # a path


def lock_marker(vault: str) -> Path:
    """Left by an explicit lock, and cleared only by an explicit unlock."""
    return Path(locate.state_path(vault, "locked"))


def stay_locked(vault: str) -> None:
    """After an explicit lock, nothing but an explicit unlock opens the vault."""
    marker = lock_marker(vault)
    try:
        marker.parent.mkdir(0o700, parents=True, exist_ok=True)
        marker.touch()
    except OSError as error:  # the lock itself must go ahead
        logging.warning("the lock could not be noted for the next start: %s", error.strerror)


def resolve(vault: str, config: Config, keyfile: str | None) -> StartCredential | None:
    if lock_marker(vault).exists():
        return None
    if passphrase := os.environ.get("COMPARTMENT_PASSPHRASE"):
        return StartCredential("COMPARTMENT_PASSPHRASE", passphrase, keyfile)
    return None
