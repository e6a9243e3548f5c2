"""Whether, and with what, a vault is unlocked unasked: a stored passphrase, and the configured keyfile."""

import logging
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from compartmentd import settings
from compartmentd.errors import BadSettings
from compartmentd.settings import Config, load
from compartmentd.system import paths
from compartmentd.system.permissions import make_private_folder
from compartmentd.unlocking import keychain, providers


class StartFactors(msgspec.Struct, frozen=True):
    origin: str  # where it came from, for an error
    passphrase: str
    keyfile: str | None = None  # a path


def lock_marker(vault: str) -> Path:
    """Left by an explicit lock, and cleared only by an explicit unlock."""
    return Path(paths.state_path(vault, "locked"))


def stay_locked(vault: str) -> bool:
    """After an explicit lock, nothing but an explicit unlock opens the vault. False if a keychain item remains."""
    marker = lock_marker(vault)
    try:
        make_private_folder(marker.parent)
        marker.touch()
    except OSError as error:  # the lock itself must go ahead
        logging.warning("the lock could not be noted for the next start: %s", error.strerror)
    try:
        keychain.forget(vault)
    except (keychain.KeychainUnavailable, OSError) as error:
        logging.warning("the keychain item could not be deleted: %s", error)
        return False
    return True


def resolve(vault: str, config: Config, keyfile: str | None) -> StartFactors | None:
    if lock_marker(vault).exists():
        return None
    keyfile = choose_keyfile(vault, keyfile or None)
    if passphrase := os.environ.get("COMPARTMENT_PASSPHRASE"):
        return StartFactors("COMPARTMENT_PASSPHRASE", passphrase, keyfile)
    if passphrase := configured_passphrase(vault, config):
        return StartFactors(f"the SecretRef {config.settings.passphrase}", passphrase, keyfile)
    if keychain.holds(vault):
        item = keychain.recall(vault)
        return StartFactors("the keychain's item", item.passphrase, keyfile or item.keyfile)
    return None


def rehearse(vault: str) -> None:
    """Find out now that the next start would fail. A variable is not tried: the daemon's may not be this shell's."""
    config = load(vault)
    if config.settings.passphrase and config.settings.passphrase.source != "env":
        configured_passphrase(vault, config)


def configured_passphrase(vault: str, config: Config) -> str | None:
    ref = config.settings.passphrase
    if ref is None:
        return None
    path = Path(paths.settings_path(vault))
    try:
        if ref.source == "exec":
            providers.require_own(path)  # whoever can write it chooses what runs
        return providers.resolve(ref, config.settings.secrets.provider_of(ref))
    except providers.Unresolved as cause:
        raise providers.Unresolved(
            f"the setting `passphrase` ({ref}) does not resolve: {cause.message}",
            f"mend it in {path}, or run `compartment unlock` and type the passphrase",
        ) from None


def choose_keyfile(vault: str, named: str | None, *, if_present: bool = False) -> str | None:
    """The one that the user named, or else that of the setting `keyfile`.

    `if_present` passes over a configured file that is not there: a copy of the vault may need none.
    """
    if named is not None:
        return named
    with suppress(BadSettings):  # a running daemon keeps its last good settings, and a starting one names the fault
        if configured := settings.load(vault).settings.keyfile:
            path = os.path.join(os.path.dirname(vault), os.path.expanduser(configured))
            return None if if_present and not os.path.exists(path) else path
    return None
