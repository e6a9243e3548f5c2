"""The last change of a vault that this machine saw, kept outside the vault so that a rollback shows."""

import logging
import os
from pathlib import Path

from compartmentd.system import paths
from compartmentd.system.permissions import open_private

HASH_SIZE = 32


class Witness:
    def __init__(self, vault: Path, vault_id: bytes) -> None:
        self._path = Path(paths.state_path(str(vault), vault_id.hex() + ".head"))

    def last_seen(self) -> bytes | None:
        try:
            seen = self._path.read_bytes()
        except OSError:
            return None
        return seen if len(seen) == HASH_SIZE and any(seen) else None

    def record(self, last_change: bytes) -> None:
        """After the commit, and not synced: a witness that lags names an ancestor, which is accepted."""
        try:
            descriptor = open_private(self._path)
            try:
                os.write(descriptor, last_change)
            finally:
                os.close(descriptor)
        except OSError as error:
            logging.warning("the vault's head could not be noted, so a rollback may go unseen: %s", error.strerror)


class NoWitness(Witness):
    """For a copy that is changed where it lies, and is no vault in use."""

    def __init__(self) -> None:
        pass

    def last_seen(self) -> None:
        return None

    def record(self, last_change: bytes) -> None:
        pass
